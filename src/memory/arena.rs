//! Carves arrays out of the caller's bytes.
//!
//! A solver describes its arrays once, as a function of an [`Arena`]. Run on an empty arena that
//! function is the size query; run on the caller's memory it is the layout.

use core::mem::MaybeUninit;

use bytemuck::Pod;

use super::slices::cast_mut;
use crate::error::{Error, ErrorKind, Result, cause};

/// Every array starts on a cache line.
pub(crate) const ALIGNMENT: usize = 64;

pub(crate) struct Arena<'a> {
    free: &'a mut [u8],
    offered: usize,
    /// `None` once the total has overflowed.
    needed: Option<usize>,
}

impl<'a> Arena<'a> {
    pub fn new(memory: &'a mut [u8]) -> Self {
        let offered = memory.len();
        let skip = memory.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        // The worst skip always counts, so that the size does not depend on the address.
        Self { free: memory.get_mut(skip..).unwrap_or_default(), offered, needed: Some(ALIGNMENT - 1) }
    }

    /// An arena that only counts.
    pub fn measuring() -> Self {
        Self::new(&mut [])
    }

    /// An array with the product of `extents` elements, of arbitrary content. It is empty if the
    /// memory has run out, which [`Self::finish`] reports.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn take<T: Pod>(&mut self, extents: &[usize]) -> &'a mut [T] {
        cast_mut(self.take_bytes(size_of::<T>(), extents))
    }

    /// An array of `length` copies of a value that is not plain data, as one with a reference is not.
    /// `T` must have no padding.
    #[allow(unsafe_code)]
    pub fn take_filled<T: Copy>(&mut self, length: usize, value: T) -> &'a mut [T] {
        let bytes = self.take_bytes(size_of::<T>(), &[length]);
        // SAFETY: `MaybeUninit` takes any bits. `T` has no padding, so the bytes stay initialised.
        let (_, slots, _) = unsafe { bytes.align_to_mut::<MaybeUninit<T>>() };
        slots.fill(MaybeUninit::new(value));
        // SAFETY: every slot has just been written.
        unsafe { &mut *(core::ptr::from_mut(slots) as *mut [T]) }
    }

    /// Whatever memory is left.
    pub fn rest(&mut self) -> &'a mut [u8] {
        core::mem::take(&mut self.free)
    }

    #[inline(never)]
    fn take_bytes(&mut self, size: usize, extents: &[usize]) -> &'a mut [u8] {
        let bytes = extents.iter().try_fold(size, |bytes, &extent| bytes.checked_mul(extent));
        let padded = bytes.and_then(|bytes| bytes.checked_next_multiple_of(ALIGNMENT));
        self.needed = self.needed.zip(padded).and_then(|(needed, padded)| needed.checked_add(padded));
        let free = core::mem::take(&mut self.free);
        let (taken, rest) = padded.and_then(|padded| free.split_at_mut_checked(padded)).unwrap_or_default();
        self.free = rest;
        bytes.and_then(|bytes| taken.get_mut(..bytes)).unwrap_or_default()
    }

    /// The bytes that everything taken so far needs, at any alignment.
    pub fn needed(&self) -> Result<usize> {
        let overflow = Error::new(ErrorKind::Size, cause!("the workspace size overflows the address space"));
        self.needed.filter(|&needed| needed <= isize::MAX as usize).ok_or(overflow)
    }

    /// Confirms that every array is whole.
    pub fn finish(&self) -> Result<()> {
        self.require_room(self.offered, cause!("the workspace is too small"))
    }

    /// Refuses with `message` unless so many bytes hold everything taken so far.
    pub fn require_room(&self, bytes: usize, message: &'static core::ffi::CStr) -> Result<()> {
        let needed = self.needed()?;
        if bytes < needed {
            return Err(Error::new(ErrorKind::Memory, message).needing(needed));
        }
        Ok(())
    }
}
