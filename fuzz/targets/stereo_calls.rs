//! Sequences of C calls on a stereo matcher.
#![no_main]

cutplane_fuzz::calls_target!(stereo_calls);
