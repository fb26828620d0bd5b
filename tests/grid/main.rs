//! The grid solver, through its public interface.

mod cases;
mod determinism;
mod frames;
mod input;
mod max_flow;
mod neighbours;
mod problem;
#[path = "../support/random.rs"]
mod random;
mod segmentation;
mod soundness;
mod stream;
