//! Sequences of C calls on a grid.
#![no_main]

cutplane_fuzz::calls_target!(grid_calls);
