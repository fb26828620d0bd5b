//! Sums with twice the digits of their terms. An `Enclosure` would put `f64` in every frame, which a
//! microcontroller does in software.

use crate::numeric::real::Real;
use crate::numeric::scalar::{smaller, two_sum};
use crate::numeric::vector::count;

/// Moves a sum down by at least one float, unless it is so small that it was exact. Infinity stays.
#[inline(always)]
pub(super) fn lower<T: Real>(sum: T) -> T {
    smaller(sum * (T::ONE - T::EPSILON), sum * (T::ONE + T::EPSILON))
}

/// Not above `a + b`, and equal to it if that is a float.
#[inline(never)]
fn add_down(a: f64, b: f64) -> f64 {
    let (sum, lost) = two_sum(a, b);
    if lost < 0.0 { lower(sum) } else { sum }
}

/// Not below the true sum of so many `terms`, none negative, whose rounded sum is `sum`.
#[inline(always)]
pub(super) fn raise<T: Real>(sum: T, terms: usize) -> T {
    sum * (T::ONE + count::<T>(terms + 4) * T::EPSILON)
}

/// A number that lies within `lost` of `high + low`, but for the rounding of `lost` itself.
#[derive(Clone, Copy)]
pub(super) struct Sum<T> {
    high: T,
    low: T,
    lost: T,
    terms: usize,
}

impl<T: Real> Sum<T> {
    pub const ZERO: Self = Self { high: T::ZERO, low: T::ZERO, lost: T::ZERO, terms: 0 };

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add(&mut self, term: T) {
        let (high, error) = two_sum(self.high, term);
        let (low, lost) = two_sum(self.low, error);
        *self = Self { high, low, lost: self.lost + lost.abs(), terms: self.terms.wrapping_add(1) };
        // This keeps `low` small. At every term, each addition would wait for the whole of the last.
        if self.terms.is_multiple_of(8) {
            (self.high, self.low) = two_sum(high, low);
        }
    }

    /// The same sum, less certain by `allowance`.
    pub fn widened(self, allowance: T) -> Self {
        Self { lost: self.lost + allowance, ..self }
    }

    pub fn rounded(&self) -> T {
        self.high + self.low
    }

    pub fn nearest(&self) -> f64 {
        self.high.wide() + self.low.wide()
    }

    fn radius(&self) -> T {
        raise(self.lost, self.terms)
    }

    /// Not above the true sum.
    pub fn lower(&self) -> f64 {
        add_down(self.high.wide(), add_down(self.low.wide(), -self.radius().wide()))
    }

    /// Not below the true sum.
    pub fn upper(&self) -> f64 {
        0.0 - Self { high: -self.high, low: -self.low, ..*self }.lower()
    }

    /// The distance from the other's lower end to this one's upper end. The high parts alone would hide
    /// it under the rounding of a large constant.
    pub fn above(&self, other: &Self) -> T {
        ((self.high - other.high) + (self.low - other.low)) + (self.radius() + other.radius())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn a_sum_encloses_the_truth_and_keeps_twice_the_digits() {
        let (mut sum, mut truth, mut size) = (Sum::<f32>::ZERO, 0i128, 0.0);
        for index in 0..2000 {
            let term = i128::from(mix(1, index) as i32 >> 8) << (mix(2, index) % 50);
            sum.add(term as f32);
            (truth, size) = (truth + term, size + term.abs() as f64);
            for error in [truth - sum.lower() as i128, sum.upper() as i128 - truth] {
                assert!((0.0..=1e-11 * size).contains(&(error as f64)));
            }
        }
    }
}
