//! The arrays of a grid in the caller's memory, and their size.

use super::grid::Grid;
use crate::grid::layout::geometry::Geometry;
use crate::grid::layout::order::BAND;
use crate::grid::primal::fuse::patch_capacity;
use crate::grid::problem::spec::{MessageWidth, Smoothness, Spec};
use crate::grid::sweep::wavefront::Wavefront;
use crate::memory::arena::Arena;
use crate::numeric::simd::{LANES, Lanes};

/// See `Model`, `Sweep` and `Incumbent` for what each array holds.
pub(super) struct Arrays<'a> {
    pub costs: &'a mut [u8],
    pub messages: &'a mut [u8],
    pub base: &'a mut [u8],
    pub cheapest: &'a mut [Lanes<u16>],
    pub cells: &'a mut [Lanes<u16>],
    pub best: &'a mut [Lanes<u16>],
    pub decoded: &'a mut [Lanes<u16>],
    pub edge_weights: [&'a mut [Lanes<f32>]; 2],
    pub margins: &'a mut [Lanes<f32>],
    pub patch: &'a mut [u64],
    pub table: &'a mut [f32],
    pub pair_units: &'a mut [u8],
    pub wavefront: Wavefront<'a>,
}

impl<'a> Arrays<'a> {
    #[inline(always)]
    pub fn carve(arena: &mut Arena<'a>, spec: &Spec, width: MessageWidth) -> Self {
        let geometry = Geometry::new(spec.width, spec.height, spec.labels);
        let Geometry { strips, steps, labels, .. } = geometry;
        let (weighted, table) = (usize::from(spec.edge_weights), spec.table().len());
        Self {
            costs: arena.take(&[strips, steps, labels, LANES, spec.costs.bytes()]),
            messages: arena.take(&[strips, steps, labels, 2 * LANES, width.bytes()]),
            base: arena.take(&[strips, steps, LANES, spec.costs.bytes()]),
            cheapest: arena.take(&[strips, steps]),
            cells: arena.take(&[strips, steps]),
            best: arena.take(&[strips, steps]),
            decoded: arena.take(&[strips, steps]),
            edge_weights: [arena.take(&[weighted, strips, steps]), arena.take(&[weighted, strips, steps])],
            margins: arena.take(&[spec.confidence.into(), strips, steps]),
            patch: arena.take(&[patch_capacity(&geometry)]),
            table: arena.take(&[table]),
            pair_units: arena.take(&[if table > 0 { table } else { 2 * labels - 1 }, width.bytes()]),
            wavefront: Wavefront::carve(arena, &geometry, width),
        }
    }
}

impl Grid<'_> {
    /// Enough memory for a static buffer, in this and every later release. Name the spec's
    /// [`messages`](Spec::messages), or it allows for the widest.
    pub const fn max_bytes(spec: &Spec) -> usize {
        let Spec { width, height, labels, .. } = *spec;
        let messages = if let Some(messages) = spec.messages { messages } else { MessageWidth::I64 };
        let (cost, message) = (spec.costs.bytes(), messages.bytes());
        let optional = 8 * spec.edge_weights as usize + 4 * spec.confidence as usize;
        let table = if let Smoothness::Table(_) = spec.smoothness { labels * labels } else { 0 };
        let padded_cells = height.next_multiple_of(LANES) * (width + LANES - 1);
        padded_cells * (labels * (cost + 2 * message) + cost + 10 + optional)
            + (width + 6 * BAND) * (labels * message + 4)
            + table * (4 + message)
            + 4096
    }
}
