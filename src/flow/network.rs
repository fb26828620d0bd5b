//! A network with a pseudoflow in it.

use bytemuck::Pod;

/// Nodes with an excess, and arcs with a residual capacity. There is no source and no sink: a positive
/// excess is what the source could still send to a node, and a negative one what it could send to the sink.
///
/// Arcs come in pairs, one the reverse of the other. An arc is *open* while it has residual capacity.
pub(crate) trait Network {
    /// Holds the number of any arc, with two values to spare.
    type Arc: Arc;

    /// The arcs that leave `node`, from number `first` up, with their heads. If `inward`, those whose
    /// reverse is open; else those that are.
    fn open_arcs(&self, node: usize, inward: bool, first: u32) -> impl Iterator<Item = (u32, usize)>;

    fn head(&self, node: usize, arc: u32) -> usize;

    /// The number of the opposite arc, which leaves the head.
    fn reverse(&self, arc: u32) -> u32;

    fn residual(&self, node: usize, arc: u32) -> i64;

    /// Moves `amount` of the arc's `residual` capacity to its reverse. It changes no excess.
    fn push(&mut self, node: usize, arc: u32, amount: i64, residual: i64);

    fn excess(&self, node: usize) -> i64;

    fn set_excess(&mut self, node: usize, excess: i64);
}

/// The number of an arc, as a node stores it.
pub(crate) trait Arc: Pod + Into<u32> {
    const MAX: u32;

    fn narrow(arc: u32) -> Self;
}

impl Arc for u8 {
    const MAX: u32 = Self::MAX as u32;

    #[inline(always)]
    fn narrow(arc: u32) -> Self {
        arc as Self
    }
}

impl Arc for u32 {
    const MAX: u32 = Self::MAX;

    #[inline(always)]
    fn narrow(arc: u32) -> Self {
        arc
    }
}
