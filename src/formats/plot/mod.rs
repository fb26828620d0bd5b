//! The progress of a solve as a table or a plot (`trace`), and the weights of kernels under it (`bars`).

mod bars;
pub mod trace;
