//! The costs of a model's tables.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use super::lexer::words::Words;
use super::limits::MAX_COSTS;
use crate::formats::error::Outcome;
use crate::memory::slices::{cast, cast_mut};
use crate::memory::workspace::Workspace;
use crate::numeric::real::Real;

const HUGE_PAGE: usize = 2 << 20;

/// A growing array in a [`Workspace`]. In a `Vec`, page faults take as long as parsing does.
#[derive(Debug)]
pub(super) struct Store<T> {
    memory: Option<Workspace>,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Real> Store<T> {
    pub const EMPTY: Self = Self { memory: None, length: 0, element: PhantomData };

    /// Makes room for `count` more costs, without touching it.
    pub fn reserve(&mut self, count: usize, words: &Words) -> Outcome {
        let (needed, room) = (self.length.saturating_add(count), self.room().len());
        if needed > MAX_COSTS {
            return Err(words.fault(format_args!("the tables have more than {MAX_COSTS} entries together")));
        }
        if needed > room {
            let bytes = needed.max(MAX_COSTS.min(4 * room)).saturating_mul(size_of::<T>());
            // Only whole huge pages are aligned, and zeroing one beats a few hundred faults.
            let bytes = if bytes > HUGE_PAGE / 4 { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
            let mut memory = Workspace::new(bytes).map_err(|cause| words.fault(cause))?;
            cast_mut(&mut memory)[..self.length].copy_from_slice(self);
            self.memory = Some(memory);
        }
        Ok(())
    }

    /// Adds `count` costs, for the caller to fill.
    pub fn grow(&mut self, count: usize, words: &Words) -> Outcome<&mut [T]> {
        self.reserve(count, words)?;
        let start = self.length;
        self.length += count;
        Ok(&mut self[start..])
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    fn room(&self) -> &[T] {
        cast(self.memory.as_deref().unwrap_or_default())
    }
}

impl<T: Real> Deref for Store<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.room()[..self.length]
    }
}

impl<T: Real> DerefMut for Store<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut cast_mut(self.memory.as_deref_mut().unwrap_or_default())[..self.length]
    }
}
