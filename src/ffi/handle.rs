//! Handles, which live at the start of the caller's memory, in front of their arrays.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use super::array::slice_mut;
use super::boundary::check;
use crate::error::{Error, ErrorKind, Result, cause};

/// The bytes that a handle of type `T` takes, in front of its arrays, at any alignment.
pub(super) const fn handle_bytes<T>() -> usize {
    size_of::<T>() + align_of::<T>() - 1
}

/// C's memory holds the handle too, so it needs more bytes than Rust asked for.
pub(super) fn counting_handle<T>(refusal: Error) -> Error {
    match (refusal.kind, refusal.needed) {
        (ErrorKind::Memory, Some(needed)) => refusal.needing(needed + handle_bytes::<T>()),
        _ => refusal,
    }
}

/// Builds an object in the caller's memory, and puts the object itself at the start of it. A large
/// object is best built unwrapped, with the help of [`bare`], since to wrap it takes a copy on the stack.
pub(super) unsafe fn place<T>(
    handle: *mut *mut T,
    memory: *mut c_void,
    bytes: usize,
    build: impl FnOnce(&'static mut [u8]) -> Result<T>,
) -> Result<()> {
    check(handle, cause!("the pointer that is to receive the handle is null"))?;
    // SAFETY: the caller lends the memory for as long as it uses the handle.
    let memory = unsafe { slice_mut(memory.cast::<u8>(), bytes, cause!("the memory is null"))? };
    let (head, rest) = memory.split_at_mut_checked(handle_bytes::<T>()).unwrap_or_default();
    // SAFETY: `MaybeUninit` takes any bits.
    let (_, slots, _) = unsafe { head.align_to_mut::<MaybeUninit<T>>() };
    let built = build(rest);
    let object = built.as_ref().map_err(|&refusal| counting_handle::<T>(refusal))?;
    let slot =
        slots.first_mut().ok_or(Error::new(ErrorKind::Memory, cause!("the workspace is too small")))?;
    // SAFETY: `handle` was checked above, and the object is forgotten once it is copied. A move would
    // go through a second copy on the stack.
    unsafe {
        slot.as_mut_ptr().copy_from_nonoverlapping(object, 1);
        handle.write(slot.as_mut_ptr());
    }
    core::mem::forget(built);
    Ok(())
}

/// Casts a pointer to a handle whose only field is a `T`, for [`place`].
pub(super) fn bare<Handle, T>(handle: *mut *mut Handle, _wrap: fn(T) -> Handle) -> *mut *mut T {
    const { assert!(size_of::<Handle>() == size_of::<T>() && align_of::<Handle>() == align_of::<T>()) };
    handle.cast()
}

/// Answers a size query for a handle of type `T` whose arrays take `arrays` bytes.
pub(super) unsafe fn give_bytes<T>(bytes: *mut usize, arrays: usize) -> Result<()> {
    check(bytes, cause!("the pointer that is to receive the size is null"))?;
    // SAFETY: it was checked, and the caller vouches for the rest.
    unsafe { bytes.write(arrays + handle_bytes::<T>()) };
    Ok(())
}
