//! A factor that is too large to enumerate, as an automaton that reads one member at a time.
//!
//! Each state is a further variable. A table over (state, member, next state) allows only the right
//! next state, and the last state has the cost. So every labelling extends in exactly one way.

use super::printer::Printer;
use crate::error::Result;
use crate::graph::model::costs::weighted;
use crate::graph::model::kind::View;
use crate::graph::model::tables::Table;
use crate::memory::slices::{Access, row};
use crate::numeric::real::Real;

/// A sparse table up to this size is enumerated, even if its chain would be smaller.
const SMALL_TABLE: usize = 1 << 12;

/// How a factor is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Table,
    /// A chain whose state is the first listed tuple that still matches, or one past the last.
    Tuples,
    /// A chain whose state is how many choices are taken.
    Choices,
}

impl Form {
    pub fn of<T: Real>(view: &View<T>) -> Self {
        let chain = Chain(*view);
        if view.is_of_choices() {
            Self::Choices
        } else if chain.sparse().is_some() && scope_size(view) > chain.entries().max(SMALL_TABLE) {
            Self::Tuples
        } else {
            Self::Table
        }
    }
}

pub(crate) struct Chain<'m, 'a, T: Real>(pub View<'m, 'a, T>);

impl<'a, T: Real> Chain<'_, 'a, T> {
    /// How many variables it adds.
    pub fn length(&self) -> usize {
        self.0.members.len() + 1
    }

    /// How many states there are after `depth` members.
    pub fn states(&self, depth: usize) -> usize {
        if depth == 0 { 1 } else { self.sparse().map_or(2, |table| table.length as usize + 1) }
    }

    /// The size of all its tables; a huge one saturates.
    pub fn entries(&self) -> usize {
        let depths = 0..self.0.members.len();
        depths.map(|depth| self.step_entries(depth)).fold(self.states(1), usize::saturating_add)
    }

    /// Its variables are numbered from `first`.
    pub fn write_scopes(&self, first: usize, out: &mut Printer) -> Result<()> {
        for (depth, member) in self.0.members.iter().enumerate() {
            out.line([3, first + depth, member.variable as usize, first + depth + 1])?;
        }
        out.line([1, first + self.0.members.len()])
    }

    pub fn write_tables(&self, out: &mut Printer) -> Result<()> {
        for depth in 0..self.0.members.len() {
            out.table(self.step_entries(depth))?;
            for state in 0..self.states(depth) {
                for label in 0..self.labels(depth) {
                    let right = self.next(depth, state, label);
                    (0..self.states(depth + 1))
                        .try_for_each(|next| out.entry(if next == right { 0.0 } else { f64::INFINITY }))?;
                }
            }
        }
        out.table(self.states(1))?;
        (0..self.states(1)).try_for_each(|state| out.entry(self.cost(state)))
    }

    fn sparse(&self) -> Option<&Table<'a, T>> {
        let table = self.0.model.tables.records.get(self.0.factor.table as usize);
        table.filter(|table| table.sparse_arity().is_some())
    }

    fn labels(&self, depth: usize) -> u16 {
        self.0.model.variable(self.0.members.at(depth).variable as usize).labels
    }

    fn step_entries(&self, depth: usize) -> usize {
        self.states(depth).saturating_mul(self.labels(depth).into()).saturating_mul(self.states(depth + 1))
    }

    /// A second choice leads to a state that does not exist.
    fn next(&self, depth: usize, state: usize, label: u16) -> usize {
        let View { model, members, .. } = self.0;
        let Some(table) = self.sparse() else {
            return state + usize::from(label == members.at(depth).extent);
        };
        let tuple = |index| row(model.tables.tuples(table), index, members.len());
        let listed = table.length as usize;
        (state..listed)
            .take_while(|&index| tuple(index).get(..depth) == tuple(state).get(..depth))
            .find(|&index| tuple(index).at(depth) == label)
            .unwrap_or(listed)
    }

    fn cost(&self, state: usize) -> f64 {
        match self.sparse() {
            Some(table) => {
                wide_cost(&self.0, *self.0.model.tables.costs(table).get(state).unwrap_or(&table.default))
            }
            None if state == 0 && self.0.needs_one() => f64::INFINITY,
            None => 0.0,
        }
    }
}

/// How many tuples a scope has; a huge number saturates.
pub(crate) fn scope_size<T: Real>(view: &View<T>) -> usize {
    view.members.iter().fold(1, |tuples, member| tuples.saturating_mul(member.length()))
}

/// Exact in `f32`, and rounded once in `f64`, as in the solvers.
pub(crate) fn wide_cost<T: Real>(view: &View<T>, entry: T) -> f64 {
    weighted(view.factor.weight.wide(), entry.wide())
}
