//! The store of clusters, which has a fixed capacity.

use bytemuck::{Pod, Zeroable};

use crate::graph::exact::steps::{Partial, Steps};
use crate::graph::exact::subproblem::cost::{FORBIDDEN, add, clip, least_of};
use crate::graph::exact::subproblem::layout::Subproblem;
use crate::graph::exact::subproblem::scope::Scope;
use crate::graph::model::variables::NONE;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::{Full, List};
use crate::memory::slices::{Access, range, range_mut, span_mut};
use crate::numeric::scalar::smaller;
use crate::numeric::sort::sort_by;

#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub edges: usize,
    pub clusters: usize,
    pub parts: usize,
}

/// A triangle x < y < z, whose cost is the sum of a *part* on each of its edges xy, xz and yz. Or
/// else the coupling of a `table` to one edge, whose part is only working memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cluster {
    pub edges: [u32; 3],
    /// The next in the list of each edge, as `4 * cluster + side`.
    next: [u32; 3],
    /// Where each part starts, and where the last ends.
    pub starts: [u32; 4],
    pub table: u32,
    age: u32,
}

impl Cluster {
    #[inline(always)]
    pub fn part(&self, side: usize) -> core::ops::Range<usize> {
        self.starts.at(side) as usize..self.starts.at(side + 1) as usize
    }
}

pub(crate) struct Pool<'a> {
    /// The start of each edge's list.
    pub firsts: &'a mut [u32],
    pub clusters: List<'a, Cluster>,
    pub parts: List<'a, i64>,
    /// Whether something has not fitted.
    pub is_full: bool,
    /// Whether a part has grown so large that it could be taken for forbidden.
    pub has_drifted: bool,
}

/// The clusters at an edge, each with the side that the edge is.
pub(crate) fn sides(clusters: &[Cluster], first: u32) -> impl Iterator<Item = (&Cluster, usize)> + Clone {
    let at = |entry: u32| clusters.get(entry as usize / 4).map(|cluster| (cluster, entry as usize % 4));
    core::iter::successors(at(first), move |&(cluster, side)| at(cluster.next.at(side)))
}

/// The label at each entry of a table, along an axis of some labels and some stride.
fn labels_along((labels, stride): (usize, usize)) -> impl Iterator<Item = usize> {
    (0..labels).cycle().flat_map(move |label| core::iter::repeat_n(label, stride))
}

impl<'a> Pool<'a> {
    pub fn carve(arena: &mut Arena<'a>, room: Size) -> Self {
        let (firsts, clusters, parts) =
            (arena.take(&[room.edges]), arena.take(&[room.clusters]), arena.take(&[room.parts]));
        Self {
            firsts,
            clusters: List::new(clusters),
            parts: List::new(parts),
            is_full: false,
            has_drifted: false,
        }
    }

    pub fn resume(mut self, used: Size) -> Self {
        self.clusters.set_length(used.clusters);
        self.parts.set_length(used.parts);
        self
    }

    pub fn used(&self) -> Size {
        Size { edges: 0, clusters: self.clusters.len(), parts: self.parts.len() }
    }

    fn enlist(&mut self, number: usize) {
        let Ok(cluster) = self.clusters.get_mut(number).or_fault() else { return };
        for (side, (&edge, next)) in cluster.edges.iter().zip(&mut cluster.next).enumerate() {
            if let Some(first) = self.firsts.get_mut(edge as usize) {
                *next = core::mem::replace(first, (4 * number + side) as u32);
            }
        }
    }

    /// Adds a cluster over `pairs` unless it is there. Returns whether it is new.
    fn add(&mut self, subproblem: &mut Subproblem, pairs: &[[u32; 2]], table: u32) -> Result<bool, Full> {
        let mut cluster =
            Cluster { edges: [NONE; 3], starts: [self.parts.len() as u32; 4], table, ..Cluster::zeroed() };
        let needed: usize = pairs.iter().map(|&[a, b]| subproblem.labels(a) * subproblem.labels(b)).sum();
        if self.clusters.room() == 0 || self.parts.room() < needed {
            return Err(Full);
        }
        for (side, pair) in pairs.iter().enumerate() {
            cluster.edges.set(side, subproblem.table_over(pair)?);
            let end = cluster.starts.at(side) + subproblem.tables.at(cluster.edges.at(side) as usize).size;
            cluster.starts.set(side + 1, end);
        }
        let is_same =
            |(other, _): (&Cluster, usize)| other.table == table && other.edges.iter().eq(&cluster.edges);
        if sides(&self.clusters, self.firsts.at(cluster.edges[0] as usize)).any(is_same) {
            return Ok(false);
        }
        self.parts.grow(needed)?.fill(0);
        self.clusters.push(cluster)?;
        self.enlist(self.clusters.len() - 1);
        Ok(true)
    }

    /// Cuts every other corner off a cycle until none is left. Returns the work that it adds to a sweep.
    pub fn add_cycle(&mut self, subproblem: &mut Subproblem, mut cycle: &mut [u32]) -> usize {
        let mut work = 0;
        while cycle.len() >= 3 {
            let (length, mut kept) = (cycle.len(), 0);
            for place in (0..length).step_by(2) {
                let first = cycle.at(place);
                if place + 1 < length {
                    let mut corners = [first, cycle.at(place + 1), cycle.at((place + 2) % length)];
                    sort_by(&mut corners, |a, b| a < b);
                    let [x, y, z] = corners;
                    match self.add(subproblem, &[[x, y], [x, z], [y, z]], NONE) {
                        Ok(is_new) => {
                            work += usize::from(is_new)
                                * (subproblem.labels(x) * subproblem.labels(y) * subproblem.labels(z) + 16)
                        }
                        Err(Full) => self.is_full = true,
                    }
                }
                cycle.set(kept, first);
                kept += 1;
            }
            cycle = span_mut(cycle, 0, kept);
        }
        work
    }

    /// Couples each table over three or more variables to the pairs that it shares, or to `all`. Over
    /// three or four it always takes all, since cycles run through them.
    pub fn couple_tables(&mut self, subproblem: &mut Subproblem, all: bool, steps: &mut Steps) -> Partial {
        steps.try_each(subproblem.tables().len(), |number| {
            let (number, mut work) = (number as u32, 1);
            let (table, mut scope) = (subproblem.tables.at(number as usize), Scope::new());
            scope.extend_from_slice(table.scope(subproblem.scopes)).or_fault()?;
            let mut rest = if table.arity > 2 { &*scope } else { &[] };
            while let Some(&a) = rest.split_off_first() {
                for &b in rest {
                    work += 32 + 4 * subproblem.links(a as usize).len();
                    let mut others = subproblem.links(a as usize).map(|link| subproblem.link(link));
                    let is_shared = others.any(|(other, table, _)| {
                        other != number && table.scope(subproblem.scopes).contains(&b)
                    });
                    if is_shared || all || table.arity <= 4 {
                        self.is_full |= self.add(subproblem, &[[a, b]], number).is_err();
                    }
                }
            }
            Ok(work)
        })?;
        steps.act(|| subproblem.relink());
        Ok(())
    }

    /// Takes out each triangle whose parts can go back to its edges with no loss to the bound. It counts
    /// the clusters that are `kept`, and their `parts`.
    pub fn remove_idle(
        &mut self,
        subproblem: &mut Subproblem,
        limit: i64,
        Size { clusters: kept, parts, .. }: &mut Size,
        steps: &mut Steps,
    ) -> Partial {
        steps.act(|| (*kept, *parts) = (0, 0));
        steps.each(self.clusters.len(), |number| {
            let cluster = self.clusters.at(number);
            let (start, end) = (cluster.starts[0], cluster.starts.into_iter().max().unwrap_or(0));
            let work = 64 + 8 * (end - start) as usize;
            if cluster.table == NONE
                && cluster.age >= 2
                && cluster.age.is_multiple_of(2)
                && self.dissolve(subproblem, &cluster, limit)
            {
                return work;
            }
            for offset in (0..end - start).take_while(|_| *parts != start as usize) {
                let part = self.parts.at((start + offset) as usize);
                self.parts.set(*parts + offset as usize, part);
            }
            let starts = cluster.starts.map(|from| from - start + *parts as u32);
            self.clusters.set(*kept, Cluster { starts, age: cluster.age.saturating_add(1), ..cluster });
            (*kept, *parts) = (*kept + 1, *parts + (end - start) as usize);
            work
        })?;
        steps.act(|| {
            self.clusters.set_length(*kept);
            self.parts.set_length(*parts);
            span_mut(self.firsts, 0, subproblem.header.used.tables as usize).fill(NONE);
        });
        steps.each(*kept, |number| {
            self.enlist(number);
            8
        })?;
        Ok(())
    }

    /// Evens out, at one corner, what the two `sides` that meet there would cost with their parts. Each
    /// side comes with the end of it that the corner is. The triangle's own cost stays the same.
    fn balance(&mut self, subproblem: &mut Subproblem, cluster: &Cluster, sides: [(usize, usize); 2]) {
        let mut shapes = [(0, 0); 2];
        for (((side, end), out), shape) in sides.into_iter().zip(&mut subproblem.rows).zip(&mut shapes) {
            let edge = subproblem.tables.at(cluster.edges.at(side) as usize);
            let count = |end: usize| {
                subproblem.variables.at(edge.scope(subproblem.scopes).at(end) as usize).labels as usize
            };
            *shape = (count(end), if end == 0 { count(1) } else { 1 });
            out.fill(FORBIDDEN);
            let costs = edge.of(subproblem.entries).iter().zip(range(&self.parts, cluster.part(side)));
            for ((&cost, &part), label) in costs.zip(labels_along(*shape)) {
                out.set(label, smaller(add(cost, part), out.at(label)));
            }
        }
        let [first, second] = &subproblem.rows;
        for (((side, _), shape), sign) in sides.into_iter().zip(shapes).zip([1, -1]) {
            for (part, label) in
                range_mut(&mut self.parts, cluster.part(side)).iter_mut().zip(labels_along(shape))
            {
                if *part < FORBIDDEN && first.at(label).max(second.at(label)) < FORBIDDEN {
                    *part += sign * ((second.at(label) - first.at(label)) / 2);
                }
            }
        }
    }

    fn dissolve(&mut self, subproblem: &mut Subproblem, cluster: &Cluster, limit: i64) -> bool {
        const CORNERS: [[(usize, usize); 2]; 3] = [[(0, 0), (1, 0)], [(0, 1), (2, 0)], [(1, 1), (2, 1)]];
        for sides in CORNERS.into_iter().chain(CORNERS) {
            self.balance(subproblem, cluster, sides);
        }
        let part = |side: usize| range(&self.parts, cluster.part(side));
        let edges = cluster.edges.map(|edge| subproblem.tables.at(edge as usize));
        let minima: [_; 3] =
            core::array::from_fn(|side| least_of(edges[side].of(subproblem.entries), part(side), add));
        let gain = minima.into_iter().fold(0, add);
        if gain < 0 || gain >= limit - subproblem.header.constant {
            return false;
        }
        subproblem.header.constant += gain;
        for (side, (edge, lowest)) in edges.into_iter().zip(minima).enumerate() {
            for (cost, &part) in edge.of_mut(subproblem.entries).iter_mut().zip(part(side)) {
                *cost = if add(*cost, part) < FORBIDDEN {
                    clip(*cost + part - lowest, limit - subproblem.header.constant)
                } else {
                    FORBIDDEN
                };
            }
        }
        true
    }
}
