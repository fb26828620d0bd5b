//! The description of a general projection.

pub use crate::api::values::Values;
use crate::numeric::real::Real;

/// Which bounds an entry of an answer lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Active {
    /// It lies strictly between them.
    Neither,
    /// It equals its lower bound.
    Lower,
    /// It equals its upper bound.
    Upper,
    /// The two bounds are equal.
    Both,
}

/// The set to project onto, and the weights of the distance. It starts with no bounds, and with
/// weights and coefficients of 1.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Problem<'a, T> {
    pub(super) weights: Values<'a, T>,
    pub(super) coefficients: Values<'a, T>,
    pub(super) lower: Values<'a, T>,
    pub(super) upper: Values<'a, T>,
    pub(super) low: T,
    pub(super) high: T,
}

impl<'a, T: Real> Problem<'a, T> {
    /// The constraint `sum s_i x_i = total`.
    pub fn equal_to(total: T) -> Self {
        Self::between(total, total)
    }

    /// The constraint `low <= sum s_i x_i <= high`. Either side may be open, at infinity.
    pub fn between(low: T, high: T) -> Self {
        let (one, lower, upper) =
            (Values::Shared(T::ONE), Values::Shared(-T::INFINITY), Values::Shared(T::INFINITY));
        Self { weights: one, coefficients: one, lower, upper, low, high }
    }

    /// The weights `w`, positive and finite.
    pub fn weights(self, weights: impl Into<Values<'a, T>>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// The coefficients `s`, finite, of any sign or zero.
    pub fn coefficients(self, coefficients: impl Into<Values<'a, T>>) -> Self {
        Self { coefficients: coefficients.into(), ..self }
    }

    /// The lower bounds `l`, which may be `-inf`.
    pub fn lower(self, lower: impl Into<Values<'a, T>>) -> Self {
        Self { lower: lower.into(), ..self }
    }

    /// The upper bounds `u`, which may be `+inf`, or equal to the lower.
    pub fn upper(self, upper: impl Into<Values<'a, T>>) -> Self {
        Self { upper: upper.into(), ..self }
    }

    /// The bounds that each entry of an `answer` to this problem lies on.
    pub fn active(&self, answer: &[T]) -> impl Iterator<Item = Active> {
        answer.iter().enumerate().map(|(index, &value)| {
            // The answer may be longer than the bounds.
            let is_on = |bounds| match bounds {
                Values::Shared(bound) => value == bound,
                Values::Each(bounds) => bounds.get(index) == Some(&value),
            };
            match (is_on(self.lower), is_on(self.upper)) {
                (false, false) => Active::Neither,
                (true, false) => Active::Lower,
                (false, true) => Active::Upper,
                (true, true) => Active::Both,
            }
        })
    }
}
