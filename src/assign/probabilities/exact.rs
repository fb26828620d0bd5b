//! Exact probabilities, by forward-backward along the longer side, over the subsets of the shorter.
//!
//! A layer has a weight for each subset. A forward layer sums the ways in which the members so far take
//! exactly that subset; a backward layer sums the ways to finish once it is taken. Only a logarithmic number
//! of forward layers is kept, and those between them are computed again.

use core::ops::Range;

use super::cluster::{Cluster, Link};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, range, range_mut, row, row_mut, split_off};
use crate::numeric::real::Real;
use crate::numeric::scalar::two_sum;
use crate::numeric::vector::{add_scaled, copy, dot, sum};

/// How many layers a longer side of so many members needs.
pub(super) fn layers(longer: usize) -> usize {
    longer.max(1).ilog2() as usize + 4
}

/// Whether `T` can count the cluster's assignments, each of which weighs less than 2.
pub(super) fn fits<T: Real>(longer: usize, shorter: usize) -> bool {
    let choices = T::from((longer + 1) as f32);
    (0..shorter).fold(T::from(2.0), |count, _| count * choices).is_finite()
}

/// Visits each run of subsets that lack `bit`, and the run of the same subsets with it.
#[inline(always)]
fn for_runs(length: usize, bit: usize, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
    let mut start = 0;
    while start < length {
        visit(start..start + bit, start + bit..start + 2 * bit);
        start += 2 * bit;
    }
}

impl<T: Real> Cluster<'_, T> {
    fn links_of(&self, member: usize) -> Range<usize> {
        let end = |member| self.links.partition_point(|link| (link.ends[0] as usize) < member);
        end(member)..end(member + 1)
    }

    fn bit(&self, link: &Link) -> usize {
        1 << (link.ends[1] as usize - self.sides[1].start)
    }

    /// Takes `layer` past `member`.
    #[inline(never)]
    fn step(&self, member: usize, layer: &[T], out: &mut [T], is_forward: bool) {
        out.fill(T::ZERO);
        add_scaled(out, self.alone.at(member), layer);
        for index in self.links_of(member) {
            for_runs(layer.len(), self.bit(&self.links.at(index)), |without, with| {
                let (from, to) = if is_forward { (without, with) } else { (with, without) };
                add_scaled(range_mut(out, to), self.weights.at(index), range(layer, from));
            });
        }
    }

    pub(super) fn sum_over_subsets(&mut self, mut memory: &mut [T]) {
        let (Range { start: first, end }, size) = (self.sides[0].clone(), 1 << self.sides[1].len());
        let (mut backward, mut spare) = (split_off(&mut memory, size), split_off(&mut memory, size));
        // Whatever is not taken in the end is alone.
        backward.fill(T::ONE);
        for (place, &alone) in range(self.alone, self.sides[1].clone()).iter().enumerate() {
            for_runs(size, 1 << place, |without, _| {
                range_mut(backward, without).iter_mut().for_each(|weight| *weight *= alone)
            });
        }
        row_mut(memory, 0, size).fill(T::ZERO);
        memory.set(0, T::ONE);
        // Layer `depth` of `memory` is the forward one before member `kept[depth]`.
        let (mut kept, mut depth) = ([first as u32; 32], 0);
        for member in (first..=end).rev() {
            depth -= usize::from(kept.at(depth) as usize > member);
            while (kept.at(depth) as usize) < member {
                let (from, rest) = range_mut(memory, depth * size..(depth + 2) * size)
                    .split_at_mut_checked(size)
                    .or_broken();
                let middle = (kept.at(depth) as usize + member).div_ceil(2);
                copy(rest, from);
                for passed in kept.at(depth) as usize..middle {
                    self.step(passed, rest, spare, true);
                    copy(rest, spare);
                }
                depth += 1;
                kept.set(depth, middle as u32);
            }
            let forward = row(memory, depth, size);
            if member == end {
                self.settle_shorter_side(forward, backward);
            } else {
                self.step(member, backward, spare, false);
                self.settle(member, forward, backward);
                core::mem::swap(&mut backward, &mut spare);
            }
        }
    }

    fn settle_shorter_side(&mut self, forward: &[T], backward: &[T]) {
        let total = dot(forward, backward);
        for (place, alone) in range_mut(self.alone, self.sides[1].clone()).iter_mut().enumerate() {
            *alone = overlap(forward, backward, 1 << place, false) / total;
        }
    }

    /// `forward` ends before `member`, and `backward` after it.
    fn settle(&mut self, member: usize, forward: &[T], backward: &[T]) {
        let (links, alone) = (self.links_of(member), self.alone.at(member) * dot(forward, backward));
        for index in links.clone() {
            let others = overlap(forward, backward, self.bit(&self.links.at(index)), true);
            self.weights.set(index, self.weights.at(index) * others);
        }
        let weights = range_mut(self.weights, links);
        let total = alone + sum(weights.iter().copied());
        weights.iter_mut().for_each(|weight| *weight = *weight / total);
        self.alone.set(member, alone / total);
    }
}

/// Sums the products over the subsets that lack `bit`, which is added to that of `backward` if it `is_taken`.
fn overlap<T: Real>(forward: &[T], backward: &[T], bit: usize, is_taken: bool) -> T {
    // There may be half a million runs, so the sum carries its error.
    let mut total = [T::ZERO; 2];
    for_runs(forward.len(), bit, |without, with| {
        let part =
            dot(range(forward, without.clone()), range(backward, if is_taken { with } else { without }));
        let (high, lost) = two_sum(total[0], part);
        total = [high, total[1] + lost];
    });
    total[0] + total[1]
}
