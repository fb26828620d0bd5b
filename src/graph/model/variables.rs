//! The variables, and where their labels are.

use core::ops::{Deref, DerefMut, Range};

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::list::{Full, List};
use crate::memory::slices::{Access, range, range_mut, span_mut};
use crate::numeric::sort::sort_by;
use crate::numeric::vector::copy;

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
        range(array, self.range())
    }

    #[inline(always)]
    pub fn of_mut<T>(self, array: &mut [T]) -> &mut [T] {
        range_mut(array, self.range())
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

pub(crate) struct Variables<'a> {
    pub records: List<'a, Variable>,
    pub has_ids: bool,
    /// Each label's global id, and each variable's labels in the order of their ids.
    pub ids: &'a mut [u32],
    pub by_id: &'a mut [u16],
}

impl Variables<'_> {
    /// Adds a variable whose labels are their own ids.
    pub fn push(&mut self, variable: Variable) -> core::result::Result<(), Full> {
        self.records.push(variable)?;
        if self.has_ids {
            variable.of_mut(self.ids).iter_mut().zip(0..).for_each(|(id, label)| *id = label);
            variable.of_mut(self.by_id).iter_mut().zip(0..).for_each(|(slot, label)| *slot = label);
        }
        Ok(())
    }

    /// The variable that a caller names.
    pub fn find(&self, variable: u32) -> Result<Variable> {
        let missing = Error::new(ErrorKind::Argument, cause!("there is no such variable"));
        self.get(variable as usize).copied().ok_or(missing)
    }

    /// The same, if it has `label`.
    pub fn find_label(&self, variable: u32, label: u32) -> Result<Variable> {
        let record = self.find(variable)?;
        require(label < record.labels.into(), ErrorKind::Argument, cause!("the variable has no such label"))?;
        Ok(record)
    }

    pub fn require_ids(&self) -> Result<()> {
        require(self.has_ids, ErrorKind::State, cause!("the spec has no room for label ids"))
    }

    /// Sorts in `scratch`, which has room for the most labels, so that a refusal changes nothing.
    pub fn set_ids(&mut self, variable: u32, ids: &[u32], scratch: &mut [u16]) -> Result<()> {
        self.require_ids()?;
        let variable = self.find(variable)?;
        if ids.len() != variable.range().len() {
            let refusal = Error::new(ErrorKind::Buffer, cause!("there must be one id for each label"));
            return Err(refusal.needing(variable.range().len()));
        }
        let order = span_mut(scratch, 0, ids.len());
        order.iter_mut().zip(0..).for_each(|(slot, label)| *slot = label);
        let id = |label: &u16| ids.at(usize::from(*label));
        sort_by(order, |a, b| (id(a), a) < (id(b), b));
        if let Some((_, &again)) = order.iter().zip(order.iter().skip(1)).find(|(a, b)| id(a) == id(b)) {
            return Err(
                Error::new(ErrorKind::Argument, cause!("two labels have the same id")).at(again.into())
            );
        }
        copy(variable.of_mut(self.ids), ids);
        copy(variable.of_mut(self.by_id), order);
        Ok(())
    }
}

impl Deref for Variables<'_> {
    type Target = [Variable];

    #[inline(always)]
    fn deref(&self) -> &[Variable] {
        &self.records
    }
}

impl DerefMut for Variables<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Variable] {
        &mut self.records
    }
}
