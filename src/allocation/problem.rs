//! The description of an allocation, and the checks on it.

use core::ffi::CStr;

use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::numeric::real::Real;
use crate::project::Values;

/// The most rows that an allocation may have.
pub const MAX_ROWS: usize = 16;
/// The bounds on the rounding of sums hold for this many terms in `f32`.
const MAX_ENTRIES: usize = 1 << 20;

/// The shape of an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    pub(super) rows: usize,
    pub(super) entries: usize,
}

impl Spec {
    /// From 1 to [`MAX_ROWS`] rows, such as forces and torques, and from 1 to 2^20 entries, such as thrusters.
    pub const fn new(rows: usize, entries: usize) -> Self {
        Self { rows, entries }
    }

    pub(super) fn check(&self) -> Result<()> {
        let within = |count, most, message| require((1..=most).contains(&count), ErrorKind::Size, message);
        within(self.rows, MAX_ROWS, cause!("an allocation has from 1 to 16 rows"))?;
        within(self.entries, MAX_ENTRIES, cause!("an allocation has from 1 to 2^20 entries"))
    }
}

/// All of an allocation but its demands. It starts with hard rows, no bounds, weights of 1 and targets of 0.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Problem<'a, T> {
    pub(super) coefficients: &'a [T],
    pub(super) row_weights: Values<'a, T>,
    pub(super) weights: Values<'a, T>,
    pub(super) targets: Values<'a, T>,
    pub(super) lower: Values<'a, T>,
    pub(super) upper: Values<'a, T>,
}

/// What an input must be, and what to say of a wrong length, of a NaN, and of a value out of range.
struct Rule<T> {
    least: T,
    most: T,
    causes: &'static [&'static CStr; 3],
}

macro_rules! causes {
    ($($words:literal),*) => { const { &[$(cause!($words)),*] } };
}

impl<'a, T: Real> Problem<'a, T> {
    /// The rows `a_r`, one after another, each with a finite coefficient for every entry.
    pub fn new(coefficients: &'a [T]) -> Self {
        Self {
            coefficients,
            row_weights: Values::Shared(T::INFINITY),
            weights: Values::Shared(T::ONE),
            targets: Values::Shared(T::ZERO),
            lower: Values::Shared(T::NEG_INFINITY),
            upper: Values::Shared(T::INFINITY),
        }
    }

    /// The weights `v` of the rows. `+inf` makes a row hard, and 0 leaves it out.
    pub fn row_weights(self, row_weights: impl Into<Values<'a, T>>) -> Self {
        Self { row_weights: row_weights.into(), ..self }
    }

    /// The weights `w` of the entries, positive and finite.
    pub fn weights(self, weights: impl Into<Values<'a, T>>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// The finite values `m` that the entries would rather have.
    pub fn targets(self, targets: impl Into<Values<'a, T>>) -> Self {
        Self { targets: targets.into(), ..self }
    }

    /// The lower bounds `l`, which may be `-inf`.
    pub fn lower(self, lower: impl Into<Values<'a, T>>) -> Self {
        Self { lower: lower.into(), ..self }
    }

    /// The upper bounds `u`, which may be `+inf`, or equal to the lower.
    pub fn upper(self, upper: impl Into<Values<'a, T>>) -> Self {
        Self { upper: upper.into(), ..self }
    }

    pub(super) fn check(&self, Spec { rows, entries }: Spec, demands: &[T]) -> Result<()> {
        let (top, infinity) = (T::MAX, T::INFINITY);
        let check = |values, length, least, most, causes| Rule { least, most, causes }.check(values, length);
        let causes = causes!(
            "there must be a coefficient for each row and entry",
            "a coefficient is NaN",
            "a coefficient is infinite"
        );
        check(self.coefficients.into(), rows * entries, -top, top, causes)?;
        let causes =
            causes!("there must be a demand for each row", "a demand is NaN", "a demand is infinite");
        check(demands.into(), rows, -top, top, causes)?;
        let causes = causes!(
            "there must be a row weight for each row",
            "a row weight is NaN",
            "a row weight is negative"
        );
        check(self.row_weights, rows, T::ZERO, infinity, causes)?;
        let causes = causes!(
            "there must be a weight for each entry",
            "a weight is NaN",
            "a weight is not positive and finite, or is subnormal"
        );
        check(self.weights, entries, T::MIN_POSITIVE, top, causes)?;
        let causes =
            causes!("there must be a target for each entry", "a target is NaN", "a target is infinite");
        check(self.targets, entries, -top, top, causes)?;
        let causes = causes!(
            "there must be a lower bound for each entry",
            "a lower bound is NaN",
            "a lower bound is +inf"
        );
        check(self.lower, entries, -infinity, top, causes)?;
        let causes = causes!(
            "there must be an upper bound for each entry",
            "an upper bound is NaN",
            "an upper bound is -inf"
        );
        check(self.upper, entries, -top, infinity, causes)?;
        match (0..entries).find(|&index| self.lower.at(index) > self.upper.at(index)) {
            Some(index) => {
                Err(Error::new(ErrorKind::Argument, cause!("a lower bound is above its upper bound"))
                    .at(index))
            }
            None => Ok(()),
        }
    }
}

impl<T: Real> Rule<T> {
    #[cfg_attr(target_os = "none", inline(never))]
    fn check(&self, values: Values<T>, length: usize) -> Result<()> {
        let &[wrong_length, not_a_number, out_of_range] = self.causes;
        let values = match &values {
            Values::Shared(value) => core::slice::from_ref(value),
            Values::Each(values) if values.len() == length => values,
            Values::Each(_) => return Err(Error::new(ErrorKind::Buffer, wrong_length).needing(length)),
        };
        match values.iter().enumerate().find(|(_, value)| !(self.least..=self.most).contains(value)) {
            Some((index, value)) if value.is_nan() => {
                Err(Error::new(ErrorKind::NotANumber, not_a_number).at(index))
            }
            Some((index, _)) => Err(Error::new(ErrorKind::Argument, out_of_range).at(index)),
            None => Ok(()),
        }
    }
}
