//! x

pub(crate) mod build;
pub(crate) mod change;
pub(crate) mod dump;
pub(crate) mod inspect;
pub(crate) mod lattice;
pub(crate) mod layout;
pub(crate) mod method;
#[cfg(feature = "std")]
pub(crate) mod passes;
pub(crate) mod prepare;
pub(crate) mod solve;
