//! Labellings: the best so far (`incumbent`), new ones from the messages (`rounding`), and better ones
//! from old (`local`). Nothing here can touch the bound.

pub(crate) mod incumbent;
pub(crate) mod local;
pub(crate) mod rounding;
