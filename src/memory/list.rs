//! A list of fixed capacity, in borrowed memory.

use core::ops::{Deref, DerefMut};

use super::fault::OrBroken;
use super::slices::{range_mut, span, span_mut};

/// A store of fixed capacity has no room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Full;

pub(crate) struct List<'a, T> {
    store: &'a mut [T],
    length: usize,
    capacity: usize,
}

impl<'a, T: Copy> List<'a, T> {
    pub fn new(store: &'a mut [T]) -> Self {
        Self::with_padding(store, 0)
    }

    /// The list that an earlier step left in `store`.
    pub fn with_length(store: &'a mut [T], length: usize) -> Self {
        let mut list = Self::new(store);
        list.set_length(length);
        list
    }

    /// The last `padding` elements of `store` are never items.
    pub fn with_padding(store: &'a mut [T], padding: usize) -> Self {
        Self { capacity: store.len().saturating_sub(padding), store, length: 0 }
    }

    /// The items, and the unused memory behind them, for loops that read whole blocks.
    #[inline(always)]
    pub fn padded(&self) -> &[T] {
        self.store
    }

    /// See [`Self::padded`].
    #[inline(always)]
    pub fn padded_mut(&mut self) -> &mut [T] {
        self.store
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn room(&self) -> usize {
        self.capacity - self.length
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), Full> {
        *self.grow(1)?.first_mut().ok_or(Full)? = item;
        Ok(())
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.length -= 1;
        Some(last)
    }

    /// Adds `count` items of arbitrary content, or none if there is no room for all.
    #[inline]
    pub fn grow(&mut self, count: usize) -> Result<&mut [T], Full> {
        if count > self.room() {
            return Err(Full);
        }
        self.length += count;
        Ok(span_mut(self.store, self.length - count, count))
    }

    /// Takes whatever is in the first `length` places as the items. They must be within the capacity.
    pub fn set_length(&mut self, length: usize) {
        self.clear();
        self.grow(length).or_broken();
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// The memory behind the items, to use for something else until the next push.
    pub fn unused(&mut self) -> &mut [T] {
        range_mut(self.store, self.length..self.store.len())
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        span(self.store, 0, self.length)
    }
}

impl<T> DerefMut for List<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        span_mut(self.store, 0, self.length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_padding_takes_no_items() {
        let mut store = [0; 5];
        let mut list = List::with_padding(&mut store, 2);
        assert_eq!([1, 2, 3, 4].map(|item| list.push(item)), [Ok(()), Ok(()), Ok(()), Err(Full)]);
        assert_eq!((&*list, list.room(), list.padded()), (&[1, 2, 3][..], 0, &[1, 2, 3, 0, 0][..]));
    }

    #[test]
    fn growth_is_whole_or_refused() {
        let mut store = [7; 6];
        let mut list = List::with_padding(&mut store, 2);
        assert_eq!(list.grow(3).map(|added| added.len()), Ok(3));
        assert_eq!((list.grow(2).err(), list.grow(usize::MAX).err()), (Some(Full), Some(Full)));
        assert_eq!((list.len(), list.pop(), list.room()), (3, Some(7), 2));
    }

    #[test]
    #[should_panic = "a broken invariant"]
    fn a_length_past_the_capacity_is_a_fault() {
        List::with_length(&mut [0; 2], 3);
    }
}
