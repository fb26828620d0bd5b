//! MAP inference on a 4-connected grid. Over labellings `x`, minimises
//!
//! ```text
//! sum over cells p of cost(p, x_p)  +  weight * sum over edges pq of w_pq * smoothness(x_p, x_q)
//! ```
//!
//! by block-coordinate ascent on the dual of its LP relaxation, on the schedule of Kolmogorov,
//! "Convergent tree-reweighted message passing for energy minimization" (2006).
//!
//! ```
//! use cutplane::grid::{CostType, Grid, MessageWidth, Smoothness, Spec};
//! use cutplane::{Budget, Plane, Status, Volume};
//!
//! const SPEC: Spec =
//!     Spec::new(3, 1, 2, CostType::U8).smooth(Smoothness::Potts, 4.0).messages(MessageWidth::I16);
//! let mut memory = [0; Grid::max_bytes(&SPEC)];
//! let mut grid = Grid::new(&SPEC, &mut memory)?;
//!
//! grid.set_costs(Volume::packed(&[0u8, 9, 3, 1, 0, 9]))?;
//! let mut labels = [0; 3];
//! let report = grid.solve(Budget::new(), Plane::packed_mut(&mut labels))?;
//! assert_eq!((report.status, report.objective, labels), (Status::Optimal, 3.0, [0, 0, 0]));
//! # Ok::<(), cutplane::Error>(())
//! ```

mod cost;
mod decode;
mod energy;
mod format;
mod front;
mod fuse;
mod geometry;
pub(crate) mod kernel;
mod load;
mod memory;
mod message;
mod model;
mod pair;
mod parabolas;
mod routines;
mod schedule;
mod send;
mod setup;
mod shift;
mod solve;
mod spec;
mod state;
mod stereo;
mod stream;
mod sum;
mod survey;
mod sweep;
#[cfg(feature = "std")]
mod threads;
#[cfg(feature = "std")]
mod widening;

pub use cost::Cost;
pub(crate) use geometry::{Direction, Place};
pub use message::Message;
#[cfg(feature = "capi")]
pub(crate) use setup::Plan;
pub use solve::POLL_WORK;
pub use spec::{CostType, FREE, MASKED, MAX_CELLS, MAX_LABELS, MessageWidth, Smoothness, Spec};
pub(crate) use stream::window;
pub use stream::{Row, Schedule, Stream};
#[cfg(feature = "std")]
pub use widening::{Answer, solve_widening};

use crate::api::view::Plane;
use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::slices::cast_mut;
use crate::numeric::simd::Lanes;

/// A grid problem and its solver, in the caller's memory.
pub struct Grid<'a> {
    model: model::Model<'a>,
    routines: routines::Routines,
    state: state::State<'a>,
    progress: solve::Progress,
    /// At least every allowed cost; `None` until there are costs.
    highest_cost: Option<f32>,
}

impl Grid<'_> {
    /// Writes, for each cell, how much more its second-best belief costs than its best, as of the
    /// last sweep that chose labels there. It is `+inf` where only one label is allowed, and 0
    /// where a cell is masked or no sweep has been. It needs [`Spec::confidence`].
    pub fn confidence(&self, out: Plane<&mut [f32]>) -> Result<()> {
        require(
            !self.state.margins.is_empty(),
            ErrorKind::State,
            cause!("the grid was set up without confidence"),
        )?;
        self.read(self.state.margins, out, |margin, cell| match cell {
            FREE => margin,
            MASKED => 0.0,
            _ => f32::INFINITY,
        })
    }

    /// Forgets the messages and labels, so that the next solve starts cold. The costs, cells and
    /// edge weights stay.
    pub fn reset(&mut self) {
        self.state.clear();
    }

    /// Moves the warm start with a scene that has moved `dx` cells right and `dy` down. What comes
    /// into view starts cold. The costs, cells and edge weights stay where they are.
    pub fn shift(&mut self, dx: isize, dy: isize) {
        let geometry = &self.model.geometry;
        let (messages, depth) = (&mut *self.state.messages, 2 * geometry.labels);
        match self.model.format.width {
            MessageWidth::I16 => shift::shift(geometry, cast_mut(messages), depth, [dx, dy], 0u16),
            MessageWidth::I32 => shift::shift(geometry, cast_mut(messages), depth, [dx, dy], 0u32),
            MessageWidth::I64 => shift::shift(geometry, cast_mut(messages), depth, [dx, dy], 0u64),
        }
        for labels in [&mut *self.state.best, &mut *self.state.decoded] {
            shift::shift(geometry, labels, 1, [dx, dy], MASKED);
        }
        if !self.state.margins.is_empty() {
            shift::shift(geometry, self.state.margins, 1, [dx, dy], 0.0);
        }
        self.state.invalidate();
    }

    /// The width of the messages.
    pub fn message_width(&self) -> MessageWidth {
        self.model.format.width
    }

    fn check_output<T>(&self, out: &Plane<&mut [T]>) -> Result<usize> {
        out.stride(self.model.geometry.height, self.model.geometry.width)
    }

    fn read<T: Copy>(
        &self,
        array: &[Lanes<T>],
        out: Plane<&mut [T]>,
        given_cell: impl Fn(T, u16) -> T,
    ) -> Result<()> {
        let stride = self.check_output(&out)?;
        require(!self.state.stale, ErrorKind::State, cause!("solve first: the problem has changed"))?;
        let geometry = &self.model.geometry;
        for y in 0..geometry.height {
            let row = out.data.iter_mut().skip(y * stride);
            let values = geometry.row(array, y).zip(geometry.row(self.model.cells, y));
            row.zip(values).for_each(|(out, (&value, &cell))| *out = given_cell(value, cell));
        }
        Ok(())
    }
}
