//! Assignments, their ranking and their probabilities, against brute force and against their own duals.

mod cases;
mod input;
mod instance;
mod probabilities;
#[path = "../support/random.rs"]
#[allow(dead_code)]
mod random;
mod solving;
