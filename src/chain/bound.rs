//! Proves how good a decoded path is.
//!
//! Only rounding can make the recursion miss the optimum, so a limit on its error is a bound. Where that
//! limit is too wide, the recursion runs again, rounded down at every step.

use super::costs::least_by;
use super::frames::Sequence;
use super::kernel::{Shift, add_and_shift_by, min_plus};
use super::sum::{Sum, lower, raise};
use crate::api::report::{Report, Status};
use crate::memory::slices::{Access, span, span_mut, split_off};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::Instructions;
use crate::numeric::vector::count;

/// Sums over the frames of the recursion. A step's floor is the least cost in its table.
pub(super) struct Heights<T> {
    /// How far the cheapest path is above the sum of each term's least cost.
    height: T,
    /// The sizes of the floors.
    floors: T,
    /// The highest finite score of each frame.
    scores: T,
}

impl<T: Real> Heights<T> {
    pub const ZERO: Self = Self { height: T::ZERO, floors: T::ZERO, scores: T::ZERO };

    /// Adds a frame. Its least score before the shift is never below the floor.
    #[inline(always)]
    pub fn add(&mut self, floor: T, shift: &Shift<T>, scores: &[T]) {
        self.height += shift.least - floor;
        self.scores += match shift.highest {
            Some(highest) => highest,
            None => -least_by(scores, |score| if score < T::INFINITY { -score } else { T::ZERO }),
        };
        self.floors += floor.abs();
    }
}

/// What a path costs, from the caller's own numbers.
#[derive(Clone, Copy)]
pub(super) struct PathCost<T> {
    pub sum: Sum<T>,
    /// The sizes of its start and its transitions.
    entries: T,
}

impl<T: Real> PathCost<T> {
    pub const ZERO: Self = Self { sum: Sum::ZERO, entries: T::ZERO };

    #[inline(always)]
    pub fn add(&mut self, entry: T, cost: T) {
        self.sum.add(entry);
        self.sum.add(cost);
        self.entries += entry.abs();
    }
}

/// The report on the `path` that was traced. `scores` is scratch for two frames.
#[inline(never)]
pub(super) fn certify<T: Real>(
    sequence: &Sequence<T>,
    scores: &mut [T],
    path: &[u16],
    heights: &Heights<T>,
    cost: &PathCost<T>,
) -> Report {
    let relative = T::narrow(T::USUAL_GAP) * smaller(cost.sum.rounded().abs(), heights.height);
    // Where the terms cancel, a relative gap means nothing, and their own rounding is the measure.
    let closes = |bound: &Sum<T>, size: T| {
        cost.sum.above(bound) <= larger(relative, T::from(16.0) * T::EPSILON * (cost.entries + size))
    };
    let (mut bound, mut status) = (cost.sum.widened(allowance(sequence.frames, heights)), Status::Optimal);
    if !closes(&bound, T::ZERO) {
        let size;
        (bound, size) = round_down(sequence, scores, path);
        if !closes(&bound, size) {
            status = Status::Stalled;
        }
    }
    Report::new(status, cost.sum.upper(), bound.lower(), 1, sequence.work())
}

/// The most by which rounding can have put the traced path above the optimum.
///
/// Along a path, a frame rounds four sums. A score enters one of them in its own frame and two in the next,
/// and the floor and the height of the frame's terms enter two each. Each errs by half an epsilon of its size.
/// That counts once for the traced path and once for an optimal one, whose height is no greater.
fn allowance<T: Real>(frames: usize, heights: &Heights<T>) -> T {
    let [height, floors, mut scores] =
        [heights.height, heights.floors, heights.scores].map(|sum| raise(sum, frames));
    let (frames, two) = (count::<T>(frames), T::from(2.0));
    // A path's score is also at most its height plus the error so far, so huge penalties off the path need
    // not count. Solving that for the score takes a chain so short that the error is a small part of it.
    if frames * T::EPSILON <= T::from(0.125) {
        scores = smaller(scores, frames * two * (height + two * T::EPSILON * floors));
    }
    let sizes = T::from(3.0) * scores + two * (floors + height);
    // The factor covers the terms of second order, and the last term an underflow.
    T::from(1.01) * T::EPSILON * sizes + T::MIN_POSITIVE
}

/// The total of the recursion with every sum rounded down. It also gives the size of the path's costs,
/// without what a frame's costs share, which the recursion takes off exactly.
#[inline(never)]
fn round_down<T: Real>(sequence: &Sequence<T>, mut scores: &mut [T], path: &[u16]) -> (Sum<T>, T) {
    Instructions::detect().run(
        #[inline(always)]
        || {
            let (mut total, mut size, labels) = (Sum::ZERO, T::ZERO, sequence.spec.labels);
            let (mut previous, mut spare) = (split_off(&mut scores, labels), scores);
            for frame in sequence.frames() {
                let next = span_mut(spare, 0, frame.costs.len());
                match frame.index {
                    0 => sequence.spec.open(next),
                    _ => min_plus(&frame.step, span(previous, 0, frame.step.rows), next),
                }
                let shift = add_and_shift_by(next, frame.costs, lower);
                total.add(shift.shared);
                total.add(shift.least);
                let cost = frame.costs.at(path.at(frame.index).into());
                size += smaller(cost.abs(), cost - shift.shared);
                (previous, spare) = (spare, previous);
            }
            (total, size)
        },
    )
}
