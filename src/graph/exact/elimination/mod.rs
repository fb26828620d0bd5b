//! x

pub(crate) mod bucket;
pub(crate) mod order;
