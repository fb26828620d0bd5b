//! Stereo.

mod calls;
mod spec;
