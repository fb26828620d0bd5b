//! The tests that end a solve.

use super::progress::Progress;
use super::scale::Sizes;
use super::state::State;
use crate::api::budget::{Budget, NEAR_ZERO};
use crate::api::record::Record;
use crate::api::report::{Report, Status};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::dot_error;

/// The predicted decrease only estimates what is left to gain, so it counts this many times.
const PREDICTION_MARGIN: f64 = 10.0;
/// A solve stalls after this many replies in a row that the model already knew.
const MAX_REPEATS: u64 = 8;
/// It also stalls after this many replies without progress, and so many more for each variable and slot,
/// since a model may need a cut for each before it gains anything.
const PATIENCE: [u64; 2] = [100, 10];
/// Until there is a feasible point, there is no gap to measure progress by, so it waits this much longer.
const INFEASIBLE_PATIENCE: u64 = 100;
impl<T: Real> State<'_, T> {
    pub fn report(&self, budget: &Budget) -> Report {
        let Progress { record, predicted, within_reach, last, repeats, outcome, .. } = self.progress;
        let (Record { objective, bound, .. }, idle) = (record, record.iterations - last.iteration);
        let (work, degraded) = (self.master.active.steps + self.tableau.pivots, self.store.has_merged);
        // Only the oracle's own rounding can lift its cuts above its values.
        let mut report =
            Record { bound: smaller(bound, objective), work, degraded, ..record }.report(Status::Limit);

        let patience = (PATIENCE[0] + PATIENCE[1] * (self.store.dimension + self.store.limit) as u64)
            * if objective.is_finite() { 1 } else { INFEASIBLE_PATIENCE };
        let (gap, is_stalled) = (objective - report.bound, repeats >= MAX_REPEATS || idle >= patience);
        report.status = if bound == f64::INFINITY {
            Status::Infeasible
        } else if self.is_choosing {
            Status::Limit
        } else if self.is_within(budget, gap)
            || (is_stalled && budget.absolute_gap.is_none() && self.is_rounding(gap))
        {
            Status::Optimal
        } else if self.is_within(budget, larger(PREDICTION_MARGIN * predicted, within_reach))
            || self.seems_zero(budget, is_stalled)
        {
            Status::Converged
        } else if is_stalled {
            Status::Stalled
        } else {
            outcome.unwrap_or(Status::Limit)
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
        let near_zero = if low <= 0.0 && 0.0 <= objective {
            Self::near_zero(budget, self.progress.sizes.near)
        } else {
            0.0
        };
        let rounding = near_zero + 16.0 * T::EPSILON.wide() * objective.abs();
        left <= budget.tolerance_at(T::USUAL_GAP, larger(low.abs(), objective.abs()), highest - low, rounding)
    }

    fn near_zero(budget: &Budget, magnitude: f64) -> f64 {
        budget.gap.unwrap_or(T::USUAL_GAP) * NEAR_ZERO * magnitude
    }

    /// Whether `gap` is no more than a bound loses to rounding: that of the objective, or if the
    /// objective is 0 but for rounding, that of its terms.
    fn is_rounding(&self, gap: f64) -> bool {
        let (size, Sizes { wide, rise, may_be_zero, .. }) =
            (self.progress.record.objective.abs(), self.progress.sizes);
        let error = dot_error::<T>(self.store.dimension).wide();
        let is_zero = may_be_zero && size <= smaller(8.0 * error * wide, gap);
        let at_kink = if is_zero { 64.0 * error * wide } else { 16.0 * error * size };
        let at_smooth = if may_be_zero && size <= gap { NEAR_ZERO * T::USUAL_GAP * rise } else { 0.0 };
        gap.is_finite() && gap <= larger(at_kink, at_smooth)
    }

    /// At an optimum of 0 the tolerance is finer than the slopes that a master problem can tell from none,
    /// so there it is enough that no steeper one is left.
    fn seems_zero(&self, budget: &Budget, is_stalled: bool) -> bool {
        let Progress { record: Record { objective, .. }, sizes, predicted, within_reach, .. } = self.progress;
        let magnitude = if is_stalled && sizes.may_be_zero { sizes.wide } else { sizes.near };
        within_reach <= 4.0 * T::EPSILON.sqrt().wide() * sizes.wide
            && larger(objective.abs(), predicted)
                <= budget.absolute_gap.unwrap_or(Self::near_zero(budget, magnitude))
    }
}
