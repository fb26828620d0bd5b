//! Access to arrays that cannot panic in a release build. An index out of range is a
//! [fault](super::fault), so use `get` where it may be.

use core::ops::Range;

use bytemuck::Pod;

use super::fault::{OrBroken, broken};

/// Views an array from the arena as another type.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn cast<A: Pod, B: Pod>(array: &[A]) -> &[B] {
    // An array with no elements need not be aligned.
    match bytemuck::try_cast_slice(array) {
        Ok(cast) => cast,
        Err(_) if array.is_empty() => &[],
        Err(_) => broken(&[]),
    }
}

/// Views an array from the arena as another type.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn cast_mut<A: Pod, B: Pod>(array: &mut [A]) -> &mut [B] {
    let is_empty = array.is_empty();
    match bytemuck::try_cast_slice_mut(array) {
        Ok(cast) => cast,
        Err(_) if is_empty => &mut [],
        Err(_) => broken(&mut []),
    }
}

/// Row `index` of an array with rows of `length` elements.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn row<T>(array: &[T], index: usize, length: usize) -> &[T] {
    array.get(index * length..).and_then(|rest| rest.get(..length)).or_broken()
}

/// Row `index` of an array with rows of `length` elements.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn row_mut<T>(array: &mut [T], index: usize, length: usize) -> &mut [T] {
    array.get_mut(index * length..).and_then(|rest| rest.get_mut(..length)).or_broken()
}

/// The `length` elements from `start` on.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn span<T>(array: &[T], start: usize, length: usize) -> &[T] {
    range(array, start..start.wrapping_add(length))
}

/// The `length` elements from `start` on.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn span_mut<T>(array: &mut [T], start: usize, length: usize) -> &mut [T] {
    range_mut(array, start..start.wrapping_add(length))
}

/// `&array[range]`.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn range<T>(array: &[T], range: Range<usize>) -> &[T] {
    array.get(range).or_broken()
}

/// `&mut array[range]`.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn range_mut<T>(array: &mut [T], range: Range<usize>) -> &mut [T] {
    array.get_mut(range).or_broken()
}

/// Splits the first `length` elements off `array`.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn split_off<'a, T>(array: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    array.split_off_mut(..length).or_broken()
}

/// `array[index]`, to read or to write.
pub(crate) trait Access<T> {
    fn at(&self, index: usize) -> T;
    fn set(&mut self, index: usize, value: T);
}

impl<T: Pod> Access<T> for [T] {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn at(&self, index: usize) -> T {
        match self.get(index) {
            Some(&value) => value,
            None => broken(T::zeroed()),
        }
    }

    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn set(&mut self, index: usize, value: T) {
        match self.get_mut(index) {
            Some(slot) => *slot = value,
            None => broken(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_elements_are_in_range() {
        let array = [0, 1, 2, 3, 4, 5];
        assert_eq!((row(&array, 1, 3), span(&array, 6, 0), array.at(5)), (&array[3..], &[][..], 5));
    }

    #[test]
    fn every_access_out_of_range_is_a_fault() {
        let faults: [fn(&mut [u32]); 10] = [
            |array| _ = row(array, 1, 2),
            |array| _ = row_mut(array, 2, 2),
            |array| _ = span(array, 2, 2),
            |array| _ = span(array, 2, usize::MAX),
            |array| _ = span_mut(array, 4, 0),
            |array| _ = cast::<_, [u32; 2]>(array),
            |array| _ = cast_mut::<_, [u32; 2]>(array),
            |mut array| _ = split_off(&mut array, 4),
            |array| _ = array.at(3),
            |array| array.set(3, 0),
        ];
        for (index, fault) in faults.into_iter().enumerate() {
            assert!(std::panic::catch_unwind(|| fault(&mut [0; 3])).is_err(), "{index}");
        }
    }
}
