//! Linear models, against optima that the ellipsoid method finds from the objective's definition.
#![cfg(feature = "std")]

mod input;
mod optima;
mod problem;
#[path = "../support/random.rs"]
#[expect(dead_code, reason = "other tests use the rest")]
mod random;
mod runs;
