//! Takes the best of two labellings, patch by patch.
//!
//! Forward and backward sweeps make their mistakes in different places. Where two labellings
//! differ, each connected patch can be taken from either without affecting the others, so the best
//! mixture is found by trying the patches one at a time. It reaches a given gap in about two thirds
//! of the iterations.

use super::cost::Cost;
use super::energy::Energy;
use super::geometry::Geometry;
use super::model::Model;
use super::spec::MASKED;
use crate::arena::{cast, cast_mut};
use crate::enclosure::Enclosure;
use crate::simd::{LANES, Lanes};

/// A larger patch is tried in parts, which bounds the work between two polls.
const MAX_PATCH: usize = 2048;
/// Trying a cell takes about as long as this much work in a sweep.
const CELL_WORK: u64 = 256;
/// A change is declined if it would leave the objective less certain than this, as when two huge
/// costs cancel.
const MAX_RELATIVE_DOUBT: f64 = 1e-10;

pub(super) fn patch_capacity(geometry: &Geometry) -> usize {
    (geometry.width * geometry.height / 16 + 8).min(MAX_PATCH)
}

pub(super) struct Fusion<'a> {
    /// Where the search for the next patch goes on, among all lanes of all steps.
    pub position: &'a mut usize,
    pub best: &'a mut [Lanes<u16>],
    /// The cost of `best`.
    pub objective: &'a mut Enclosure,
    /// Made equal to `best` as it is tried.
    pub other: &'a mut [Lanes<u16>],
    /// For each cell of a patch, its position above the 16 bits of its old label.
    pub patch: &'a mut [u64],
}

/// Searches on to the next patch and tries it, and returns the work done.
pub(super) fn fuse<C: Cost>(model: &Model, fusion: &mut Fusion) -> u64 {
    let (best, other): (&mut [u16], &mut [u16]) = (cast_mut(fusion.best), cast_mut(fusion.other));
    let rest = best.iter().zip(&*other).skip(*fusion.position).take(64 * LANES);
    let equal = rest.take_while(|(best, other)| best == other).count();
    *fusion.position += equal;

    let (mut before, mut after) = (Energy::default(), Energy::default());
    let mut length = 0;
    let mut try_cell = |cell: usize, patch: &mut [u64], length: &mut usize| {
        let (Some(&old), Some(&new), Some(entry)) = (best.get(cell), other.get(cell), patch.get_mut(*length))
        else {
            return;
        };
        if old == new {
            return;
        }
        (*entry, *length) = ((cell as u64) << 16 | u64::from(old), *length + 1);
        let costs = model.costs::<C>(cell / LANES);
        let around = model.geometry.cells_around(cell);
        for (energy, label) in [(&mut before, old), (&mut after, new)] {
            energy.add_cost(costs.get(usize::from(label)).map_or(0.0, |costs| costs.0[cell % LANES].into()));
            for (weights, [previous, next]) in model.edge_weights.iter().zip(around) {
                let weight = |cell: usize| cast::<_, f32>(weights).get(cell).map_or(1.0, |&weight| weight);
                let neighbour = |cell: usize| best.get(cell).map_or(MASKED, |&label| label);
                energy.add_edge(model, neighbour(previous), label, weight(previous));
                energy.add_edge(model, label, neighbour(next), weight(cell));
            }
        }
        if let Some(label) = best.get_mut(cell) {
            *label = new;
        }
    };
    try_cell(*fusion.position, fusion.patch, &mut length);
    let mut visited = 0;
    while let Some(&entry) = fusion.patch.get(visited).filter(|_| visited < length) {
        for &cell in model.geometry.cells_around((entry >> 16) as usize).as_flattened() {
            try_cell(cell, fusion.patch, &mut length);
        }
        visited += 1;
    }

    let changed = *fusion.objective + (after.total(&model.pair) - before.total(&model.pair));
    let (low, high) = (changed.lower(), changed.upper());
    if high < fusion.objective.upper() && high - low <= MAX_RELATIVE_DOUBT * high.abs() {
        *fusion.objective = changed;
    } else {
        for &entry in fusion.patch.iter().take(length) {
            if let Some((best, other)) =
                best.get_mut((entry >> 16) as usize).zip(other.get_mut((entry >> 16) as usize))
            {
                (*best, *other) = (entry as u16, entry as u16);
            }
        }
    }
    equal as u64 + CELL_WORK * length as u64
}
