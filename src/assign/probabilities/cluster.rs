//! Rows and columns that allowed pairs join, as both methods see them.

use bytemuck::{Pod, Zeroable};

/// An allowed pair.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    /// Its two places among the members of its cluster, where rows come before columns.
    pub ends: [u32; 2],
    /// Its place among the costs of its row.
    pub slot: u32,
}

/// One cluster. A method replaces each weight by its probability.
pub(super) struct Cluster<'a, T> {
    /// Sorted by their first ends.
    pub links: &'a [Link],
    pub weights: &'a mut [T],
    /// For each member, the weight of its miss or birth.
    pub alone: &'a mut [T],
    /// The members that are first ends, and those that are second ends.
    pub sides: [core::ops::Range<usize>; 2],
}
