//! A number for each entry of a problem, or one for all.

use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// A number for each entry. Numbers, slices and references to arrays convert to it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Values<'a, T> {
    /// The same for all.
    Shared(T),
    /// One for each.
    Each(&'a [T]),
}

impl<T: Real> Values<'_, T> {
    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> T {
        match *self {
            Self::Shared(value) => value,
            Self::Each(values) => values.at(index),
        }
    }
}

impl<T: Real> From<T> for Values<'_, T> {
    fn from(value: T) -> Self {
        Self::Shared(value)
    }
}

impl<'a, T: Real> From<&'a [T]> for Values<'a, T> {
    fn from(values: &'a [T]) -> Self {
        Self::Each(values)
    }
}

impl<'a, T: Real, const N: usize> From<&'a [T; N]> for Values<'a, T> {
    fn from(values: &'a [T; N]) -> Self {
        Self::Each(values)
    }
}
