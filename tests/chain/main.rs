//! Chains, against brute force and exact integers.

mod best;
mod constants;
mod input;
mod probabilities;
mod problem;
#[path = "../support/random.rs"]
#[allow(dead_code)]
mod random;
mod steps;
mod stream;
mod trellis;
mod whole;
