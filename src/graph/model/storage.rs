//! The model as a whole, and the links between its variables and its factors.

use super::kind::{Factor, View};
use super::member::Member;
use super::spec::Spec;
use super::tables::{Table, Tables};
use super::variables::{Variable, Variables};
use crate::graph::rows::BLOCK;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::List;
use crate::memory::slices::{Access, range};
use crate::numeric::real::Real;
use crate::numeric::simd::{HAS_VECTORS, Instructions, prefetch};

pub(crate) struct Model<'a, T: Real> {
    pub spec: Spec,
    pub instructions: Instructions,
    pub variables: Variables<'a>,
    pub costs: List<'a, T>,
    pub factors: List<'a, Factor<T>>,
    /// How many of the factors are over choices.
    pub choice_factors: usize,
    pub members: List<'a, Member>,
    pub tables: Tables<'a, T>,
    pub ceiling: f64,
    /// The members of variable `v` are `links[link_starts[v]..link_starts[v + 1]]`, ascending.
    pub link_starts: &'a mut [u32],
    pub links: &'a mut [u32],
    /// The variables in the order of a forward sweep.
    pub order: &'a mut [u32],
    pub is_forest: bool,
    /// Whether the caller's order was scattered, so that neighbours in `order` lie far apart in memory.
    pub is_reordered: bool,
    /// Whether any factor forbids something.
    pub has_hard_factors: bool,
    /// Whether any ever has, so that members may have the role.
    pub may_have_hard_marks: bool,
    /// Not above the sum of the factors that have no variables.
    pub constant: f64,
    /// The most times that any factor rounds a sum.
    pub roundings: usize,
}

impl<'a, T: Real> Model<'a, T> {
    #[inline(always)]
    pub fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        let Spec { variables, labels, members, .. } = *spec;
        let ids = if spec.label_ids { labels } else { 0 };
        Self {
            spec: *spec,
            instructions: spec.instructions.unwrap_or_else(Instructions::detect),
            variables: Variables {
                records: List::new(arena.take(&[variables])),
                has_ids: spec.label_ids,
                ids: arena.take(&[ids]),
                by_id: arena.take(&[ids]),
            },
            costs: List::with_padding(arena.take(&[labels + BLOCK]), BLOCK),
            factors: List::new(arena.take_filled(spec.factors, Factor::VACANT)),
            choice_factors: 0,
            members: List::new(arena.take(&[members])),
            tables: Tables {
                records: List::new(arena.take_filled(spec.tables, Table::EMPTY)),
                entries: List::new(arena.take(&[spec.entries])),
                tuples: List::new(arena.take(&[spec.tuple_labels])),
            },
            ceiling: f64::INFINITY,
            link_starts: arena.take(&[variables + 1]),
            links: arena.take(&[members]),
            order: arena.take(&[variables]),
            is_forest: false,
            is_reordered: false,
            has_hard_factors: false,
            may_have_hard_marks: false,
            constant: 0.0,
            roundings: 0,
        }
    }

    pub fn clear(&mut self) {
        self.variables.records.clear();
        self.costs.clear();
        self.factors.clear();
        self.members.clear();
        self.tables.records.clear();
        self.tables.entries.clear();
        self.tables.tuples.clear();
        (self.choice_factors, self.ceiling) = (0, f64::INFINITY);
    }

    #[inline(always)]
    pub fn variable(&self, variable: usize) -> Variable {
        self.variables.at(variable)
    }

    /// The variable that comes at `place` in the caller's order, or in the one that replaced it if that was scattered.
    #[inline(always)]
    pub fn nth(&self, place: usize) -> usize {
        if HAS_VECTORS && self.is_reordered { self.order.at(place) as usize } else { place }
    }

    /// The indices of the members that name `variable`.
    #[inline(always)]
    pub fn links(&self, variable: usize) -> &[u32] {
        let (start, end) = (self.link_starts.at(variable), self.link_starts.at(variable + 1));
        range(self.links, start as usize..end as usize)
    }

    /// The members that name `variable`, each with its index.
    #[inline(always)]
    pub fn members_at(&self, variable: usize) -> impl Iterator<Item = (usize, Member)> + Clone {
        let members = &*self.members;
        self.links(variable).iter().map(move |&index| (index as usize, members.at(index as usize)))
    }

    /// Starts loading the records of the variables that follow `place` in a scattered `order`. Each record leads
    /// to the next, so each is loaded at its own distance. `near` gets the members that will be needed soonest.
    #[inline(always)]
    pub fn prefetch_ahead(
        &self,
        order: &[u32],
        place: usize,
        direction: isize,
        near: impl Fn(Member),
    ) -> Option<()> {
        if !HAS_VECTORS {
            return None;
        }
        let ahead = |steps: isize| Some(*order.get(place.checked_add_signed(steps * direction)?)? as usize);
        self.members_at(ahead(1)?).for_each(|(_, member)| near(member));
        for &index in self.links(ahead(3)?) {
            prefetch(self.members.get(index as usize)?, 0);
        }
        prefetch(self.links(ahead(5)?).first()?, 0);
        prefetch(self.link_starts.get(ahead(7)?)?, 0);
        prefetch(self.variables.get(ahead(7)?)?, 0);
        Some(())
    }

    /// Gives nothing past the last factor.
    #[inline(always)]
    pub fn view(&self, factor: usize) -> Option<View<'_, 'a, T>> {
        let record = self.factors.get(factor)?;
        let end = self.factors.get(factor + 1).map_or(self.members.len(), |next| next.first as usize);
        let members = self.members.get(record.first as usize..end).or_fault().ok()?;
        let (variables, tables) = (&self.variables, &self.tables);
        Some(View { variables, tables, instructions: self.instructions, factor: record, members })
    }

    pub fn views(&self) -> impl Iterator<Item = View<'_, 'a, T>> + Clone {
        (0..self.factors.len()).filter_map(|factor| self.view(factor))
    }

    /// The factor of the member at `index`, and the member's position in it. Anything else is a fault.
    #[inline(always)]
    pub fn view_from(&self, index: usize) -> Option<(View<'_, 'a, T>, usize)> {
        let view =
            self.members.get(index).and_then(|member| self.view(member.factor as usize)).or_fault().ok()?;
        Some((view, index - view.factor.first as usize))
    }
}
