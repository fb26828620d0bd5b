//! Turns messages into a labelling.
//!
//! Variables are assigned in the order of a sweep. Each takes its best label given those before it,
//! and the hard factors are propagated. A dead end undoes the last choice and forbids it, and the
//! variable that failed goes first until it succeeds (Lecoutre and others, "Last conflict based
//! reasoning", 2006).

use crate::graph::dual::messages::Dual;
use crate::graph::dual::propagate::propagate;
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::domains::Domains;
use crate::graph::model::member::{Member, role};
use crate::graph::model::storage::Model;
use crate::graph::rows::{Lowest, combine, update};
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

#[derive(Clone, Copy)]
pub(crate) struct Rounding {
    /// Every variable before this place in the order is assigned.
    cursor: usize,
    /// The part of the trail that was there before.
    floor: usize,
    /// The variable of the last dead end.
    conflict: Option<u32>,
    dead_ends_left: u64,
    /// Once there is one, the assignments are being undone.
    outcome: Option<Rounded>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounded {
    /// The labels have been written.
    Labelling,
    /// No labelling of the labels that are left has a finite cost.
    Impossible,
    GaveUp,
}

impl Rounding {
    /// One that gives up after so many `dead_ends`.
    pub fn new(domains: &Domains, dead_ends: u64) -> Self {
        Self {
            cursor: 0,
            floor: domains.trail.len(),
            conflict: None,
            dead_ends_left: dead_ends,
            outcome: None,
        }
    }

    /// Leaves `domains` as it found them. After a stop it must be called again.
    pub fn run<T: Real>(
        &mut self,
        model: &Model<T>,
        domains: &mut Domains,
        dual: &mut Dual<T>,
        labels: &mut [u16],
        meter: &mut Meter,
    ) -> Flow<Rounded> {
        let outcome = self.outcome.map_or_else(|| self.search(model, domains, dual, labels, meter), Ok)?;
        self.outcome = Some(outcome);
        while domains.undo_assignment(&model.variables, self.floor).is_some() {
            meter.pass_time(2)?;
        }
        Ok(outcome)
    }

    fn search<T: Real>(
        &mut self,
        model: &Model<T>,
        domains: &mut Domains,
        dual: &mut Dual<T>,
        labels: &mut [u16],
        meter: &mut Meter,
    ) -> Flow<Rounded> {
        let order = span(model.order, 0, model.variables.len());
        loop {
            propagate(model, domains, &mut dual.scratch, meter)?;
            if domains.failed {
                let Some(undone) = domains.undo_assignment(&model.variables, self.floor) else {
                    return Ok(Rounded::Impossible);
                };
                let Some(left) = self.dead_ends_left.checked_sub(1) else { return Ok(Rounded::GaveUp) };
                self.dead_ends_left = left;
                self.rewind(order, undone.variable);
                self.conflict.get_or_insert(undone.variable);
                domains.remove(&model.variables, undone.variable as usize, undone.label.into());
                continue;
            }
            let Some(variable) = self.next_variable(order, domains) else {
                copy(labels, domains.assigned);
                return Ok(Rounded::Labelling);
            };
            dual.prefetch(model, self.cursor, 1);
            let (lowest, work) = conditional_belief(model, domains, dual, variable);
            if lowest.best < T::INFINITY {
                domains.assign(variable, lowest.label);
            } else {
                domains.failed = true;
            }
            meter.spend(work)?;
        }
    }

    /// Moves the cursor back to `variable`, unless that lies ahead. It is seldom far in either direction.
    fn rewind(&mut self, order: &[u32], variable: u32) {
        let is_at = |place: usize| order.get(place) == Some(&variable);
        let behind = |distance| self.cursor.saturating_sub(distance);
        let distance =
            (0..order.len()).find(|&distance| is_at(behind(distance)) || is_at(self.cursor + distance));
        self.cursor = distance.map(behind).filter(|&place| is_at(place)).unwrap_or(self.cursor);
    }

    fn next_variable(&mut self, order: &[u32], domains: &Domains) -> Option<usize> {
        self.conflict = self.conflict.filter(|&variable| !domains.is_assigned(variable as usize));
        if let Some(variable) = self.conflict {
            return Some(variable as usize);
        }
        while domains.is_assigned(*order.get(self.cursor)? as usize) {
            self.cursor += 1;
        }
        Some(order.at(self.cursor) as usize)
    }
}

/// The two least beliefs of `variable` given the assigned variables, and the work.
pub(crate) fn conditional_belief<T: Real>(
    model: &Model<T>,
    domains: &mut Domains,
    dual: &mut Dual<T>,
    variable: usize,
) -> (Lowest<T>, usize) {
    let record = model.variable(variable);
    let score = span_mut(dual.scratch.belief, 0, record.labels.into());
    combine(score, record.of(&model.costs), record.of(domains.live), |_, cost, live| {
        if live != 0 { cost } else { T::INFINITY }
    });
    let mut work = score.len();
    for (index, member) in model.members_at(variable) {
        let Some((view, position)) = model.view_from(index) else { continue };
        let is_assigned = |other: &&Member| domains.is_assigned(other.variable as usize);
        let assigned = view.members.iter().filter(is_assigned).count();
        work += 2 * member.length() + view.members.len() + 16;
        let message = if assigned + 1 == view.members.len() {
            view.kind().add_column(&view, position, domains.assigned, score);
            continue;
        } else if assigned == 0 && dual.is_fresh && member.is(role::CLOSES << 1) {
            member.of(&dual.messages)
        } else if member.is(role::SHARED) {
            continue;
        } else {
            let inputs = view.restrict(position, Some(&dual.messages), domains, dual.scratch.copy);
            work += view.kind().min_marginal(&view, position, inputs, &mut dual.scratch.buffers);
            span(dual.scratch.buffers.out, 0, member.length())
        };
        // On a label that is gone this gives NaN, which is never the lowest.
        update(span_mut(score, member.first_label(), message.len()), message, |sum, value| sum + value);
    }
    (Lowest::of(score.iter().copied()), work)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;
    use crate::graph::api::testing::Draws;
    use crate::graph::context::Context;

    #[test]
    fn with_no_limit_on_dead_ends_it_decides_feasibility() {
        let mut impossible = 0;
        for seed in 0..200 {
            let draws = &mut Draws(seed, 0);
            let mut graph = Graph::without_factors(draws);
            (0..9).for_each(|_| graph.add_random_table(&draws.scope(3), 3, draws));
            let (optimum, (Context { model, domains, dual, primal, mut meter, .. }, _)) =
                (graph.optimum(), graph.context());
            if !domains.failed {
                let live = domains.live.to_vec();
                let rounded = Rounding::new(domains, u64::MAX)
                    .run(model, domains, dual, primal.trial(), &mut meter)
                    .unwrap();
                assert!(
                    rounded == if optimum.is_finite() { Rounded::Labelling } else { Rounded::Impossible }
                );
                assert!(rounded == Rounded::Impossible || model.energy(primal.trial()).total.is_finite());
                assert!(domains.trail.is_empty() && domains.live == live);
                impossible += usize::from(rounded == Rounded::Impossible);
            }
        }
        assert!(impossible > 0);
    }
}
