//! The arrays of the message-passing solver, in the caller's memory.

use crate::grid::layout::geometry::Geometry;
use crate::grid::primal::fuse::patch_capacity;
use crate::grid::problem::spec::{MessageWidth, Spec};
use crate::grid::sweep::wavefront::Wavefront;
use crate::memory::arena::Arena;
use crate::numeric::simd::{LANES, Lanes};

/// See `Model`, `Sweep` and `Incumbent` for what each array holds.
pub(crate) struct Arrays<'a> {
    pub costs: &'a mut [u8],
    pub messages: &'a mut [u8],
    pub base: &'a mut [u8],
    pub cheapest: &'a mut [Lanes<u16>],
    pub cells: &'a mut [Lanes<u16>],
    pub best: &'a mut [Lanes<u16>],
    pub decoded: &'a mut [Lanes<u16>],
    pub edge_weights: &'a mut [Lanes<f32>],
    pub margins: &'a mut [Lanes<f32>],
    pub patch: &'a mut [u64],
    pub table: &'a mut [f32],
    pub pair_units: &'a mut [u8],
    pub wavefront: Wavefront<'a>,
}

impl<'a> Arrays<'a> {
    #[inline(always)]
    pub fn carve(arena: &mut Arena<'a>, spec: &Spec, width: MessageWidth) -> Self {
        let geometry = Geometry::new(spec.lattice(), spec.labels);
        let Geometry { strips, steps, labels, .. } = geometry;
        let (sides, table) = (spec.neighbours.sides(), spec.table().len());
        let rows = [steps, labels, sides].into_iter().fold(strips, usize::saturating_mul);
        Self {
            costs: arena.take(&[strips, steps, labels, LANES, spec.costs.bytes()]),
            messages: arena.take(&[rows.saturating_add(if sides > 2 { 2 } else { 0 }), LANES, width.bytes()]),
            base: arena.take(&[strips, steps, LANES, spec.costs.bytes()]),
            cheapest: arena.take(&[strips, steps]),
            cells: arena.take(&[strips, steps]),
            best: arena.take(&[strips, steps]),
            decoded: arena.take(&[strips, steps]),
            edge_weights: arena.take(&[spec.edge_weights.into(), sides, strips, steps]),
            margins: arena.take(&[spec.confidence.into(), strips, steps]),
            patch: arena.take(&[patch_capacity(&geometry)]),
            table: arena.take(&[table]),
            pair_units: arena.take(&[if table > 0 { table } else { 2 * labels - 1 }, width.bytes()]),
            wavefront: Wavefront::carve(arena, &geometry, width),
        }
    }
}
