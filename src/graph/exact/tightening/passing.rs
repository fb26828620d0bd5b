//! Sequential reweighted passing over variables, edges and clusters. An edge is visited between its
//! two variables, and treats its clusters as a variable treats its tables.

use super::pool::{Cluster, Pool, sides};
use crate::graph::exact::steps::{Partial, Steps};
use crate::graph::exact::subproblem::cost::{FORBIDDEN, Share, add, clip, least_cost, least_of, update_all};
use crate::graph::exact::subproblem::layout::{Subproblem, Table};
use crate::graph::exact::subproblem::sweep::penalise;
use crate::graph::model::variables::NONE;
use crate::graph::rows::update;
use crate::memory::slices::{Access, range, range_mut, row, row_mut, span_mut, split_off};
use crate::numeric::scalar::smaller;
use crate::numeric::simd::Instructions;

/// Parts that cancel each other may grow, and must stay under this.
const LARGEST_PART: i64 = FORBIDDEN >> 3;

/// Whether a sweep reaches another edge of a cluster before this side, and one after.
#[inline(always)]
fn earlier_and_later(cluster: &Cluster, side: usize, backward: bool) -> (bool, bool) {
    let is_first = side == usize::from(cluster.edges[1] < cluster.edges[0]);
    match (cluster.table, backward) {
        (NONE, false) => (!is_first, side != 2),
        (NONE, true) => (side != 2, !is_first),
        _ => (true, true),
    }
}

/// The label counts of a triangle's corners.
#[inline(always)]
fn counts(subproblem: &Subproblem, cluster: &Cluster) -> [usize; 3] {
    let corner = |side: usize, end: usize| {
        subproblem.labels(subproblem.tables.at(cluster.edges[side] as usize).scope(subproblem.scopes).at(end))
    };
    [corner(0, 0), corner(0, 1), corner(1, 1)]
}

/// The three parts of a triangle.
#[inline(always)]
fn parts_of<'p>(parts: &'p mut [i64], cluster: &Cluster, [x, y, z]: [usize; 3]) -> [&'p mut [i64]; 3] {
    let mut rest = span_mut(parts, cluster.starts[0] as usize, x * y + x * z + y * z);
    let mut take = |size| split_off(&mut rest, size);
    [take(x * y), take(x * z), take(y * z)]
}

/// Moves a triangle's least cost at each entry of one side to that side's edge. False on drift.
#[inline(always)]
fn pull_triangle(
    [xy, xz, yz]: [&mut [i64]; 3],
    [x, y, z]: [usize; 3],
    side: usize,
    edge: &mut [i64],
    work: &mut [i64],
    gap: i64,
) -> bool {
    let (rows, columns) = (if side == 2 { y } else { x }, if side == 0 { y } else { z });
    let (others, mut is_sound) = (span_mut(work, 0, columns), true);
    for index in 0..rows {
        let edge = row_mut(edge, index, columns);
        if side == 0 {
            for (column, (other, &cost)) in others.iter_mut().zip(&*edge).enumerate() {
                *other = if cost < gap {
                    least_of(row(xz, index, z), row(yz, column, z), |a, b| a + b)
                } else {
                    FORBIDDEN
                };
            }
        } else {
            update_all(others, |_| FORBIDDEN);
            for middle in 0..if side == 1 { y } else { x } {
                let (first, second) = if side == 1 {
                    (xy.at(index * y + middle), &*yz)
                } else {
                    (xy.at(middle * y + index), &*xz)
                };
                if first < FORBIDDEN {
                    update(others, row(second, middle, z), |least, second| smaller(first + second, least));
                }
            }
        }
        let own = row_mut(
            match side {
                0 => &mut *xy,
                1 => &mut *xz,
                _ => &mut *yz,
            },
            index,
            columns,
        );
        for ((cost, own), &other) in edge.iter_mut().zip(own).zip(&*others) {
            *cost = clip(*cost + *own + other, gap);
            *own = if *cost < FORBIDDEN { -other } else { FORBIDDEN };
            is_sound &= (*cost == FORBIDDEN) | (other.abs() < LARGEST_PART);
        }
    }
    is_sound
}

impl Pool<'_> {
    /// Visits a variable, and the edges that start at it. Returns the work.
    pub fn visit(
        &mut self,
        subproblem: &mut Subproblem,
        variable: usize,
        backward: bool,
        limit: i64,
        instructions: Instructions,
    ) -> usize {
        let mut work = if backward { 0 } else { subproblem.visit(variable, false, limit, instructions) };
        let mut links = subproblem.links(variable);
        while let Some(link) = if backward { links.next_back() } else { links.next() } {
            let (number, edge, stride) = subproblem.link(link);
            if stride > 1
                && self.firsts.at(number as usize) != NONE
                && subproblem.header.constant < limit
                && !self.has_drifted
            {
                work += instructions.run(
                    #[inline(always)]
                    || self.visit_edge(subproblem, self.firsts.at(number as usize), edge, backward, limit),
                );
            }
        }
        if backward && subproblem.header.constant < limit {
            work += subproblem.visit(variable, true, limit, instructions);
        }
        work
    }

    #[inline(always)]
    fn visit_edge(
        &mut self,
        subproblem: &mut Subproblem,
        first: u32,
        edge: Table,
        backward: bool,
        limit: i64,
    ) -> usize {
        let gap = limit - subproblem.header.constant;
        let (mut work, mut count, mut pushes) = (0, 0, 0);
        for (cluster, side) in sides(&self.clusters, first) {
            let (has_earlier, has_later) = earlier_and_later(cluster, side, backward);
            (count, pushes) = (count + 1, pushes + usize::from(has_later));
            if let Some(&table) = subproblem.tables.get(cluster.table as usize) {
                subproblem.pull_pair(table, edge, range_mut(&mut self.parts, cluster.part(0)), gap);
                work += 4 * table.size as usize;
            } else if has_earlier {
                let (counts, costs) = (counts(subproblem, cluster), edge.of_mut(subproblem.entries));
                self.has_drifted |= !match counts {
                    [2, 2, 2] => pull_triangle(
                        parts_of(&mut self.parts, cluster, [2; 3]),
                        [2; 3],
                        side,
                        costs,
                        &mut [0; 2],
                        gap,
                    ),
                    _ => pull_triangle(
                        parts_of(&mut self.parts, cluster, counts),
                        counts,
                        side,
                        costs,
                        subproblem.rows[0],
                        gap,
                    ),
                };
                work += counts.iter().product::<usize>() / 2 + 2 * edge.size as usize;
            }
        }

        let lowest = least_cost(edge.of(subproblem.entries));
        subproblem.header.constant = add(subproblem.header.constant, lowest);
        if lowest >= gap {
            return work;
        }
        update_all(edge.of_mut(subproblem.entries), |cost| clip(cost - lowest, gap - lowest));
        // The edge keeps a share for the variable that comes next.
        let share = Share::one_in(1 + pushes.max(count - pushes));
        let moved = |cost: i64| if cost < FORBIDDEN { share.of(cost) } else { FORBIDDEN };
        for (cluster, side) in sides(&self.clusters, first)
            .filter(|&(cluster, side)| earlier_and_later(cluster, side, backward).1)
        {
            let part = range_mut(&mut self.parts, cluster.part(side));
            if let Some(&table) = subproblem.tables.get(cluster.table as usize) {
                update(part, edge.of(subproblem.entries), |_, cost| moved(cost));
                subproblem.pair(table, edge).add(table.of_mut(subproblem.entries), part, gap - lowest);
            } else {
                update(part, edge.of(subproblem.entries), |part, cost| add(part, moved(cost)));
            }
            work += edge.size as usize + 4;
        }
        update_all(edge.of_mut(subproblem.entries), |cost| {
            if cost < FORBIDDEN { cost - moved(cost) * pushes as i64 } else { cost }
        });
        work
    }

    /// Rounds, counting each triangle once two of its corners have labels.
    pub fn round(&self, subproblem: &mut Subproblem, steps: &mut Steps) -> Partial {
        let add_triangles = |subproblem: &Subproblem, variable: usize, scores: &mut [i64]| {
            let ending = subproblem
                .links(variable)
                .map(|link| subproblem.link(link))
                .filter(|&(_, _, stride)| stride == 1);
            for (cluster, side) in
                ending.flat_map(|(number, ..)| sides(&self.clusters, self.firsts.at(number as usize)))
            {
                if cluster.table != NONE || side == 1 {
                    continue;
                }
                let ([_, y, z], ends) = (
                    counts(subproblem, cluster),
                    subproblem.tables.at(cluster.edges[0] as usize).scope(subproblem.scopes),
                );
                let [xy, xz, yz] = [0, 1, 2].map(|side| range(&self.parts, cluster.part(side)));
                let chosen = |end: usize| usize::from(subproblem.chosen.at(ends.at(end) as usize));
                let (xy, xz) = (row(xy, chosen(0), y), row(xz, chosen(0), z));
                for (label, score) in scores.iter_mut().enumerate() {
                    let cost = match side {
                        0 => xy.at(label) + least_of(xz, row(yz, label, z), |a, b| a + b),
                        _ => xy.at(chosen(1)) + xz.at(label) + yz.at(chosen(1) * z + label),
                    };
                    *score = penalise(*score, cost);
                }
            }
        };
        subproblem.round(add_triangles, steps)
    }
}
