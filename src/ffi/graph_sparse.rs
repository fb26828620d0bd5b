//! Adds sparse tables to graphs, and changes them.

use super::array::{COSTS, list};
use super::boundary::cutplane_error;
use super::graph::{add, change, cutplane_graph_f32, cutplane_graph_f64};
use crate::error::cause;

const TUPLES: &core::ffi::CStr = cause!("the tuples are null");

/// Copies a table that lists some tuples of `arity` labels, in any order, with a cost each. Every other
/// tuple costs `otherwise`. `tuples_length` is arity * length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_sparse_table_f64(
    graph: *mut cutplane_graph_f64,
    arity: usize,
    tuples: *const u16,
    tuples_length: usize,
    costs: *const f64,
    length: usize,
    otherwise: f64,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| {
            graph.add_sparse_table(
                arity,
                list(tuples, tuples_length, TUPLES)?,
                list(costs, length, COSTS)?,
                otherwise,
            )
        })
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_sparse_table_f32(
    graph: *mut cutplane_graph_f32,
    arity: usize,
    tuples: *const u16,
    tuples_length: usize,
    costs: *const f32,
    length: usize,
    otherwise: f32,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        add(graph, number, error, |graph| {
            graph.add_sparse_table(
                arity,
                list(tuples, tuples_length, TUPLES)?,
                list(costs, length, COSTS)?,
                otherwise,
            )
        })
    }
}

/// Overwrites the costs of some of the tuples that a sparse table lists, and the cost of those that it
/// does not list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_sparse_table_f64(
    graph: *mut cutplane_graph_f64,
    table: u32,
    tuples: *const u16,
    tuples_length: usize,
    costs: *const f64,
    length: usize,
    otherwise: f64,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(graph, error, |graph| {
            graph.set_sparse_table(
                table,
                list(tuples, tuples_length, TUPLES)?,
                list(costs, length, COSTS)?,
                otherwise,
            )
        })
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_set_sparse_table_f32(
    graph: *mut cutplane_graph_f32,
    table: u32,
    tuples: *const u16,
    tuples_length: usize,
    costs: *const f32,
    length: usize,
    otherwise: f32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(graph, error, |graph| {
            graph.set_sparse_table(
                table,
                list(tuples, tuples_length, TUPLES)?,
                list(costs, length, COSTS)?,
                otherwise,
            )
        })
    }
}
