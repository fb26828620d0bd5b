//! Passes over the terms of the objective, variables first, and each term's marginal.

use super::memory::Relaxation;
use super::tuples::Tuples;
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::member::Member;
use crate::graph::model::storage::Model;
use crate::graph::rows::update;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

/// A variable or a factor.
#[derive(Clone, Copy)]
pub(crate) struct Term<'s, 'a, T: Real> {
    /// Its number among the variables or the factors.
    pub index: usize,
    pub factor: Option<Tuples<'s, 'a, T>>,
    /// Where its labels or tuples are among all labels and then all tuples, and how many it has.
    pub place: usize,
    pub size: usize,
}

impl<'s, 'a, T: Real> Term<'s, 'a, T> {
    pub fn variable(model: &Model<T>, index: usize) -> Self {
        let range = model.variable(index).range();
        Self { index, factor: None, place: range.start, size: range.len() }
    }

    /// The term with this number in a pass. Only a factor needs to be told its place.
    pub fn numbered(model: &'s Model<'a, T>, number: usize, place: usize) -> Option<Self> {
        let Some(index) = number.checked_sub(model.variables.len()) else {
            return Some(Self::variable(model, number));
        };
        let tuples = Tuples::of(model.view(index)?);
        Some(Self { index, factor: Some(tuples), place, size: tuples.count })
    }

    /// Its part of an array over all labels and tuples.
    pub fn of<'r>(&self, array: &'r mut [T]) -> &'r mut [T] {
        span_mut(array, self.place, self.size)
    }

    /// Its part of the room for one term.
    pub fn within<'r>(&self, room: &'r mut [T]) -> &'r mut [T] {
        span_mut(room, 0, self.size)
    }

    /// The work of one visit.
    pub fn work(&self, model: &Model<T>) -> usize {
        let messages = self.factor.map_or_else(|| model.links(self.index).len(), |tuples| tuples.arity());
        self.size.saturating_mul(2 + messages)
    }
}

/// The part of an array over all labels that a member's message covers.
pub(crate) fn covered<'r, T: Real>(model: &Model<T>, member: Member, array: &'r [T]) -> &'r [T] {
    span(model.variable(member.variable as usize).of(array), member.first_label(), member.length())
}

impl<'s, 'a, T: Real> Relaxation<'s, 'a, T> {
    /// Visits every term, or those that a stopped pass has left. A visit returns its work.
    pub fn pass(
        &mut self,
        meter: &mut Meter,
        visit: &mut dyn FnMut(&mut Self, &Term<'s, 'a, T>) -> usize,
    ) -> Flow {
        while let Some(term) = Term::numbered(self.model, self.state.term, self.state.place) {
            let work = visit(self, &term);
            (self.state.term, self.state.place) =
                (self.state.term + 1, self.state.place.wrapping_add(term.size));
            meter.spend(work)?;
        }
        (self.state.term, self.state.place) = (0, 0);
        Ok(())
    }

    /// Leaves in `table` the term's costs as the messages have changed them.
    pub fn reparameterise(&mut self, term: &Term<T>) {
        let table = term.within(self.table);
        if let Some(tuples) = term.factor {
            tuples.write_costs(table, self.labels);
            return tuples.subtract(table, self.messages);
        }
        let costs = term.of(self.costs);
        copy(table, costs);
        for (_, member) in self.model.members_at(term.index) {
            let covered = span_mut(table, member.first_label(), member.length());
            update(covered, member.of(self.messages), |sum, message| sum + message);
        }
        update(table, costs, |sum, cost| if cost < T::INFINITY { sum } else { cost });
    }

    /// Makes `table` the marginal of a variable for this pass.
    pub fn keep_marginal(&mut self, term: &Term<T>) {
        copy(term.of(self.marginals), self.table);
    }

    /// Leaves in `sums` each member's marginal less its sum of `table`: the slope of the dual.
    pub fn compare(&mut self, tuples: &Tuples<T>) {
        tuples.marginalise(span(self.table, 0, tuples.count), self.sums);
        for axis in tuples.axes() {
            let marginal = covered(self.model, axis.member, self.marginals);
            update(axis.of_mut(self.sums), marginal, |sum, marginal| marginal - sum);
        }
    }

    pub fn degree(&self, member: Member) -> T {
        self.degrees.at(member.variable as usize)
    }
}
