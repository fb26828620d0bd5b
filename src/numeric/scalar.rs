//! Small operations on numbers, written to compile to single instructions.

use core::ops::{Add, Sub};

/// Unlike `f32::min`, this is one instruction, and no call on a Cortex-M. With a NaN it gives `b`.
#[inline(always)]
pub(crate) fn smaller<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// The counterpart of [`smaller`].
#[inline(always)]
pub(crate) fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// Knuth's two-sum: the rounded sum, and exactly what rounding took from it.
#[inline(always)]
pub(crate) fn two_sum<T: Copy + Add<Output = T> + Sub<Output = T>>(a: T, b: T) -> (T, T) {
    let sum = a + b;
    let part = sum - a;
    (sum, (a - (sum - part)) + (b - part))
}

/// Two to the power of `exponent`, which lies in -1022..=1023.
#[inline]
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The floor of the base-2 logarithm of a positive number; -1023 for 0.
#[inline]
pub(crate) fn binary_exponent(value: f64) -> i32 {
    ((value.to_bits() >> 52) & 0x7ff) as i32 - 1023
}
