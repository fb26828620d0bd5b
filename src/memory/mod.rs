//! The caller's memory: the arena that divides it into arrays, lists in those arrays, and access to
//! them that cannot panic.

pub(crate) mod arena;
pub(crate) mod fault;
pub(crate) mod list;
pub(crate) mod slices;
#[cfg(feature = "std")]
pub(crate) mod workspace;
