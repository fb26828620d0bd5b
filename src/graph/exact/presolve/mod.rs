//! x

pub(crate) mod dominance;
