//! What a sweep carries along a band, and from one strip to the next.

use super::energy::Energy;
use super::geometry::{Direction, Geometry};
use super::model::Model;
use super::routines::Routines;
use super::schedule::{BAND, STRIPS};
use super::spec::{CostType, MASKED, MessageWidth};
use crate::memory::arena::Arena;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub direction: Direction,
    /// Whether the sweep chooses labels.
    pub decodes: bool,
}

/// What a sweep writes in one strip, or in the strips of one band.
pub(super) struct Strip<'a> {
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
            array.get_mut(first * length..array.len().min((first + count) * length)).unwrap_or_default()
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
pub(super) struct Sums {
    pub units: i128,
    pub energy: Energy,
}

/// What one strip hands to the next: for each column, in sweep order, a message and a label.
pub(super) struct Seam<'a> {
    pub messages: &'a mut [u8],
    pub labels: &'a mut [u16],
}

impl<'a> Seam<'a> {
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: MessageWidth) -> Self {
        let messages = arena.take(&[geometry.width, geometry.labels, width.bytes()]);
        Self { messages, labels: arena.take(&[geometry.width]) }
    }
}

/// The state that moves along a band with the sweep.
pub(super) struct Front<'a> {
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

impl<'a> Front<'a> {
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
    pub fn advance(
        &mut self,
        model: &Model,
        routines: &Routines,
        pass: Pass,
        band: &mut Strip,
        count: usize,
    ) {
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
                    (routines.advance)(model, pass, &mut band.part(model, strip, member, 1), self, positions);
                }
            }
            self.position += stride;
        }
    }
}
