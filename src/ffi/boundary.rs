//! Errors, pointers, growing structs and handles, as they cross into C.

#[cfg(test)]
mod tests;

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use crate::error::{Error, ErrorKind, Result, cause, require};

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
/// The library has a bug. Only calls that need CUTPLANE_STD can return this.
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
pub(super) unsafe fn call(error: *mut cutplane_error, body: impl FnOnce() -> Result<()>) -> i32 {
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

const MISALIGNED: &core::ffi::CStr = cause!("a pointer is not aligned for its type");

/// Refuses a null or misaligned pointer; `null` names the argument.
pub(super) fn check<T>(pointer: *const T, null: &'static core::ffi::CStr) -> Result<()> {
    require(!pointer.is_null(), ErrorKind::Pointer, null)?;
    require(pointer.is_aligned(), ErrorKind::Pointer, MISALIGNED)
}

/// `pointer` is null, or valid for reads.
pub(super) unsafe fn borrow<'a, T>(pointer: *const T, null: &'static core::ffi::CStr) -> Result<&'a T> {
    // SAFETY: it is not null, it is aligned, and the caller vouches for the rest.
    check(pointer, null).map(|()| unsafe { &*pointer })
}

/// `pointer` is null, or valid for writes and not aliased.
pub(super) unsafe fn borrow_mut<'a, T>(pointer: *mut T, null: &'static core::ffi::CStr) -> Result<&'a mut T> {
    // SAFETY: it is not null, it is aligned, and the caller vouches for the rest.
    check(pointer, null).map(|()| unsafe { &mut *pointer })
}

/// Checks an output that may be null before anything changes, and returns the way to write it.
pub(super) unsafe fn optional<T>(pointer: *mut T) -> Result<impl FnOnce(T)> {
    require(pointer.is_aligned(), ErrorKind::Pointer, MISALIGNED)?;
    Ok(move |value| {
        if !pointer.is_null() {
            // SAFETY: it is aligned, and the caller vouches for the rest.
            unsafe { pointer.write(value) }
        }
    })
}

/// A struct that starts with a `struct_size`, and that later releases may extend at its end.
///
/// # Safety
/// It is `repr(C)`, starts with a `usize`, and any bits are valid in it.
pub(super) unsafe trait Growing: Copy {
    /// Where its last field ended in the first release that had it.
    const FIRST_SIZE: usize;
    /// Where its last field ends now. A struct that has grown states it.
    const SIZE: usize = Self::FIRST_SIZE;
    /// Supplies the fields that an older program lacks.
    const DEFAULT: Self;
    const NULL: &'static core::ffi::CStr;

    /// How many bytes of the caller's struct there are.
    unsafe fn size(pointer: *const Self) -> Result<usize> {
        // A later field in the padding would look to us as if an older program had set it.
        const { assert!(Self::SIZE == size_of::<Self>(), "the struct must end with its last field") };
        check(pointer, Self::NULL)?;
        // SAFETY: the first field is a `usize`, and the pointer is valid.
        let size = unsafe { pointer.cast::<usize>().read() };
        let cause = cause!(
            "struct_size is wrong: start each struct from its _INIT macro, from a header no newer than the library"
        );
        let is_known =
            (Self::FIRST_SIZE..=Self::SIZE).contains(&size) && size.is_multiple_of(align_of::<Self>());
        require(is_known, ErrorKind::Argument, cause)?;
        Ok(size)
    }

    unsafe fn read(pointer: *const Self) -> Result<Self> {
        let mut copy = Self::DEFAULT;
        // SAFETY: both structs have at least `size` bytes.
        unsafe { pointer.cast::<u8>().copy_to((&raw mut copy).cast(), Self::size(pointer)?) };
        Ok(copy)
    }

    /// Writes the fields that the caller's struct has, but for `struct_size`.
    unsafe fn write(&self, pointer: *mut Self) -> Result<()> {
        let (skip, fields) = (size_of::<usize>(), core::ptr::from_ref(self).cast::<u8>());
        // SAFETY: both structs have at least `size` bytes, which is more than `skip`.
        unsafe { fields.add(skip).copy_to(pointer.cast::<u8>().add(skip), Self::size(pointer)? - skip) };
        Ok(())
    }
}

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
    let memory =
        unsafe { super::array::slice_mut(memory.cast::<u8>(), bytes, cause!("the memory is null"))? };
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
