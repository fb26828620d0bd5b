//! Arithmetic that knows its own rounding error, for bounds that must hold.
//!
//! In firmware each `f64` operation is a call, so the operations here are not inlined there.

use core::ops::{Add, AddAssign, Mul, Sub};

use crate::numeric::scalar::two_sum;

/// A real number that lies within `radius` of `value`. The radius stays 0 while every operation is
/// exact, so sums of integers stay integers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Enclosure {
    value: f64,
    radius: f64,
}

/// Covers the rounding of the radius itself over 2^34 operations.
const RADIUS_MARGIN: f64 = 1.0 + 1e-5;

impl Enclosure {
    pub const ZERO: Self = Self::exact(0.0);

    pub const fn exact(value: f64) -> Self {
        Self { value, radius: 0.0 }
    }

    pub const fn within(value: f64, radius: f64) -> Self {
        Self { value, radius }
    }

    /// Converts in exact pieces, since 32-bit C runtimes cannot convert an `i128`.
    pub fn from_integer(value: i128) -> Self {
        const PIECE: f64 = (1u64 << 32) as f64;
        let high = Self::exact(f64::from((value >> 96) as i32));
        [64, 32, 0].into_iter().fold(high, |sum, shift| sum * PIECE + f64::from((value >> shift) as u32))
    }

    pub fn from_count(count: u64) -> Self {
        let value = count as f64;
        Self { value, radius: if count >> f64::MANTISSA_DIGITS == 0 { 0.0 } else { value * f64::EPSILON } }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub fn is_exact(self) -> bool {
        self.radius == 0.0 || !self.value.is_finite()
    }

    /// Not above the true number.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn lower(self) -> f64 {
        if self.is_exact() { self.value } else { (self.value - self.radius * RADIUS_MARGIN).next_down() }
    }

    /// Not below the true number.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn upper(self) -> f64 {
        if self.is_exact() { self.value } else { (self.value + self.radius * RADIUS_MARGIN).next_up() }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn plus(self, other: Self) -> Self {
        let (value, error) = two_sum(self.value, other.value);
        Self { value, radius: self.radius + (other.radius + error.abs()) }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn times(self, other: Self) -> Self {
        let (a, b) = (self.value, other.value);
        let value = a * b;
        let spare_bits = |x: f64| (x.to_bits() | 1 << 52).trailing_zeros();
        let (spare_a, spare_b) = (spare_bits(a), spare_bits(b));
        let fits = spare_a == 52 || spare_b == 52 || spare_a + spare_b >= 53;
        let exact = a == 0.0 || b == 0.0 || (fits && value.is_normal());
        let mut radius = if exact { 0.0 } else { value.abs() * f64::EPSILON + f64::MIN_POSITIVE };
        let is_zero = |x: Self| x.value == 0.0 && x.is_exact();
        if !(self.is_exact() && other.is_exact() || is_zero(self) || is_zero(other)) {
            radius += self.radius * (b.abs() + other.radius) + other.radius * a.abs() + f64::MIN_POSITIVE;
        }
        Self { value, radius }
    }
}

impl From<f64> for Enclosure {
    fn from(value: f64) -> Self {
        Self::exact(value)
    }
}

impl<T: Into<Enclosure>> Add<T> for Enclosure {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        self.plus(other.into())
    }
}

impl<T: Into<Enclosure>> AddAssign<T> for Enclosure {
    #[inline]
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl<T: Into<Enclosure>> Sub<T> for Enclosure {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        let other = other.into();
        self + Self { value: -other.value, ..other }
    }
}

impl<T: Into<Enclosure>> Mul<T> for Enclosure {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        self.times(other.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_stay_exact() {
        let sum = (Enclosure::exact(3.0) + 4.0) * 20.0 - 1.5;
        assert_eq!((sum.lower(), sum.upper()), (138.5, 138.5));
        assert_eq!(Enclosure::from_integer(-5).upper(), -5.0);
        assert!(Enclosure::from_count(1 << 52).is_exact());
        assert!(Enclosure::from_count((1 << 53) + 1).upper() as u64 > 1 << 53);
    }

    #[test]
    fn results_enclose_integer_arithmetic() {
        let mut state = 1u64;
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state as i64) >> (11 + state % 50)
        };
        for _ in 0..2000 {
            let (a, b, c) = (next(), next(), next());
            let truth = i128::from(a) * i128::from(b) - i128::from(c);
            for found in [Enclosure::exact(a as f64) * b as f64 - c as f64, Enclosure::from_integer(truth)] {
                assert!(found.lower().ceil() as i128 <= truth && truth <= found.upper().floor() as i128);
            }
        }
    }

    #[test]
    fn infinity_absorbs() {
        let sum = Enclosure::exact(0.1) + f64::INFINITY + 0.2;
        assert_eq!((sum.lower(), sum.upper()), (f64::INFINITY, f64::INFINITY));
    }
}
