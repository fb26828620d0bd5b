//! Asks and tells bundles, and solves them with callbacks.

use super::Float;
use crate::bundle::Bundle;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::ffi::array::{slice, slice_mut};
use crate::ffi::boundary::{Growing, borrow, borrow_mut, call, check, cutplane_error};
use crate::ffi::bundle::cutplane_bundle;
use crate::ffi::bundle::oracle::{
    CUTPLANE_REPLY_VALUE, CUTPLANE_REPLY_VIOLATION, cutplane_oracle, cutplane_question,
};
use crate::ffi::solve::{cutplane_budget, cutplane_report, solve_within};

const NULL: &core::ffi::CStr = cause!("the bundle is null");

/// Reports on `bundle`, after solving it if there is an oracle.
unsafe fn conclude(
    bundle: &mut Bundle<Float>,
    oracle: Option<cutplane_oracle<Float>>,
    budget: *const cutplane_budget,
    (best, length): (*mut Float, usize),
    report: *mut cutplane_report,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    let best = (!best.is_null()).then(|| unsafe { slice_mut(best, length, NULL) }).transpose()?;
    if best.is_some() && length < bundle.best().len() {
        return Err(Error::new(ErrorKind::Buffer, cause!("the array for the best point is too short"))
            .needing(bundle.best().len()));
    }
    require(
        oracle.is_none_or(|oracle| oracle.evaluate.is_some()),
        ErrorKind::Pointer,
        cause!("the oracle's evaluate is null"),
    )?;
    let solve = |budget: crate::Budget| match oracle {
        Some(mut oracle) => bundle.solve(&mut oracle, budget),
        None => bundle.report(&budget),
    };
    // SAFETY: as above.
    unsafe { solve_within(budget, report, solve)? };
    crate::numeric::vector::copy(best.unwrap_or_default(), bundle.best());
    Ok(())
}

/// Writes the question that awaits a reply. It stays the same until a reply is accepted.
#[unsafe(export_name = symbol!("cutplane_bundle_ask"))]
pub unsafe extern "C" fn ask(
    bundle: *const cutplane_bundle<Float>,
    question: *mut cutplane_question<Float>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let bundle = &borrow(bundle, NULL)?.0;
            check(question, cause!("the question is null")).map(|()| question.write(bundle.ask().into()))
        })
    }
}

/// Gives a value and a subgradient, without any penalty, at the point asked for. `reply` is
/// CUTPLANE_REPLY_VALUE or _VIOLATION. It solves one master problem, or for the level method a few.
/// If the spec has a payload, that follows the subgradient in the same array, and `length` counts both.
#[unsafe(export_name = symbol!("cutplane_bundle_tell"))]
pub unsafe extern "C" fn tell(
    bundle: *mut cutplane_bundle<Float>,
    reply: i32,
    value: Float,
    subgradient: *const Float,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let bundle = &mut borrow_mut(bundle, NULL)?.0;
            let subgradient = slice(subgradient, length, cause!("the subgradient is null"))?;
            let unknown = cause!("a reply is CUTPLANE_REPLY_VALUE or CUTPLANE_REPLY_VIOLATION");
            match reply {
                CUTPLANE_REPLY_VALUE => bundle.tell(value, subgradient),
                CUTPLANE_REPLY_VIOLATION => bundle.tell_violation(value, subgradient),
                _ => Err(Error::new(ErrorKind::Argument, unknown)),
            }
        })
    }
}

/// Answers a line search with the step, and the value of f there.
#[unsafe(export_name = symbol!("cutplane_bundle_tell_step"))]
pub unsafe extern "C" fn tell_step(
    bundle: *mut cutplane_bundle<Float>,
    step: Float,
    value: Float,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || borrow_mut(bundle, NULL)?.0.tell_step(step, value)) }
}

/// Writes the report so far, with the tolerances in `budget`, and the best point unless `best` is null.
/// CUTPLANE_LIMIT means that you should ask again. An iteration is one reply with a cut, and a unit of work
/// is one step of the master problem.
#[unsafe(export_name = symbol!("cutplane_bundle_report"))]
pub unsafe extern "C" fn report(
    bundle: *mut cutplane_bundle<Float>,
    budget: *const cutplane_budget,
    best: *mut Float,
    length: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || conclude(&mut borrow_mut(bundle, NULL)?.0, None, budget, (best, length), report))
    }
}

/// Asks `oracle` until the status is no longer CUTPLANE_LIMIT or the budget ends, then reports in the
/// same way. `stop` is called before each question, and after each step of a master problem. If a
/// reply is refused, the earlier ones are kept.
#[unsafe(export_name = symbol!("cutplane_bundle_solve"))]
pub unsafe extern "C" fn solve(
    bundle: *mut cutplane_bundle<Float>,
    oracle: *const cutplane_oracle<Float>,
    budget: *const cutplane_budget,
    best: *mut Float,
    length: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let bundle = &mut borrow_mut(bundle, NULL)?.0;
            conclude(bundle, Some(Growing::read(oracle)?), budget, (best, length), report)
        })
    }
}

/// Primal recovery: writes a weighted mean of the cuts' payloads, and as `residual` the same mean of their
/// subgradients. The weights are those that prove the bound, or the proximal method's convergence. In a
/// Lagrangian relaxation whose payloads are the subproblem's solutions, `payload` approaches a solution of
/// the convexified problem, and `residual` is its slack in the relaxed rows. The arrays must not overlap.
#[unsafe(export_name = symbol!("cutplane_bundle_recover"))]
pub unsafe extern "C" fn recover(
    bundle: *const cutplane_bundle<Float>,
    payload: *mut Float,
    payload_length: usize,
    residual: *mut Float,
    residual_length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let bundle = &borrow(bundle, NULL)?.0;
            let payload = slice_mut(payload, payload_length, cause!("the array for the payload is null"))?;
            bundle.recover(payload, slice_mut(residual, residual_length, cause!("the residual is null"))?)
        })
    }
}
