//! Sequences of C calls on chains, projections, allocations, assignments, bundles and models.
#![no_main]

cutplane_fuzz::calls_target!(
    chain_calls_f32,
    chain_calls_f64,
    chain_steps_calls_f32,
    chain_steps_calls_f64,
    project_calls_f32,
    project_calls_f64,
    allocation_calls_f32,
    allocation_calls_f64,
    bundle_calls_f32,
    bundle_calls_f64,
    predict_calls_f32,
    predict_calls_f64,
    assign_calls_f32,
    assign_calls_f64
);
