//! Turns messages into a labelling.
//!
//! Variables are assigned in the order of a sweep. Each takes its best label given those before it,
//! and the hard factors are propagated. A dead end undoes the last choice and forbids it, and the
//! variable that failed goes first until it succeeds (Lecoutre and others, "Last conflict based
//! reasoning", 2006).

use crate::graph::api::layout::Graph;
use crate::graph::model::member::{Member, role};
use crate::graph::model::variables::NONE;
use crate::graph::progress::{Flow, Meter};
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
    conflict: u32,
    dead_ends_left: u64,
    /// Once there is one, the assignments are being undone.
    outcome: Option<Rounded>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounded {
    /// The labels are in `trial`.
    Labelling,
    /// No labelling of the labels that are left has a finite cost.
    Impossible,
    GaveUp,
}

impl<T: Real> Graph<'_, T> {
    pub(crate) fn begin_rounding(&mut self, dead_ends: u64) {
        let floor = self.domains.trail.len();
        self.task.rounding =
            Some(Rounding { cursor: 0, floor, conflict: NONE, dead_ends_left: dead_ends, outcome: None });
    }

    pub(crate) fn round(&mut self, meter: &mut Meter) -> Flow<Rounded> {
        let Some(mut rounding) = self.task.rounding else { return Ok(Rounded::GaveUp) };
        let outcome = self.round_and_undo(&mut rounding, meter);
        self.task.rounding = outcome.is_err().then_some(rounding);
        outcome
    }

    fn round_and_undo(&mut self, rounding: &mut Rounding, meter: &mut Meter) -> Flow<Rounded> {
        let outcome = rounding.outcome.map_or_else(|| self.go_on_rounding(rounding, meter), Ok)?;
        rounding.outcome = Some(outcome);
        while self.domains.undo_assignment(&self.model, rounding.floor).is_some() {
            meter.pass_time(&self.progress, 2)?;
        }
        Ok(outcome)
    }

    fn go_on_rounding(&mut self, rounding: &mut Rounding, meter: &mut Meter) -> Flow<Rounded> {
        loop {
            self.propagate(meter)?;
            if self.domains.failed {
                let Some(undone) = self.domains.undo_assignment(&self.model, rounding.floor) else {
                    return Ok(Rounded::Impossible);
                };
                let Some(left) = rounding.dead_ends_left.checked_sub(1) else { return Ok(Rounded::GaveUp) };
                rounding.dead_ends_left = left;
                rounding.cursor =
                    if self.model.is_forest { 0 } else { rounding.cursor.min(undone.variable as usize) };
                if rounding.conflict == NONE {
                    rounding.conflict = undone.variable;
                }
                self.domains.remove(&self.model, undone.variable as usize, undone.label.into());
                continue;
            }
            let Some(variable) = self.next_variable(rounding) else {
                copy(self.trial, self.domains.assigned);
                return Ok(Rounded::Labelling);
            };
            let work = self.score(variable);
            let labels = self.model.variable(variable).labels.into();
            let lowest = Lowest::of(span(self.dual.belief, 0, labels).iter().copied());
            if lowest.best < T::INFINITY {
                self.domains.assign(variable, lowest.label);
            } else {
                self.domains.failed = true;
            }
            meter.spend(&mut self.progress, work)?;
        }
    }

    fn next_variable(&self, rounding: &mut Rounding) -> Option<usize> {
        if rounding.conflict != NONE && !self.domains.is_assigned(rounding.conflict as usize) {
            return Some(rounding.conflict as usize);
        }
        rounding.conflict = NONE;
        let order = span(self.model.order, 0, self.variable_count());
        while self.domains.is_assigned(*order.get(rounding.cursor)? as usize) {
            rounding.cursor += 1;
        }
        Some(order.at(rounding.cursor) as usize)
    }

    /// Sets `belief` to that of `variable`, given the assigned variables. Returns the work.
    pub(crate) fn score(&mut self, variable: usize) -> usize {
        let Self { model, dual, domains, .. } = self;
        let record = model.variable(variable);
        let score = span_mut(dual.belief, 0, record.labels.into());
        combine(score, record.of(&model.costs), record.of(domains.live), |_, cost, live| {
            if live != 0 { cost } else { T::INFINITY }
        });
        let mut work = score.len();
        for (index, member) in model.members_at(variable) {
            let Some((view, position)) = model.view_from(index) else { continue };
            let is_assigned = |other: &&Member| domains.is_assigned(other.variable as usize);
            let assigned = view.members.iter().filter(is_assigned).count();
            work += 2 * member.length() + view.members.len() + 16;
            let message = if assigned + 1 == view.members.len() && !member.is(role::CHOICE) {
                view.kind().add_column(&view, position, domains.assigned, score);
                continue;
            } else if assigned == 0 && dual.is_fresh && member.is(role::CLOSES << 1) {
                member.of(&dual.messages)
            } else if member.is(role::SHARED) {
                continue;
            } else {
                let inputs = view.restrict(position, Some(&dual.messages), domains, dual.copy);
                work += view.kind().send(&view, position, inputs, &mut dual.room);
                span(dual.room.out, 0, member.length())
            };
            // On a label that is gone this gives NaN, which is never the lowest.
            update(span_mut(score, member.first_label(), message.len()), message, |sum, value| sum + value);
        }
        work
    }
}
