//! Decides when the LP is solved, and when a method has stopped getting there.

use crate::api::record::StallWindow;
use crate::graph::ascent::Until;
use crate::graph::meter::Meter;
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

/// How good the method's marginals are, as sums over the terms.
#[derive(Clone, Copy, Default)]
pub(crate) struct Assessment {
    /// Of the method's own marginals: their cost with the messages added, the sum of the sizes of
    /// their costs, and the sum of the sizes of their disagreements.
    pub lagrangian: f64,
    pub magnitude: f64,
    pub disagreement: f64,
    /// Of the repaired marginals: their cost, and the most that any constraint is missed by.
    pub objective: f64,
    pub violation: f64,
    /// Some marginals that are exactly feasible cost at most this much more.
    pub allowance: f64,
}

impl Assessment {
    pub fn upper_bound(&self) -> f64 {
        (self.objective + self.allowance * (1.0 + 1e-5)).next_up()
    }

    /// Above the LP optimum if no message is further than a few times `scale` from an optimal one.
    pub fn guess(&self, scale: f64) -> f64 {
        self.lagrangian + 4.0 * scale * self.disagreement
    }

    pub fn add<T: Real>(&mut self, cost: T, allowance: T) {
        self.objective += cost.wide();
        self.allowance += allowance.wide() + self.objective.abs() * f64::EPSILON;
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Convergence {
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
    /// Over the peak as its bound, and the gap as its objective.
    window: StallWindow,
    /// The iterations when the method last ended.
    ended: u64,
    pub verdict: Verdict,
}

impl Convergence {
    pub const NEW: Self = Self {
        best: f64::NEG_INFINITY,
        latest: f64::NEG_INFINITY,
        peak: f64::NEG_INFINITY,
        gap: f64::INFINITY,
        tolerance: 0.0,
        iterations: 0,
        window: StallWindow { iterations: 0, objective: f64::INFINITY, bound: f64::NEG_INFINITY },
        ended: 0,
        verdict: Verdict::Open,
    };

    /// Takes note of the bound of an offer, and says whether it is the best.
    pub fn note_bound(&mut self, bound: f64) -> bool {
        (self.latest, self.peak, self.best) = (bound, larger(bound, self.peak), larger(bound, self.best));
        bound == self.best
    }

    /// Sets the verdict, once an iteration has been assessed.
    pub fn test<T: Real>(&mut self, assessment: &Assessment, scale: f64, meter: &Meter, until: Until) {
        let progress = &*meter.progress;
        let guess = assessment.guess(scale);
        // A relative gap means nothing at 0.
        let is_near_zero = self.best <= 0.0 && 0.0 <= guess;
        let floor = if is_near_zero { 1e-3 * larger(assessment.magnitude, scale) } else { 0.0 };
        let height = larger(self.best - progress.costs.least, scale);
        let tolerance = meter.relaxed_tolerance(larger(self.best.abs(), floor), height);
        let is_near = progress.is_feasible() && guess - self.best <= 0.1 * (progress.objective - guess);
        let is_provable = assessment.allowance <= 0.5 * tolerance;
        let upper = if is_provable { assessment.upper_bound() } else { guess };

        (self.iterations, self.tolerance) = (self.iterations + 1, tolerance);
        self.gap = smaller(smaller(upper, guess) - self.peak, self.gap);
        let mut is_stuck = !meter.is_limited() && self.iterations >= self.ended + MAX_ITERATIONS;
        let now = StallWindow { iterations: self.iterations, objective: self.gap, bound: self.peak };
        if let Some(start) = self.window.close(now, SHORTEST_WINDOW.max(self.window.iterations)) {
            let noise = 4.0 * T::EPSILON.wide() * assessment.magnitude;
            let is_rising = self.peak - start.bound > larger(tolerance, noise);
            let is_closing = noise < self.gap && self.gap < 0.5 * start.objective;
            is_stuck |= !(is_rising || is_closing);
        }
        let verdict = match upper - self.best <= tolerance {
            true => Verdict::Solved,
            false if is_stuck || (until != Until::Converged && is_near) => Verdict::Stuck,
            false => Verdict::Open,
        };
        if verdict != Verdict::Open {
            self.ended = self.iterations;
        }
        self.verdict = verdict;
    }
}
