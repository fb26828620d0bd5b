//! Finds the cheapest assignment, the k cheapest, and the probabilities.

use core::ffi::c_void;

use super::Float;
use crate::assign::{self, Outcome};
use crate::error::{Result, cause};
use crate::ffi::array::{list_mut, slice_mut};
use crate::ffi::assign::{
    cutplane_assign_options, cutplane_assign_outcome, cutplane_assign_problem, read_options, read_problem,
};
use crate::ffi::boundary::{Growing, borrow_mut, call, cutplane_error};
use crate::ffi::handle::give_bytes;
use crate::ffi::solve::cutplane_report;

unsafe fn scratch<'a>(memory: *mut c_void, bytes: usize) -> Result<&'a mut [u8]> {
    // SAFETY: the caller passes on what C gave.
    unsafe { slice_mut(memory.cast(), bytes, cause!("the memory is null")) }
}

/// The bytes that cutplane_assign_solve needs, at any alignment. For a static buffer, use
/// CUTPLANE_ASSIGN_BYTES.
#[unsafe(export_name = symbol!("cutplane_assign_bytes"))]
pub unsafe extern "C" fn bytes(
    rows: usize,
    columns: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || give_bytes::<()>(bytes, assign::bytes::<Float>(rows, columns)?)) }
}

/// Writes the column of each row in the cheapest assignment, or CUTPLANE_MISS.
///
/// `duals` is null with a length of 0, or receives the proof: a price for each row and then for each column.
/// No pair's two prices exceed its cost, no price exceeds its miss or birth, and their sum is the bound, but
/// for rounding.
///
/// The status is CUTPLANE_OPTIMAL; CUTPLANE_STALLED if rounding leaves a gap above 1e-6 (1e-3 in float),
/// measured as in a budget; or CUTPLANE_INFEASIBLE. Every row is then a miss, and the duals are 1 on some
/// rows or columns that have too few partners between them, -1 on those partners, and 0 elsewhere.
#[unsafe(export_name = symbol!("cutplane_assign_solve"))]
pub unsafe extern "C" fn solve(
    problem: *const cutplane_assign_problem<Float>,
    assignment: *mut i32,
    assignment_length: usize,
    duals: *mut f64,
    duals_length: usize,
    memory: *mut c_void,
    bytes: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            cutplane_report::size(report)?;
            let assignment = list_mut(assignment, assignment_length, cause!("the assignment is null"))?;
            let duals = list_mut(duals, duals_length, cause!("the duals are null"))?;
            let found = read_problem(problem)?.solve(assignment, duals, scratch(memory, bytes)?)?;
            cutplane_report::from(&found).write(report)
        })
    }
}

/// The bytes that cutplane_assign_best needs, at any alignment. For a static buffer, use
/// CUTPLANE_ASSIGN_BEST_BYTES.
#[unsafe(export_name = symbol!("cutplane_assign_best_bytes"))]
pub unsafe extern "C" fn best_bytes(
    rows: usize,
    columns: usize,
    k: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || give_bytes::<()>(bytes, assign::best_bytes::<Float>(rows, columns, k)?)) }
}

/// Writes the `k` cheapest assignments one after another, cheapest first, each with an element for each row,
/// and their `k` objectives. `count` receives how many there are: fewer than `k` if no more exist, and 0 if
/// the problem is infeasible.
#[unsafe(export_name = symbol!("cutplane_assign_best"))]
pub unsafe extern "C" fn best(
    problem: *const cutplane_assign_problem<Float>,
    assignments: *mut i32,
    assignments_length: usize,
    objectives: *mut f64,
    k: usize,
    memory: *mut c_void,
    bytes: usize,
    count: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let count = borrow_mut(count, cause!("the count is null"))?;
            let assignments = list_mut(assignments, assignments_length, cause!("the assignments are null"))?;
            let objectives = list_mut(objectives, k, cause!("the objectives are null"))?;
            *count = read_problem(problem)?.best(assignments, objectives, scratch(memory, bytes)?)?;
            Ok(())
        })
    }
}

/// The bytes that cutplane_assign_probabilities needs, at any alignment, if at most `pairs` costs are finite.
/// For a static buffer, use CUTPLANE_ASSIGN_PROBABILITIES_BYTES.
#[unsafe(export_name = symbol!("cutplane_assign_probabilities_bytes"))]
pub unsafe extern "C" fn probabilities_bytes(
    rows: usize,
    columns: usize,
    pairs: usize,
    options: *const cutplane_assign_options,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            give_bytes::<()>(
                bytes,
                assign::probabilities_bytes::<Float>(rows, columns, pairs, read_options(options)?)?,
            )
        })
    }
}

/// Writes the probability of each pair into `pairs`, at the place of its cost, where that of an assignment is
/// in proportion to exp(-cost). These are not the marginals of cutplane_graph_marginals, which are an LP's.
///
/// The next two outputs may each be null with a length of 0. `unpaired` receives the probability of each row's
/// miss and then of each column's birth. `exact` receives 1 for each row whose probabilities are exact, and 0
/// for one whose cluster was too large and took belief propagation.
#[unsafe(export_name = symbol!("cutplane_assign_probabilities"))]
pub unsafe extern "C" fn probabilities(
    problem: *const cutplane_assign_problem<Float>,
    pairs: *mut Float,
    pairs_length: usize,
    unpaired: *mut Float,
    unpaired_length: usize,
    exact: *mut u8,
    exact_length: usize,
    options: *const cutplane_assign_options,
    memory: *mut c_void,
    bytes: usize,
    outcome: *mut cutplane_assign_outcome,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            cutplane_assign_outcome::size(outcome)?;
            let Outcome { status, iterations } = read_problem(problem)?.probabilities_with_flags(
                list_mut(pairs, pairs_length, cause!("the probabilities are null"))?,
                list_mut(unpaired, unpaired_length, cause!("the unpaired are null"))?,
                list_mut(exact, exact_length, cause!("the flags are null"))?,
                read_options(options)?,
                scratch(memory, bytes)?,
            )?;
            cutplane_assign_outcome { status: status as i32, iterations, ..Growing::DEFAULT }.write(outcome)
        })
    }
}
