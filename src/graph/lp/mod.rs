//! x

pub(crate) mod assess;
pub(crate) mod convergence;
pub(crate) mod drive;
pub(crate) mod family;
pub(crate) mod load;
pub(crate) mod marginals;
pub(crate) mod memory;
pub(crate) mod methods;
pub(crate) mod terms;
pub(crate) mod tuples;
