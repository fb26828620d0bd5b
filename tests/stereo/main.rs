//! The stereo matcher, through its public interface.

mod energy;
mod frames;
mod input;
mod pair;
mod plain;
#[path = "../support/random.rs"]
mod random;
mod scene;
