//! x

pub(crate) mod coordinate;
pub(crate) mod messages;
pub(crate) mod propagate;
pub(crate) mod trws;
pub(crate) mod visit;
