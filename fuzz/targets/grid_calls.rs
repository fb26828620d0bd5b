//! Sequences of C calls on a grid and its stream.
#![no_main]

cutplane_fuzz::calls_target!(grid_calls);
