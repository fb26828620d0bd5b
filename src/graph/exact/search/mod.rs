//! x

pub(crate) mod expand;
pub(crate) mod in_place;
pub(crate) mod node;
pub(crate) mod tree;
