//! Projections, through their public interface.

mod cases;
mod errors;
mod general;
mod instance;
#[path = "../support/random.rs"]
mod random;
mod thresholds;
