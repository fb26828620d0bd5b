//! The parts of a grid, the solve, and the calls between two frames.

use crate::api::budget::Budget;
use crate::api::report::Report;
use crate::api::view::Plane;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::grid::cut::Cut;
use crate::grid::problem::format::Requirements;
use crate::grid::problem::lattice::{Lattice, Run};
use crate::grid::problem::spec::{CostType, MessageWidth};
use crate::grid::trws::Trws;
use crate::memory::fault::Checkpoint;
use crate::memory::slices::span_mut;

/// A grid problem and its solver, in the caller's memory.
///
/// Its arrays have `depth * height` rows of `width` cells, so the slices of a volume follow one another.
pub struct Grid<'a> {
    pub(super) method: Method<'a>,
    pub(super) lattice: Lattice,
    pub(super) labels: usize,
    pub(super) cost_type: CostType,
    pub(super) width: MessageWidth,
    /// At least every allowed cost; `None` until there are costs.
    pub(super) highest_cost: Option<f32>,
    /// The problem changed since the last solve.
    pub(super) stale: bool,
    pub(super) set_up: Checkpoint,
}

#[expect(clippy::large_enum_variant, reason = "the core has no heap")]
pub(super) enum Method<'a> {
    Trws(Trws<'a>),
    Cut(Cut<'a>),
}

impl Grid<'_> {
    /// Improves the labels and the bound until the gap closes, progress ends or the budget does, then
    /// writes the best `labels`, unless that is `None`. Calling it again resumes: a solve in pieces ends
    /// with the same bits as one solve, unless a stop already has labels that are within the gap.
    ///
    /// With messages, an iteration is a sweep there and back, and a unit of work is one label of one cell in
    /// one sweep. Max-flow goes on to the optimum whatever the gap, and its iteration is 8 units for each
    /// cell. [`Stalled`](crate::Status::Stalled) means that wider messages may close the gap, and
    /// [`Converged`](crate::Status::Converged) that they would not.
    ///
    /// # Errors
    /// There are no costs yet, `labels` is too short, or a gap is negative.
    pub fn solve<'l>(
        &mut self,
        budget: Budget,
        labels: impl Into<Option<Plane<&'l mut [u16]>>>,
    ) -> Result<Report> {
        let labels = labels.into();
        labels.as_ref().map(|labels| self.stride(labels)).transpose()?;
        budget.check()?;
        let highest_cost =
            self.highest_cost.ok_or(Error::new(ErrorKind::State, cause!("set the costs before solving")))?;
        let restart = core::mem::take(&mut self.stale).then_some(highest_cost);
        let report = match &mut self.method {
            Method::Trws(trws) => trws.solve(restart, budget)?,
            Method::Cut(cut) => cut.solve(restart, budget),
        };
        if let Some(labels) = labels {
            self.read(labels, |run, out| match &self.method {
                Method::Trws(trws) => trws.read_labels(run, out),
                Method::Cut(cut) => cut.read_labels(run, out),
            })?;
        }
        report.checked(self.set_up)
    }

    /// Writes, for each cell, how much more its second-best belief costs than its best, as of the
    /// last sweep that chose labels there. It is `+inf` where only one label is allowed, and 0
    /// where a cell is masked or no sweep has been. It needs [`Spec::confidence`](crate::grid::Spec::confidence).
    pub fn confidence(&self, out: Plane<&mut [f32]>) -> Result<()> {
        match &self.method {
            Method::Trws(trws) if !trws.sweep.margins.is_empty() => {
                self.read(out, |run, out| trws.read_confidence(run, out))
            }
            _ => Err(Error::new(ErrorKind::State, cause!("the grid was set up without confidence"))),
        }
    }

    /// Forgets the messages or the flow, and the labels, so that the next solve starts cold. The costs,
    /// cells and edge weights stay.
    pub fn reset(&mut self) {
        match &mut self.method {
            Method::Trws(trws) => trws.reset(),
            Method::Cut(cut) => cut.reset(),
        }
        self.invalidate();
    }

    /// Moves the warm start with a scene that has moved `dx` cells right and `dy` down. What comes
    /// into view starts cold. The costs, cells and edge weights stay where they are.
    pub fn shift(&mut self, dx: isize, dy: isize) {
        match &mut self.method {
            Method::Trws(trws) => trws.shift([dx, dy]),
            Method::Cut(cut) => cut.shift([dx, dy]),
        }
        self.invalidate();
    }

    /// The width of the messages, or of the flow.
    pub fn message_width(&self) -> MessageWidth {
        self.width
    }

    /// Whether it solves by max-flow, and not by message passing.
    pub fn uses_max_flow(&self) -> bool {
        matches!(self.method, Method::Cut(_))
    }

    #[inline(always)]
    pub(super) fn invalidate(&mut self) {
        self.stale = true;
        if let Method::Trws(trws) = &mut self.method {
            trws.invalidate();
        }
    }

    pub(super) fn requirements(&self) -> Requirements<'_> {
        match &self.method {
            Method::Trws(trws) => trws.model.requirements(0.0),
            Method::Cut(cut) => cut.requirements(),
        }
    }

    /// The row stride, if `plane` has a value for each cell.
    pub(super) fn stride<T>(&self, plane: &Plane<impl core::ops::Deref<Target = [T]>>) -> Result<usize> {
        plane.stride(self.lattice.rows(), self.lattice.width)
    }

    fn read<T>(&self, out: Plane<&mut [T]>, read: impl Fn(Run, &mut [T])) -> Result<()> {
        let stride = self.stride(&out)?;
        require(!self.stale, ErrorKind::State, cause!("solve first: the problem has changed"))?;
        self.lattice.runs().for_each(|run| read(run, span_mut(out.data, run.start(stride, 1), run.length)));
        self.set_up.check()
    }
}

#[cfg(test)]
impl<'a> Grid<'a> {
    pub(crate) fn model_mut(&mut self) -> &mut crate::grid::layout::model::Model<'a> {
        let Method::Trws(trws) = &mut self.method else { panic!("it uses max-flow") };
        &mut trws.model
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;
    use crate::grid::fixture::Sample;
    use crate::memory::fault::INTERNAL;

    #[test]
    fn a_fault_ends_in_an_error() {
        let mut sample = Sample::all().next().unwrap();
        sample.spec.confidence = true;
        sample.with_grid(|grid| {
            grid.set_up = Checkpoint::before_a_fault();
            assert_eq!(grid.solve(Budget::new(), None), Err(INTERNAL));
            assert_eq!(grid.confidence(Plane::packed_mut(&mut [0.0; 4 * 18])), Err(INTERNAL));
        });
    }
}
