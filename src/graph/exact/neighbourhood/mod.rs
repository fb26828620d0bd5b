//! x

pub(crate) mod anneal;
pub(crate) mod attempt;
