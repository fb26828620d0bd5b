//! Decides when the LP is solved, and when a method has stopped getting there.

use bytemuck::{Pod, Zeroable};

use super::memory::State;
use crate::graph::progress::{Meter, Progress};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

/// With nothing else to end the solve, a method that creeps is given up after this many iterations.
const MAX_ITERATIONS: u64 = 1 << 12;
const SHORTEST_WINDOW: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Open,
    Solved,
    Stuck,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    /// The bound of the graph's messages.
    pub best: f64,
    /// The bound of the last offer, and the highest of all offers. The warm start may be above both.
    pub latest: f64,
    pub peak: f64,
    /// The least that the gap of the LP has seemed to be.
    gap: f64,
    /// The gap that would count as closed.
    pub tolerance: f64,
    pub iterations: u64,
    /// The iterations, the peak and the gap when the window began.
    opened: u64,
    peak_before: f64,
    gap_before: f64,
    /// The iterations when the method last settled.
    settled: u64,
    verdict: u64,
}

impl Record {
    pub const NEW: Self = Self {
        best: f64::NEG_INFINITY,
        latest: f64::NEG_INFINITY,
        peak: f64::NEG_INFINITY,
        gap: f64::INFINITY,
        tolerance: 0.0,
        iterations: 0,
        opened: 0,
        peak_before: f64::NEG_INFINITY,
        gap_before: f64::INFINITY,
        settled: 0,
        verdict: Verdict::Open as u64,
    };

    /// Takes note of the bound of an offer, and says whether it is the best.
    pub fn note_bound(&mut self, bound: f64) -> bool {
        (self.latest, self.peak, self.best) = (bound, larger(bound, self.peak), larger(bound, self.best));
        bound == self.best
    }

    pub fn verdict(&self) -> Verdict {
        [Verdict::Solved, Verdict::Stuck]
            .into_iter()
            .find(|&it| it as u64 == self.verdict)
            .unwrap_or(Verdict::Open)
    }
}

impl State {
    /// Sets the verdict, once an iteration has been assessed.
    pub fn judge<T: Real>(&mut self, progress: &Progress, meter: &Meter) {
        let (record, assessment) = (&mut self.record, &self.assessment);
        let guess = assessment.guess(self.scale);
        // A relative gap means nothing at 0.
        let is_near_zero = record.best <= 0.0 && 0.0 <= guess;
        let floor = if is_near_zero { 1e-3 * larger(assessment.magnitude, self.scale) } else { 0.0 };
        let height = larger(record.best - progress.terms.least, self.scale);
        let tolerance = meter.relaxed_tolerance(progress, larger(record.best.abs(), floor), height);
        let is_near = progress.is_feasible() && guess - record.best <= 0.1 * (progress.objective - guess);
        let is_provable = assessment.allowance <= 0.5 * tolerance;
        let upper = if is_provable { assessment.upper_bound() } else { guess };

        (record.iterations, record.tolerance) = (record.iterations + 1, tolerance);
        record.gap = smaller(smaller(upper, guess) - record.peak, record.gap);
        let mut is_stuck = !meter.is_limited() && record.iterations >= record.settled + MAX_ITERATIONS;
        if record.iterations >= record.opened + SHORTEST_WINDOW.max(record.opened) {
            let noise = 4.0 * T::EPSILON.wide() * assessment.magnitude;
            let is_rising = record.peak - record.peak_before > larger(tolerance, noise);
            let is_closing = noise < record.gap && record.gap < 0.5 * record.gap_before;
            is_stuck |= !(is_rising || is_closing);
            (record.opened, record.peak_before, record.gap_before) =
                (record.iterations, record.peak, record.gap);
        }
        let verdict = match upper - record.best <= tolerance {
            true => Verdict::Solved,
            false if is_stuck || (meter.haste.is_some() && is_near) => Verdict::Stuck,
            false => Verdict::Open,
        };
        if verdict != Verdict::Open {
            record.settled = record.iterations;
        }
        record.verdict = verdict as u64;
    }
}
