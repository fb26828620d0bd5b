//! The wavefront: the anti-diagonal that a sweep has reached, with what it carries along a band and from
//! one strip to the next.

use core::ops::Range;

use crate::grid::certificate::energy::Energy;
use crate::grid::layout::geometry::{BAND, Direction, Geometry, Place};
use crate::grid::layout::model::Model;
use crate::grid::layout::order::STRIPS;
use crate::grid::problem::spec::{CostType, MessageWidth};
use crate::memory::arena::Arena;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// Takes the steps of one strip at these positions. It is compiled for each type of cost and message.
pub(crate) type Advance = fn(&Model, Pass, &mut Strip, &mut Wavefront, Range<usize>);

#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub direction: Direction,
    /// Whether the sweep chooses labels.
    pub decodes: bool,
    /// As from `Momentum::damping`.
    pub damping: Option<u8>,
}

impl Pass {
    #[inline(always)]
    pub fn extrapolates(&self) -> bool {
        self.damping.is_some() && self.direction == Direction::Backward
    }
}

/// What a sweep writes: the arrays of the whole grid or, on a thread, those of one band.
pub(crate) struct Strip<'a> {
    /// The strip that is being swept, and the first in the arrays.
    pub index: usize,
    pub first: usize,
    /// `[step][label][row, column]` lanes of messages.
    pub messages: &'a mut [u8],
    /// `[side][step][label]` lanes of messages for any further sides, between two guards.
    pub further: &'a mut [u8],
    pub labels: &'a mut [Lanes<u16>],
    /// Empty unless the grid keeps confidences.
    pub margins: &'a mut [Lanes<f32>],
}

/// The rows of lanes for each label that [`Step::scratch`] has for the sides after the row and the column.
pub(crate) const fn scratch_rows(sides: usize) -> usize {
    if sides > 2 { sides + 2 } else { 0 }
}

/// `further::send_further` for one type of message. A program that has only four neighbours links none.
pub(crate) type SendFurther = fn(&Model, Pass, Place, Step) -> i128;

/// What a sweep holds of one step, in lanes of the message type.
pub(crate) struct Step<'a> {
    /// The costs. They are replaced by what leaves the row and the column their part of the belief.
    pub unary: &'a mut [u8],
    /// The messages in the row and the column: those that are stored, and those from behind.
    pub ahead: &'a [u8],
    pub arrived: [&'a [u8]; 2],
    /// Its first row of labels gets the sums of these sides' messages. If the sweep decodes, the second gets
    /// the costs, plus these sides' messages from ahead and their pair costs with the labels behind.
    pub scratch: &'a mut [u8],
    pub hull: &'a mut [u16],
    /// As in [`Strip`], for the whole grid.
    pub messages: &'a mut [u8],
    pub labels: &'a [Lanes<u16>],
}

/// What the steps so far contribute to the bound and to the objective.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sums {
    pub units: i128,
    pub energy: Energy,
}

/// What one strip hands to the next: for each column, in sweep order, a message and a label.
pub(crate) struct Seam<'a> {
    pub messages: &'a mut [u8],
    pub labels: &'a mut [u16],
}

impl<'a> Seam<'a> {
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: MessageWidth) -> Self {
        let messages = arena.take(&[geometry.lattice.width, geometry.labels, width.bytes()]);
        Self { messages, labels: arena.take(&[geometry.lattice.width]) }
    }
}

pub(crate) struct Wavefront<'a> {
    /// Diagonals done in this band.
    pub position: usize,
    pub sums: Sums,
    pub seam: Seam<'a>,
    /// Three rows of lanes for each label, and those of a [`Step`]. No step leaves anything there.
    pub scratch: &'a mut [u8],
    /// For each strip, the messages along the rows, then those along the columns between two guards. A column's
    /// next cell is `skew` steps on, so there are that many of the latter.
    pub carried: &'a mut [u8],
    pub further: Option<SendFurther>,
    pub hull: &'a mut [u16],
}

/// The rows of lanes that each strip carries.
#[inline(always)]
pub(crate) fn carried_rows(geometry: &Geometry) -> usize {
    geometry.labels + geometry.skew * (geometry.labels + 2)
}

impl<'a> Wavefront<'a> {
    #[inline(always)]
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: MessageWidth) -> Self {
        Self {
            position: 0,
            sums: Sums::default(),
            seam: Seam::carve(arena, geometry, width),
            scratch: arena.take(&[
                3 + scratch_rows(geometry.lattice.neighbours.sides()),
                geometry.labels,
                LANES,
                width.bytes(),
            ]),
            carried: arena.take(&[carried_rows(geometry), BAND, width.bytes()]),
            further: None,
            hull: arena.take(&[geometry.labels]),
        }
    }

    /// Moves on by `count` diagonals, which the `band` has.
    pub fn advance(
        &mut self,
        model: &Model,
        advance: Advance,
        pass: Pass,
        (band, arrays): (usize, &mut Strip),
        count: usize,
    ) {
        if self.position == 0 {
            self.carried.fill(0);
            self.sums = Sums::default();
        }
        // A strip may take all its steps before the next takes any, unless the sum of the labels' costs rounds.
        let rounds =
            model.cost_type == CostType::F32 || model.edge_range.is_some() || !model.table.is_empty();
        let stride = if !HAS_VECTORS && pass.decodes && rounds { 1 } else { count };
        let (geometry, end) = (&model.geometry, self.position + count);
        while self.position < end {
            for member in (0..STRIPS).map(|order| pass.direction.nth(order, STRIPS)) {
                let strip = band * STRIPS + member;
                let taken = |diagonals| geometry.steps_taken(pass.direction, strip, diagonals);
                let positions = taken(self.position)..taken(self.position + stride);
                if strip < geometry.strips && !positions.is_empty() {
                    arrays.index = strip;
                    advance(model, pass, arrays, self, positions);
                }
            }
            self.position += stride;
        }
    }
}
