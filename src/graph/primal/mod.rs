//! x

pub(crate) mod local;
pub(crate) mod rounding;
