//! x

pub(crate) mod chain;
pub(crate) mod file;
pub(crate) mod printer;
