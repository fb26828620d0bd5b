//! Approximate probabilities, by loopy belief propagation (Williams and Lau, 2014).
//!
//! With weights `w`, the messages from row `i` to column `j` and back are
//!
//! ```text
//! mu_ij = w_ij / (miss_i + sum over k != j of w_ik nu_ki)      nu_ji = 1 / (birth_j + sum over k != i of mu_kj)
//! ```
//!
//! They converge if misses and births are allowed, and are exact on a cluster with no cycle.

use super::cluster::Cluster;
use crate::api::report::Status;
use crate::memory::slices::{Access, range_mut, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

/// The iterations end when no message changes by more than this share.
const TOLERANCE: f32 = 1e-5;
/// Misses and births weigh at least this in the messages, which keeps those finite.
const LEAST_WEIGHT: f32 = 1e-15;

/// Adds a term to a sum that keeps its largest term apart, so that leaving that one out cancels nothing.
#[inline(always)]
fn with<T: Real>([largest, rest]: [T; 2], term: T) -> [T; 2] {
    [larger(term, largest), rest + smaller(term, largest)]
}

#[inline(always)]
fn without<T: Real>([largest, rest]: [T; 2], term: T) -> T {
    rest + (largest - term)
}

impl<T: Real> Cluster<'_, T> {
    /// Returns how it ended, and the iterations. `sums` is scratch, for each member.
    pub(super) fn propagate(&mut self, messages: &mut [T], sums: &mut [[T; 2]], limit: u32) -> (Status, u32) {
        let (messages, sums) = (span_mut(messages, 0, self.links.len()), span_mut(sums, 0, self.alone.len()));
        let (mut status, mut iterations) = (Status::Limit, 0);
        messages.fill(T::ONE);
        while status == Status::Limit && iterations < limit {
            for (sum, &alone) in sums.iter_mut().zip(&*self.alone) {
                *sum = [T::ZERO, larger(alone, T::from(LEAST_WEIGHT))];
            }
            self.add_to_rows(messages, sums);
            let to_column = |sums: &[[T; 2]], row: u32, weight: T, message: T| {
                weight / without(sums.at(row as usize), weight * message)
            };
            for ((link, &weight), &message) in self.links.iter().zip(&*self.weights).zip(&*messages) {
                let [row, column] = link.ends;
                sums.set(
                    column as usize,
                    with(sums.at(column as usize), to_column(sums, row, weight, message)),
                );
            }
            let mut is_settled = true;
            for ((link, &weight), message) in self.links.iter().zip(&*self.weights).zip(&mut *messages) {
                let [row, column] = link.ends;
                let next = T::ONE / without(sums.at(column as usize), to_column(sums, row, weight, *message));
                is_settled &= (next - *message).abs() <= T::from(TOLERANCE) * next;
                *message = next;
            }
            iterations += 1;
            status = if is_settled { Status::Converged } else { status };
        }
        self.believe(messages, sums);
        (status, iterations)
    }

    fn add_to_rows(&self, messages: &[T], sums: &mut [[T; 2]]) {
        for ((link, &weight), &message) in self.links.iter().zip(&*self.weights).zip(messages) {
            sums.set(link.ends[0] as usize, with(sums.at(link.ends[0] as usize), weight * message));
        }
    }

    /// Each row's beliefs sum to 1. A column's birth has what its pairs leave.
    fn believe(&mut self, messages: &[T], sums: &mut [[T; 2]]) {
        sums.iter_mut().zip(&*self.alone).for_each(|(sum, &alone)| *sum = [T::ZERO, alone]);
        self.add_to_rows(messages, sums);
        let total = |row: usize| without(sums.at(row), T::ZERO);
        self.sides[0].clone().for_each(|row| self.alone.set(row, self.alone.at(row) / total(row)));
        for birth in range_mut(self.alone, self.sides[1].clone()).iter_mut().filter(|birth| **birth > T::ZERO)
        {
            *birth = T::ONE;
        }
        for ((link, weight), &message) in self.links.iter().zip(&mut *self.weights).zip(messages) {
            let [row, column] = link.ends.map(|end| end as usize);
            *weight = *weight * message / total(row);
            self.alone.set(column, larger(self.alone.at(column) - *weight, T::ZERO));
        }
    }
}
