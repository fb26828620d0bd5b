//! One pass over the entries: a vector sum whose error does not grow with their number.

use crate::numeric::real::Real;
use crate::numeric::scalar::two_sum;
use crate::numeric::simd::{HAS_VECTORS, Instructions};

/// Entries in a block. With the sixteen of `Lanes`, the running sums in `f64` outgrow the registers
/// and the stack passes 2 KB.
pub(super) const WIDTH: usize = if HAS_VECTORS { 8 } else { 1 };

pub(super) type Block<T> = [T; WIDTH];

/// The constraint's sum at one multiplier, or one entry's share of it.
#[derive(Clone, Copy)]
pub(super) struct Sample<T> {
    /// Within `7 * EPSILON * magnitude` of the truth: a term is rounded once as a product, eight
    /// times in its group, and five times as the lanes and the tail are joined.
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
const GROUP: usize = 8;

/// Runs `kernel` in a frame of its own. Inlined, the baseline's frame would lie under that of AVX2.
#[inline(always)]
pub(super) fn run_apart<R>(instructions: Instructions, kernel: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn baseline<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
    if instructions.is_baseline() { baseline(kernel) } else { instructions.run(kernel) }
}

/// Adds `term(index, block, lane)` over every `stride`th block. If the terms are `SIGNED` their
/// magnitude is summed too; otherwise it is their sum.
#[inline(always)]
pub(super) fn add_blocks<T: Real, const SIGNED: bool>(
    blocks: &[Block<T>],
    stride: usize,
    term: impl Fn(usize, &Block<T>, usize) -> Sample<T>,
) -> Sample<T> {
    if blocks.is_empty() {
        return Sample::ZERO;
    }
    let zero = [T::ZERO; WIDTH];
    let mut totals = Totals { sum: zero, lost: zero, magnitude: zero, slope: zero };
    let mut index = 0;
    while index < blocks.len() {
        let (mut sum, mut magnitude, mut slope) = (zero, zero, zero);
        let group = blocks.get(..index + GROUP * stride).unwrap_or(blocks);
        while let Some(block) = group.get(index) {
            for lane in 0..WIDTH {
                let term = term(index, block, lane);
                sum[lane] += term.sum;
                magnitude[lane] += term.magnitude;
                slope[lane] += term.slope;
            }
            index += stride;
        }
        for lane in 0..WIDTH {
            (totals.sum[lane], totals.lost[lane]) = two_sum(totals.sum[lane], sum[lane] + totals.lost[lane]);
            totals.slope[lane] += slope[lane];
            if SIGNED {
                totals.magnitude[lane] += magnitude[lane];
            }
        }
        // Stores show the compiler the order of the lanes. Without them it shuffles in the loop.
        if HAS_VECTORS {
            core::hint::black_box(&mut totals);
        }
    }
    let sum = join_lanes(totals.sum, T::add) + join_lanes(totals.lost, T::add);
    let magnitude = if SIGNED { join_lanes(totals.magnitude, T::add) } else { sum };
    Sample { sum, magnitude, slope: join_lanes(totals.slope, T::add) }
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
    sum: Block<T>,
    /// What rounding took from `sum`.
    lost: Block<T>,
    magnitude: Block<T>,
    slope: Block<T>,
}

/// Combines the lanes pairwise.
#[inline(always)]
pub(super) fn join_lanes<T: Copy>(lanes: Block<T>, join: impl Fn(T, T) -> T) -> T {
    let &[a, b, c, d, e, f, g, h] = lanes.as_slice() else { return lanes[0] };
    join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn the_error_does_not_grow_with_the_length() {
        let values: Vec<f32> = (0..100_003).map(|index| 0.1 + (mix(1, index) % 7) as f32).collect();
        let (term, (blocks, tail)) =
            (|sum: f32| Sample { sum, magnitude: sum, slope: 1.0 }, values.as_chunks());
        let total = add_blocks::<f32, true>(blocks, 1, |_, block, lane| term(block[lane]));
        let total = add_tail(total, tail.iter().copied().map(term));
        let truth: f64 = values.iter().copied().map(f64::from).sum();
        assert!((f64::from(total.sum) - truth).abs() <= 7.0 * f64::from(f32::EPSILON) * truth);
        assert_eq!(total.slope, 100_003.0);
    }
}
