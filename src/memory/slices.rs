//! Access to arrays that cannot panic.

use bytemuck::Pod;

/// Views an array from the arena as another type.
#[inline(always)]
pub(crate) fn cast<A: Pod, B: Pod>(array: &[A]) -> &[B] {
    bytemuck::try_cast_slice(array).unwrap_or_default()
}

/// Views an array from the arena as another type.
#[inline(always)]
pub(crate) fn cast_mut<A: Pod, B: Pod>(array: &mut [A]) -> &mut [B] {
    bytemuck::try_cast_slice_mut(array).unwrap_or_default()
}

/// Row `index` of an array with rows of `length` elements; empty if there is none.
#[inline(always)]
pub(crate) fn row<T>(array: &[T], index: usize, length: usize) -> &[T] {
    array.get(index * length..).and_then(|rest| rest.get(..length)).unwrap_or_default()
}

/// Row `index` of an array with rows of `length` elements; empty if there is none.
#[inline(always)]
pub(crate) fn row_mut<T>(array: &mut [T], index: usize, length: usize) -> &mut [T] {
    array.get_mut(index * length..).and_then(|rest| rest.get_mut(..length)).unwrap_or_default()
}

/// The `length` elements from `start` on; empty if there are fewer.
#[inline(always)]
pub(crate) fn span<T>(array: &[T], start: usize, length: usize) -> &[T] {
    array.get(start..start.wrapping_add(length)).unwrap_or_default()
}

/// The `length` elements from `start` on; empty if there are fewer.
#[inline(always)]
pub(crate) fn span_mut<T>(array: &mut [T], start: usize, length: usize) -> &mut [T] {
    array.get_mut(start..start.wrapping_add(length)).unwrap_or_default()
}

/// Splits the first `length` elements off `array`; empty if there are fewer.
#[inline(always)]
pub(crate) fn split_off<'a, T>(array: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    array.split_off_mut(..length).unwrap_or_default()
}

/// Indexing that cannot panic, for indices that the algorithm keeps in range.
pub(crate) trait Access<T> {
    fn at(&self, index: usize) -> T;
    fn set(&mut self, index: usize, value: T);
}

impl<T: bytemuck::Pod> Access<T> for [T] {
    #[inline(always)]
    fn at(&self, index: usize) -> T {
        debug_assert!(index < self.len());
        self.get(index).map_or(T::zeroed(), |&value| value)
    }

    #[inline(always)]
    fn set(&mut self, index: usize, value: T) {
        debug_assert!(index < self.len());
        if let Some(slot) = self.get_mut(index) {
            *slot = value;
        }
    }
}
