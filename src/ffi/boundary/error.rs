//! Error codes, and the hand-over of a call's outcome to C.

use core::ffi::c_char;

use crate::error::{Error, ErrorKind, Result, cause};

/// The call succeeded.
pub const CUTPLANE_OK: i32 = 0;
/// A required pointer is null or misaligned.
pub const CUTPLANE_ERROR_POINTER: i32 = 1;
/// An option or a value is outside its range.
pub const CUTPLANE_ERROR_ARGUMENT: i32 = 2;
/// A size is zero, or past a limit.
pub const CUTPLANE_ERROR_SIZE: i32 = 3;
/// The workspace is too small; `needed` is in bytes.
pub const CUTPLANE_ERROR_MEMORY: i32 = 4;
/// An array or a stride is too short; `needed` is in elements.
pub const CUTPLANE_ERROR_BUFFER: i32 = 5;
/// A value is NaN.
pub const CUTPLANE_ERROR_NAN: i32 = 6;
/// The messages are too narrow for the weights; `needed` is CUTPLANE_I32 or CUTPLANE_I64.
pub const CUTPLANE_ERROR_WIDTH: i32 = 7;
/// The object is not set up for this call.
pub const CUTPLANE_ERROR_STATE: i32 = 8;
/// An oracle's reply contradicts an earlier one, so its cuts are not valid.
pub const CUTPLANE_ERROR_ORACLE: i32 = 9;
/// A file cannot be read or written. The message names it, and lasts until this thread next gets this
/// code. `index` is the line, from 1.
pub const CUTPLANE_ERROR_FILE: i32 = 10;
/// The library has found a bug in itself, so it gives no report. Set the solver up again before you use it.
/// A library that was built without CUTPLANE_STD detects fewer such bugs.
pub const CUTPLANE_ERROR_INTERNAL: i32 = 11;

/// Why a call was refused. It needs no initialisation, and every call that takes one fills it in.
#[repr(C)]
pub struct cutplane_error {
    /// What the call returned.
    pub code: i32,
    /// The cause, in words. It is never null and never needs freeing.
    pub message: *const c_char,
    /// Where the offending element is in your array, or CUTPLANE_NO_INDEX.
    pub index: usize,
    /// The amount that would be enough, in the unit that `code` names, or 0.
    pub needed: usize,
}

const fn code(kind: ErrorKind) -> i32 {
    match kind {
        ErrorKind::Pointer => CUTPLANE_ERROR_POINTER,
        ErrorKind::Argument => CUTPLANE_ERROR_ARGUMENT,
        ErrorKind::Size => CUTPLANE_ERROR_SIZE,
        ErrorKind::Memory => CUTPLANE_ERROR_MEMORY,
        ErrorKind::Buffer => CUTPLANE_ERROR_BUFFER,
        ErrorKind::NotANumber => CUTPLANE_ERROR_NAN,
        ErrorKind::Width => CUTPLANE_ERROR_WIDTH,
        ErrorKind::State => CUTPLANE_ERROR_STATE,
        ErrorKind::Oracle => CUTPLANE_ERROR_ORACLE,
        ErrorKind::File => CUTPLANE_ERROR_FILE,
        ErrorKind::Internal => CUTPLANE_ERROR_INTERNAL,
    }
}

/// Runs the body of a call, and hands its outcome to C.
pub(in crate::ffi) unsafe fn call(error: *mut cutplane_error, body: impl FnOnce() -> Result<()>) -> i32 {
    // SAFETY: the caller passes on what C gave.
    unsafe { answer(error, body()) }
}

unsafe fn answer(error: *mut cutplane_error, outcome: Result<()>) -> i32 {
    let (code, cause) = match outcome {
        Ok(()) => (CUTPLANE_OK, Error::new(ErrorKind::State, cause!("no error"))),
        Err(cause) => (code(cause.kind), cause),
    };
    if !error.is_null() {
        let (index, needed) = (cause.index.unwrap_or(usize::MAX), cause.needed.unwrap_or(0));
        // SAFETY: an error pointer that is not null is writable.
        unsafe {
            error.write_unaligned(cutplane_error { code, message: cause.message.as_ptr(), index, needed })
        };
    }
    code
}
