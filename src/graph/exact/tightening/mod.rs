//! x

pub(crate) mod alone;
pub(crate) mod batches;
pub(crate) mod candidates;
pub(crate) mod cycles;
pub(crate) mod passing;
pub(crate) mod pool;
