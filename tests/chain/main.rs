//! Chains, against brute force and exact integers.

mod input;
mod problem;
#[path = "../support/random.rs"]
#[allow(dead_code)]
mod random;
mod stream;
mod whole;
