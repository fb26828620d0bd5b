//! x

pub(crate) mod admm;
pub(crate) mod gradient;
pub(crate) mod queue;
pub(crate) mod soft;
pub(crate) mod star;
pub(crate) mod subgradient;
