//! Cutting planes alone, with rounding and no search.

use super::batches::{Stage, Tightening};
use crate::api::report::Status;
use crate::graph::api::layout::Graph;
use crate::graph::exact::portfolio::phases::Phase;
use crate::graph::exact::root::Spare;
use crate::graph::exact::steps::{Halt, Steps};
use crate::graph::exact::subproblem::layout::head;
use crate::graph::progress::{Flow, Meter};
use crate::numeric::real::Real;

impl<T: Real> Graph<'_, T> {
    pub(crate) fn tighten(&mut self, meter: &mut Meter) -> Flow<Status> {
        loop {
            self.attend_to_trial(meter)?;
            meter.poll(&self.progress)?;
            // A much better labelling rules out more labels, and a smaller gap may need some back.
            let (finish, gap) = (&self.task.finish, |cutoff: f64| cutoff - self.progress.bound);
            let is_outdated = gap(self.progress.cutoff()) < 1e-3 * gap(finish.cutoff)
                || meter.slack(&self.progress) < 0.5 * finish.slack;
            if finish.phase == Phase::Work && finish.tightening.is_none() && is_outdated {
                self.task.finish.phase = Phase::Start;
            }
            if self.task.finish.phase != Phase::Work {
                let fits = self.task.finish.phase == Phase::Copy || self.extract_root(meter)?;
                self.task.finish.phase = Phase::Copy;
                let stack = Spare::carve(self.spare, &self.model).stack;
                let tightening =
                    Steps::new(&mut self.task.finish.bookmark, meter, &self.progress).run(|steps| {
                        let start = head(stack, 0).filter(|_| fits).ok_or(Halt::Full)?.bytes();
                        Tightening::new(stack, 0, start as u64, (stack.len() - start) / 4 * 3, steps)
                    })?;
                self.task.finish.tightening = tightening;
                self.task.finish.phase = Phase::Work;
                (self.task.finish.cutoff, self.task.finish.slack) =
                    (self.progress.cutoff(), meter.slack(&self.progress));
                self.progress.degraded |= tightening.is_none();
            }
            let Some(tightening) = self.task.finish.tightening else { return Ok(self.unproved()) };
            meter.allow_iteration(&self.progress)?;
            self.step_tightening(meter, tightening, tightening.end)?;
        }
    }

    /// One step, in which the stack is free from `free` on. Returns the work, and whether it ended a batch.
    pub(crate) fn step_tightening(
        &mut self,
        meter: &mut Meter,
        mut tightening: Tightening,
        free: u64,
    ) -> Flow<(u64, bool)> {
        let limit = self.limit(meter).min(self.task.finish.search_limit());
        let stack = Spare::carve(self.spare, &self.model).stack;
        let outcome = Steps::new(&mut self.task.finish.bookmark, meter, &self.progress)
            .run(|steps| tightening.step(stack, free, limit, self.model.instructions, steps));
        self.task.finish.tightening = Some(tightening);
        let (stage, work) = outcome?.unwrap_or((Stage::Spent, 1));
        self.progress.work += work as u64;
        self.progress.iterations += 1;
        self.progress.degraded |= tightening.is_full;
        self.raise_to(tightening.bound.min(limit));
        if stage != Stage::Passing && tightening.bound < limit {
            self.offer_level(tightening.level);
        }
        self.task.finish.tightening = (stage != Stage::Spent).then_some(tightening);
        Ok((work as u64, stage != Stage::Passing))
    }

    pub(crate) fn unproved(&self) -> Status {
        if self.progress.is_feasible() { Status::Converged } else { Status::Stalled }
    }
}
