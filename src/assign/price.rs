//! The numbers that prices and distances are kept in: the costs' own type, or twice its digits.

use core::cmp::Ordering;
use core::ops::{Add, Sub};

use bytemuck::{Pod, Zeroable};

use crate::numeric::real::Real;
use crate::numeric::scalar::{smaller, two_sum};

/// Arithmetic on an infinite price may give NaN, so code asks only whether a result is below another.
pub(crate) trait Price<T: Real>: Pod + PartialOrd + Add<Output = Self> + Sub<Output = Self> {
    fn of(cost: T) -> Self;

    fn widen(self) -> DoubleWord<T>;

    fn narrow_from(wide: DoubleWord<T>) -> Self;

    /// False only if `cost - self` is certainly above `rival`.
    fn may_undercut(self, cost: T, rival: DoubleWord<T>) -> bool;

    /// A quick test that is false only if `base + cost - self` is above one of the `limits`.
    #[inline(always)]
    fn may_come_within(self, _base: Self, _cost: T, _limits: [Self; 2]) -> bool {
        true
    }

    #[inline(always)]
    fn is_below_infinity(self) -> bool {
        self < Self::of(T::INFINITY)
    }
}

impl<T: Real> Price<T> for T {
    #[inline(always)]
    fn of(cost: T) -> Self {
        cost
    }

    #[inline(always)]
    fn widen(self) -> DoubleWord<T> {
        DoubleWord::of(self)
    }

    #[inline(always)]
    fn narrow_from(wide: DoubleWord<T>) -> Self {
        wide.high()
    }

    /// Rounding keeps order.
    #[inline(always)]
    fn may_undercut(self, cost: T, rival: DoubleWord<T>) -> bool {
        cost - self <= rival.high()
    }
}

/// The sum of a float and of what rounding to that float left over (Dekker, 1971). It holds a small
/// cost beside a huge penalty.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct DoubleWord<T>(pub [T; 2]);

impl<T: Real> DoubleWord<T> {
    #[inline(always)]
    pub fn high(self) -> T {
        self.0[0]
    }

    #[inline(always)]
    pub fn low(self) -> T {
        self.0[1]
    }

    /// Exact.
    #[inline(always)]
    pub fn sum(a: T, b: T) -> Self {
        Self(two_sum(a, b).into())
    }

    /// `cost - self`, rounded down and rounded up.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn taken_from(self, cost: T) -> [Self; 2] {
        let first = Self::sum(cost, -self.high());
        if self.low() == T::ZERO {
            return [first; 2];
        }
        let (low, lost) = two_sum(first.low(), -self.low());
        // A sum that rounds is a normal number, so this is at least a step.
        let step = if lost == T::ZERO { T::ZERO } else { low.abs() * T::EPSILON };
        [Self::sum(first.high(), low - step), Self::sum(first.high(), low + step)]
    }

    /// How far this lies above `least`, rounded up.
    pub fn excess(self, least: Self) -> T {
        let (high, low) = (self.high() - least.high(), self.low() - least.low());
        (high + low) + (high.abs() + low.abs()) * (T::EPSILON * T::from(4.0))
    }

    /// The greatest `f64` that is not above it.
    pub fn floor(self) -> f64 {
        let (sum, lost) = two_sum(self.high().wide(), self.low().wide());
        if lost < 0.0 { sum.next_down() } else { sum }
    }
}

impl<T: Real> Price<T> for DoubleWord<T> {
    #[inline(always)]
    fn of(cost: T) -> Self {
        Self([cost, T::ZERO])
    }

    #[inline(always)]
    fn widen(self) -> Self {
        self
    }

    #[inline(always)]
    fn narrow_from(wide: Self) -> Self {
        wide
    }

    #[inline(always)]
    fn may_undercut(self, cost: T, rival: Self) -> bool {
        self.may_come_within(Self::of(T::ZERO), cost, [rival; 2])
    }

    #[inline(always)]
    fn may_come_within(self, base: Self, cost: T, [a, b]: [Self; 2]) -> bool {
        let margin = (cost.abs() + self.high().abs() + base.high().abs()) * (T::EPSILON * T::from(4.0));
        base.high() + (cost - self.high()) - margin <= smaller(a.high(), b.high())
    }
}

impl<T: Real> PartialOrd for DoubleWord<T> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.high(), self.low()).partial_cmp(&(other.high(), other.low()))
    }
}

impl<T: Real> Add for DoubleWord<T> {
    type Output = Self;

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add(self, other: Self) -> Self {
        let (high, lost) = two_sum(self.high(), other.high());
        Self::sum(high, lost + (self.low() + other.low()))
    }
}

impl<T: Real> Sub for DoubleWord<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + Self([-other.high(), -other.low()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn directed_rounding_encloses_integer_arithmetic() {
        let exact = |number: DoubleWord<f32>| number.high() as i128 + number.low() as i128;
        for index in 0..5000 {
            let draw = |seed| (i128::from(mix(seed, index) as i32) << (mix(seed + 9, index) % 70)) as f32;
            let (price, cost) = (DoubleWord::sum(draw(1), draw(2)), draw(3));
            let [down, up] = price.taken_from(cost);
            assert!((exact(down)..=exact(up)).contains(&(cost as i128 - exact(price))));
            assert!(up.excess(price) as i128 >= exact(up) - exact(price));
            assert!(price.may_undercut(cost, up));
            assert!(price.floor() as i128 <= exact(price));
            assert_eq!(up < price, exact(up) < exact(price));
        }
    }
}
