//! The scales of the variables, in which the stabiliser measures a step: `sum of (step_i / scale_i)^2`.
//! They only steer the master problem. The cuts, and so the bound, stay in the caller's units.
//!
//! The estimate gives every variable the same mean square of its slopes, as AdaGrad does (Duchi, Hazan
//! and Singer, 2011), and then favours those that have moved far.

use crate::memory::arena::Arena;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{copy, count, dot, norm, sum};

/// The scales are first reviewed after this many replies, and then whenever there are an eighth more.
const FIRST_REVIEW: usize = 2;
/// The most that one review lengthens a scale by.
const MAX_FACTOR: f32 = 100.0;
/// A variable that has not moved counts as if it had moved this share of the usual distance.
const LEAST_TRAVEL: f32 = 0.2;
/// The spread of the factors at which they are applied, and what is added to it for a single reply.
const MIN_SPREAD: f32 = 1.05;
const NOISE: f32 = 4.0;

pub(crate) struct Metric<'a, T> {
    /// The squares of the scales. The largest is 1, so no product overflows that did not before.
    pub squares: &'a mut [T],
    /// Whether all of them are 1.
    pub is_plain: bool,
    /// Each variable's share of the squared slope, summed over the replies.
    moments: &'a mut [T],
    start: &'a mut [T],
    replies: usize,
    /// The reply after which the scales are next reviewed. `None` if they are fixed.
    review: Option<usize>,
}

impl<'a, T: Real> Metric<'a, T> {
    pub fn carve(arena: &mut Arena<'a>, dimension: usize) -> Self {
        Self {
            squares: arena.take(&[dimension]),
            is_plain: true,
            moments: arena.take(&[dimension]),
            start: arena.take(&[dimension]),
            replies: 0,
            review: None,
        }
    }

    /// Takes the caller's scales, or prepares to estimate them.
    pub fn begin(&mut self, scales: Option<&[T]>, start: &[T]) {
        if let Some(scales) = scales {
            self.adopt(scales);
        } else {
            self.moments.fill(T::ZERO);
            copy(self.start, start);
            self.review = Some(FIRST_REVIEW);
        }
    }

    /// Returns the largest scale, by which all are divided.
    fn adopt(&mut self, scales: &[T]) -> T {
        let largest = scales.iter().copied().fold(T::ZERO, larger);
        for (square, &scale) in self.squares.iter_mut().zip(scales) {
            let share = larger(scale / largest, T::EPSILON);
            *square = share * share;
        }
        self.is_plain = false;
        largest
    }

    /// The length of a step.
    pub fn length(&self, step: &[T], scratch: &mut [T]) -> T {
        if self.is_plain {
            return norm(step);
        }
        for (out, (&step, &square)) in scratch.iter_mut().zip(step.iter().zip(&*self.squares)) {
            *out = step / square;
        }
        dot(scratch, step).sqrt()
    }

    /// The most that `slope` rises over a step of length 1. `step` is left as the steepest direction.
    pub fn steepness(&self, slope: &[T], step: &mut [T]) -> T {
        for (out, (&slope, &square)) in step.iter_mut().zip(slope.iter().zip(&*self.squares)) {
            *out = slope * square;
        }
        if self.is_plain { norm(slope) } else { (dot(step, slope) + T::MIN_POSITIVE).sqrt() }
    }

    /// Notes a reply's slope. Each counts alike, so that the steep ones of poor first points are soon outweighed.
    pub fn observe(&mut self, slope: &[T], scratch: &mut [T]) {
        if self.review.is_some() {
            let unit = T::ONE / self.steepness(slope, scratch);
            for (moment, &slope) in self.moments.iter_mut().zip(slope) {
                *moment += (slope * unit) * (slope * unit);
            }
            self.replies = self.replies.saturating_add(1);
        }
    }

    /// Changes the scales if a review is due and the estimate is clearly different. It then returns the
    /// factor on the stabiliser's weight that keeps a typical variable's step.
    pub fn review(&mut self, centre: &[T], factors: &mut [T]) -> Option<T> {
        self.review.filter(|&due| due <= self.replies)?;
        self.review = Some(self.replies.saturating_add(self.replies / 8 + 1));
        let mean = |total: T| total / count(centre.len());
        let typical = mean(dot(self.squares, self.moments));
        let travels = || {
            let moves = centre.iter().zip(&*self.start).map(|(&centre, &start)| (centre - start).abs());
            moves.zip(&*self.moments).map(|(distance, moment)| distance * moment.sqrt())
        };
        let usual_travel = mean(sum(travels())) + T::MIN_POSITIVE;
        let (mut rise, mut fall) = (T::ZERO, T::ZERO);
        let shares = self.squares.iter().zip(&*self.moments).map(|(&square, &moment)| square * moment);
        for (factor, (share, travel)) in factors.iter_mut().zip(shares.zip(travels())) {
            let favour = (travel / usual_travel + T::from(LEAST_TRAVEL)).sqrt();
            *factor = if share > T::ZERO {
                smaller((favour * typical / share).sqrt(), T::from(MAX_FACTOR))
            } else {
                T::ONE
            };
            (rise, fall) = (rise + *factor, fall + T::ONE / *factor);
        }
        // This is 1 if all the factors are equal. A few replies give a noisy estimate, which must differ more.
        let spread = mean(rise) * mean(fall);
        if !(spread.is_finite() && spread > T::from(MIN_SPREAD) + T::from(NOISE) / count(self.replies)) {
            return None;
        }
        factors.iter_mut().zip(&*self.squares).for_each(|(factor, square)| *factor *= square.sqrt());
        let largest = self.adopt(factors);
        let weight = rise / fall / (largest * largest);
        // Later replies are measured in the new scales.
        let unit = typical / mean(dot(self.squares, self.moments));
        self.moments.iter_mut().for_each(|moment| *moment *= unit);
        Some(weight)
    }
}
