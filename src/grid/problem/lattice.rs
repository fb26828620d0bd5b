//! The cells and edges of a grid in raster order, as the caller's arrays have them.

use core::ops::Range;

use super::neighbours::{Neighbours, Offset};
use crate::memory::slices::Access;

/// The most cells in a [`Run`].
pub(crate) const RUN: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct Lattice {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub neighbours: Neighbours,
}

/// Some consecutive cells of one row. Rows are counted through all slices.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub row: usize,
    pub column: usize,
    pub length: usize,
}

impl Run {
    /// Where it starts in an array with these strides.
    #[inline(always)]
    pub fn start(self, row_stride: usize, column_stride: usize) -> usize {
        self.row * row_stride + self.column * column_stride
    }
}

impl Lattice {
    pub const fn rows(&self) -> usize {
        self.depth * self.height
    }

    pub const fn cells(&self) -> usize {
        self.rows() * self.width
    }

    /// At least the number of cells and edges.
    pub fn terms(&self) -> u64 {
        self.cells() as u64 * (1 + self.neighbours.sides() as u64)
    }

    #[inline(always)]
    pub fn offset(&self, side: usize) -> Offset {
        self.neighbours.offsets().at(side)
    }

    /// The numbers of a run's cells.
    #[inline(always)]
    pub fn cells_of(&self, run: Run) -> Range<usize> {
        let first = run.start(self.width, 1);
        first..first + run.length
    }

    /// The longest run that starts at this `row` and `column`.
    #[inline(always)]
    fn run_at(&self, row: usize, column: usize) -> Run {
        Run { row, column, length: (self.width - column).min(RUN) }
    }

    pub fn first_run(&self) -> Run {
        self.run_at(0, 0)
    }

    #[inline(always)]
    pub fn run_after(&self, run: Run) -> Option<Run> {
        if run.column + run.length < self.width {
            return Some(self.run_at(run.row, run.column + run.length));
        }
        (run.row + 1 < self.rows()).then(|| self.run_at(run.row + 1, 0))
    }

    /// All cells, in order.
    #[inline(always)]
    pub fn runs(self) -> impl Iterator<Item = Run> {
        core::iter::successors(Some(self.first_run()), move |&run| self.run_after(run))
    }

    /// The cells of `run` that have a neighbour at `offset`, and those neighbours.
    #[inline(always)]
    pub fn edges(&self, run: Run, offset: Offset) -> Option<[Run; 2]> {
        let [dz, dy, dx] = offset.map(isize::from);
        let y = if self.depth == 1 { run.row } else { run.row % self.height.max(1) };
        let row = run.row.wrapping_add_signed(dz * self.height as isize + dy);
        let first = run.column.max(usize::from(dx < 0));
        let end = (run.column + run.length).min(self.width - usize::from(dx > 0));
        (y.wrapping_add_signed(dy) < self.height && row < self.rows() && first < end).then(|| {
            let near = Run { row: run.row, column: first, length: end - first };
            [near, Run { row, column: first.wrapping_add_signed(dx), ..near }]
        })
    }

    /// Calls `visit` on every edge, a run at a time, with the number of its side.
    #[inline(always)]
    pub fn for_each_edge(&self, mut visit: impl FnMut(usize, [Run; 2])) {
        for run in self.runs() {
            for (side, &offset) in self.neighbours.offsets().iter().enumerate() {
                if let Some(ends) = self.edges(run, offset) {
                    visit(side, ends);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn the_edges_are_the_pairs_of_cells_at_each_offset() {
        for [depth, height, width] in [[1, 1, 1], [3, 1, 2], [2, 3, 1], [2, 2, RUN + 1]] {
            let (lattice, mut found) =
                (Lattice { width, height, depth, neighbours: Neighbours::TwentySix }, Vec::new());
            lattice.for_each_edge(|side, [near, far]| {
                found.extend(lattice.cells_of(near).zip(lattice.cells_of(far)).map(|(p, q)| (p, q, side)));
            });
            found.sort_unstable();
            let place = |cell: usize| [cell / width / height, cell / width % height, cell % width];
            let pairs = (0..lattice.cells()).flat_map(|p| (0..lattice.cells()).map(move |q| (p, q)));
            let truth = pairs.filter_map(|(p, q)| {
                let apart = [0, 1, 2].map(|axis| place(q)[axis] as i64 - place(p)[axis] as i64);
                Some((p, q, (0..13).find(|&side| lattice.offset(side).map(i64::from) == apart)?))
            });
            assert_eq!(found, truth.collect::<Vec<_>>());
        }
    }
}
