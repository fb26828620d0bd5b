//! A list of fixed capacity, in borrowed memory.

use core::ops::{Deref, DerefMut};

pub(crate) struct List<'a, T> {
    store: &'a mut [T],
    length: usize,
    capacity: usize,
}

impl<'a, T: Copy> List<'a, T> {
    pub fn new(store: &'a mut [T]) -> Self {
        Self::with_padding(store, 0)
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

    /// Does nothing, and says so, if the list is full.
    #[inline]
    pub fn push(&mut self, item: T) -> bool {
        let Some(slot) = self.store.get_mut(self.length) else { return false };
        *slot = item;
        self.length += 1;
        true
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.length -= 1;
        Some(last)
    }

    /// Adds `count` items of arbitrary content, or none if there is no room for all.
    pub fn grow(&mut self, count: usize) -> &mut [T] {
        let added = crate::memory::slices::span_mut(self.store, self.length, count);
        self.length += added.len();
        added
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// The memory behind the items, to use for something else until the next push.
    pub fn unused(&mut self) -> &mut [T] {
        self.store.get_mut(self.length..).unwrap_or_default()
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.store.get(..self.length).unwrap_or_default()
    }
}

impl<T> DerefMut for List<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.store.get_mut(..self.length).unwrap_or_default()
    }
}
