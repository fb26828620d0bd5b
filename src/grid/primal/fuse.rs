//! Fusion moves: takes the best of two labellings, patch by patch.
//!
//! Forward and backward sweeps make their mistakes in different places. Where two labellings
//! differ, each connected patch can be taken from either without affecting the others, so the best
//! mixture is found by trying the patches one at a time. It reaches a given gap in about two thirds
//! of the iterations.

use crate::grid::certificate::energy::Energy;
use crate::grid::layout::geometry::{BAND, Direction, Geometry};
use crate::grid::layout::model::Model;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::spec::MASKED;
use crate::memory::slices::{Access, cast, cast_mut};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// A larger patch is tried in parts.
const MAX_PATCH: usize = 2048;
/// The most cells that one call passes over in search of a patch.
const MAX_SEARCH: usize = 16 * BAND;
/// A call goes on growing a patch until it has tried this many cells.
const CELLS_IN_A_CALL: usize = 8;
/// Trying a cell takes about as long as this much work in a sweep.
const CELL_WORK: u64 = 256;
/// A change is declined if it would leave the objective less certain than this, as when two huge
/// costs cancel.
const MAX_RELATIVE_ERROR: f64 = 1e-10;

pub(crate) fn patch_capacity(geometry: &Geometry) -> usize {
    (geometry.lattice.cells() / 16 + 8).min(MAX_PATCH)
}

/// How far a fusion has come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fusing {
    /// Where the search for the next patch goes on, as the rank of a cell.
    pub position: usize,
    /// The cells of the patch that is being tried, and those of them whose neighbours have been.
    pub length: usize,
    visited: usize,
    /// What the patch costs with its old labels and with its new ones.
    before: Energy,
    after: Energy,
}

impl Fusing {
    /// Swaps the labels in `best` with those that the `patch` has kept.
    pub fn exchange(&self, best: &mut [Lanes<u16>], patch: &mut [u64]) {
        let best: &mut [u16] = cast_mut(best);
        for entry in patch.iter_mut().take(self.length) {
            let (cell, label) = ((*entry >> 16) as usize, *entry as u16);
            *entry = *entry & !0xffff | u64::from(best.at(cell));
            best.set(cell, label);
        }
    }
}

pub(crate) struct Fusion<'a> {
    pub fusing: &'a mut Fusing,
    pub best: &'a mut [Lanes<u16>],
    /// The cost of `best`.
    pub objective: &'a mut Enclosure,
    /// Made equal to `best` as it is tried.
    pub other: &'a mut [Lanes<u16>],
    /// For each cell of a patch, its position above the 16 bits of its old label.
    pub patch: &'a mut [u64],
}

/// Searches on to the next patch, or tries some more of it, and returns the work done.
pub(crate) fn fuse<C: Cost>(model: &Model, fusion: &mut Fusion) -> u64 {
    let (best, other): (&mut [u16], &mut [u16]) = (cast_mut(fusion.best), cast_mut(fusion.other));
    let Fusing { position, length, visited, before, after } = &mut *fusion.fusing;
    let (geometry, start, tried) = (&model.geometry, *position, *length);
    let equal = if tried > 0 {
        0
    } else if HAS_VECTORS {
        best.iter()
            .zip(&*other)
            .skip(start)
            .take(MAX_SEARCH)
            .take_while(|(best, other)| best == other)
            .count()
    } else {
        let cells = (start..geometry.ranks().min(start + MAX_SEARCH)).map(|rank| geometry.cell_of_rank(rank));
        cells.take_while(|&cell| best.get(cell) == other.get(cell)).count()
    };
    *position += equal;

    let offsets = geometry.lattice.neighbours.offsets();
    let around = |cell, offset| {
        [Direction::Backward, Direction::Forward].map(|way| geometry.cell_at(cell, way.along(offset)))
    };
    let mut try_cell = |cell: usize, patch: &mut [u64], length: &mut usize| {
        // A neighbour may lie outside the grid, and the patch may be full.
        let (Some(&old), Some(&new), Some(entry)) = (best.get(cell), other.get(cell), patch.get_mut(*length))
        else {
            return;
        };
        if old == new {
            return;
        }
        (*entry, *length) = ((cell as u64) << 16 | u64::from(old), *length + 1);
        let costs = cast::<_, C>(model.costs::<C>(cell / LANES));
        for (energy, label) in [(&mut *before, old), (&mut *after, new)] {
            energy.add_costs(&[costs.at(usize::from(label) * LANES + cell % LANES)]);
        }
        for (side, &offset) in offsets.iter().enumerate() {
            let cells = around(cell, offset);
            let [previous, next] = cells.map(|cell| best.get(cell).map_or(MASKED, |&label| label));
            for (energy, label) in [(&mut *before, old), (&mut *after, new)] {
                energy.add_edge::<C>(model, [previous, label], side, cells[0]);
                energy.add_edge::<C>(model, [label, next], side, cell);
            }
        }
        best.set(cell, new);
    };
    if tried == 0 {
        try_cell(geometry.cell_of_rank(*position), fusion.patch, length);
    }
    while *visited < *length && *length < tried + CELLS_IN_A_CALL {
        let centre = (fusion.patch.at(*visited) >> 16) as usize;
        for &offset in offsets {
            for cell in around(centre, offset) {
                try_cell(cell, fusion.patch, length);
            }
        }
        *visited += 1;
    }
    let work = equal as u64 + CELL_WORK * (*length - tried) as u64;
    if *length == 0 || *visited < *length {
        return work;
    }

    let changed = *fusion.objective + (after.total(&model.pair) - before.total(&model.pair));
    let (low, high) = (changed.lower(), changed.upper());
    if high < fusion.objective.upper() && high - low <= MAX_RELATIVE_ERROR * high.abs() {
        *fusion.objective = changed;
    } else {
        for &entry in fusion.patch.iter().take(*length) {
            best.set((entry >> 16) as usize, entry as u16);
            other.set((entry >> 16) as usize, entry as u16);
        }
    }
    *fusion.fusing = Fusing { position: *position, ..Fusing::default() };
    work
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::fixture::{Sample, skew, unskew};

    #[test]
    fn a_fusion_is_the_best_choice_of_patches() {
        // No two touch, and the third lies across a seam.
        const PATCHES: [&[usize]; 4] = [&[0, 1, 5], &[19], &[56, 60, 64, 65], &[67, 71]];
        for (sample, seed) in Sample::all()
            .flat_map(|sample| [1, 2, 3].map(|seed| (Sample { costs: sample.costs.clone(), ..sample }, seed)))
        {
            let (geometry, first) = (sample.geometry(), sample.random_labels(seed));
            let mixture = |chosen: usize| {
                let mut labels = first.clone();
                for (_, cells) in PATCHES.iter().enumerate().filter(|(patch, _)| chosen >> patch & 1 == 1) {
                    cells.iter().for_each(|&cell| labels[cell] = (labels[cell] + 1) % 3);
                }
                labels
            };
            let (mut best, mut objective) = (skew(&geometry, &first), sample.energy(&first).into());
            let (fusing, other) = (&mut Fusing::default(), &mut skew(&geometry, &mixture(15)));
            let mut fusion =
                Fusion { fusing, best: &mut best, objective: &mut objective, other, patch: &mut [0; 8] };
            sample.with_model(|model| {
                while fusion.fusing.position < geometry.ranks() {
                    fuse::<u8>(model, &mut fusion);
                }
            });
            let truth = (0..16).map(|chosen| sample.energy(&mixture(chosen))).fold(f64::MAX, f64::min);
            assert_eq!((objective.upper(), sample.energy(&unskew(&geometry, &best))), (truth, truth));
        }
    }
}
