//! The problem in raster order.

use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::{Format, Requirements};
use crate::grid::problem::lattice::{Lattice, Run};
use crate::grid::problem::pair::Pair;
use crate::grid::problem::spec::{CostType, FREE, MASKED};
use crate::memory::slices::{cast, cast_mut, range, range_mut, row, split_off};
use crate::numeric::scalar::larger;
use crate::numeric::simd::Instructions;

/// The bits of a cell's state: whether the best labelling and the latest one give it label 1; whether the
/// caller has clamped it to 0 or to 1, or with both bits has masked it; and whether its excess differs in sign
/// from a neighbour's.
pub(super) const BEST: u8 = 1;
pub(super) const LATEST: u8 = 2;
pub(super) const CLAMPED: [u8; 2] = [4, 8];
pub(super) const ABSENT: u8 = CLAMPED[0] | CLAMPED[1];
pub(super) const BORDER: u8 = 16;

#[inline(always)]
pub(super) fn is_present(state: u8) -> bool {
    state & ABSENT != ABSENT
}

pub(super) struct Model<'a> {
    pub lattice: Lattice,
    pub instructions: Instructions,
    /// Whether the largest value of the cost type forbids a label.
    pub forbids: bool,
    pub cost_type: CostType,
    /// `[label][cell]` values of the cost type.
    pub costs: &'a mut [u8],
    pub states: &'a mut [u8],
    /// `[side][cell]` weights; empty if edges have none.
    pub weights: &'a mut [f32],
    /// The lightest of them above 0, and the heaviest.
    pub edge_range: Option<[f32; 2]>,
    pub pair: Pair,
    /// The caller's table; empty if there is none.
    pub table: &'a mut [f32],
    pub format: Format,
}

impl Model<'_> {
    pub fn requirements(&self, excess: f64) -> Requirements<'_> {
        let Self { ref pair, edge_range, lattice, .. } = *self;
        Requirements {
            pair,
            table: self.table,
            labels: 2,
            neighbours: lattice.neighbours,
            edge_range,
            excess,
        }
    }

    /// The state and the two costs of each cell of a run.
    #[inline(always)]
    pub fn cells<C: Cost>(&self, run: Run) -> impl Iterator<Item = (u8, [C; 2])> {
        let costs = |label| {
            range(row(cast::<_, C>(self.costs), label, self.states.len()), self.lattice.cells_of(run))
        };
        self.states(run)
            .iter()
            .zip(costs(0).iter().zip(costs(1)))
            .map(|(&state, (&zero, &one))| (state, [zero, one]))
    }

    #[inline(always)]
    pub fn states(&self, run: Run) -> &[u8] {
        range(self.states, self.lattice.cells_of(run))
    }

    #[inline(always)]
    pub fn states_mut(&mut self, run: Run) -> &mut [u8] {
        range_mut(self.states, self.lattice.cells_of(run))
    }

    /// Where the edges that leave a run on one `side` are, among those of all sides.
    #[inline(always)]
    pub fn edges(&self, side: usize, run: Run) -> core::ops::Range<usize> {
        let first = side * self.states.len() + self.lattice.cells_of(run).start;
        first..first + run.length
    }

    /// Writes the weights of a run of edges, with 0 where an end is masked.
    #[inline(always)]
    pub fn weights(&self, side: usize, [near, far]: [Run; 2], out: &mut [f32]) {
        let ends = self.states(near).iter().zip(self.states(far));
        let exists = ends.map(|(&near, &far)| is_present(near) & is_present(far));
        if self.weights.is_empty() {
            out.iter_mut().zip(exists).for_each(|(out, exists)| *out = if exists { 1.0 } else { 0.0 });
        } else {
            for ((out, exists), &weight) in
                out.iter_mut().zip(exists).zip(range(self.weights, self.edges(side, near)))
            {
                *out = if exists { weight } else { 0.0 };
            }
        }
    }

    #[inline(always)]
    pub fn is_forbidden<C: Cost>(&self, cost: C) -> bool {
        self.forbids & (cost == C::FORBIDDEN)
    }

    /// Has `write` fill in each run's costs of each label, and returns a value that no allowed cost is above.
    #[inline(always)]
    pub fn fill<C: Cost>(&mut self, mut write: impl FnMut(Run, usize, &mut [C])) -> f32 {
        let (mut costs, mut highest) = (cast_mut::<_, C>(self.costs), C::LOWEST);
        let mut planes = [split_off(&mut costs, self.states.len()), costs];
        for run in self.lattice.runs() {
            for (label, plane) in planes.iter_mut().enumerate() {
                let costs = range_mut(plane, self.lattice.cells_of(run));
                write(run, label, costs);
                // Only a table that forbids pairs has a use for it.
                if self.pair.forbids {
                    let allowed = costs.iter().filter(|&&cost| !self.forbids || cost != C::FORBIDDEN);
                    highest = allowed.copied().fold(highest, larger);
                }
            }
        }
        highest.into()
    }

    /// Returns whether the run's masked cells have changed.
    #[inline(always)]
    pub fn set_cells(&mut self, run: Run, cells: &[u16]) -> bool {
        let mut changed = false;
        for (state, &cell) in self.states_mut(run).iter_mut().zip(cells) {
            let bits = match cell {
                FREE => 0,
                MASKED => ABSENT,
                0 => CLAMPED[0],
                _ => CLAMPED[1],
            };
            changed |= is_present(*state) != is_present(bits);
            *state = *state & !ABSENT | bits;
        }
        changed
    }
}
