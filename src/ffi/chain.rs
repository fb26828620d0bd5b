//! Decodes whole chains.

use core::ffi::c_void;

use super::array::{COSTS, LABELS, list, list_mut, slice, slice_mut};
use super::boundary::{Growing, call, cutplane_error, give_bytes};
use super::solve::cutplane_report;
use crate::chain::{self, Spec};
use crate::error::{Result, cause};
use crate::real::Real;

/// The costs that all frames of a chain share. Start it from CUTPLANE_CHAIN_SPEC_INIT. Any cost may
/// be INFINITY, which forbids. A finite one is at most 1e30 in size, or 1e290 in double.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_chain_spec<T> {
    pub struct_size: usize,
    /// The number of labels, 1 to 32768.
    pub labels: usize,
    /// `transitions[a * labels + b]` is the cost of label a followed by label b.
    pub transitions: *const T,
    /// It must be labels * labels.
    pub transitions_length: usize,
    /// Null, or a further cost for each label in the first frame.
    pub start: *const T,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl<T: Real> Growing for cutplane_chain_spec<T> {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, start) + size_of::<usize>();
    // SAFETY: any bits are valid. Every field is in the first size, so none of these is used.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static core::ffi::CStr = cause!("the spec is null");
}

pub(super) unsafe fn read_spec<'a, T: Real>(spec: *const cutplane_chain_spec<T>) -> Result<Spec<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let given = cutplane_chain_spec::read(spec)?;
        let transitions =
            list(given.transitions, given.transitions_length, cause!("the transitions are null"))?;
        let start = (!given.start.is_null()).then(|| slice(given.start, given.labels, COSTS)).transpose()?;
        Ok(Spec { start, ..Spec::new(given.labels, transitions) })
    }
}

unsafe fn decode<T: Real>(
    spec: *const cutplane_chain_spec<T>,
    (costs, length): (*const T, usize),
    (labels, labels_length): (*mut u16, usize),
    (memory, bytes): (*mut c_void, usize),
    report: *mut cutplane_report,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        cutplane_report::size(report)?;
        let (costs, labels) = (list(costs, length, COSTS)?, list_mut(labels, labels_length, LABELS)?);
        let memory = slice_mut(memory.cast(), bytes, cause!("the memory is null"))?;
        cutplane_report::from(&chain::decode(&read_spec(spec)?, costs, labels, memory)?).write(report)
    }
}

/// The bytes that decoding up to `frames` frames needs, at any alignment. For a static buffer, use
/// CUTPLANE_CHAIN_BYTES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_bytes_f64(
    spec: *const cutplane_chain_spec<f64>,
    frames: usize,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || give_bytes::<()>(bytes, chain::bytes(&read_spec(spec)?, frames)?)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_bytes_f32(
    spec: *const cutplane_chain_spec<f32>,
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
/// CUTPLANE_STALLED if rounding leaves a gap above 1e-6 (1e-3 in float).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_decode_f64(
    spec: *const cutplane_chain_spec<f64>,
    costs: *const f64,
    length: usize,
    labels: *mut u16,
    labels_length: usize,
    memory: *mut c_void,
    bytes: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || decode(spec, (costs, length), (labels, labels_length), (memory, bytes), report)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_chain_decode_f32(
    spec: *const cutplane_chain_spec<f32>,
    costs: *const f32,
    length: usize,
    labels: *mut u16,
    labels_length: usize,
    memory: *mut c_void,
    bytes: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || decode(spec, (costs, length), (labels, labels_length), (memory, bytes), report)) }
}
