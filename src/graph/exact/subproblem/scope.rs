//! The variables of one table, as a short list on the stack.

use heapless::Vec;

use crate::memory::list::Full;

/// The most variables in a table. Each has two labels or more.
pub(crate) const MAX_ARITY: usize = 28;

/// The variables of a table, or something for each.
pub(crate) type Scope<T = u32> = Vec<T, MAX_ARITY>;

/// Adds to a scope. A table that is too wide for one would not fit any memory.
#[inline(always)]
pub(crate) fn extend<T>(scope: &mut Scope<T>, item: T) -> Result<(), Full> {
    scope.push(item).map_err(|_| Full)
}

/// Steps to the next tuple, with the last position fastest. False after the last one.
pub(crate) fn next_tuple(
    labels: &mut [u16],
    counts: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator,
) -> bool {
    for (label, count) in labels.iter_mut().zip(counts).rev() {
        *label += 1;
        if usize::from(*label) < count {
            return true;
        }
        *label = 0;
    }
    false
}

/// An axis of the new table: its variable there, and its stride in the old one.
pub(crate) type SourceAxis = (u32, usize);
