//! Decodes chains, whole or a frame at a time.

use core::ffi::c_void;

use super::Float;
use crate::chain::{self, Stream};
use crate::error::{Result, cause};
use crate::ffi::array::{COSTS, LABELS, list, list_mut, slice};
use crate::ffi::boundary::{Growing, borrow, borrow_mut, call, cutplane_error};
use crate::ffi::chain::{
    CUTPLANE_NO_LABEL_YET, TRANSITIONS, cutplane_chain_layout, cutplane_chain_spec, cutplane_chain_stream,
    read_pushed_layout, read_spec, scratch,
};
use crate::ffi::handle::{give_bytes, place};
use crate::ffi::solve::cutplane_report;

const NULL: &core::ffi::CStr = cause!("the stream is null");

/// The bytes that decoding up to `frames` frames needs, at any alignment. For a static buffer, use
/// CUTPLANE_CHAIN_BYTES.
#[unsafe(export_name = symbol!("cutplane_chain_bytes"))]
pub unsafe extern "C" fn bytes(
    spec: *const cutplane_chain_spec<Float>,
    frames: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || give_bytes::<()>(bytes, chain::bytes(&read_spec(spec)?, frames)?)) }
}

/// Writes the cheapest label for each frame. `costs` has a cost for each label, frame after frame, for
/// up to 2^26 frames, and `memory` is scratch. Of equal paths it takes the lowest last label, then the
/// lowest before that. The status is CUTPLANE_OPTIMAL; CUTPLANE_INFEASIBLE, with labels of 0; or
/// CUTPLANE_STALLED if rounding leaves a gap above 1e-6 (1e-3 in float), measured as in a budget.
#[unsafe(export_name = symbol!("cutplane_chain_decode"))]
pub unsafe extern "C" fn decode(
    spec: *const cutplane_chain_spec<Float>,
    costs: *const Float,
    costs_length: usize,
    labels: *mut u16,
    labels_length: usize,
    memory: *mut c_void,
    bytes: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            cutplane_report::size(report)?;
            let (costs, labels) =
                (list(costs, costs_length, COSTS)?, list_mut(labels, labels_length, LABELS)?);
            let memory = scratch(memory, bytes)?;
            cutplane_report::from(&chain::decode(&read_spec(spec)?, costs, labels, memory)?).write(report)
        })
    }
}

/// Writes the first frame that no path reaches, or CUTPLANE_NO_INDEX if the chain is feasible. The frames
/// before it are a feasible chain. It needs the memory of cutplane_chain_decode.
#[unsafe(export_name = symbol!("cutplane_chain_first_unreachable"))]
pub unsafe extern "C" fn first_unreachable(
    spec: *const cutplane_chain_spec<Float>,
    costs: *const Float,
    length: usize,
    memory: *mut c_void,
    bytes: usize,
    frame: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let (costs, frame) =
                (list(costs, length, COSTS)?, borrow_mut(frame, cause!("the frame is null"))?);
            let memory = scratch(memory, bytes)?;
            *frame = chain::first_unreachable(&read_spec(spec)?, costs, memory)?.unwrap_or(usize::MAX);
            Ok(())
        })
    }
}

/// The bytes that listing up to `k` paths of up to `frames` frames needs, at any alignment. For a static
/// buffer, use CUTPLANE_CHAIN_BEST_BYTES.
#[unsafe(export_name = symbol!("cutplane_chain_best_bytes"))]
pub unsafe extern "C" fn best_bytes(
    spec: *const cutplane_chain_spec<Float>,
    frames: usize,
    k: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || give_bytes::<()>(bytes, chain::best_bytes(&read_spec(spec)?, frames, k)?)) }
}

/// Writes the `k` cheapest paths to `labels`, one after another from the cheapest, and their costs to
/// `objectives`, for k from 1 to 2^24. Their `count` is smaller if no more are allowed, and the rest of both
/// arrays is left alone. The report is that of cutplane_chain_decode, with the first path's objective.
#[unsafe(export_name = symbol!("cutplane_chain_best"))]
pub unsafe extern "C" fn best(
    spec: *const cutplane_chain_spec<Float>,
    costs: *const Float,
    costs_length: usize,
    labels: *mut u16,
    labels_length: usize,
    objectives: *mut f64,
    k: usize,
    memory: *mut c_void,
    bytes: usize,
    count: *mut usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            cutplane_report::size(report)?;
            let (costs, labels) =
                (list(costs, costs_length, COSTS)?, list_mut(labels, labels_length, LABELS)?);
            let objectives = list_mut(objectives, k, cause!("the objectives are null"))?;
            let memory = scratch(memory, bytes)?;
            let count = borrow_mut(count, cause!("the count is null"))?;
            let found;
            (*count, found) = chain::best(&read_spec(spec)?, costs, labels, objectives, memory)?;
            cutplane_report::from(&found).write(report)
        })
    }
}

unsafe fn give_labels(
    labels: *mut u16,
    length: usize,
    count: *mut usize,
    write: impl FnOnce(&mut [u16]) -> Result<usize>,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    let (labels, count) =
        unsafe { (list_mut(labels, length, LABELS)?, borrow_mut(count, cause!("the count is null"))?) };
    *count = write(labels)?;
    Ok(())
}

/// The bytes that a stream needs, at any alignment. For a static buffer, use
/// CUTPLANE_CHAIN_STREAM_BYTES.
#[unsafe(export_name = symbol!("cutplane_chain_stream_bytes"))]
pub unsafe extern "C" fn stream_bytes(
    spec: *const cutplane_chain_spec<Float>,
    lag: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            give_bytes::<cutplane_chain_stream<Float>>(bytes, Stream::bytes(&read_spec(spec)?, lag)?)
        })
    }
}

/// Sets up a stream in `memory`, and points `*stream` at it. The spec's arrays are not copied, so
/// they can be in flash, and must stay in place and unchanged while the stream is in use.
#[unsafe(export_name = symbol!("cutplane_chain_stream_init"))]
pub unsafe extern "C" fn stream_init(
    stream: *mut *mut cutplane_chain_stream<Float>,
    spec: *const cutplane_chain_spec<Float>,
    lag: usize,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            place(stream, memory, bytes, |memory| {
                Stream::new(&read_spec(spec)?, lag, memory).map(cutplane_chain_stream)
            })
        })
    }
}

/// Takes a frame's cost for each label, and writes the label of the frame `lag` before it, or
/// CUTPLANE_NO_LABEL_YET. A frame that no path can reach gets CUTPLANE_ERROR_ARGUMENT with the index
/// CUTPLANE_NO_INDEX. Every other refusal of a push with that code has an index.
#[unsafe(export_name = symbol!("cutplane_chain_stream_push"))]
pub unsafe extern "C" fn stream_push(
    stream: *mut cutplane_chain_stream<Float>,
    costs: *const Float,
    length: usize,
    label: *mut i32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let stream = &mut borrow_mut(stream, NULL)?.0;
            let (costs, label) = (slice(costs, length, COSTS)?, borrow_mut(label, LABELS)?);
            *label = stream.push(costs)?.map_or(CUTPLANE_NO_LABEL_YET, i32::from);
            Ok(())
        })
    }
}

/// The same for a spec that is `per_step`. The frame has a label for each of its `costs`, and the table leads
/// to them from the labels of the frame before. The first frame's table is not read, and no table is kept.
#[unsafe(export_name = symbol!("cutplane_chain_stream_push_step"))]
pub unsafe extern "C" fn stream_push_step(
    stream: *mut cutplane_chain_stream<Float>,
    costs: *const Float,
    costs_length: usize,
    transitions: *const Float,
    transitions_length: usize,
    layout: *const cutplane_chain_layout,
    label: *mut i32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            let stream = &mut borrow_mut(stream, NULL)?.0;
            let (costs, label) = (list(costs, costs_length, COSTS)?, borrow_mut(label, LABELS)?);
            let transitions = list(transitions, transitions_length, TRANSITIONS)?;
            *label = stream
                .push_step(costs, transitions, read_pushed_layout(layout)?)?
                .map_or(CUTPLANE_NO_LABEL_YET, i32::from);
            Ok(())
        })
    }
}

/// Writes the best labels so far for the frames whose labels are still pending, oldest first, and their
/// `count`, which is at most the lag. Later frames may change them.
#[unsafe(export_name = symbol!("cutplane_chain_stream_peek"))]
pub unsafe extern "C" fn stream_peek(
    stream: *const cutplane_chain_stream<Float>,
    labels: *mut u16,
    length: usize,
    count: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || give_labels(labels, length, count, |labels| borrow(stream, NULL)?.0.peek(labels)))
    }
}

/// Writes the same labels and ends the sequence. The next frame starts a new one.
#[unsafe(export_name = symbol!("cutplane_chain_stream_flush"))]
pub unsafe extern "C" fn stream_flush(
    stream: *mut cutplane_chain_stream<Float>,
    labels: *mut u16,
    length: usize,
    count: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || give_labels(labels, length, count, |labels| borrow_mut(stream, NULL)?.0.flush(labels)))
    }
}
