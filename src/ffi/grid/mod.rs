//! Grids.

mod calls;
mod edges;
mod setup;
mod spec;
mod stream;
