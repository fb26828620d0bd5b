//! Sequences of C calls on a graph.
#![no_main]

cutplane_fuzz::calls_target!(graph_calls_f32, graph_calls_f64);
