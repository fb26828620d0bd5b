//! How large a graph file may be.

/// The most bytes of text in one file, after any decompression.
pub(crate) const MAX_BYTES: u64 = 1 << 32;
/// The most variables in a file, the most labels of all of them together, and the most factors.
pub(crate) const MAX_PARTS: usize = 1 << 27;
/// The most costs in all tables together, and the most labels in all scopes together.
pub(crate) const MAX_COSTS: usize = crate::graph::MAX_DUMPED_ENTRIES;
