//! The grid solver, through its public interface.

mod cases;
mod determinism;
mod frames;
mod input;
mod problem;
#[path = "../support/random.rs"]
mod random;
mod soundness;
mod stream;
