//! Vectors that are padded to whole blocks. A row is often only one block long, so that the
//! remainders and long sums of `numeric::vector` would take most of the time.

use crate::numeric::real::Real;
use crate::numeric::simd::{HAS_VECTORS, keep_lanes_together};

pub(super) const WIDTH: usize = if HAS_VECTORS { 8 } else { 1 };

pub(super) type Block<T> = [T; WIDTH];

#[inline(always)]
fn total<T: Real>(sums: Block<T>) -> T {
    match *sums.as_slice() {
        [a, b, c, d, e, f, g, h] => ((a + e) + (c + g)) + ((b + f) + (d + h)),
        _ => sums[0],
    }
}

/// The sum of `term` over the pairs of elements.
#[inline(always)]
pub(super) fn sum_of<T: Real>(a: &[Block<T>], b: &[Block<T>], term: impl Fn(T, T) -> T) -> T {
    // Unlike 0, this need not be added to the first block.
    let mut sums = [-T::ZERO; WIDTH];
    for (a, b) in a.iter().zip(b) {
        keep_lanes_together();
        for lane in 0..WIDTH {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    total(sums)
}

#[inline(always)]
pub(super) fn dot<T: Real>(a: &[Block<T>], b: &[Block<T>]) -> T {
    sum_of(a, b, |a, b| a * b)
}

/// Replaces each element of `out` by a function of it and of its fellow in `other`.
#[inline(always)]
pub(super) fn update<T: Real>(out: &mut [Block<T>], other: &[Block<T>], new: impl Fn(T, T) -> T) {
    for (out, &other) in out.iter_mut().zip(other) {
        keep_lanes_together();
        let mut block = *out;
        for lane in 0..WIDTH {
            block[lane] = new(block[lane], other[lane]);
        }
        *out = block;
    }
}

#[inline(always)]
pub(super) fn add_scaled<T: Real>(out: &mut [Block<T>], factor: T, vector: &[Block<T>]) {
    update(out, vector, |out, value| out + factor * value);
}

#[inline(always)]
pub(super) fn multiply<T: Real>(out: &mut [Block<T>], a: &[Block<T>], b: &[Block<T>]) {
    for (out, (&a, &b)) in out.iter_mut().zip(a.iter().zip(b)) {
        keep_lanes_together();
        let mut block = a;
        for lane in 0..WIDTH {
            block[lane] *= b[lane];
        }
        *out = block;
    }
}

/// The square of the norm that `metric` weights.
#[inline(always)]
pub(super) fn squared_norm<T: Real>(vector: &[Block<T>], metric: &[Block<T>]) -> T {
    sum_of(vector, metric, |value, metric| value * metric * value)
}
