//! What is known of the optimum so far, and the budget that ends the search for more.

use super::api::inspect::Energy;
use crate::api::budget::{Budget, Terms};
use crate::api::report::{Report, Status};
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::HAS_VECTORS;

/// The solve is to end: the gap is closed, or the budget is spent. Every task keeps its place.
pub(crate) struct Stop;

pub(crate) type Flow<V = ()> = Result<V, Stop>;

/// The stop callback is polled at the first chance after this much work. A processor with no vectors
/// is far slower, and a debug build polls as often, so that tests stop in more places.
const WORK_BETWEEN_POLLS: u64 = if HAS_VECTORS && !cfg!(debug_assertions) { 1 << 14 } else { 1 << 9 };

/// The exact methods hold integers up to this size, and their sums, without rounding.
const LARGEST_EXACT: f64 = (1u64 << 48) as f64;
/// Rounding closes a gap only up to this share of the objective's size, and of its height above the least costs.
const ROUNDING_SHARE: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// The cost of the best labelling, even if it reaches the ceiling.
    pub objective: f64,
    /// The sum of the sizes of its terms, and of the least cost of each term.
    pub magnitude: f64,
    pub least_magnitude: f64,
    /// The sum of those least costs, and the rounding in the best cost.
    pub terms: Terms,
    /// What a method may lose by rounding the terms one by one. That is coarser, so it counts only where
    /// the terms cancel, or once the method can do no more.
    pub termwise_rounding: f64,
    pub term_count: f64,
    /// The size of a small cost that is not 0. It stands in for that of terms that are all 0.
    pub finest: f64,
    pub bound: f64,
    /// The best bound before it was rounded up to an integer, which hides slow progress.
    pub exact_bound: f64,
    /// No feasible labelling costs this much.
    pub ceiling: f64,
    /// Whether every cost is an integer.
    pub whole: bool,
    /// Terms that add up to more than this are integers only because their type has no room for fractions.
    pub most_for_fractions: f64,
    /// Whether the best labelling's terms are integers under that size, so that the default gap is 0.
    pub is_exact: bool,
    pub iterations: u64,
    pub work: u64,
    pub degraded: bool,
}

impl Progress {
    /// Only a labelling that costs less than this is of use.
    pub fn cutoff(&self) -> f64 {
        smaller(self.objective, self.ceiling)
    }

    pub fn is_feasible(&self) -> bool {
        self.objective < self.ceiling
    }

    /// Takes note that no labelling costs less than both `bound` and the cutoff.
    pub fn raise(&mut self, bound: f64) {
        self.exact_bound = larger(bound, self.exact_bound);
        let bound = larger(if self.whole { libm::ceil(bound) } else { bound }, self.bound);
        self.bound = match bound < self.cutoff() {
            true => bound + 0.0,
            false if self.is_feasible() => self.objective,
            false => f64::INFINITY,
        };
    }

    /// Takes note of a labelling, and says whether it is the best so far.
    pub fn lower(&mut self, energy: Energy) -> bool {
        let is_better = energy.total < self.objective;
        if is_better {
            (self.objective, self.magnitude) = (energy.total, energy.magnitude + self.least_magnitude);
            let size = smaller(energy.magnitude, energy.total - self.terms.least);
            self.is_exact = self.whole && size < self.most_for_fractions && energy.magnitude < LARGEST_EXACT;
            let epsilon = if self.is_exact { 0.0 } else { f64::EPSILON };
            let summing = 2.0 * (energy.total - energy.at_least) + 4.0 * epsilon * energy.magnitude;
            let termwise = 32.0 * epsilon * self.term_count * larger(energy.magnitude, self.finest);
            // Large terms that cancel may round by more than labellings differ. That proves nothing.
            let height = energy.total - self.terms.least;
            let unit = smaller(self.finest, 1.0);
            let height = if height > summing { height } else { unit };
            let most = ROUNDING_SHARE * smaller(height, larger(energy.total.abs(), unit));
            self.terms.rounding = smaller(summing, most + 4.0 * epsilon * energy.total.abs());
            self.termwise_rounding = smaller(termwise, most);
            self.bound = smaller(self.bound, if self.is_feasible() { self.objective } else { f64::INFINITY });
        }
        is_better
    }

    pub fn report(&self, status: Status) -> Report {
        let objective = if self.is_feasible() { self.objective } else { f64::INFINITY };
        Report {
            degraded: self.degraded,
            ..Report::new(status, objective, self.bound, self.iterations, self.work)
        }
    }
}

/// The budget of one call.
pub(crate) struct Meter<'b> {
    budget: Budget<'b>,
    usual_gap: f64,
    last_iteration: u64,
    last_work: u64,
    next_poll: u64,
    /// Work since the last poll that has yet to be counted.
    uncounted: usize,
    pub seed: u64,
    /// If a stronger method follows, the most iterations before it takes over. Slow progress is then
    /// not worth the wait.
    pub haste: Option<u64>,
}

impl<'b> Meter<'b> {
    pub fn new(budget: Budget<'b>, (usual_gap, usual_work): (f64, u64), progress: &Progress) -> Self {
        let last_iteration = progress.iterations.saturating_add(budget.iterations);
        let last_work = progress.work.saturating_add(budget.work_or(usual_work));
        Self {
            budget,
            usual_gap,
            last_iteration,
            last_work,
            next_poll: 0,
            uncounted: 0,
            seed: 0,
            haste: None,
        }
    }

    /// One that stops only when the gap is closed.
    pub fn unlimited(progress: &Progress) -> Self {
        Self::new(Budget::new(), (0.0, u64::MAX), progress)
    }

    /// Counts work that has been done, and now and then asks whether to go on.
    #[inline]
    pub fn spend(&mut self, progress: &mut Progress, work: usize) -> Flow {
        progress.work += work as u64;
        if progress.work < self.next_poll { Ok(()) } else { self.poll(progress) }
    }

    /// The same for work that will be counted later, all at once.
    #[inline]
    pub fn pass_time(&mut self, progress: &Progress, work: usize) -> Flow {
        self.uncounted = self.uncounted.saturating_add(work);
        if self.uncounted < WORK_BETWEEN_POLLS as usize { Ok(()) } else { self.poll(progress) }
    }

    /// Asks whether to go on.
    #[inline(never)]
    pub fn poll(&mut self, progress: &Progress) -> Flow {
        self.uncounted = 0;
        self.next_poll = (progress.work + WORK_BETWEEN_POLLS).min(self.last_work);
        let is_over = self.verdict(progress).is_some() || progress.work >= self.last_work;
        if is_over || self.budget.interrupted(&progress.report(Status::Limit)) { Err(Stop) } else { Ok(()) }
    }

    pub fn allow_iteration(&self, progress: &Progress) -> Flow {
        if progress.iterations < self.last_iteration { Ok(()) } else { Err(Stop) }
    }

    /// Whether the caller has given something other than iterations that would end a search.
    pub fn is_limited(&self) -> bool {
        self.budget.stop.is_some() || self.budget.work < u64::MAX
    }

    /// `Optimal` or `Infeasible`, once either is proved.
    pub fn verdict(&self, progress: &Progress) -> Option<Status> {
        if progress.bound == f64::INFINITY {
            return Some(Status::Infeasible);
        }
        let size = larger(progress.objective.abs(), progress.bound.abs());
        let is_closed = progress.is_feasible()
            && progress.objective - progress.bound <= self.tolerance(progress, size, progress.objective);
        (is_closed && size.is_finite()).then_some(Status::Optimal)
    }

    /// The status of a solve whose method has `ended` so.
    pub fn status(&self, progress: &Progress, ended: Status) -> Status {
        let is_rounding = ended == Status::Converged
            && self.budget.absolute_gap.is_none()
            && progress.objective - progress.bound <= progress.termwise_rounding;
        self.verdict(progress).unwrap_or(if is_rounding { Status::Optimal } else { ended })
    }

    /// The gap that ends the solve at a labelling that costs `cost`, where the objective has this `size`.
    fn tolerance(&self, progress: &Progress, size: f64, cost: f64) -> f64 {
        let Terms { least, mut rounding } = progress.terms;
        if size <= progress.termwise_rounding {
            rounding += progress.termwise_rounding;
        }
        let usual_gap = if progress.is_exact { 0.0 } else { self.usual_gap };
        self.budget.tolerance_at(usual_gap, size, cost - least, rounding)
    }

    /// How far under the best cost a search may stop looking. It may lose as much again in components.
    pub fn slack(&self, progress: &Progress) -> f64 {
        let nearest_zero = larger(smaller(0.0, progress.objective), progress.bound);
        match progress.is_feasible() {
            true => 0.4 * self.tolerance(progress, nearest_zero.abs(), progress.bound),
            false => 0.0,
        }
    }

    /// A bound of this much would end the solve.
    pub fn threshold(&self, progress: &Progress) -> f64 {
        let (cutoff, slack) = (progress.cutoff(), self.slack(progress));
        if !progress.whole {
            return cutoff - slack;
        }
        // It must stay above the next lower integer, also where a thousandth rounds away.
        let ceiling = libm::ceil(cutoff);
        smaller(ceiling - slack, larger(ceiling - 0.999, (ceiling - 1.0).next_up()))
    }

    /// The gap that would count as closed in a relaxation, whose optimum need be no integer. That has
    /// this `size`, and this `height` above the least costs.
    pub fn relaxed_tolerance(&self, progress: &Progress, size: f64, height: f64) -> f64 {
        self.budget.tolerance_at(self.usual_gap, size, height, progress.terms.rounding)
    }
}
