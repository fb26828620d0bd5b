//! Moves costs between an edge and a table over more variables that covers it.

use super::cost::{FORBIDDEN, add_along, clip, lower_along};
use super::layout::{Subproblem, Table};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, row_mut};

/// Where an edge's two variables are in a table.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    strides: [usize; 2],
    labels: [usize; 2],
}

impl Pair {
    /// Calls `with` on each block of `table` that has one label of the first variable, and on the row of
    /// `pairs` for that label.
    #[inline(always)]
    fn for_each_block(
        self,
        mut table: &mut [i64],
        pairs: &mut [i64],
        mut with: impl FnMut(&mut [i64], &mut [i64]),
    ) {
        for first in (0..self.labels[0]).cycle() {
            let Some(block) = table.split_off_mut(..self.strides[0].max(1)) else { return };
            with(block, row_mut(pairs, first, self.labels[1]));
        }
    }

    /// Adds `amounts`, one for each pair of labels, to `table`.
    #[inline(never)]
    pub fn add(self, table: &mut [i64], amounts: &mut [i64], gap: i64) {
        self.for_each_block(table, amounts, |block, amounts| add_along(block, self.strides[1], amounts, gap));
    }
}

impl Subproblem<'_> {
    pub fn pair(&self, table: Table, edge: Table) -> Pair {
        let ends = [0, 1].map(|end| edge.scope(self.scopes).at(end));
        let stride = |end: u32| {
            table
                .scope(self.scopes)
                .iter()
                .filter(|&&other| other > end)
                .map(|&other| self.labels(other))
                .product()
        };
        Pair { strides: ends.map(stride), labels: ends.map(|end| self.labels(end)) }
    }

    /// Moves the least cost at each pair of labels to the edge. `moved` is as long as the edge.
    #[inline(never)]
    pub fn pull_pair(&mut self, table: Table, edge: Table, moved: &mut [i64], gap: i64) {
        let pair = self.pair(table, edge);
        moved.fill(FORBIDDEN);
        pair.for_each_block(table.of_mut(self.entries), moved, |block, out| {
            lower_along(block, pair.strides[1], out)
        });
        for (cost, moved) in edge.of_mut(self.entries).iter_mut().zip(&mut *moved) {
            *cost = clip(*cost + *moved, gap);
            *moved = if *cost < FORBIDDEN { -*moved } else { FORBIDDEN };
        }
        pair.add(table.of_mut(self.entries), moved, gap);
    }

    /// Empties each edge that a larger table covers into that table, so that a copy leaves the edge
    /// out. That never loosens the relaxation.
    pub fn fold_edges(&mut self, limit: i64) {
        for number in 0..self.tables().len() {
            let table = self.tables.at(number);
            let arity = if table.arity > 2 { table.arity as usize } else { 0 };
            for places in (1..arity).flat_map(|second| (0..second).map(move |first| [first, second])) {
                let Some(edge) = self.find_table(&places.map(|place| table.scope(self.scopes).at(place)))
                else {
                    continue;
                };
                let edge = self.tables.at(edge as usize);
                let (pair, ranges) = (
                    self.pair(table, edge),
                    [table, edge].map(|table| table.start as usize..(table.start + table.size) as usize),
                );
                if let Ok([table, edge]) = self.entries.get_disjoint_mut(ranges).or_fault() {
                    pair.add(table, edge, limit - self.header.constant);
                    edge.fill(0);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::exact::subproblem::testing::{NO_LIMIT, random_stack};

    #[test]
    fn folding_empties_covered_edges_and_changes_no_cost() {
        let mut emptied = 0;
        for seed in 0..20 {
            let mut root = Subproblem::open(random_stack(seed, 12, 12)).unwrap();
            let before = root.all_costs();
            root.fold_edges(NO_LIMIT);
            assert_eq!(root.all_costs(), before);
            emptied += root
                .tables()
                .iter()
                .filter(|table| table.of(root.entries).iter().all(|&cost| cost == 0))
                .count();
        }
        assert!(emptied > 20);
    }
}
