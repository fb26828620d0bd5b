//! Runs a method within a budget.

use super::inspect::Pricing;
use super::layout::Graph;
use super::method::Method;
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::Result;
use crate::graph::ascent::Ascent;
use crate::graph::exact::portfolio::phases::Finish;
use crate::graph::primal::local::Stage;
use crate::graph::primal::rounding::Rounding;
use crate::graph::progress::{Flow, Meter};
use crate::memory::slices::span;
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

/// The limit of a budget that has none: this much work, and enough for about a thousand iterations.
const USUAL_WORK: (u64, u64) = (1 << 32, 1 << 12);

/// Where a method stopped. It starts from the default when the graph or the method changes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Task {
    pub method: u8,
    /// Whether the method has handed over to what follows it.
    has_handed_over: bool,
    /// Whether the method has laid out its own state in the spare memory.
    pub holds_spare: bool,
    pub ascent: Ascent,
    pub rounding: Option<Rounding>,
    /// The variables that local search or assignment has been through.
    pub moved: usize,
    /// Whether assignment has only its objective and its bound left to find.
    pub is_matched: bool,
    pub tree: Stage,
    pub pricing: Pricing,
    pub finish: Finish,
}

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
        (method.check)(self)?;
        self.prepare()?;
        let size = self.label_count() + self.dual.messages.len() + 4 * self.model.members.len();
        let usual_work = USUAL_WORK.0 + USUAL_WORK.1 * size as u64;
        let mut meter = Meter::new(budget, (T::USUAL_GAP, usual_work), &self.progress);
        meter.seed = method.seed;
        let ended = self.run(method, &mut meter).unwrap_or(Status::Limit);
        copy(labels, span(self.best, 0, self.variable_count()));
        Ok(self.progress.report(meter.status(&self.progress, ended)))
    }

    fn run(&mut self, method: Method<T>, meter: &mut Meter) -> Flow<Status> {
        meter.poll(&self.progress)?;
        self.start(meter)?;
        meter.poll(&self.progress)?;
        self.take_up(method.number);
        let Some(then) = method.then else { return (method.run)(self, meter) };
        if !self.task.has_handed_over {
            meter.haste = Some(u64::MAX);
            (method.run)(self, meter)?;
            self.task = Task { method: method.number, has_handed_over: true, ..Task::default() };
            meter.poll(&self.progress)?;
        }
        meter.haste = None;
        then(self, meter)
    }

    /// Drops whatever another method left half done.
    pub(crate) fn take_up(&mut self, method: u8) {
        if method == self.task.method && method != 0 {
            return;
        }
        if self.sweep.step > 0 || !self.domains.trail.is_empty() {
            self.domains.undo_to(&self.model, 0);
            self.dual.align(&self.model, &self.domains, |value| value);
        }
        (self.sweep, self.task) = (Default::default(), Task { method, ..Task::default() });
    }
}
