//! The record of a training run with its budget, and the rule for when the run stops.

use core::ops::{Deref, DerefMut};

use super::deadline::Deadline;
use crate::api::budget::Budget;
use crate::api::record::Record;
use crate::api::report::{Report, Status};
use crate::error::Result;
use crate::memory::fault::Checkpoint;

/// The default relative gap of all training.
pub const DEFAULT_GAP: f64 = 1e-3;
/// No term of the objective is negative, so none cancel, and only rounding can hide an optimum of 0.
const ROUNDING_SHARE: f64 = 1e-7;
/// A budget with no limit and no stop callback ends after the work of this many passes over the data.
pub(crate) const USUAL_PASSES: u64 = 100_000;

/// What training hands back, whatever its status.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained<M> {
    /// The best model that was found.
    pub model: M,
    /// Its objective, and a bound on the best possible one.
    pub report: Report,
}

/// It dereferences to the [`Record`] that all solvers keep.
pub(crate) struct TrainingRecord<'a> {
    record: Record,
    pub budget: Budget<'a>,
    /// The size of what cancels at an optimum of 0, such as the objective of a constant model.
    pub magnitude: f64,
    /// What rounding may have added to the objective.
    pub noise: f64,
    interrupted: bool,
    start: Checkpoint,
}

impl Deref for TrainingRecord<'_> {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

impl DerefMut for TrainingRecord<'_> {
    fn deref_mut(&mut self) -> &mut Record {
        &mut self.record
    }
}

impl<'a> TrainingRecord<'a> {
    /// `pass` is the work of one pass over the data. Penalties and losses are never negative, so the bound
    /// starts at 0.
    pub fn new(mut budget: Budget<'a>, pass: u64) -> Result<Self> {
        budget.check()?;
        budget.work = budget.work_or(USUAL_PASSES.saturating_mul(pass));
        let record = Record { bound: 0.0, ..Record::NEW };
        Ok(Self { record, budget, magnitude: 0.0, noise: 0.0, interrupted: false, start: Checkpoint::now() })
    }

    /// The difference between the objective and the bound that counts as closed.
    pub fn tolerance(&self) -> f64 {
        let ends = [self.bound, self.objective];
        let usual = self.budget.tolerance(DEFAULT_GAP, ends, ROUNDING_SHARE * self.magnitude);
        let is_near_zero = self.objective <= self.noise + ROUNDING_SHARE * self.magnitude;
        if is_near_zero && self.budget.absolute_gap.is_none() { usual.max(self.noise) } else { usual }
    }

    pub fn is_closed(&self) -> bool {
        self.objective.is_finite() && self.gap() <= self.tolerance()
    }

    /// Polls the stop callback, and says whether it has ever asked to stop.
    pub fn is_interrupted(&mut self) -> bool {
        let progress = self.report(Status::Limit);
        self.interrupted = self.interrupted || self.budget.interrupted(&progress);
        self.interrupted
    }

    /// Makes sure that a method which left at the deadline, without polling, ends as stopped.
    pub fn note_deadline(&mut self, deadline: Deadline) {
        self.interrupted |= deadline.has_passed();
    }

    /// Whether it had asked to stop when it was last polled.
    pub fn was_interrupted(&self) -> bool {
        self.interrupted
    }

    /// Whether the gap is closed or the budget is spent. It polls the stop callback.
    pub fn is_over(&mut self) -> bool {
        self.is_closed() || self.is_spent() || self.is_interrupted()
    }

    /// Runs another training to `gap` out of this budget. The callback sees none of its objectives.
    pub fn within<M>(
        &mut self,
        gap: f64,
        train: impl FnOnce(Budget) -> Result<Trained<M>>,
    ) -> Result<Trained<M>> {
        let (iterations, work) = (self.iterations, self.work);
        let left = Budget::new().gap(gap).threads(self.budget.threads);
        let left = left.iterations(self.budget.iterations.saturating_sub(iterations));
        let left = left.work(self.budget.work.saturating_sub(work));
        let mut stop = |progress: &Report| {
            (self.iterations, self.work) = (iterations + progress.iterations, work + progress.work);
            self.is_interrupted()
        };
        let trained = train(left.stop(&mut stop))?;
        (self.iterations, self.work) = (iterations + trained.report.iterations, work + trained.report.work);
        Ok(trained)
    }

    /// `otherwise` is the status if the method ended by itself, with the gap open. A broken invariant gives an
    /// error in place of the report.
    pub fn final_report(&self, otherwise: Status) -> Result<Report> {
        let status = match () {
            () if self.is_closed() => Status::Optimal,
            () if self.is_spent() || self.interrupted => Status::Limit,
            () => otherwise,
        };
        self.report(status).checked(self.start)
    }

    /// Whether the budget's iterations or work are used up.
    pub fn is_spent(&self) -> bool {
        self.iterations >= self.budget.iterations || self.work >= self.budget.work
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn an_inner_run_gets_what_is_left_and_adds_its_effort() {
        let mut outer = TrainingRecord::new(Budget::new().iterations(10), 1).unwrap();
        outer.iterations = 4;
        let inner = outer.within(0.5, |budget| {
            let mut inner = TrainingRecord::new(budget, 1)?;
            while !inner.is_over() {
                inner.iterations += 1;
                inner.lower_objective(1.0);
            }
            Ok(Trained { model: (), report: inner.final_report(Status::Stalled)? })
        });
        let Report { status, objective, iterations, .. } = outer.final_report(Status::Stalled).unwrap();
        assert_eq!((inner.unwrap().report.iterations, iterations), (6, 10));
        assert_eq!((status, objective), (Status::Limit, f64::INFINITY));
    }

    #[test]
    fn a_broken_invariant_gives_no_report() {
        let mut record = TrainingRecord::new(Budget::new(), 1).unwrap();
        record.start = Checkpoint::before_a_fault();
        assert_eq!(record.final_report(Status::Stalled).unwrap_err().kind, crate::ErrorKind::Internal);
    }
}
