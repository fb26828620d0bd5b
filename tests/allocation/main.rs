//! Allocations, through their public interface.

mod cases;
mod input;
mod instance;
mod optima;
mod oracle;
#[path = "../support/random.rs"]
#[allow(dead_code)]
mod random;
