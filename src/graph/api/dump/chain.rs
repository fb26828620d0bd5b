//! A factor that is too large to enumerate, as an automaton that reads one member at a time.
//!
//! Each state is a further variable. A table over (state, member, next state) allows only the right
//! next state, and the last state has the cost. So every labelling extends in exactly one way.

use super::printer::Printer;
use crate::error::Result;
use crate::graph::model::costs::weighted;
use crate::graph::model::kind::{Automaton, View};
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// A factor up to this size is enumerated, even if its chain would be smaller.
const SMALL_TABLE: usize = 1 << 12;

/// How a factor is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Table,
    Chain,
    /// A chain that a reader can turn back into a factor over choices.
    Choices,
}

impl Form {
    pub fn of<T: Real>(view: &View<T>) -> Self {
        match Chain::of(*view) {
            Some(_) if view.is_over_choices() => Self::Choices,
            Some(chain) if view.scope_size() > chain.entries().max(SMALL_TABLE) => Self::Chain,
            _ => Self::Table,
        }
    }
}

pub(crate) struct Chain<'m, 'a, T: Real> {
    view: View<'m, 'a, T>,
    automaton: &'static dyn Automaton<T>,
}

impl<'m, 'a, T: Real> Chain<'m, 'a, T> {
    pub fn of(view: View<'m, 'a, T>) -> Option<Self> {
        Some(Self { view, automaton: view.kind().automaton()? })
    }

    /// How many variables it adds.
    pub fn length(&self) -> usize {
        self.view.members.len() + 1
    }

    /// How many states there are after `depth` members.
    pub fn states(&self, depth: usize) -> usize {
        if depth == 0 { 1 } else { self.automaton.states(&self.view) }
    }

    /// The size of all its tables; a huge one saturates.
    pub fn entries(&self) -> usize {
        let depths = 0..self.view.members.len();
        depths.map(|depth| self.step_entries(depth)).fold(self.states(1), usize::saturating_add)
    }

    /// Its variables are numbered from `first`.
    pub fn write_scopes(&self, first: usize, out: &mut Printer) -> Result<()> {
        for (depth, member) in self.view.members.iter().enumerate() {
            out.line([3, first + depth, member.variable as usize, first + depth + 1])?;
        }
        out.line([1, first + self.view.members.len()])
    }

    pub fn write_tables(&self, out: &mut Printer) -> Result<()> {
        for depth in 0..self.view.members.len() {
            out.table(self.step_entries(depth))?;
            for state in 0..self.states(depth) {
                for label in 0..self.labels(depth) {
                    let right = self.automaton.next(&self.view, depth, state, label);
                    (0..self.states(depth + 1))
                        .try_for_each(|next| out.entry(if next == right { 0.0 } else { f64::INFINITY }))?;
                }
            }
        }
        out.table(self.states(1))?;
        (0..self.states(1)).try_for_each(|state| {
            out.entry(wide_cost(&self.view, self.automaton.final_cost(&self.view, state)))
        })
    }

    fn labels(&self, depth: usize) -> u16 {
        self.view.variables.at(self.view.members.at(depth).variable as usize).labels
    }

    fn step_entries(&self, depth: usize) -> usize {
        self.states(depth).saturating_mul(self.labels(depth).into()).saturating_mul(self.states(depth + 1))
    }
}

/// Exact in `f32`, and rounded once in `f64`, as in the solvers.
pub(crate) fn wide_cost<T: Real>(view: &View<T>, entry: T) -> f64 {
    weighted(view.factor.weight.wide(), entry.wide())
}
