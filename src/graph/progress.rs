//! What is known of the optimum so far, and the budget that ends the search for more.

use super::inspect::Energy;
use crate::budget::Budget;
use crate::report::{Report, Status};
use crate::scalar::{larger, smaller};

/// The solve is to end: the gap is closed, or the budget is spent. Every task keeps its place.
pub(super) struct Stop;

pub(super) type Flow<V = ()> = Result<V, Stop>;

/// The stop callback is polled at the first chance after this much work.
const WORK_BETWEEN_POLLS: u64 = 1 << 14;

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The cost of the best labelling, even if it reaches the ceiling.
    pub objective: f64,
    /// The sum of the sizes of its terms, and of the least cost of each term.
    pub magnitude: f64,
    pub least_magnitude: f64,
    pub bound: f64,
    /// The best bound before it was rounded up to an integer, which hides slow progress.
    pub exact_bound: f64,
    /// No feasible labelling costs this much.
    pub ceiling: f64,
    /// Whether every cost is an integer.
    pub whole: bool,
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
pub(super) struct Meter<'b> {
    budget: Budget<'b>,
    usual_gap: f64,
    last_iteration: u64,
    last_work: u64,
    next_poll: u64,
    pub seed: u64,
    /// If a stronger method follows, the most iterations before it takes over. Slow progress is then
    /// not worth the wait.
    pub haste: Option<u64>,
}

impl<'b> Meter<'b> {
    pub fn new(budget: Budget<'b>, usual_gap: f64, progress: &Progress) -> Self {
        let last_iteration = progress.iterations.saturating_add(budget.iterations);
        let last_work = progress.work.saturating_add(budget.work);
        Self { budget, usual_gap, last_iteration, last_work, next_poll: 0, seed: 0, haste: None }
    }

    /// Counts work that has been done, and now and then asks whether to go on.
    #[inline]
    pub fn spend(&mut self, progress: &mut Progress, work: usize) -> Flow {
        progress.work += work as u64;
        if progress.work < self.next_poll { Ok(()) } else { self.poll(progress) }
    }

    /// Asks whether to go on.
    #[inline(never)]
    pub fn poll(&mut self, progress: &Progress) -> Flow {
        self.next_poll = (progress.work + WORK_BETWEEN_POLLS).min(self.last_work);
        let is_over = self.verdict(progress).is_some() || progress.work >= self.last_work;
        if is_over || self.budget.interrupted(&progress.report(Status::Limit)) { Err(Stop) } else { Ok(()) }
    }

    pub fn allow_iteration(&self, progress: &Progress) -> Flow {
        if progress.iterations < self.last_iteration { Ok(()) } else { Err(Stop) }
    }

    /// Whether something other than iterations would end a search.
    pub fn is_limited(&self) -> bool {
        self.budget.stop.is_some() || self.last_work < u64::MAX
    }

    /// `Optimal` or `Infeasible`, once either is proved.
    pub fn verdict(&self, progress: &Progress) -> Option<Status> {
        let report = progress.report(Status::Limit);
        if progress.bound == f64::INFINITY {
            Some(Status::Infeasible)
        } else {
            (self.budget.shortfall(self.usual_gap, &report, progress.magnitude) <= 0.0)
                .then_some(Status::Optimal)
        }
    }

    /// How far under the best cost a search may stop looking. It may lose as much again in components.
    pub fn slack(&self, progress: &Progress) -> f64 {
        let nearest_zero = larger(smaller(0.0, progress.objective), progress.bound);
        if progress.is_feasible() { 0.4 * self.tolerance_at(progress, nearest_zero) } else { 0.0 }
    }

    /// A bound of this much would end the solve.
    pub fn threshold(&self, progress: &Progress) -> f64 {
        match progress.whole {
            true => libm::ceil(progress.cutoff()) - larger(self.slack(progress), 0.999),
            false => progress.cutoff() - self.slack(progress),
        }
    }

    /// The gap that would count as closed near `value`.
    pub fn tolerance_at(&self, progress: &Progress, value: f64) -> f64 {
        self.budget.tolerance(self.usual_gap, [value; 2], progress.magnitude)
    }
}
