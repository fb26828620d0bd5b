//! The variables, and where their labels are.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

/// In place of a label: none.
pub(crate) const NO_LABEL: u16 = u16::MAX;
/// In place of an index: none.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Variable {
    /// Where its labels start in every array that has an element for each label.
    pub start: u32,
    pub labels: u16,
    pub clamp: u16,
}

impl Variable {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.labels)
    }

    #[inline(always)]
    pub fn of<T>(self, array: &[T]) -> &[T] {
        array.get(self.range()).unwrap_or_default()
    }

    #[inline(always)]
    pub fn of_mut<T>(self, array: &mut [T]) -> &mut [T] {
        array.get_mut(self.range()).unwrap_or_default()
    }
}

/// That a variable takes a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Choice {
    /// The variable.
    pub variable: u32,
    /// One of its labels.
    pub label: u32,
}
