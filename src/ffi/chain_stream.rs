//! Decodes chains a frame at a time.

use core::ffi::c_void;

use super::array::{COSTS, LABELS, list_mut, slice};
use super::boundary::{borrow, borrow_mut, call, cutplane_error, give_bytes, place};
use super::chain::{cutplane_chain_spec, read_spec};
use crate::chain::Stream;
use crate::error::{Result, cause};
use crate::real::Real;

/// From a stream: no frame is old enough for its label yet.
pub const CUTPLANE_NO_LABEL_YET: i32 = -1;

/// A streaming decoder in float; see cutplane_chain_stream_f64.
pub struct cutplane_chain_stream_f32(Stream<'static, f32>);

/// A streaming decoder in double. A frame gets the label that it has, `lag` frames later, on the
/// cheapest path so far. If that label may not follow the one handed out before, the paths that disagree
/// with that one are dropped first, so the output never has a forbidden transition.
pub struct cutplane_chain_stream_f64(Stream<'static, f64>);

const NULL: &core::ffi::CStr = cause!("the stream is null");

unsafe fn push<T: Real>(
    stream: &mut Stream<T>,
    costs: *const T,
    length: usize,
    label: *mut i32,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    let (costs, label) = unsafe { (slice(costs, length, COSTS)?, borrow_mut(label, LABELS)?) };
    *label = stream.push(costs)?.map_or(CUTPLANE_NO_LABEL_YET, i32::from);
    Ok(())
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
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_bytes_f64(
    spec: *const cutplane_chain_spec<f64>,
    lag: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || give_bytes::<cutplane_chain_stream_f64>(bytes, Stream::bytes(&read_spec(spec)?, lag)?))
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_bytes_f32(
    spec: *const cutplane_chain_spec<f32>,
    lag: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || give_bytes::<cutplane_chain_stream_f32>(bytes, Stream::bytes(&read_spec(spec)?, lag)?))
    }
}

/// Sets up a stream in `memory`, and points `*stream` at it. The spec's two arrays are not copied, so
/// they can be in flash, and must stay in place and unchanged while the stream is in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_init_f64(
    stream: *mut *mut cutplane_chain_stream_f64,
    spec: *const cutplane_chain_spec<f64>,
    lag: usize,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            place(stream, memory, bytes, |memory| {
                Stream::new(&read_spec(spec)?, lag, memory).map(cutplane_chain_stream_f64)
            })
        })
    }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_init_f32(
    stream: *mut *mut cutplane_chain_stream_f32,
    spec: *const cutplane_chain_spec<f32>,
    lag: usize,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            place(stream, memory, bytes, |memory| {
                Stream::new(&read_spec(spec)?, lag, memory).map(cutplane_chain_stream_f32)
            })
        })
    }
}

/// Takes a frame's cost for each label, and writes the label of the frame `lag` before it, or
/// CUTPLANE_NO_LABEL_YET. A frame that no path can reach gets CUTPLANE_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_push_f64(
    stream: *mut cutplane_chain_stream_f64,
    costs: *const f64,
    length: usize,
    label: *mut i32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || push(&mut borrow_mut(stream, NULL)?.0, costs, length, label)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_push_f32(
    stream: *mut cutplane_chain_stream_f32,
    costs: *const f32,
    length: usize,
    label: *mut i32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || push(&mut borrow_mut(stream, NULL)?.0, costs, length, label)) }
}

/// Writes the best labels so far for the frames that wait, oldest first, and their `count`, which is
/// at most the lag. Later frames may change them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_peek_f64(
    stream: *const cutplane_chain_stream_f64,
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

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_peek_f32(
    stream: *const cutplane_chain_stream_f32,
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
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_flush_f64(
    stream: *mut cutplane_chain_stream_f64,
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

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_stream_flush_f32(
    stream: *mut cutplane_chain_stream_f32,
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
