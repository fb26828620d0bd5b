//! What the replies so far have established, and the status that follows.

use super::Bundle;
use crate::api::budget::{Budget, NEAR_ZERO};
use crate::api::record::{LastProgress, Record};
use crate::api::report::{Report, Status};
use crate::error::Result;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::dot_error;

/// The predicted decrease only estimates what is left to gain, so it counts this many times.
const PREDICTION_MARGIN: f64 = 10.0;
/// A solve stalls after this many replies in a row that the model already knew.
const MAX_REPEATS: u64 = 8;
/// A change of less than this share is not progress.
pub(super) const MIN_PROGRESS: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub record: Record,
    /// The highest objective at any point. A constant in `f` raises it as much as the best.
    pub highest: f64,
    /// The size of the objective's terms at the best point.
    pub magnitude: f64,
    /// The decrease that a method without a bound still expects, and the most that its cuts allow nearby.
    pub predicted: f64,
    pub within_reach: f64,
    pub verdict: Option<Status>,
    last: LastProgress,
    /// The latest replies since then that the model already knew.
    repeats: u64,
}

impl Progress {
    pub const NEW: Self = Self {
        record: Record::NEW,
        highest: f64::NEG_INFINITY,
        magnitude: 0.0,
        predicted: f64::INFINITY,
        within_reach: f64::INFINITY,
        verdict: None,
        last: LastProgress::NEW,
        repeats: 0,
    };

    pub fn count_reply(&mut self, was_known: bool) {
        self.record.iterations += 1;
        self.repeats = if was_known { self.repeats + 1 } else { 0 };
    }

    pub fn raise_bound(&mut self, bound: f64) {
        self.record.raise_bound(bound);
        self.note_gap(self.record.gap());
    }

    /// Notes how much is left to gain, which is progress if it has fallen enough.
    pub fn note_gap(&mut self, gap: f64) {
        if self.last.note(self.record.iterations, gap, MIN_PROGRESS) {
            self.repeats = 0;
        }
    }

    /// Counts this iteration as progress, whatever the `gap`.
    pub fn note_progress(&mut self, gap: f64) {
        (self.last, self.repeats) = (LastProgress { iteration: self.record.iterations, gap }, 0);
    }
}

impl<T: Real> Bundle<'_, T> {
    /// Where the solve stands, judged by the gaps in `budget`. [`Status::Limit`] means: go on.
    ///
    /// An iteration is one reply with a cut. A unit of work is one step of the master problem.
    pub fn report(&self, budget: &Budget) -> Result<Report> {
        budget.check().map(|()| self.judge(budget))
    }

    pub(super) fn judge(&self, budget: &Budget) -> Report {
        let Progress { record, predicted, within_reach, last, repeats, verdict, .. } = self.progress;
        let (Record { objective, bound, .. }, fruitless) = (record, record.iterations - last.iteration);
        let (work, degraded) = (self.master.active.steps + self.tableau.pivots, self.store.has_merged);
        // Only the oracle's own rounding can lift its cuts above its values.
        let mut report =
            Record { bound: smaller(bound, objective), work, degraded, ..record }.report(Status::Limit);

        // Until there is a feasible point, there is no gap to measure progress by.
        let patience = (100 + 10 * (self.store.dimension + self.store.limit) as u64)
            * if objective.is_finite() { 1 } else { 100 };
        let (gap, is_stalled) = (objective - report.bound, repeats >= MAX_REPEATS || fruitless >= patience);
        report.status = if bound == f64::INFINITY {
            Status::Infeasible
        } else if self.is_choosing {
            Status::Limit
        } else if self.is_within(budget, gap)
            || (is_stalled && budget.absolute_gap.is_none() && self.is_rounding(gap))
        {
            Status::Optimal
        } else if self.is_within(budget, larger(PREDICTION_MARGIN * predicted, within_reach))
            || self.seems_zero(budget)
        {
            Status::Converged
        } else if is_stalled {
            Status::Stalled
        } else {
            verdict.unwrap_or(Status::Limit)
        };
        report
    }

    /// Whether it is within the tolerance that so much is `left` to gain.
    fn is_within(&self, budget: &Budget, left: f64) -> bool {
        let (objective, highest) = (self.progress.record.objective, self.progress.highest);
        if !left.is_finite() {
            return false;
        }
        let low = objective - left;
        let near_zero = if low <= 0.0 && 0.0 <= objective { self.near_zero(budget) } else { 0.0 };
        let rounding = near_zero + 16.0 * T::EPSILON.wide() * objective.abs();
        left <= budget.tolerance_at(T::USUAL_GAP, larger(low.abs(), objective.abs()), highest - low, rounding)
    }

    fn near_zero(&self, budget: &Budget) -> f64 {
        budget.gap.unwrap_or(T::USUAL_GAP) * NEAR_ZERO * self.progress.magnitude
    }

    /// Whether `gap` is no more than a bound loses to rounding: that of the objective, or if the
    /// objective is 0 but for rounding, that of its terms.
    fn is_rounding(&self, gap: f64) -> bool {
        let (size, magnitude) = (self.progress.record.objective.abs(), self.progress.magnitude);
        let error = dot_error::<T>(self.store.dimension).wide();
        let is_zero = size <= smaller(8.0 * error * magnitude, gap);
        let at_kink = if is_zero { 64.0 * error * magnitude } else { 16.0 * error * size };
        let rise = if size <= gap { self.surroundings.rise(self.best_value).wide() } else { 0.0 };
        let at_smooth = NEAR_ZERO * T::USUAL_GAP * rise;
        gap.is_finite() && gap <= larger(at_kink, at_smooth)
    }

    /// At an optimum of 0 the tolerance is finer than the slopes that a master problem can tell from none,
    /// so there it is enough that no steeper one is left.
    fn seems_zero(&self, budget: &Budget) -> bool {
        let Progress { record: Record { objective, .. }, magnitude, predicted, within_reach, .. } =
            self.progress;
        within_reach <= 4.0 * T::EPSILON.sqrt().wide() * magnitude
            && larger(objective.abs(), predicted) <= budget.absolute_gap.unwrap_or(self.near_zero(budget))
    }
}
