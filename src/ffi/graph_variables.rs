//! Adds variables to graphs, and changes them.

use super::array::{COSTS, list};
use super::boundary::cutplane_error;
use super::graph::{add, change, cutplane_graph_f32, cutplane_graph_f64};
use crate::error::cause;

/// Adds `count` variables of `labels` labels each. `costs` has a row for each, or a length of 0 for
/// zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_variables_f64(
    graph: *mut cutplane_graph_f64,
    count: usize,
    labels: usize,
    costs: *const f64,
    length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| graph.add_variables(count, labels, list(costs, length, COSTS)?))
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_variables_f32(
    graph: *mut cutplane_graph_f32,
    count: usize,
    labels: usize,
    costs: *const f32,
    length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| graph.add_variables(count, labels, list(costs, length, COSTS)?))
    }
}

/// Overwrites the costs of `variable`, and of as many whole variables after it as `costs` covers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_costs_f64(
    graph: *mut cutplane_graph_f64,
    variable: u32,
    costs: *const f64,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.set_costs(variable, list(costs, length, COSTS)?)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_costs_f32(
    graph: *mut cutplane_graph_f32,
    variable: u32,
    costs: *const f32,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.set_costs(variable, list(costs, length, COSTS)?)) }
}

/// Gives each label of `variable` a different global id, in any order, such as the camera that it
/// stands for. Until then a label is its own id. It needs CUTPLANE_GRAPH_LABEL_IDS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_label_ids_f64(
    graph: *mut cutplane_graph_f64,
    variable: u32,
    ids: *const u32,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(graph, error, |graph| {
            graph.set_label_ids(variable, list(ids, length, cause!("the ids are null"))?)
        })
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_label_ids_f32(
    graph: *mut cutplane_graph_f32,
    variable: u32,
    ids: *const u32,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(graph, error, |graph| {
            graph.set_label_ids(variable, list(ids, length, cause!("the ids are null"))?)
        })
    }
}

/// Holds `variable` at `label` until it is released or clamped again. Its costs still count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_clamp_f64(
    graph: *mut cutplane_graph_f64,
    variable: u32,
    label: u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.clamp(variable, label)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_clamp_f32(
    graph: *mut cutplane_graph_f32,
    variable: u32,
    label: u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.clamp(variable, label)) }
}

/// Ends a clamp, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_release_f64(
    graph: *mut cutplane_graph_f64,
    variable: u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.release(variable)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_release_f32(
    graph: *mut cutplane_graph_f32,
    variable: u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.release(variable)) }
}
