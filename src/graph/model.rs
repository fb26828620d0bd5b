//! How variables, factors and tables are stored.
//!
//! A factor has a run of members, one for each variable of its scope, and each member has a
//! message. A member of an at-most-one or exactly-one factor is a *choice*: it sees only whether its
//! variable takes one label, and its message is one number.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::kinds::{KindPointer, View};
use super::spec::Spec;
use super::tables::Tables;
use crate::memory::list::List;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::simd::Instructions;

/// In place of a label: none.
pub(super) const NO_LABEL: u16 = u16::MAX;
/// In place of an index: none.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Variable {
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

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Member {
    pub factor: u32,
    pub variable: u32,
    /// Where its message starts.
    pub message: u32,
    /// The variable's label count, or the label of a choice.
    pub extent: u16,
    pub role: u16,
}

/// The bits of [`Member::role`]. A sweep's bits are shifted left by one for the backward sweep.
pub(super) mod role {
    /// The factor has a variable that the sweep reaches later.
    pub const PUSHES: u16 = 1;
    /// The factor has a variable that the sweep reached earlier, or this member closes it.
    pub const PULLS: u16 = 1 << 2;
    /// It is the factor's last member in the sweep.
    pub const CLOSES: u16 = 1 << 4;
    pub const SWEEPS: u16 = (1 << 6) - 1;
    pub const CHOICE: u16 = 1 << 6;
    /// The factor forbids something.
    pub const HARD: u16 = 1 << 7;
    /// It is not a choice: its message covers every label.
    pub const WHOLE: u16 = 1 << 8;
    /// The factor's two members keep their messages in one place, in turns.
    pub const SHARED: u16 = 1 << 9;
}

impl Member {
    #[inline(always)]
    pub fn is(self, role: u16) -> bool {
        self.role & role != 0
    }

    /// The length of its message.
    #[inline(always)]
    pub fn length(self) -> usize {
        if self.is(role::CHOICE) { 1 } else { self.extent.into() }
    }

    /// The first label that its message is added to.
    #[inline(always)]
    pub fn first_label(self) -> usize {
        if self.is(role::CHOICE) { self.extent.into() } else { 0 }
    }

    #[inline(always)]
    pub fn of<T>(self, messages: &[T]) -> &[T] {
        span(messages, self.message as usize, self.length())
    }

    #[inline(always)]
    pub fn of_mut<T>(self, messages: &mut [T]) -> &mut [T] {
        crate::memory::slices::span_mut(messages, self.message as usize, self.length())
    }
}

/// It has no padding; see `Arena::take_filled`.
#[derive(Clone, Copy)]
pub(super) struct Factor<T: Real> {
    pub kind: KindPointer<T>,
    /// Its first member. The next factor's first is its end.
    pub first: u32,
    pub table: u32,
    pub weight: T,
    pub truncate: T,
    /// Makes up for a pointer of four bytes.
    pub _filler: [u8; 8 - size_of::<usize>()],
}

pub(super) struct Model<'a, T: Real> {
    pub spec: Spec,
    pub instructions: Instructions,
    pub variables: List<'a, Variable>,
    pub costs: List<'a, T>,
    /// Each label's global id, and each variable's labels in the order of their ids.
    pub ids: &'a mut [u32],
    pub by_id: &'a mut [u16],
    pub factors: List<'a, Factor<T>>,
    pub members: List<'a, Member>,
    pub tables: Tables<'a, T>,
    pub ceiling: f64,
    /// The members of variable `v` are `links[link_starts[v]..link_starts[v + 1]]`, ascending.
    pub link_starts: &'a mut [u32],
    pub links: &'a mut [u32],
    /// The variables in the order of a forward sweep.
    pub order: &'a mut [u32],
    pub is_forest: bool,
}

impl<'a, T: Real> Model<'a, T> {
    #[inline(always)]
    pub fn variable(&self, variable: usize) -> Variable {
        self.variables.at(variable)
    }

    /// The indices of the members that name `variable`.
    #[inline(always)]
    pub fn links(&self, variable: usize) -> &[u32] {
        let (start, end) = (self.link_starts.at(variable), self.link_starts.at(variable + 1));
        self.links.get(start as usize..end as usize).unwrap_or_default()
    }

    /// The members that name `variable`, each with its index.
    #[inline(always)]
    pub fn members_at(&self, variable: usize) -> impl Iterator<Item = (usize, Member)> + Clone {
        let members = &*self.members;
        self.links(variable).iter().map(move |&index| (index as usize, members.at(index as usize)))
    }

    #[inline(always)]
    pub fn view(&self, factor: usize) -> Option<View<'_, 'a, T>> {
        let record = self.factors.get(factor)?;
        let end = self.factors.get(factor + 1).map_or(self.members.len(), |next| next.first as usize);
        Some(View { model: self, factor: record, members: self.members.get(record.first as usize..end)? })
    }

    pub fn views(&self) -> impl Iterator<Item = View<'_, 'a, T>> + Clone {
        (0..self.factors.len()).filter_map(|factor| self.view(factor))
    }

    /// The factor of the member at `index`, and the member's position in it.
    #[inline(always)]
    pub fn view_from(&self, index: usize) -> Option<(View<'_, 'a, T>, usize)> {
        let view = self.view(self.members.get(index)?.factor as usize)?;
        Some((view, index - view.factor.first as usize))
    }
}
