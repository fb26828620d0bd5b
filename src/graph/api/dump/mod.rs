//! Writes a graph as the text of an LG file: `file` has its layout, `chain` the factors that are too large
//! for a table, and `printer` the numbers.

pub(crate) mod chain;
pub(crate) mod file;
pub(crate) mod printer;
