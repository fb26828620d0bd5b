//! The wavefront: the anti-diagonal that a sweep has reached, with what it carries along a band and from
//! one strip to the next.

use core::ops::Range;

use crate::grid::layout::geometry::{Direction, Geometry};
use crate::grid::layout::model::Model;
use crate::grid::layout::order::{BAND, STRIPS};
use crate::grid::problem::energy::Energy;
use crate::grid::problem::spec::{CostType, MASKED, MessageWidth};
use crate::memory::arena::Arena;
use crate::memory::slices::range_mut;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// Takes the steps of one strip at these positions. It is compiled for each type of cost and message.
pub(crate) type Advance = fn(&Model, Pass, &mut Strip, &mut Wavefront, Range<usize>);

#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub direction: Direction,
    /// Whether the sweep chooses labels.
    pub decodes: bool,
}

/// What a sweep writes in one strip, or in the strips of one band.
pub(crate) struct Strip<'a> {
    pub index: usize,
    /// `[step][label][row, column]` lanes of messages.
    pub messages: &'a mut [u8],
    pub labels: &'a mut [Lanes<u16>],
    /// Empty unless the grid keeps confidences.
    pub margins: &'a mut [Lanes<f32>],
}

impl Strip<'_> {
    pub fn message_bytes(model: &Model) -> usize {
        model.geometry.steps * model.geometry.labels * 2 * LANES * model.format.width.bytes()
    }

    /// Up to `count` of these strips from the `first` on, under a new `index`.
    pub fn part(&mut self, model: &Model, index: usize, first: usize, count: usize) -> Strip<'_> {
        fn rows<T>(array: &mut [T], first: usize, count: usize, length: usize) -> &mut [T] {
            // The last band may have fewer strips, and there may be no margins.
            let end = array.len().min((first + count) * length);
            range_mut(array, end.min(first * length)..end)
        }
        Strip {
            index,
            messages: rows(self.messages, first, count, Self::message_bytes(model)),
            labels: rows(self.labels, first, count, model.geometry.steps),
            margins: rows(self.margins, first, count, model.geometry.steps),
        }
    }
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
        let messages = arena.take(&[geometry.width, geometry.labels, width.bytes()]);
        Self { messages, labels: arena.take(&[geometry.width]) }
    }
}

pub(crate) struct Wavefront<'a> {
    /// Diagonals done in this band.
    pub position: usize,
    pub sums: Sums,
    pub seam: Seam<'a>,
    /// Three rows of lanes for each label that no step leaves anything in.
    pub scratch: &'a mut [u8],
    /// For each strip, the messages along the rows, then those along the columns between two guards.
    pub carried: &'a mut [u8],
    /// For each strip, the labels of its last step.
    pub labels: [Lanes<u16>; STRIPS],
    pub hull: &'a mut [u16],
}

impl<'a> Wavefront<'a> {
    #[inline(always)]
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: MessageWidth) -> Self {
        Self {
            position: 0,
            sums: Sums::default(),
            seam: Seam::carve(arena, geometry, width),
            scratch: arena.take(&[3 * geometry.labels, LANES, width.bytes()]),
            carried: arena.take(&[2 * geometry.labels + 2, BAND, width.bytes()]),
            labels: [Lanes::splat(MASKED); STRIPS],
            hull: arena.take(&[geometry.labels]),
        }
    }

    /// Moves on by `count` diagonals, which the band has.
    pub fn advance(&mut self, model: &Model, advance: Advance, pass: Pass, band: &mut Strip, count: usize) {
        if self.position == 0 {
            self.carried.fill(0);
            (self.labels, self.sums) = ([Lanes::splat(MASKED); STRIPS], Sums::default());
        }
        // A strip may take all its steps before the next takes any, unless the sum of the labels' costs rounds.
        let rounds =
            model.cost_type == CostType::F32 || model.edge_range.is_some() || !model.table.is_empty();
        let stride = if !HAS_VECTORS && pass.decodes && rounds { 1 } else { count };
        let (geometry, end) = (&model.geometry, self.position + count);
        while self.position < end {
            for member in (0..STRIPS).map(|order| pass.direction.nth(order, STRIPS)) {
                let strip = band.index * STRIPS + member;
                let taken = |diagonals| geometry.steps_taken(pass.direction, strip, diagonals);
                let positions = taken(self.position)..taken(self.position + stride);
                if strip < geometry.strips && !positions.is_empty() {
                    advance(model, pass, &mut band.part(model, strip, member, 1), self, positions);
                }
            }
            self.position += stride;
        }
    }
}
