//! Grids.

mod calls;
mod setup;
mod spec;
mod stream;
