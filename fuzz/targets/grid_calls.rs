//! Sequences of C calls on a grid, a stream and a stereo matcher.
#![no_main]

cutplane_fuzz::calls_target!(grid_calls, stereo_calls);
