//! Sequences of C calls that train models.
#![no_main]

cutplane_fuzz::calls_target!(linear_calls, kernel_calls, structured_calls);
