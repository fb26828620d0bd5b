//! Sets matchers up, and gives them images.

use core::ffi::c_void;

use super::spec::{cutplane_stereo_outputs, cutplane_stereo_spec, read_outputs, read_spec};
use crate::api::view::{Plane, Volume};
use crate::error::{Result, cause};
use crate::ffi::array::{
    COSTS, LABELS, cutplane_output, cutplane_plane, cutplane_volume, output, plane, slice_mut, volume,
};
use crate::ffi::boundary::{Growing, borrow_mut, call, cutplane_error};
use crate::ffi::handle::{bare, give_bytes, place};
use crate::ffi::solve::{cutplane_budget, cutplane_report, solve_within};
use crate::stereo::Stereo;

/// A stereo matcher.
pub struct cutplane_stereo(Stereo<'static>);

/// The bytes that a matcher needs, at any alignment. For a static buffer, use CUTPLANE_STEREO_BYTES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_bytes(
    spec: *const cutplane_stereo_spec,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || give_bytes::<cutplane_stereo>(bytes, Stereo::bytes(&read_spec(spec)?)?)) }
}

/// Sets up a matcher in `memory`, and points `*stereo` at it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_init(
    stereo: *mut *mut cutplane_stereo,
    spec: *const cutplane_stereo_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let spec = read_spec(spec)?;
            place(bare(stereo, cutplane_stereo), memory, bytes, |memory| Stereo::new(&spec, memory))
        })
    }
}

unsafe fn with_stereo(
    stereo: *mut cutplane_stereo,
    error: *mut cutplane_error,
    body: impl FnOnce(&mut Stereo) -> Result<()>,
) -> i32 {
    // SAFETY: the caller passes on what C gave.
    unsafe { call(error, || body(&mut borrow_mut(stereo, cause!("the matcher is null"))?.0)) }
}

unsafe fn images<'a, S: 'a>(
    left: *const cutplane_volume<S>,
    right: *const cutplane_volume<S>,
) -> Result<[Volume<'a, S>; 2]> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        Ok([
            volume(left, cause!("the left image is null"))?,
            volume(right, cause!("the right image is null"))?,
        ])
    }
}

unsafe fn weights<'a>(planes: [*const cutplane_output<f32>; 2]) -> Result<[Plane<&'a mut [f32]>; 2]> {
    let null = cause!("the edge weights are null");
    // SAFETY: the caller passes on what C gave.
    unsafe { Ok([output(planes[0], null)?, output(planes[1], null)?]) }
}

/// Matches a frame: the left and right images, each height x width x channels. The status is
/// CUTPLANE_CONVERGED, or CUTPLANE_OPTIMAL if the objective equals the bound. It drops any frame that was
/// being pushed, and the next push starts a new one.
///
/// Of the budget it reads `threads`, `work` and `stop`. A unit of work is one label of one pixel in one
/// sweep. If the budget ends first, the status is CUTPLANE_LIMIT, and the rows that were not finished have no
/// match. Each further thread allocates a window of its own for the length of the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_solve_u8(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u8>,
    right: *const cutplane_volume<u8>,
    budget: *const cutplane_budget,
    outputs: *const cutplane_stereo_outputs,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            solve_within(budget, report, |budget| {
                stereo.solve(images(left, right)?, budget, read_outputs(outputs)?)
            })
        })
    }
}

/// The same for uint16_t samples, all of whose bits count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_solve_u16(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u16>,
    right: *const cutplane_volume<u16>,
    budget: *const cutplane_budget,
    outputs: *const cutplane_stereo_outputs,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            solve_within(budget, report, |budget| {
                stereo.solve(images(left, right)?, budget, read_outputs(outputs)?)
            })
        })
    }
}

/// Takes the next row of both images, each 1 x width x channels. A row is ready cutplane_stereo_lag rows
/// later, or after the last row, and must be popped before the next push. Some calls solve a window, and
/// take much longer than the others. The answers are those of a whole frame, bit for bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_push_u8(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u8>,
    right: *const cutplane_volume<u8>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { with_stereo(stereo, error, |stereo| stereo.push(images(left, right)?)) }
}

/// The same for uint16_t samples, all of whose bits count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_push_u16(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u16>,
    right: *const cutplane_volume<u16>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { with_stereo(stereo, error, |stereo| stereo.push(images(left, right)?)) }
}

/// If a row is ready, writes it into `outputs`, which hold one row each, and sets `*row` to its index; if
/// not, to CUTPLANE_NO_INDEX.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_pop(
    stereo: *mut cutplane_stereo,
    outputs: *const cutplane_stereo_outputs,
    row: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            let row = borrow_mut(row, cause!("the pointer that is to receive the row is null"))?;
            stereo.pop(read_outputs(outputs)?).map(|popped| *row = popped.unwrap_or(usize::MAX))
        })
    }
}

/// The rows between a row's push and its pop; 0 for a null matcher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_lag(stereo: *const cutplane_stereo) -> usize {
    // SAFETY: the header's rules for pointers.
    unsafe { stereo.as_ref() }.map_or(0, |stereo| stereo.0.lag())
}

/// The report of the frame that was pushed. Until its last row is popped, the objective is INFINITY and the
/// status is CUTPLANE_LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_report(
    stereo: *mut cutplane_stereo,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { with_stereo(stereo, error, |stereo| cutplane_report::from(&stereo.report()).write(report)) }
}

/// Starts another frame, to be pushed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_reset(
    stereo: *mut cutplane_stereo,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            stereo.reset();
            Ok(())
        })
    }
}

/// Writes a frame's energy for a whole grid, which can close the gap: height x width x labels costs with
/// no padding, and the weights of the edges to the right and downward. The grid's smoothness is linear,
/// with the spec's weight and truncation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_write_energy_u8(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u8>,
    right: *const cutplane_volume<u8>,
    costs: *mut u8,
    costs_length: usize,
    right_weights: *const cutplane_output<f32>,
    down_weights: *const cutplane_output<f32>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            stereo.write_energy(
                images(left, right)?,
                slice_mut(costs, costs_length, COSTS)?,
                weights([right_weights, down_weights])?,
            )
        })
    }
}

/// The same for uint16_t samples, all of whose bits count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_write_energy_u16(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u16>,
    right: *const cutplane_volume<u16>,
    costs: *mut u8,
    costs_length: usize,
    right_weights: *const cutplane_output<f32>,
    down_weights: *const cutplane_output<f32>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            stereo.write_energy(
                images(left, right)?,
                slice_mut(costs, costs_length, COSTS)?,
                weights([right_weights, down_weights])?,
            )
        })
    }
}

/// Matches a frame with `labels` that you chose, as a whole grid does. The matcher's own beliefs give them
/// their sub-pixel values and their confidence, and find those with no match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_refine_u8(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u8>,
    right: *const cutplane_volume<u8>,
    labels: *const cutplane_plane<u16>,
    outputs: *const cutplane_stereo_outputs,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            stereo.refine(images(left, right)?, plane(labels, LABELS)?, read_outputs(outputs)?)
        })
    }
}

/// The same for uint16_t samples, all of whose bits count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_stereo_refine_u16(
    stereo: *mut cutplane_stereo,
    left: *const cutplane_volume<u16>,
    right: *const cutplane_volume<u16>,
    labels: *const cutplane_plane<u16>,
    outputs: *const cutplane_stereo_outputs,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_stereo(stereo, error, |stereo| {
            stereo.refine(images(left, right)?, plane(labels, LABELS)?, read_outputs(outputs)?)
        })
    }
}
