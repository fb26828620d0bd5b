//! Runs a method within a budget.

use super::layout::Graph;
use super::method::Method;
use super::task::{Solver, Task, Turn};
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::ascent::Until;
use crate::graph::context::Context;
use crate::graph::dual::warm_start::WarmStart;
use crate::graph::lp::memory::max_relaxation_bytes;
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::spec::Spec;
use crate::memory::fault::OrBroken;
use crate::memory::slices::span;
use crate::numeric::real::Real;
use crate::numeric::simd::HAS_VECTORS;
use crate::numeric::vector::copy;

/// The limit of a budget that has none: this much work, and enough for about a thousand iterations.
const USUAL_WORK: (u64, u64) = (1 << 32, 1 << 12);

impl<T: Real> Graph<'_, T> {
    /// Minimises the total cost, and writes the best labelling to `labels`.
    ///
    /// Called again with the same method, it resumes. After a change it starts from the old messages
    /// and labels. Work is counted in table entries and labels read.
    ///
    /// # Errors
    /// `labels` is too short; the method cannot take this graph; or a weight times a cost is too
    /// large, with the index of the factor.
    #[inline(never)]
    pub fn solve(&mut self, method: Method<T>, budget: Budget, labels: &mut [u16]) -> Result<Report> {
        budget.check()?;
        self.check_length(labels)?;
        (method.check)(&self.model, &mut self.domains)?;
        let spare = (method.spare)(&self.model)?;
        if self.spare.len() < spare {
            let short = Error::new(
                ErrorKind::Memory,
                cause!("the workspace has too little to spare for this method"),
            );
            return Err(short.needing(self.bytes_with(spare)?));
        }
        self.prepare()?;
        let size = self.label_count() + self.dual.messages.len() + 4 * self.model.members.len();
        let usual_work = USUAL_WORK.0 + USUAL_WORK.1 * size as u64;

        let Self { model, domains, dual, primal, progress, spare, warm_start, task, .. } = self;
        let meter = Meter::new(budget, T::USUAL_GAP, usual_work, progress);
        let mut context = Context { model, domains, dual, primal, meter, seed: method.seed };
        let ended = run(&method, task, warm_start, &mut context, spare);
        let status = context.meter.status(ended.unwrap_or(Status::Limit));
        let report = self.progress.report(status).checked(self.check_faults(ended.err())?)?;
        copy(labels, span(self.primal.best(), 0, self.variable_count()));
        Ok(report)
    }

    /// How many bytes beyond [`Self::bytes`] `method` needs on this graph. It is 0 for the methods
    /// that need none.
    ///
    /// # Errors
    /// A factor has too many tuples, with its index.
    pub fn spare_bytes(&self, method: Method<T>) -> Result<usize> {
        let total = self.bytes_with((method.spare)(&self.model)?)?;
        Ok(total.saturating_sub(Self::bytes(&self.model.spec)?))
    }

    /// Not below [`Self::spare_bytes`] for any graph within `spec` whose factors have `tuples` tuples
    /// in all and `max_tuples` in the largest, in this and every later release. A factor of choices
    /// has one tuple more than it has choices.
    pub const fn max_spare_bytes(spec: &Spec, method: Method<T>, tuples: usize, max_tuples: usize) -> usize {
        match method.algorithm.family() {
            Some(family) => max_relaxation_bytes::<T>(spec, family, tuples, max_tuples),
            None => 0,
        }
    }

    /// The size of a workspace that has so much `spare`.
    fn bytes_with(&self, spare: usize) -> Result<usize> {
        Ok(spare.saturating_add(Self::measure(&self.model.spec).needed()?))
    }
}

fn run<T: Real>(
    method: &Method<T>,
    task: &mut Task<T>,
    warm_start: &mut WarmStart,
    context: &mut Context<T>,
    spare: &mut [u8],
) -> Flow<Status> {
    let Context { model, domains, dual, primal, meter, .. } = context;
    meter.poll()?;
    warm_start.propagate(model, domains, dual, meter)?;
    meter.poll()?;
    let wanted = Some((method.algorithm, method.second.is_some()));
    if task.method != wanted {
        task.abandon(model, domains, dual, primal);
        task.clear();
        task.method = wanted;
    }
    if task.turn == Turn::Shortcut {
        if HAS_VECTORS
            && let Some(shortcut) = method.shortcut
            && let Some(status) = shortcut(task, context, spare)?
        {
            return Ok(status);
        }
        (task.solver, task.turn, task.old_flow) = (Solver::Idle, Turn::First, None);
    }
    if task.turn == Turn::First {
        let Context { model, domains, dual, primal, meter, .. } = context;
        warm_start.run(model, domains, dual, primal.best(), meter)?;
        meter.poll()?;
        let status = (method.first)(&mut task.solver, context, spare, method.until)?;
        if method.second.is_none() {
            return Ok(status);
        }
        (task.solver, task.turn) = (Solver::Idle, Turn::Second);
        context.primal.abandon();
        context.meter.poll()?;
    }
    method.second.or_fault()?(&mut task.solver, context, spare, Until::Converged)
}
