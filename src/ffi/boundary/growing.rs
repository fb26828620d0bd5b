//! Structs that later releases may extend.

use super::pointer::check;
use crate::error::{ErrorKind, Result, cause, require};

/// A struct that starts with a `struct_size`, and that later releases may extend at its end.
///
/// # Safety
/// It is `repr(C)`, starts with a `usize`, and any bits are valid in it.
pub(in crate::ffi) unsafe trait Growing: Copy {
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

#[cfg(test)]
mod tests {
    use super::Growing;
    use crate::error::ErrorKind;

    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown {
        struct_size: usize,
        old: usize,
        new: usize,
    }

    // SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
    unsafe impl Growing for Grown {
        const FIRST_SIZE: usize = core::mem::offset_of!(Self, old) + size_of::<usize>();
        const SIZE: usize = core::mem::offset_of!(Self, new) + size_of::<usize>();
        const DEFAULT: Self = Self { struct_size: size_of::<Self>(), old: 0, new: 7 };
        const NULL: &'static core::ffi::CStr = c"it is null";
    }

    const NEIGHBOUR: usize = 99;
    const ANSWER: Grown = Grown { old: 1, new: 2, ..Grown::DEFAULT };

    /// Reads and then writes the caller's struct, and returns what each side then has.
    fn exchange(struct_size: usize) -> (Result<(usize, usize), ErrorKind>, [usize; 4]) {
        let mut caller = [struct_size, 5, NEIGHBOUR, NEIGHBOUR];
        let pointer = caller.as_mut_ptr().cast::<Grown>();
        // SAFETY: the array is aligned, and longer than any size that the tests state.
        let (read, written) = unsafe { (Grown::read(pointer), ANSWER.write(pointer)) };
        assert_eq!(read.is_ok(), written.is_ok());
        (read.map(|given| (given.old, given.new)).map_err(|refusal| refusal.kind), caller)
    }

    #[test]
    fn an_older_program_gets_defaults_and_keeps_what_follows_its_struct() {
        assert_eq!(exchange(Grown::FIRST_SIZE), (Ok((5, 7)), [Grown::FIRST_SIZE, 1, NEIGHBOUR, NEIGHBOUR]));
    }

    #[test]
    fn a_current_program_gets_every_field() {
        assert_eq!(exchange(Grown::SIZE), (Ok((5, NEIGHBOUR)), [Grown::SIZE, 1, 2, NEIGHBOUR]));
    }

    #[test]
    fn sizes_from_no_release_are_refused() {
        for size in [0, Grown::FIRST_SIZE - 1, Grown::SIZE + 1] {
            assert_eq!(exchange(size), (Err(ErrorKind::Argument), [size, 5, NEIGHBOUR, NEIGHBOUR]));
        }
    }
}
