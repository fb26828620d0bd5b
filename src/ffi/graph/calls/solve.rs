//! Solves graphs.

use super::Float;
use crate::error::Result;
use crate::ffi::array::{LABELS, list, list_mut};
use crate::ffi::boundary::{Growing, borrow, cutplane_error};
use crate::ffi::graph::method::{METHOD, cutplane_graph_method, cutplane_graph_options};
use crate::ffi::graph::{change, cutplane_graph};
use crate::ffi::solve::{cutplane_budget, cutplane_report, solve_within};
use crate::graph::{Graph, Method};

unsafe fn run(
    graph: &mut Graph<Float>,
    method: Method<Float>,
    options: *const cutplane_graph_options,
    budget: *const cutplane_budget,
    (labels, length): (*mut u16, usize),
    report: *mut cutplane_report,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let options =
            if options.is_null() { Growing::DEFAULT } else { cutplane_graph_options::read(options)? };
        let labels = list_mut(labels, length, LABELS)?;
        solve_within(budget, report, |budget| graph.solve(method.seeded(options.seed), budget, labels))
    }
}

/// Gives the next solve a labelling to start from, in place of the best so far. Its answer costs no more.
/// A label that is forbidden or breaks a clamp is replaced.
#[unsafe(export_name = symbol!("cutplane_graph_set_start"))]
pub unsafe extern "C" fn set_start(
    graph: *mut cutplane_graph<Float>,
    labels: *const u16,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.set_start(list(labels, length, LABELS)?)) }
}

/// Minimises the total cost, and writes a label for each variable. Called again with the same method,
/// it resumes. After a change it drops its bound, and starts from the old messages and labels. Work is
/// counted in table entries and labels read. If a changed table makes a weighted cost too large, the
/// error has the index of the factor.
#[unsafe(export_name = symbol!("cutplane_graph_solve"))]
pub unsafe extern "C" fn solve(
    graph: *mut cutplane_graph<Float>,
    method: *const cutplane_graph_method<Float>,
    options: *const cutplane_graph_options,
    budget: *const cutplane_budget,
    labels: *mut u16,
    length: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(graph, error, |graph| {
            run(graph, borrow(method, METHOD)?.0, options, budget, (labels, length), report)
        })
    }
}

/// As cutplane_graph_solve, but once the method slows down, it tightens the relaxation with cutting planes in
/// the spare memory. It does not search.
#[unsafe(export_name = symbol!("cutplane_graph_solve_tightened"))]
pub unsafe extern "C" fn solve_tightened(
    graph: *mut cutplane_graph<Float>,
    method: *const cutplane_graph_method<Float>,
    options: *const cutplane_graph_options,
    budget: *const cutplane_budget,
    labels: *mut u16,
    length: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(graph, error, |graph| {
            run(graph, borrow(method, METHOD)?.0.tightened(), options, budget, (labels, length), report)
        })
    }
}
