//! One entry of a general problem.

use super::problem::Problem;
use super::search::Point;
use super::sum::Sample;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

#[derive(Clone, Copy)]
pub(super) struct Entry<T> {
    pub target: T,
    pub weight: T,
    pub coefficient: T,
    pub lower: T,
    pub upper: T,
}

impl<T: Real> Entry<T> {
    /// How fast the entry moves with the multiplier.
    #[inline(always)]
    pub fn rate(self) -> T {
        self.coefficient / self.weight
    }

    #[inline(always)]
    pub fn moved(self, point: Point<T>) -> T {
        (self.target + point.base * self.rate()) + point.offset * self.rate()
    }

    /// NaN stays NaN, so that it cannot pass for a bound.
    #[inline(always)]
    pub fn clamp(self, value: T) -> T {
        smaller(self.upper, larger(self.lower, value))
    }

    /// Where the entry ends up as the multiplier goes to the infinity with the sign of `direction`.
    #[inline(always)]
    pub fn corner(self, direction: T) -> T {
        let push = self.coefficient * direction;
        self.clamp(self.target + only_if(push > T::ZERO, T::INFINITY) - only_if(push < T::ZERO, T::INFINITY))
    }

    #[inline(always)]
    pub fn share(self, value: T, moves: bool) -> Sample<T> {
        let (sum, slope) = (self.coefficient * value, self.coefficient * self.rate());
        Sample { sum, magnitude: sum.abs(), slope: only_if(moves, slope) }
    }

    #[inline(always)]
    pub fn term(self, point: Point<T>) -> Sample<T> {
        let moved = self.moved(point);
        self.share(self.clamp(moved), self.clamp(moved) == moved)
    }

    /// 0, or not finite for invalid values that would leave the term itself finite.
    #[inline(always)]
    pub fn poison(self) -> T {
        let signs = only_if(self.weight <= T::ZERO, T::INFINITY);
        let order = if self.lower <= self.upper { T::ZERO } else { T::INFINITY };
        (signs + order) + (self.target * T::ZERO + self.weight * T::ZERO)
    }
}

/// A mask in vector code, where a choice between two computed values tends to become a branch.
#[inline(always)]
pub(super) fn only_if<T: Real>(condition: bool, value: T) -> T {
    if condition { value } else { T::ZERO }
}

impl<T: Real> Problem<'_, T> {
    #[inline(always)]
    pub(super) fn entry(&self, target: T, index: usize) -> Entry<T> {
        let (weight, coefficient) = (self.weights.at(index), self.coefficients.at(index));
        Entry { target, weight, coefficient, lower: self.lower.at(index), upper: self.upper.at(index) }
    }
}

/// A function of an entry. Behind `dyn Fn`, each would be compiled twice.
pub(super) trait Rule<T, R> {
    fn apply(&self, entry: Entry<T>) -> R;
}

impl<T, R, F: Fn(Entry<T>) -> R> Rule<T, R> for F {
    fn apply(&self, entry: Entry<T>) -> R {
        self(entry)
    }
}

/// Lets several passes share one loop, which saves flash where there is no vector code to lose.
pub(super) fn indirect<T, R>(rule: &dyn Rule<T, R>) -> impl Fn(Entry<T>) -> R + Copy {
    move |entry| rule.apply(entry)
}
