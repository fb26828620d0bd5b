//! Sets up and solves allocations.

use core::ffi::{CStr, c_void};

use super::Float;
use crate::allocation::Allocation;
use crate::error::{ErrorKind, cause, require};
use crate::ffi::allocation::{
    cutplane_allocation, cutplane_allocation_problem, cutplane_allocation_spec, read_problem, read_spec,
};
use crate::ffi::array::{slice, slice_mut};
use crate::ffi::boundary::{borrow, borrow_mut, call, cutplane_error};
use crate::ffi::handle::{give_bytes, place};
use crate::ffi::solve::{cutplane_budget, cutplane_report, solve_within};
use crate::numeric::vector::copy;

const NULL: &CStr = cause!("the allocation is null");

/// The bytes that an allocation needs, at any alignment. For a static buffer, use CUTPLANE_ALLOCATION_BYTES.
#[unsafe(export_name = symbol!("cutplane_allocation_bytes"))]
pub unsafe extern "C" fn bytes(
    spec: *const cutplane_allocation_spec,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            give_bytes::<cutplane_allocation<Float>>(bytes, Allocation::<Float>::bytes(&read_spec(spec)?)?)
        })
    }
}

/// Sets up an allocation in `memory`, and points `*allocation` at it.
#[unsafe(export_name = symbol!("cutplane_allocation_init"))]
pub unsafe extern "C" fn init(
    allocation: *mut *mut cutplane_allocation<Float>,
    spec: *const cutplane_allocation_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            place(allocation, memory, bytes, |memory| {
                Allocation::new(&read_spec(spec)?, memory).map(cutplane_allocation)
            })
        })
    }
}

/// Writes the best entries for the `demands`, one for each row, to `answer`. With any status they are exactly
/// inside the box. An iteration is one least-squares step, whose time is linear in the entries. A solve runs
/// until no step is left, so the budget's gap only decides whether it counts as optimal.
/// CUTPLANE_INFEASIBLE: it is proved that the hard rows cannot be met, and the answer comes nearest.
/// CUTPLANE_STALLED: there is no proof, as when a number overflows, or when hard rows conflict and an entry
/// has an infinite bound.
#[unsafe(export_name = symbol!("cutplane_allocation_solve"))]
pub unsafe extern "C" fn solve(
    allocation: *mut cutplane_allocation<Float>,
    problem: *const cutplane_allocation_problem<Float>,
    demands: *const Float,
    demands_length: usize,
    budget: *const cutplane_budget,
    answer: *mut Float,
    answer_length: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let (allocation, problem) = (&mut borrow_mut(allocation, NULL)?.0, read_problem(problem)?);
            let demands = slice(demands, demands_length, cause!("the demands are null"))?;
            let answer = slice_mut(answer, answer_length, cause!("the answer is null"))?;
            solve_within(budget, report, |budget| allocation.solve(&problem, demands, budget, answer))
        })
    }
}

/// Writes each row's value a_r . x at the last answer. If the demands were out of reach, these are the nearest.
#[unsafe(export_name = symbol!("cutplane_allocation_achieved"))]
pub unsafe extern "C" fn achieved(
    allocation: *const cutplane_allocation<Float>,
    values: *mut Float,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let achieved = borrow(allocation, NULL)?.0.achieved();
            require(
                length == achieved.len(),
                ErrorKind::Buffer,
                cause!("there must be a value for each row"),
            )
            .map_err(|error| error.needing(achieved.len()))?;
            copy(slice_mut(values, length, cause!("the values are null"))?, achieved);
            Ok(())
        })
    }
}

/// Makes the next solve start cold.
#[unsafe(export_name = symbol!("cutplane_allocation_reset"))]
pub unsafe extern "C" fn reset(
    allocation: *mut cutplane_allocation<Float>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || borrow_mut(allocation, NULL).map(|allocation| allocation.0.reset())) }
}
