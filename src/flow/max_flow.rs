//! Over sets `S` of nodes, minimises
//!
//! ```text
//! positive excess outside S  +  negative excess inside S, negated  +  residual capacity of the arcs that leave S
//! ```
//!
//! by incremental breadth-first search with excesses: Goldberg, Hed, Kaplan, Kohli, Tarjan and Werneck,
//! "Faster and more dynamic maximum flow by incremental breadth-first search" (2015).
//!
//! Moving excess along an arc lowers every set's cost by as much as it lowers the *surplus*, the sum of the
//! positive excesses. No cost is negative, so the surplus that has gone is a bound at any time. Once no open
//! path leads from a positive excess to a negative one, the nodes that such paths reach cost 0.
//!
//! Two forests grow, one from each sign of excess. A node's level is positive in the first, negative in the
//! second, and 0 outside both. In size, a child's level is its parent's plus 1. Below a forest's top level, its
//! nodes have been scanned: their open arcs lead only into the same forest, and at most one level up.

use super::frontier::Frontier;
use super::network::{Arc, Network};
use crate::memory::arena::Arena;
use crate::memory::slices::Access;

/// The end of the list of orphans.
const NONE: u32 = u32::MAX;

/// The search for a maximum flow in a network of fewer than 2^32 - 1 nodes, whose arcs are numbered by `A`.
///
/// Call [`Self::clear`], [`Self::plant`] every node, and [`Self::run`]. The network may start with any flow, so
/// after capacities change, the same three steps start warm. A change of excess needs only [`Self::add_excess`].
pub(crate) struct MaxFlow<'a, A> {
    levels: &'a mut [i32],
    /// The arc from each node to its parent, `ROOT` or `ORPHAN`. Only roots and orphans have an excess.
    parents: &'a mut [A],
    /// Links the orphans, first in and first out.
    next: &'a mut [u32],
    orphans: [u32; 2],
    /// For each forest, its top level and the nodes to scan. Some of those may have left it.
    tops: [i32; 2],
    frontiers: [Frontier<'a>; 2],
    /// The sign of the forest that is gaining a level, or 0; and the node and arc that its scan has reached.
    growing: i32,
    cursor: (usize, u32),
    surplus: i128,
}

/// All of a search but its arrays, for a caller that carves those again in each call.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    orphans: [u32; 2],
    tops: [i32; 2],
    growing: i32,
    cursor: (usize, u32),
    surplus: i128,
}

#[inline(always)]
fn forest(sign: i32) -> usize {
    usize::from(sign < 0)
}

impl<'a, A: Arc> MaxFlow<'a, A> {
    const ROOT: u32 = A::MAX - 1;
    const ORPHAN: u32 = A::MAX;

    pub fn carve(arena: &mut Arena<'a>, nodes: usize) -> Self {
        Self {
            levels: arena.take(&[nodes]),
            parents: arena.take(&[nodes]),
            next: arena.take(&[nodes]),
            orphans: [NONE; 2],
            tops: [2; 2],
            frontiers: [Frontier::carve(arena, nodes), Frontier::carve(arena, nodes)],
            growing: 0,
            cursor: (0, 0),
            surplus: 0,
        }
    }

    pub fn place(&self) -> Place {
        let Self { orphans, tops, growing, cursor, surplus, .. } = *self;
        Place { orphans, tops, growing, cursor, surplus }
    }

    /// Goes on from the `place` of a search in the same memory.
    pub fn resume(&mut self, place: Place) {
        Place {
            orphans: self.orphans,
            tops: self.tops,
            growing: self.growing,
            cursor: self.cursor,
            surplus: self.surplus,
        } = place;
    }

    /// Forgets the forests.
    pub fn clear(&mut self) {
        self.frontiers.iter_mut().for_each(Frontier::clear);
        (self.orphans, self.tops, self.growing, self.surplus) = ([NONE; 2], [2; 2], 0, 0);
    }

    /// Makes a node with an `excess` a root. It `is_inner` if the excess of every neighbour is known to have
    /// the same sign, which saves a scan.
    #[inline(always)]
    pub fn plant(&mut self, node: usize, excess: i64, is_inner: bool) {
        let sign = excess.signum() as i32;
        self.levels.set(node, if is_inner { sign } else { 2 * sign });
        self.parents.set(node, A::narrow(Self::ROOT));
        self.surplus += i128::from(excess.max(0));
        if !is_inner && sign != 0 {
            self.frontiers[forest(sign)].insert(node);
        }
    }

    /// Changes a node's excess, and keeps the forests.
    pub fn add_excess(&mut self, network: &mut impl Network<Arc = A>, node: usize, amount: i64) {
        let excess = self.deposit(network, node, amount);
        if self.levels.at(node) == 0 { self.uproot(node, excess) } else { self.orphan(node) }
    }

    /// The sum of the positive excesses.
    pub fn surplus(&self) -> i128 {
        self.surplus
    }

    /// Positive in the forest of positive excesses, negative in the other, and else 0. When the flow is maximal,
    /// the first forest is the smallest set of least cost.
    pub fn levels(&self) -> &[i32] {
        self.levels
    }

    pub fn is_maximal(&self) -> bool {
        self.orphans[0] == NONE && self.frontiers[0].is_empty()
    }

    /// Works until the flow is maximal or it has visited `limit` nodes, and returns how many it has. It passes
    /// the limit by at most the length of three paths. Where it stops makes no difference to the result.
    pub fn run(&mut self, network: &mut impl Network<Arc = A>, limit: u64) -> u64 {
        let mut visits = 0;
        while visits < limit && !self.is_maximal() {
            let node = self.orphans[0] as usize;
            visits += 1 + if self.orphans[0] != NONE {
                self.orphans[0] = self.next.at(node);
                if self.levels.at(node) > 0 {
                    self.adopt(network, node, 1)
                } else {
                    self.adopt(network, node, -1)
                }
            } else {
                self.grow(network)
            };
        }
        visits
    }

    /// Scans the next node until it finds a path, or turns to the next level. Returns the arcs that it walked.
    #[inline(always)]
    fn grow(&mut self, network: &mut impl Network<Arc = A>) -> u64 {
        let (sign, (from, first)) = (self.growing, self.cursor);
        let Some(node) = self.frontiers[forest(sign)].next(from).filter(|_| sign != 0) else {
            self.start_level(network);
            return 0;
        };
        let (level, top) = (self.levels.at(node), self.tops[forest(sign)]);
        if level * sign == top - 1 {
            let mut bridge = None;
            for (arc, head) in network.open_arcs(node, sign < 0, if node == from { first } else { 0 }) {
                let other = self.levels.at(head);
                if other * sign < 0 {
                    bridge = Some(arc);
                    break;
                } else if other == 0 {
                    self.levels.set(head, level + sign);
                    self.parents.set(head, A::narrow(network.reverse(arc)));
                    self.frontiers[forest(sign)].insert(head);
                }
            }
            if let Some(arc) = bridge {
                self.cursor = (node, arc);
                return self.augment(network, node, arc, sign);
            }
        }
        if level * sign != top {
            self.frontiers[forest(sign)].remove(node);
        }
        self.cursor = (node + 1, 0);
        0
    }

    /// The forests take turns, as in a search from both ends.
    #[inline(never)]
    fn start_level(&mut self, network: &impl Network<Arc = A>) {
        // Only years of warm starts could come this far.
        if self.tops.contains(&i32::MAX) {
            self.clear();
            (0..self.levels.len()).for_each(|node| self.plant(node, network.excess(node), false));
            return;
        }
        self.growing = if self.growing > 0 && !self.frontiers[1].is_empty() { -1 } else { 1 };
        self.tops[forest(self.growing)] += 1;
        self.cursor = (0, 0);
    }

    /// Sends all that the root of `node` can across `arc` to the other forest, even if that has no use for
    /// so much. The rest then goes on from there together, and not in many small paths. Some excess always
    /// cancels, so the search ends.
    #[inline(never)]
    fn augment(&mut self, network: &mut impl Network<Arc = A>, node: usize, arc: u32, sign: i32) -> u64 {
        let head = network.head(node, arc);
        let (tail, bridge) = if sign > 0 { (node, arc) } else { (head, network.reverse(arc)) };
        let residual = network.residual(tail, bridge);
        let (mut amount, mut root, mut length) = (residual, node, 0);
        while let arc = self.parents.at(root).into()
            && arc < Self::ROOT
        {
            let (parent, tail, arc) = Self::tree_arc(network, root, arc, sign);
            (amount, root, length) = (amount.min(network.residual(tail, arc)), parent, length + 1);
        }
        let amount = amount.min(i64::from(sign) * network.excess(root));
        network.push(tail, bridge, amount, residual);
        let [first, second] = if sign > 0 { [node, head] } else { [head, node] };
        length + self.carry(network, first, amount, 1) + self.carry(network, second, amount, -1)
    }

    /// The parent at the end of `arc`, then the tail and number of the arc that takes flow between the two.
    #[inline(always)]
    fn tree_arc(network: &impl Network<Arc = A>, node: usize, arc: u32, sign: i32) -> (usize, usize, u32) {
        let parent = network.head(node, arc);
        if sign > 0 { (parent, parent, network.reverse(arc)) } else { (parent, node, arc) }
    }

    /// Carries an `amount` of the other sign's excess from `node` to its root. What an arc cannot take
    /// stays behind it, in an orphan. Returns the arcs that it walked.
    #[inline(always)]
    fn carry(
        &mut self,
        network: &mut impl Network<Arc = A>,
        mut node: usize,
        mut amount: i64,
        sign: i32,
    ) -> u64 {
        let (opposite, mut length) = (i64::from(-sign), 0);
        while let arc = self.parents.at(node).into()
            && arc < Self::ROOT
        {
            let (parent, tail, arc) = Self::tree_arc(network, node, arc, sign);
            let residual = network.residual(tail, arc);
            if residual <= amount {
                self.deposit(network, node, opposite * (amount - residual));
                self.orphan(node);
                amount = residual;
            }
            network.push(tail, arc, amount, residual);
            (node, length) = (parent, length + 1);
        }
        if opposite * self.deposit(network, node, opposite * amount) >= 0 {
            self.orphan(node);
        }
        length
    }

    /// Gives an orphan the lowest parent that it can have, or takes it out of its forest. Returns the arcs
    /// that it walked.
    #[inline(always)]
    fn adopt(&mut self, network: &mut impl Network<Arc = A>, node: usize, sign: i32) -> u64 {
        let (excess, level, top) =
            (network.excess(node), sign * self.levels.at(node), self.tops[forest(sign)]);
        if i64::from(sign) * excess > 0 {
            self.parents.set(node, A::narrow(Self::ROOT));
            return 0;
        }
        // One unsigned key orders the arcs with no branch: the level less 1 puts other forests last.
        let key = |(arc, head)| u64::from((sign * self.levels.at(head) - 1) as u32) << 32 | u64::from(arc);
        let best = network.open_arcs(node, sign > 0, 0).map(key).fold(u64::MAX, u64::min);
        let (below, arc) = ((best >> 32) as u32, best as u32);
        if below >= level as u32 - 1 {
            for (arc, head) in network.open_arcs(node, sign < 0, 0) {
                if self.parents.at(head).into() == network.reverse(arc) {
                    self.orphan(head);
                }
            }
            if below >= top as u32 - 1 {
                self.uproot(node, excess);
                return 0;
            }
            self.levels.set(node, sign * (below as i32 + 2));
            if below as i32 + 2 == top {
                self.frontiers[forest(sign)].insert(node);
            }
        }
        self.parents.set(node, A::narrow(arc));
        if excess == 0 {
            return 0;
        }
        self.deposit(network, node, -excess);
        self.carry(network, node, excess.abs(), sign)
    }

    /// Makes a node that is in no forest a root at the top of one, if it has an `excess`.
    #[inline(always)]
    fn uproot(&mut self, node: usize, excess: i64) {
        let sign = excess.signum() as i32;
        self.levels.set(node, sign * self.tops[forest(sign)]);
        self.parents.set(node, A::narrow(Self::ROOT));
        if sign != 0 {
            self.frontiers[forest(sign)].insert(node);
        }
    }

    #[inline(always)]
    fn orphan(&mut self, node: usize) {
        if self.parents.at(node).into() == Self::ORPHAN {
            return;
        }
        self.parents.set(node, A::narrow(Self::ORPHAN));
        self.next.set(node, NONE);
        match self.orphans {
            [NONE, _] => self.orphans[0] = node as u32,
            [_, last] => self.next.set(last as usize, node as u32),
        }
        self.orphans[1] = node as u32;
    }

    /// Adds to a node's excess, and returns that.
    #[inline(always)]
    fn deposit(&mut self, network: &mut impl Network<Arc = A>, node: usize, amount: i64) -> i64 {
        let before = network.excess(node);
        network.set_excess(node, before + amount);
        self.surplus += i128::from((before + amount).max(0) - before.max(0));
        before + amount
    }
}

#[cfg(test)]
mod tests {
    use std::vec;
    use std::vec::Vec;

    use super::*;
    use crate::numeric::random::mix;

    const NODES: usize = 10;

    /// Arc `a * NODES + b` leads from `a` to `b`.
    #[derive(Clone, PartialEq, Debug)]
    struct Matrix {
        residuals: Vec<i64>,
        excesses: Vec<i64>,
    }

    impl Network for Matrix {
        type Arc = u8;

        fn open_arcs(&self, node: usize, inward: bool, first: u32) -> impl Iterator<Item = (u32, usize)> {
            (0..NODES).map(move |head| ((node * NODES + head) as u32, head)).filter(move |&(arc, _)| {
                arc >= first && self.residuals[if inward { self.reverse(arc) } else { arc } as usize] > 0
            })
        }

        fn head(&self, _: usize, arc: u32) -> usize {
            arc as usize % NODES
        }

        fn reverse(&self, arc: u32) -> u32 {
            arc % NODES as u32 * NODES as u32 + arc / NODES as u32
        }

        fn residual(&self, _: usize, arc: u32) -> i64 {
            self.residuals[arc as usize]
        }

        fn push(&mut self, _: usize, arc: u32, amount: i64, residual: i64) {
            assert!(0 < amount && amount <= residual && residual == self.residuals[arc as usize]);
            let reverse = self.reverse(arc);
            self.residuals[arc as usize] -= amount;
            self.residuals[reverse as usize] += amount;
        }

        fn excess(&self, node: usize) -> i64 {
            self.excesses[node]
        }

        fn set_excess(&mut self, node: usize, excess: i64) {
            self.excesses[node] = excess;
        }
    }

    impl Matrix {
        fn random(seed: u64) -> Self {
            let draw = |index: usize, range: u64| (mix(seed, index as u64) % range) as i64;
            let is_arc = |arc| arc % (NODES + 1) != 0 && draw(1000 + arc, 2 + seed % 5) == 0;
            Self {
                residuals: (0..NODES * NODES)
                    .map(|arc| draw(arc, 2 + seed % 30) * i64::from(is_arc(arc)))
                    .collect(),
                excesses: (0..NODES).map(|node| (draw(node + 500, 21) - 10) * draw(node + 600, 3)).collect(),
            }
        }

        fn cost(&self, set: usize) -> i64 {
            let inside = |node: usize| set >> node & 1 == 1;
            let leaves = |&arc: &usize| inside(arc / NODES) && !inside(arc % NODES);
            let unary = |(node, &excess): (usize, &i64)| if inside(node) { -excess } else { excess }.max(0);
            (0..NODES * NODES).filter(leaves).map(|arc| self.residuals[arc]).sum::<i64>()
                + self.excesses.iter().enumerate().map(unary).sum::<i64>()
        }
    }

    #[test]
    fn every_stop_has_a_bound_and_the_end_is_the_smallest_minimum_cut() {
        for seed in 0..150 {
            let (mut problem, mut memory) = (Matrix::random(seed), vec![0xff; 1024]);
            let (mut network, mut flow) =
                (problem.clone(), MaxFlow::carve(&mut Arena::new(&mut memory), NODES));
            flow.clear();
            (0..NODES).for_each(|node| flow.plant(node, network.excesses[node], false));
            for change in 0..6 {
                let best = (0..1 << NODES).min_by_key(|&set| problem.cost(set)).unwrap();
                let surplus: i64 = problem.excesses.iter().map(|&excess| excess.max(0)).sum();
                // Some changes come in the middle of a search.
                for _ in 0..if change % 2 == 0 { mix(seed, change) % 20 } else { 10_000 } {
                    flow.run(&mut network, 1);
                    assert_eq!(problem.cost(best) - network.cost(best), surplus - flow.surplus() as i64);
                }
                if change % 2 == 1 {
                    let found = (0..NODES).map(|node| usize::from(flow.levels()[node] > 0) << node).sum();
                    assert_eq!((flow.is_maximal(), found, network.cost(found)), (true, best, 0), "{seed}");
                }
                let [node, amount] = [1, 2].map(|salt| mix(seed + salt, change) as usize);
                problem.excesses[node % NODES] += (amount % 61) as i64 - 30;
                flow.add_excess(&mut network, node % NODES, (amount % 61) as i64 - 30);
            }
        }
    }

    #[test]
    fn levels_that_would_overflow_start_again() {
        let (problem, mut memory) = (Matrix::random(5), vec![0; 1024]);
        let (mut network, mut flow) = (problem.clone(), MaxFlow::carve(&mut Arena::new(&mut memory), NODES));
        flow.tops = [i32::MAX - 1; 2];
        (0..NODES).for_each(|node| flow.add_excess(&mut network, node, 0));
        flow.run(&mut network, u64::MAX);
        let found = (0..NODES).map(|node| usize::from(flow.levels()[node] > 0) << node).sum();
        assert_eq!(Some(found), (0..1 << NODES).min_by_key(|&set| problem.cost(set)));
    }
}
