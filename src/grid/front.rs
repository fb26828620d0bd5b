//! What a sweep carries along a strip, and from one strip to the next.

use super::energy::Energy;
use super::geometry::{Direction, Geometry};
use super::model::Model;
use super::spec::{MASKED, Width};
use crate::arena::Arena;
use crate::simd::{LANES, Lanes};

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub direction: Direction,
    /// Whether the sweep chooses labels.
    pub decodes: bool,
}

/// What a sweep writes in one strip.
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
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: Width) -> Self {
        let messages = arena.take(&[geometry.width, geometry.labels, width.bytes()]);
        Self { messages, labels: arena.take(&[geometry.width]) }
    }
}

/// The state that moves along a strip with the sweep.
pub(super) struct Front<'a> {
    /// Steps done in this strip.
    pub position: usize,
    pub sums: Sums,
    pub seam: Seam<'a>,
    /// Three rows of lanes for each label that no step leaves anything in.
    pub scratch: &'a mut [u8],
    /// The messages along the rows, then those along the columns between two guards.
    pub carried: &'a mut [u8],
    /// The labels of the last step.
    pub labels: Lanes<u16>,
    pub hull: &'a mut [u16],
}

impl<'a> Front<'a> {
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: Width) -> Self {
        Self {
            position: 0,
            sums: Sums::default(),
            seam: Seam::carve(arena, geometry, width),
            scratch: arena.take(&[3 * geometry.labels, LANES, width.bytes()]),
            carried: arena.take(&[2 * geometry.labels + 2, LANES, width.bytes()]),
            labels: Lanes::splat(MASKED),
            hull: arena.take(&[geometry.labels]),
        }
    }
}
