//! Adds factors to graphs, and changes their weights.

use core::ffi::CStr;

use super::array::list;
use super::boundary::cutplane_error;
use super::graph::{add, change, cutplane_graph_f32, cutplane_graph_f64};
use super::graph_potentials::cutplane_potential;
use crate::error::cause;

/// Two variables. An array of these has the layout of an array of twice as many uint32_t.
#[repr(C)]
pub struct cutplane_edge {
    pub first: u32,
    pub second: u32,
}

/// That a variable takes a label.
#[repr(C)]
pub struct cutplane_choice {
    pub variable: u32,
    pub label: u32,
}

const SCOPE: &CStr = cause!("the scope is null");
const EDGES: &CStr = cause!("the edges are null");
const CHOICES: &CStr = cause!("the choices are null");
pub(super) const WEIGHTS: &CStr = cause!("the weights are null");

/// Adds `weight` times `potential` over the variables in `scope`. The scope may be in any order, the
/// same as another's, or empty. A forbidden tuple stays forbidden at any weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_factor_f64(
    graph: *mut cutplane_graph_f64,
    scope: *const u32,
    length: usize,
    potential: cutplane_potential<f64>,
    weight: f64,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| {
            graph.add_factor(list(scope, length, SCOPE)?, potential.read()?, weight)
        })
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_factor_f32(
    graph: *mut cutplane_graph_f32,
    scope: *const u32,
    length: usize,
    potential: cutplane_potential<f32>,
    weight: f32,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| {
            graph.add_factor(list(scope, length, SCOPE)?, potential.read()?, weight)
        })
    }
}

/// Adds a factor for each edge. `weights` has one for each, or one for all. If an edge is refused, the
/// error has its index and none is added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_edges_f64(
    graph: *mut cutplane_graph_f64,
    edges: *const cutplane_edge,
    length: usize,
    potential: cutplane_potential<f64>,
    weights: *const f64,
    weights_length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| {
            graph.add_edges(
                list(edges.cast(), length, EDGES)?,
                potential.read()?,
                list(weights, weights_length, WEIGHTS)?,
            )
        })
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_edges_f32(
    graph: *mut cutplane_graph_f32,
    edges: *const cutplane_edge,
    length: usize,
    potential: cutplane_potential<f32>,
    weights: *const f32,
    weights_length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| {
            graph.add_edges(
                list(edges.cast(), length, EDGES)?,
                potential.read()?,
                list(weights, weights_length, WEIGHTS)?,
            )
        })
    }
}

/// Adds a factor that forbids taking more than one of `choices`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_at_most_one_f64(
    graph: *mut cutplane_graph_f64,
    choices: *const cutplane_choice,
    length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| graph.add_at_most_one(list(choices.cast(), length, CHOICES)?))
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_at_most_one_f32(
    graph: *mut cutplane_graph_f32,
    choices: *const cutplane_choice,
    length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| graph.add_at_most_one(list(choices.cast(), length, CHOICES)?))
    }
}

/// Adds a factor that forbids taking none of `choices`, or more than one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_exactly_one_f64(
    graph: *mut cutplane_graph_f64,
    choices: *const cutplane_choice,
    length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| graph.add_exactly_one(list(choices.cast(), length, CHOICES)?))
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_exactly_one_f32(
    graph: *mut cutplane_graph_f32,
    choices: *const cutplane_choice,
    length: usize,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| graph.add_exactly_one(list(choices.cast(), length, CHOICES)?))
    }
}

/// Overwrites the weight of `factor`, and of one factor after it for each further weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_weights_f64(
    graph: *mut cutplane_graph_f64,
    factor: u32,
    weights: *const f64,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.set_weights(factor, list(weights, length, WEIGHTS)?)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_weights_f32(
    graph: *mut cutplane_graph_f32,
    factor: u32,
    weights: *const f32,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.set_weights(factor, list(weights, length, WEIGHTS)?)) }
}
