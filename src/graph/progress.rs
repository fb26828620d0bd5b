//! What is known of the optimum so far: the cost of the best labelling, and the best bound.

use core::ops::{Deref, DerefMut};

use super::model::energy::Energy;
use super::model::statistics::Statistics;
use crate::api::record::Record;
use crate::api::report::{Report, Status};
use crate::numeric::scalar::{larger, smaller};

/// The exact methods hold integers up to this size, and their sums, without rounding.
const LARGEST_EXACT: f64 = (1u64 << 48) as f64;
/// Rounding closes a gap only up to this share of the objective's size, and of its height
/// above the least costs.
const ROUNDING_SHARE: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// Its objective is the cost of the best labelling, even if that reaches the ceiling.
    record: Record,
    /// The sum of the sizes of its terms, and of the least cost of each term.
    pub magnitude: f64,
    pub costs: Statistics,
    /// How far apart the rounding in the best cost may leave it and the bound.
    pub rounding: f64,
    /// What a method may lose by rounding the terms one by one. That is coarser, so it counts only where
    /// the terms cancel, or once the method can do no more.
    pub termwise_rounding: f64,
    /// The best bound before it was rounded up to an integer, which hides slow progress.
    pub exact_bound: f64,
    /// No feasible labelling costs this much.
    pub ceiling: f64,
    /// Whether the best labelling's terms are exact integers, so that the default gap is 0.
    pub is_exact: bool,
}

impl Progress {
    /// With no labelling and no bound yet.
    pub fn new(costs: Statistics, ceiling: f64) -> Self {
        let past_all = costs.most + larger(costs.most.abs(), 1.0) * 1e-3;
        Self {
            magnitude: costs.least_magnitude,
            costs,
            exact_bound: f64::NEG_INFINITY,
            ceiling: smaller(ceiling, past_all),
            ..Self::default()
        }
    }

    /// The status of a method that can do no more, with the gap open.
    pub fn unproved(&self) -> Status {
        if self.is_feasible() { Status::Converged } else { Status::Stalled }
    }

    /// The absolute gap, up to the cutoff.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn gap(&self) -> f64 {
        self.cutoff() - self.bound
    }

    /// Only a labelling that costs less than this is of use.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn cutoff(&self) -> f64 {
        smaller(self.objective, self.ceiling)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub fn is_feasible(&self) -> bool {
        self.objective < self.ceiling
    }

    /// Takes note that no labelling costs less than both `bound` and the cutoff.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn raise(&mut self, bound: f64) {
        self.exact_bound = larger(bound, self.exact_bound);
        let bound = larger(if self.costs.whole { libm::ceil(bound) } else { bound }, self.bound);
        self.bound = match bound < self.cutoff() {
            true => bound + 0.0,
            false if self.is_feasible() => self.objective,
            false => f64::INFINITY,
        };
    }

    /// Takes note of a labelling, and says whether it is the best so far.
    pub fn lower(&mut self, energy: Energy) -> bool {
        let is_better = self.record.lower_objective(energy.total);
        if is_better {
            self.magnitude = energy.magnitude + self.costs.least_magnitude;
            let size = smaller(energy.magnitude, energy.total - self.costs.least);
            // Larger terms are integers only because their type has no room for fractions.
            self.is_exact = self.costs.whole
                && size < self.costs.terms / self.costs.epsilon
                && energy.magnitude < LARGEST_EXACT;
            let epsilon = if self.is_exact { 0.0 } else { f64::EPSILON };
            let summing = 2.0 * (energy.total - energy.at_least) + 4.0 * epsilon * energy.magnitude;
            let termwise = 32.0 * epsilon * self.costs.terms * larger(energy.magnitude, self.costs.finest);
            // Large terms that cancel may round by more than labellings differ. That proves nothing.
            let height = energy.total - self.costs.least;
            let unit = smaller(self.costs.finest, 1.0);
            let height = if height > summing { height } else { unit };
            let most = ROUNDING_SHARE * smaller(height, larger(energy.total.abs(), unit));
            self.rounding = smaller(summing, most + 4.0 * epsilon * energy.total.abs());
            self.termwise_rounding = smaller(termwise, most);
            self.bound = smaller(self.bound, if self.is_feasible() { self.objective } else { f64::INFINITY });
        }
        is_better
    }

    pub fn report(&self, status: Status) -> Report {
        let objective = if self.is_feasible() { self.objective } else { f64::INFINITY };
        Record { objective, ..self.record }.report(status)
    }
}

impl Deref for Progress {
    type Target = Record;

    #[inline(always)]
    fn deref(&self) -> &Record {
        &self.record
    }
}

impl DerefMut for Progress {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Record {
        &mut self.record
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn progress(whole: bool, ceiling: f64) -> Progress {
        Progress::new(
            Statistics { most: 100.0, terms: 4.0, epsilon: f64::EPSILON, whole, ..Default::default() },
            ceiling,
        )
    }

    fn energy(total: f64) -> Energy {
        Energy { total, at_least: total, magnitude: total }
    }

    #[test]
    fn the_bound_is_rounded_up_only_for_integers_and_never_passes_the_objective() {
        for (whole, expected) in [(true, 3.0), (false, 2.25)] {
            let mut progress = progress(whole, f64::INFINITY);
            assert!(progress.lower(energy(7.0)) && !progress.lower(energy(8.0)));
            [2.25, 1.0].into_iter().for_each(|bound| progress.raise(bound));
            assert_eq!((progress.bound, progress.exact_bound), (expected, 2.25));
            progress.raise(9.0);
            assert_eq!(progress.bound, 7.0);
        }
    }

    #[test]
    fn a_bound_at_the_ceiling_proves_that_nothing_is_feasible() {
        let mut progress = progress(true, 5.0);
        progress.lower(energy(5.0));
        progress.raise(4.0);
        assert_eq!((progress.report(Status::Limit).objective, progress.bound), (f64::INFINITY, 4.0));
        progress.raise(4.5);
        assert_eq!(progress.bound, f64::INFINITY);
    }
}
