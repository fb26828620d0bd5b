//! The caller's vector for each cut, and the weighted sum of them that primal recovery gives back.
//!
//! That sum uses the weights of the best proof so far, which may be many replies old. To form it at each
//! proof would cost more than the master problem. So only the weights are kept, and a cut's term is
//! added when it is about to leave its slot.

use crate::memory::arena::Arena;
use crate::memory::slices::{Access, row, row_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::{add_scaled, copy};

/// Every array is empty if the cuts carry nothing.
pub(crate) struct Payloads<'a, T> {
    pub length: usize,
    rows: &'a mut [T],
    /// The proof's weights, for the cuts that are still in their slots.
    weights: &'a mut [T],
    /// The terms of the others: the slope, then the payload.
    departed: &'a mut [T],
    pub has_proof: bool,
}

impl<'a, T: Real> Payloads<'a, T> {
    pub fn carve(arena: &mut Arena<'a>, dimension: usize, slots: usize, length: usize) -> Self {
        let any = length.min(1);
        Self {
            length,
            rows: arena.take(&[slots, length]),
            weights: arena.take(&[any, slots]),
            departed: arena.take(&[any, dimension + length]),
            has_proof: false,
        }
    }

    pub fn set(&mut self, slot: usize, payload: &[T]) {
        copy(row_mut(self.rows, slot, self.length), payload);
    }

    /// Replaces the proof by one with these slots and weights.
    pub fn prove(&mut self, parts: impl Iterator<Item = (usize, T)>) {
        self.weights.fill(T::ZERO);
        self.departed.fill(T::ZERO);
        parts.for_each(|(slot, weight)| self.weights.set(slot, weight));
        self.has_proof = true;
    }

    /// Call it before the cut in `slot`, which has this `slope`, is changed.
    pub fn release(&mut self, slot: usize, slope: &[T]) {
        if self.has_proof && self.weights.at(slot) > T::ZERO {
            let (slopes, payloads) = self.departed.split_at_mut_checked(slope.len()).unwrap_or_default();
            add_scaled(slopes, self.weights.at(slot), slope);
            add_scaled(payloads, self.weights.at(slot), row(self.rows, slot, self.length));
            self.weights.set(slot, T::ZERO);
        }
    }

    /// Writes the weighted sum of two payloads over the first.
    pub fn merge(&mut self, [(kept, own), (freed, other)]: [(usize, T); 2]) {
        for index in 0..self.length {
            let [kept, freed] = [kept, freed].map(|slot| slot * self.length + index);
            self.rows.set(kept, own * self.rows.at(kept) + other * self.rows.at(freed));
        }
    }

    /// Writes the proof's sums of the payloads and of the `slopes`, which are as long as `residual`.
    pub fn recover(&self, slopes: &[T], payload: &mut [T], residual: &mut [T]) {
        let departed = self.departed.split_at_checked(residual.len()).unwrap_or_default();
        for (out, departed, rows) in [(residual, departed.0, slopes), (payload, departed.1, &*self.rows)] {
            copy(out, departed);
            for (slot, &weight) in self.weights.iter().enumerate().filter(|&(_, &weight)| weight > T::ZERO) {
                add_scaled(out, weight, row(rows, slot, departed.len()));
            }
        }
    }
}
