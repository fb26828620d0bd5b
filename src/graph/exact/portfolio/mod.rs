//! x

pub(crate) mod interleave;
pub(crate) mod phases;
