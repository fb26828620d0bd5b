//! Maximises a concave quadratic over the simplex: `g . d - d' G d / (2 u)`, over changes `d` to the
//! weights. It is an active-set method in the manner of Wolfe, "Finding the nearest point in a
//! polytope" (1976), whose factor lasts from one call to the next.
//!
//! Each step is an exact line search, so a poor factor only slows it. Duplicate or dependent cuts
//! give a long step along the flat direction, which drops one of them.

use super::cholesky::Cholesky;
use super::poll::{Flow, Poll};
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, row, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{add_scaled, dot, sum};

/// The factor is rebuilt when its shift is this far from the scale of the cuts.
const SHIFT_DRIFT: f32 = 100.0;

pub(crate) struct ActiveSet<'a, T> {
    /// `G`, in rows of `stride`.
    pub gram: &'a mut [T],
    pub stride: usize,
    /// `g`: each cut's value at the point that the weights give.
    pub gradient: &'a mut [T],
    /// Of `G + shift`, on the members. The shift changes nothing on the simplex, and makes
    /// affinely independent cuts linearly independent.
    pub factor: Cholesky<'a, T>,
    shift: T,
    /// Added to the factor's diagonal: more than the rounding in `G`, which would make it indefinite.
    pub ridges: &'a mut [T],
    members: &'a mut [u32],
    is_member: &'a mut [u8],
    direction: &'a mut [T],
    scratch: &'a mut [T],
    pub steps: u64,
    /// Where a solve that was stopped goes on.
    pub run: Option<Run<T>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Run<T> {
    steps_left: usize,
    /// Whether the last step dropped a member, and how many in a row have changed none.
    blocked: bool,
    refinements: u32,
    /// The highest cut and the mean, once the next step has been decided on.
    next: Option<(usize, T)>,
}

impl<'a, T: Real> ActiveSet<'a, T> {
    /// `matrices` has room for two of `slots` x `slots`, or is empty if this is never used.
    pub fn carve(arena: &mut Arena<'a>, slots: usize, matrices: &'a mut [T]) -> Self {
        let (gram, entries) = matrices.split_at_mut_checked(slots * slots).unwrap_or_default();
        Self {
            gram,
            stride: slots,
            gradient: arena.take(&[slots]),
            factor: Cholesky { entries, stride: slots, size: 0 },
            shift: T::ONE,
            ridges: arena.take(&[slots]),
            members: arena.take(&[slots]),
            is_member: arena.take(&[slots]),
            direction: arena.take(&[slots]),
            scratch: arena.take(&[slots]),
            steps: 0,
            run: None,
        }
    }

    /// Call it first, and when the Gram matrix has changed.
    pub fn forget_all(&mut self) {
        self.factor.size = 0;
        self.is_member.fill(0);
    }

    /// Call it before a cut is replaced.
    pub fn forget(&mut self, slot: usize) {
        let found = self.members().position(|member| member == slot);
        if let Some(place) = found {
            self.factor.remove(place);
            (place..self.factor.size).for_each(|place| self.members.set(place, self.members.at(place + 1)));
            self.is_member.set(slot, 0);
        }
    }

    fn members(&self) -> impl Iterator<Item = usize> {
        self.members.iter().take(self.factor.size).map(|&slot| slot as usize)
    }

    pub fn diagonal(&self, slot: usize) -> T {
        larger(self.gram.at(slot * self.stride + slot), T::ZERO)
    }

    fn admit(&mut self, slot: usize) {
        if self.is_member.at(slot) != 0 {
            return;
        }
        let (size, diagonal, products) =
            (self.factor.size, self.diagonal(slot), row(self.gram, slot, self.stride));
        let column = span_mut(self.scratch, 0, size);
        column
            .iter_mut()
            .zip(&*self.members)
            .for_each(|(entry, &member)| *entry = products.at(member as usize) + self.shift);
        self.factor.append(
            column,
            (diagonal + self.shift) * (T::ONE + T::from(8.0) * T::EPSILON) + self.ridges.at(slot),
        );
        self.members.set(size, slot as u32);
        self.is_member.set(slot, 1);
    }

    fn admit_weighted(&mut self, weights: &[T], poll: Poll) -> Flow {
        for (slot, &weight) in weights.iter().enumerate() {
            if weight > T::ZERO && self.is_member.at(slot) == 0 {
                self.admit(slot);
                poll()?;
            }
        }
        Ok(())
    }

    /// The highest cut, the mean of the cuts under `weights`, and a difference between the two that
    /// is surely rounding. Their difference bounds what is left to gain.
    pub fn examine(&self, weights: &[T], prox_weight: T) -> (usize, T, T) {
        let highest = (0..weights.len())
            .reduce(|a, b| if self.gradient.at(b) > self.gradient.at(a) { b } else { a })
            .or_broken();
        let mean = dot(weights, self.gradient);
        let spread = sum(weights
            .iter()
            .zip(row(self.gram, highest, self.stride))
            .map(|(&weight, &product)| weight * product.abs()));
        (highest, mean, T::from(0.1) * T::EPSILON * (mean.abs() + spread / prox_weight))
    }

    /// Improves `weights` until at most `tolerance` is left to gain, in a bounded number of steps.
    pub fn solve(&mut self, weights: &mut [T], prox_weight: T, tolerance: T, poll: Poll) -> Flow {
        let mut run = self.run.unwrap_or_else(|| self.begin(weights));
        let outcome = self.go_on(&mut run, weights, (prox_weight, tolerance), poll);
        self.run = outcome.is_err().then_some(run);
        outcome
    }

    fn begin(&mut self, weights: &[T]) -> Run<T> {
        let weighted = || (0..weights.len()).filter(|&slot| weights.at(slot) > T::ZERO);
        let sizes = weighted()
            .filter(|&slot| self.diagonal(slot) > self.ridges.at(slot))
            .map(|slot| self.diagonal(slot));
        let scale = sizes.reduce(smaller).unwrap_or(self.shift);
        if larger(scale / self.shift, self.shift / scale) > T::from(SHIFT_DRIFT) {
            self.shift = scale;
            self.forget_all();
        }
        Run { steps_left: 4 * weights.len() + 16, blocked: false, refinements: 0, next: None }
    }

    fn go_on(
        &mut self,
        run: &mut Run<T>,
        weights: &mut [T],
        (prox_weight, tolerance): (T, T),
        poll: Poll,
    ) -> Flow {
        self.admit_weighted(weights, poll)?;
        while run.steps_left > 0 {
            if let Some((highest, mean)) = run.next.take() {
                if !run.blocked {
                    self.admit(highest);
                }
                (self.steps, run.steps_left) = (self.steps + 1, run.steps_left - 1);
                run.blocked = self.step(weights, prox_weight, mean);
                poll()?;
                continue;
            }
            let (highest, mean, noise) = self.examine(weights, prox_weight);
            let is_new = self.is_member.at(highest) == 0;
            run.refinements = if is_new || run.blocked { 0 } else { run.refinements + 1 };
            if self.gradient.at(highest) - mean <= larger(tolerance, noise) || run.refinements > 3 {
                break;
            }
            run.next = Some((highest, mean));
            // Whole steps that do not finish the members mean that the factor has decayed.
            if run.refinements == 3 {
                self.forget_all();
                self.admit_weighted(weights, poll)?;
            }
        }
        let total = sum(weights.iter().copied());
        weights.iter_mut().for_each(|weight| *weight = *weight / total);
        Ok(())
    }

    /// Moves along the Newton direction of the members, and says whether one ran out of weight.
    fn step(&mut self, weights: &mut [T], prox_weight: T, mean: T) -> bool {
        let members = span(self.members, 0, self.factor.size);
        let slots = || members.iter().map(|&slot| slot as usize);
        let direction = span_mut(self.direction, 0, members.len());
        let ones = span_mut(self.scratch, 0, members.len());
        direction.iter_mut().zip(slots()).for_each(|(entry, slot)| *entry = self.gradient.at(slot) - mean);
        ones.fill(T::ONE);
        self.factor.solve_lower(direction);
        self.factor.solve_lower(ones);
        add_scaled(direction, -dot(direction, ones) / dot(ones, ones), ones);
        self.factor.solve_upper(direction);

        // The length is free, so keep it in range. The heaviest member takes up the rounding.
        let longest = direction.iter().fold(T::ZERO, |longest, entry| larger(entry.abs(), longest));
        direction.iter_mut().for_each(|entry| *entry = *entry / longest);
        let heaviest = (0..members.len()).reduce(|a, b| {
            if weights.at(members.at(b) as usize) > weights.at(members.at(a) as usize) { b } else { a }
        });
        let (heaviest, drift) = (heaviest.or_broken(), sum(direction.iter().copied()));
        direction.set(heaviest, direction.at(heaviest) - drift);

        let change = span_mut(self.scratch, 0, weights.len());
        change.fill(T::ZERO);
        let moves = || slots().zip(direction.iter().copied());
        moves().for_each(|(slot, entry)| add_scaled(change, entry, row(self.gram, slot, self.stride)));
        let rise = sum(moves().map(|(slot, entry)| entry * (self.gradient.at(slot) - mean)));
        let curvature = sum(moves().map(|(slot, entry)| entry * change.at(slot)));
        let mut length = if curvature > T::ZERO { rise * prox_weight / curvature } else { T::INFINITY };
        let mut blocker = None;
        for (slot, entry) in moves().filter(|&(_, entry)| entry < T::ZERO) {
            if weights.at(slot) <= -entry * length {
                (length, blocker) = (weights.at(slot) / -entry, Some(slot));
            }
        }
        if !(rise > T::ZERO && length.is_finite() && drift.is_finite()) {
            return false;
        }
        moves()
            .for_each(|(slot, entry)| weights.set(slot, larger(weights.at(slot) + length * entry, T::ZERO)));
        add_scaled(self.gradient, -length / prox_weight, change);
        if let Some(slot) = blocker {
            weights.set(slot, T::ZERO);
            self.forget(slot);
        }
        blocker.is_some()
    }
}
