//! The labels that each variable has left, with a trail to undo their removal.

use bytemuck::{Pod, Zeroable};

use super::spec::Spec;
use super::variables::{NO_LABEL, Variable};
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::List;
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// The trail of a lean graph has room for a removal for each variable, and this many more.
const LEAN_REMOVALS: usize = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Change {
    pub variable: u32,
    pub label: u16,
    is_removal: u16,
}

pub(crate) struct Domains<'a> {
    /// For each label, 1 if it is left.
    pub live: &'a mut [u8],
    pub remaining: &'a mut [u16],
    /// An assigned variable has that label alone, whatever `live` says.
    pub assigned: &'a mut [u16],
    /// It is also the queue of propagation, from `head` on.
    pub trail: List<'a, Change>,
    pub head: usize,
    /// How many more removals the trail may take, so that every variable can still be assigned.
    pub removals_left: usize,
    /// Whether removals are for good, so that a full trail need not prevent them.
    pub is_at_root: bool,
    /// Whether a removal at the root has missed the queue.
    pub overflowed: bool,
    /// Whether some variable has run out of labels.
    pub failed: bool,
    /// A fault: the trail had no room for a change, which can now never be undone.
    pub has_lost_a_change: bool,
}

impl<'a> Domains<'a> {
    #[inline(always)]
    pub fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        let Spec { variables, labels, .. } = *spec;
        let removals = if spec.lean { labels.min(variables + LEAN_REMOVALS) } else { labels };
        Self {
            live: arena.take(&[labels]),
            remaining: arena.take(&[variables]),
            assigned: arena.take(&[variables]),
            trail: List::new(arena.take(&[variables + removals])),
            head: 0,
            removals_left: 0,
            is_at_root: true,
            overflowed: false,
            failed: false,
            has_lost_a_change: false,
        }
    }

    /// Leaves each variable the labels that its costs and its clamp allow.
    pub fn reset<T: Real>(&mut self, variables: &[Variable], costs: &[T]) {
        (self.is_at_root, self.overflowed, self.failed) = (true, false, false);
        self.forget_trail();
        for (index, variable) in variables.iter().enumerate() {
            let mut remaining = 0;
            for ((live, &cost), label) in
                variable.of_mut(self.live).iter_mut().zip(variable.of(costs)).zip(0..NO_LABEL)
            {
                *live = u8::from(
                    (cost < T::INFINITY) & ((variable.clamp == NO_LABEL) | (variable.clamp == label)),
                );
                remaining += u16::from(*live);
            }
            self.remaining.set(index, remaining);
            self.assigned.set(index, NO_LABEL);
            self.failed |= remaining == 0;
        }
    }

    /// Makes every change so far permanent.
    pub fn forget_trail(&mut self) {
        self.trail.clear();
        self.head = 0;
        self.removals_left = self.trail.capacity().saturating_sub(self.assigned.len());
    }

    #[inline]
    pub fn is_assigned(&self, variable: usize) -> bool {
        self.assigned.at(variable) != NO_LABEL
    }

    #[inline]
    pub fn count(&self, variable: usize) -> usize {
        if self.is_assigned(variable) { 1 } else { self.remaining.at(variable).into() }
    }

    /// A test of whether `variable` may take a label.
    #[inline]
    pub fn allowed(&self, variables: &[Variable], variable: usize) -> impl Fn(usize) -> bool + use<'_> {
        let (live, assigned) = (variables.at(variable).of(self.live), self.assigned.at(variable));
        move |label| if assigned == NO_LABEL { live.at(label) != 0 } else { label == usize::from(assigned) }
    }

    /// A range that holds every label that `variable` may take.
    #[inline]
    pub fn range(&self, variables: &[Variable], variable: usize) -> core::ops::Range<usize> {
        let assigned = usize::from(self.assigned.at(variable));
        if self.is_assigned(variable) {
            assigned..assigned + 1
        } else {
            0..variables.at(variable).labels.into()
        }
    }

    fn record(&mut self, variable: usize, label: usize, is_removal: bool) {
        let change = Change { variable: variable as u32, label: label as u16, is_removal: is_removal.into() };
        self.has_lost_a_change |= self.trail.push(change).or_fault().is_err();
    }

    pub fn assign(&mut self, variable: usize, label: usize) {
        self.assigned.set(variable, label as u16);
        self.record(variable, label, false);
    }

    /// As `assign`, but it also removes the other labels, for message passing to see.
    pub fn decide(&mut self, variables: &[Variable], variable: usize, label: usize) {
        self.assign(variable, label);
        self.assigned.set(variable, NO_LABEL);
        for other in (0..variables.at(variable).labels.into()).filter(|&other| other != label) {
            self.remove(variables, variable, other);
        }
        self.assigned.set(variable, label as u16);
    }

    /// Only the trail of a lean graph can fill. The label then stays, and fails when it is tried.
    pub fn remove(&mut self, variables: &[Variable], variable: usize, label: usize) {
        if !self.allowed(variables, variable)(label) {
            return;
        } else if self.count(variable) == 1 {
            self.failed = true;
            return;
        } else if self.removals_left > 0 {
            self.removals_left -= 1;
            self.record(variable, label, true);
        } else if self.is_at_root {
            self.overflowed = true;
        } else {
            return;
        }
        variables.at(variable).of_mut(self.live).set(label, 0);
        self.remaining.set(variable, self.remaining.at(variable) - 1);
    }

    /// Undoes changes up to and including the last assignment, but keeps the first `floor`.
    pub fn undo_assignment(&mut self, variables: &[Variable], floor: usize) -> Option<Change> {
        self.failed = false;
        while self.trail.len() > floor {
            let change = self.trail.pop()?;
            let variable = change.variable as usize;
            self.head = self.head.min(self.trail.len());
            if change.is_removal == 0 {
                self.assigned.set(variable, NO_LABEL);
                return Some(change);
            }
            self.removals_left += 1;
            variables.at(variable).of_mut(self.live).set(change.label.into(), 1);
            self.remaining.set(variable, self.remaining.at(variable) + 1);
        }
        None
    }

    pub fn undo_to(&mut self, variables: &[Variable], floor: usize) {
        while self.undo_assignment(variables, floor).is_some() {}
    }

    /// The position of the first of `places` that repeats an earlier one. It borrows a bit of `live`.
    pub fn first_repeat(&mut self, places: impl Iterator<Item = usize> + Clone) -> Option<usize> {
        const SEEN: u8 = 2;
        let repeat = places.clone().position(|place| {
            let before = self.live.at(place);
            self.live.set(place, before | SEEN);
            before & SEEN != 0
        });
        places.for_each(|place| self.live.set(place, self.live.at(place) & !SEEN));
        repeat
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;
    use crate::graph::context::Context;

    #[test]
    fn undoing_restores_every_label() {
        let mut graph = Graph::random(0);
        let Context { model, domains, .. } = graph.context().0;
        let state = |domains: &Domains| {
            (
                domains.live.to_vec(),
                domains.remaining.to_vec(),
                domains.assigned.to_vec(),
                domains.removals_left,
            )
        };
        let before = state(domains);
        domains.remove(&model.variables, 5, 0);
        let after_one = state(domains);
        (0..5).for_each(|variable| domains.decide(&model.variables, variable, 1));
        assert!((0..5).all(|variable| domains.count(variable) == 1) && !domains.failed);
        domains.remove(&model.variables, 0, 1);
        assert!(domains.failed);
        domains.undo_to(&model.variables, 1);
        assert!(state(domains) == after_one && !domains.failed);
        domains.undo_to(&model.variables, 0);
        assert_eq!(state(domains), before);
    }

    #[test]
    #[should_panic = "a broken invariant"]
    fn a_change_that_the_trail_cannot_hold_is_a_fault() {
        let mut graph = Graph::random(0);
        let domains = graph.context().0.domains;
        (0..=domains.trail.capacity()).for_each(|_| domains.assign(0, 0));
    }
}
