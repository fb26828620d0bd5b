//! One pass over the entries: a vector sum whose error does not grow with their number.

use crate::real::Real;
use crate::simd::{LANES, Lanes};

/// The constraint's sum at one multiplier, or one entry's share of it.
#[derive(Clone, Copy)]
pub(super) struct Sample<T> {
    /// Within `5.5 * EPSILON * magnitude` of the truth: a term is rounded once as a product, four
    /// times in its group, and six times as the lanes and the tail are joined.
    pub sum: T,
    /// The sum of the absolute values of the terms.
    pub magnitude: T,
    /// The derivative, counting the entries that lie at a kink.
    pub slope: T,
}

impl<T: Real> Sample<T> {
    pub const ZERO: Self = Self { sum: T::ZERO, magnitude: T::ZERO, slope: T::ZERO };

    pub fn is_finite(&self) -> bool {
        self.sum.is_finite() && self.magnitude.is_finite()
    }
}

/// Blocks that are added plainly between two compensated additions.
const GROUP: usize = 4;

/// Adds the terms of every `stride`th block. If the terms are `SIGNED` their magnitude is
/// summed too; otherwise it is their sum.
#[inline(always)]
pub(super) fn add_blocks<T: Real, const SIGNED: bool>(
    blocks: &[[T; LANES]],
    stride: usize,
    terms: impl Fn(usize, &[T; LANES]) -> Lanes<Sample<T>>,
) -> Sample<T> {
    if blocks.is_empty() {
        return Sample::ZERO;
    }
    let zero = Lanes::splat(T::ZERO);
    let mut totals = Totals { sum: zero, pending: zero, magnitude: zero, slope: zero };
    let (mut index, mut added) = (0, 0);
    while let Some(block) = blocks.get(index) {
        let terms = terms(index, block);
        totals.pending = totals.pending.zip(
            terms,
            #[inline(always)]
            |total, term| total + term.sum,
        );
        totals.slope = totals.slope.zip(
            terms,
            #[inline(always)]
            |total, term| total + term.slope,
        );
        if SIGNED {
            totals.magnitude = totals.magnitude.zip(
                terms,
                #[inline(always)]
                |total, term| total + term.magnitude,
            );
        }
        index += stride;
        added += 1;
        if added % GROUP == 0 {
            (totals.sum, totals.pending) = two_sum(totals.sum, totals.pending);
        }
    }
    let total = totals.join();
    if SIGNED { total } else { Sample { magnitude: total.sum, ..total } }
}

/// Adds the few `terms` that fill no block.
#[inline(always)]
pub(super) fn add_tail<T: Real>(mut total: Sample<T>, terms: impl Iterator<Item = Sample<T>>) -> Sample<T> {
    let mut lost = T::ZERO;
    for term in terms {
        let (sum, error) = two_sum(total.sum, term.sum);
        total = Sample { sum, magnitude: total.magnitude + term.magnitude, slope: total.slope + term.slope };
        lost += error;
    }
    Sample { sum: total.sum + lost, ..total }
}

struct Totals<T> {
    sum: Lanes<T>,
    /// The current group, and what rounding took from `sum`.
    pending: Lanes<T>,
    magnitude: Lanes<T>,
    slope: Lanes<T>,
}

impl<T: Real> Totals<T> {
    /// Out of line, since the compiler would otherwise shuffle the lanes of the loop to suit it.
    #[inline(never)]
    fn join(&self) -> Sample<T> {
        let add = |lanes| join_lanes(lanes, T::add);
        Sample { sum: add(self.sum + self.pending), magnitude: add(self.magnitude), slope: add(self.slope) }
    }
}

/// Combines the lanes pairwise.
#[inline(always)]
pub(super) fn join_lanes<T: Copy>(Lanes(mut lanes): Lanes<T>, combine: impl Fn(T, T) -> T) -> T {
    for half in [LANES / 2, LANES / 4, LANES / 8, LANES / 16] {
        if let Some((left, right)) = lanes.split_at_mut_checked(half) {
            left.iter_mut().zip(right).for_each(|(left, right)| *left = combine(*left, *right));
        }
    }
    lanes[0]
}

/// Knuth's two-sum: the rounded sum, and its exact error.
#[inline(always)]
fn two_sum<V>(a: V, b: V) -> (V, V)
where
    V: Copy + core::ops::Add<Output = V> + core::ops::Sub<Output = V>,
{
    let sum = a + b;
    let part = sum - a;
    (sum, (a - (sum - part)) + (b - part))
}

/// `count` as a float, without `f64` arithmetic. It saturates at 2^32.
pub(super) fn count<T: Real>(count: usize) -> T {
    T::from(u32::try_from(count).unwrap_or(u32::MAX) as f32)
}
