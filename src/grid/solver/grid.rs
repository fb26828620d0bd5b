//! The parts of a grid, and the calls between two frames.

use super::progress::Progress;
use super::routines::Routines;
use crate::api::view::Plane;
use crate::error::{ErrorKind, Result, cause, require};
use crate::grid::layout::model::Model;
use crate::grid::layout::shift::shift;
use crate::grid::primal::incumbent::Incumbent;
use crate::grid::problem::spec::{FREE, MASKED, MessageWidth};
use crate::grid::sweep::state::Sweep;
use crate::memory::fault::Checkpoint;
use crate::memory::slices::cast_mut;
use crate::numeric::simd::Lanes;

/// A grid problem and its solver, in the caller's memory.
pub struct Grid<'a> {
    pub(super) model: Model<'a>,
    pub(super) routines: Routines,
    pub(super) sweep: Sweep<'a>,
    pub(super) incumbent: Incumbent<'a>,
    pub(super) progress: Progress,
    /// At least every allowed cost; `None` until there are costs.
    pub(super) highest_cost: Option<f32>,
    /// The problem changed since the last solve.
    pub(super) stale: bool,
    pub(super) set_up: Checkpoint,
}

impl Grid<'_> {
    /// Writes, for each cell, how much more its second-best belief costs than its best, as of the
    /// last sweep that chose labels there. It is `+inf` where only one label is allowed, and 0
    /// where a cell is masked or no sweep has been. It needs [`Spec::confidence`](crate::grid::Spec::confidence).
    pub fn confidence(&self, out: Plane<&mut [f32]>) -> Result<()> {
        require(
            !self.sweep.margins.is_empty(),
            ErrorKind::State,
            cause!("the grid was set up without confidence"),
        )?;
        self.read(self.sweep.margins, out, |margin, cell| match cell {
            FREE => margin,
            MASKED => 0.0,
            _ => f32::INFINITY,
        })
    }

    /// Forgets the messages and labels, so that the next solve starts cold. The costs, cells and
    /// edge weights stay.
    pub fn reset(&mut self) {
        self.sweep.clear();
        self.incumbent.labels.fill(Lanes::splat(MASKED));
        self.invalidate();
    }

    /// Moves the warm start with a scene that has moved `dx` cells right and `dy` down. What comes
    /// into view starts cold. The costs, cells and edge weights stay where they are.
    pub fn shift(&mut self, dx: isize, dy: isize) {
        let geometry = &self.model.geometry;
        let (messages, depth) = (&mut *self.sweep.messages, 2 * geometry.labels);
        match self.model.format.width {
            MessageWidth::I16 => shift(geometry, cast_mut(messages), depth, [dx, dy], 0u16),
            MessageWidth::I32 => shift(geometry, cast_mut(messages), depth, [dx, dy], 0u32),
            MessageWidth::I64 => shift(geometry, cast_mut(messages), depth, [dx, dy], 0u64),
        }
        for labels in [&mut *self.incumbent.labels, &mut *self.sweep.decoded] {
            shift(geometry, labels, 1, [dx, dy], MASKED);
        }
        if !self.sweep.margins.is_empty() {
            shift(geometry, self.sweep.margins, 1, [dx, dy], 0.0);
        }
        self.invalidate();
    }

    /// The width of the messages.
    pub fn message_width(&self) -> MessageWidth {
        self.model.format.width
    }

    #[inline(always)]
    pub(super) fn invalidate(&mut self) {
        (self.stale, self.incumbent.fusing, self.sweep.interrupted) =
            (true, None, !self.sweep.between_sweeps());
    }

    pub(super) fn check_output<T>(&self, out: &Plane<&mut [T]>) -> Result<usize> {
        out.stride(self.model.geometry.height, self.model.geometry.width)
    }

    pub(super) fn read<T: Copy>(
        &self,
        array: &[Lanes<T>],
        out: Plane<&mut [T]>,
        given_cell: impl Fn(T, u16) -> T,
    ) -> Result<()> {
        let stride = self.check_output(&out)?;
        require(!self.stale, ErrorKind::State, cause!("solve first: the problem has changed"))?;
        let geometry = &self.model.geometry;
        for y in 0..geometry.height {
            let row = out.data.iter_mut().skip(y * stride);
            let values = geometry.row(array, y).zip(geometry.row(self.model.cells, y));
            row.zip(values).for_each(|(out, (&value, &cell))| *out = given_cell(value, cell));
        }
        self.set_up.check()
    }
}

#[cfg(test)]
impl<'a> Grid<'a> {
    pub(crate) fn model_mut(&mut self) -> &mut Model<'a> {
        &mut self.model
    }
}
