//! A network of any shape and at most 2^31 nodes, in which each node's arcs lie together.

use bytemuck::{Pod, Zeroable};

use super::network::Network;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, range};
use crate::numeric::simd::prefetch;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// Its arcs.
    first: u32,
    end: u32,
    excess: i64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arc {
    /// With [`REVERSE_IS_OPEN`], which spares a scan the load of every reverse arc.
    marked_head: u32,
    reverse: u32,
    residual: i64,
}

/// No node's number has this bit.
const REVERSE_IS_OPEN: u32 = 1 << 31;

impl Arc {
    #[inline(always)]
    fn new(head: usize, reverse: u32, residual: i64, of_reverse: i64) -> Self {
        Self { marked_head: head as u32 | (REVERSE_IS_OPEN * u32::from(of_reverse > 0)), reverse, residual }
    }

    #[inline(always)]
    fn head(self) -> usize {
        (self.marked_head & !REVERSE_IS_OPEN) as usize
    }
}

pub(crate) struct Adjacency<'a> {
    nodes: &'a mut [Node],
    arcs: &'a mut [Arc],
}

impl<'a> Adjacency<'a> {
    pub fn carve(arena: &mut Arena<'a>, nodes: usize, arcs: usize) -> Self {
        Self { nodes: arena.take(&[nodes]), arcs: arena.take(&[arcs]) }
    }

    /// Starts a node with no arcs. The caller leaves room for them from number `first` up.
    #[inline(always)]
    pub fn open(&mut self, node: usize, first: u32, excess: i64) {
        self.nodes.set(node, Node { first, end: first, excess });
    }

    /// The residuals that an earlier network of the same shape left where [`Self::join`] would put its arcs.
    #[inline(always)]
    pub fn left_between(&self, ends: [usize; 2]) -> [i64; 2] {
        let left = |node| self.arcs.at(self.nodes.at(node).end as usize).residual;
        [left(ends[0]), left(ends[1])]
    }

    /// Adds an arc from each of two nodes to the other, and sends a `flow` that they can take from `a` to `b`.
    #[inline(always)]
    pub fn join(&mut self, [a, b]: [usize; 2], [forward, backward]: [i64; 2], flow: i64) {
        let Ok([tail, head]) = self.nodes.get_disjoint_mut([a, b]).or_fault() else { return };
        let (out, back) = (tail.end, head.end);
        (tail.end, tail.excess, head.end, head.excess) =
            (out + 1, tail.excess - flow, back + 1, head.excess + flow);
        self.arcs.set(out as usize, Arc::new(b, back, forward - flow, backward + flow));
        self.arcs.set(back as usize, Arc::new(a, out, backward + flow, forward - flow));
    }

    #[inline(always)]
    pub fn add_excess(&mut self, node: usize, amount: i64) {
        self.set_excess(node, self.excess(node) + amount);
    }

    /// Starts loading the place of a node's next arc.
    #[inline(always)]
    pub fn prefetch(&self, node: usize) -> Option<()> {
        self.arcs.get(self.nodes.get(node)?.end as usize).map(|arc| prefetch(arc, 0))
    }
}

impl Network for Adjacency<'_> {
    type Arc = u32;

    #[inline(always)]
    fn open_arcs(&self, node: usize, inward: bool, first: u32) -> impl Iterator<Item = (u32, usize)> {
        let node = self.nodes.at(node);
        let first = first.max(node.first);
        (first..)
            .zip(range(self.arcs, first as usize..node.end as usize))
            .filter(
                move |(_, arc)| {
                    if inward { arc.marked_head & REVERSE_IS_OPEN != 0 } else { arc.residual > 0 }
                },
            )
            .map(|(number, arc)| (number, arc.head()))
    }

    #[inline(always)]
    fn head(&self, _: usize, arc: u32) -> usize {
        self.arcs.at(arc as usize).head()
    }

    #[inline(always)]
    fn reverse(&self, arc: u32) -> u32 {
        self.arcs.at(arc as usize).reverse
    }

    #[inline(always)]
    fn residual(&self, _: usize, arc: u32) -> i64 {
        self.arcs.at(arc as usize).residual
    }

    #[inline(always)]
    fn push(&mut self, node: usize, arc: u32, amount: i64, residual: i64) {
        let own = self.arcs.at(arc as usize);
        let (forward, backward) = (residual - amount, self.arcs.at(own.reverse as usize).residual + amount);
        self.arcs.set(arc as usize, Arc::new(own.head(), own.reverse, forward, backward));
        self.arcs.set(own.reverse as usize, Arc::new(node, arc, backward, forward));
    }

    #[inline(always)]
    fn excess(&self, node: usize) -> i64 {
        self.nodes.at(node).excess
    }

    #[inline(always)]
    fn set_excess(&mut self, node: usize, excess: i64) {
        if let Ok(node) = self.nodes.get_mut(node).or_fault() {
            node.excess = excess;
        }
    }
}
