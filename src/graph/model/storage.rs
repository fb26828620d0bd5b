//! The model as a whole, and the links between its variables and its factors.

use super::kind::{KindPointer, View};
use super::member::Member;
use super::spec::Spec;
use super::tables::Tables;
use super::variables::Variable;
use crate::memory::list::List;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::simd::Instructions;

/// It has no padding; see `Arena::take_filled`.
#[derive(Clone, Copy)]
pub(crate) struct Factor<T: Real> {
    pub kind: KindPointer<T>,
    /// Its first member. The next factor's first is its end.
    pub first: u32,
    pub table: u32,
    pub weight: T,
    pub truncate: T,
    /// Makes up for a pointer of four bytes.
    pub _filler: [u8; 8 - size_of::<usize>()],
}

pub(crate) struct Model<'a, T: Real> {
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
