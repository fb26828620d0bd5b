//! Checks of the caller's pointers to single values.

use crate::error::{ErrorKind, Result, cause, require};

const MISALIGNED: &core::ffi::CStr = cause!("a pointer is not aligned for its type");

/// Refuses a null or misaligned pointer; `null` names the argument.
pub(in crate::ffi) fn check<T>(pointer: *const T, null: &'static core::ffi::CStr) -> Result<()> {
    require(!pointer.is_null(), ErrorKind::Pointer, null)?;
    require(pointer.is_aligned(), ErrorKind::Pointer, MISALIGNED)
}

/// `pointer` is null, or valid for reads.
pub(in crate::ffi) unsafe fn borrow<'a, T>(
    pointer: *const T,
    null: &'static core::ffi::CStr,
) -> Result<&'a T> {
    // SAFETY: it is not null, it is aligned, and the caller vouches for the rest.
    check(pointer, null).map(|()| unsafe { &*pointer })
}

/// `pointer` is null, or valid for writes and not aliased.
pub(in crate::ffi) unsafe fn borrow_mut<'a, T>(
    pointer: *mut T,
    null: &'static core::ffi::CStr,
) -> Result<&'a mut T> {
    // SAFETY: it is not null, it is aligned, and the caller vouches for the rest.
    check(pointer, null).map(|()| unsafe { &mut *pointer })
}

/// Checks an output that may be null before anything changes, and returns the way to write it.
pub(in crate::ffi) unsafe fn optional<T>(pointer: *mut T) -> Result<impl FnOnce(T)> {
    require(pointer.is_aligned(), ErrorKind::Pointer, MISALIGNED)?;
    Ok(move |value| {
        if !pointer.is_null() {
            // SAFETY: it is aligned, and the caller vouches for the rest.
            unsafe { pointer.write(value) }
        }
    })
}
