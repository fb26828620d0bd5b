//! Which numbers may be costs, and what is worth knowing about a set of them.

use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::{HAS_VECTORS, keep_lanes_together};

const TOO_LARGE: Error = Error::new(
    ErrorKind::Argument,
    cause!("a finite cost may be at most 1e30 in size, or 1e290 in double; only +inf forbids"),
);

#[derive(Clone, Copy)]
pub(crate) struct Summary<T> {
    /// The range of the finite costs. It is empty if there are none.
    pub low: T,
    pub high: T,
    /// Whether any is infinite.
    pub hard: bool,
    /// Whether the finite ones are integers.
    pub whole: bool,
}

impl<T: Real> Summary<T> {
    pub const NOTHING: Self = Self { low: T::INFINITY, high: T::NEG_INFINITY, hard: false, whole: true };

    /// Of costs that include 0 and go up to `high`.
    pub fn up_to(high: T) -> Self {
        Self { low: T::ZERO, high, hard: false, whole: is_whole(high) }
    }

    /// With a NaN or `-inf` among the costs, `low` is `-inf`.
    pub fn of(costs: &[T]) -> Self {
        const WIDTH: usize = if HAS_VECTORS { 4 } else { 1 };
        let [mut low, mut high, mut highest] =
            [[T::INFINITY; WIDTH], [T::NEG_INFINITY; WIDTH], [T::NEG_INFINITY; WIDTH]];
        let mut take = |lane: usize, cost: T| {
            low[lane] = smaller(larger(cost, T::NEG_INFINITY), low[lane]);
            high[lane] = larger(if cost < T::INFINITY { cost } else { T::NEG_INFINITY }, high[lane]);
            highest[lane] = larger(cost, highest[lane]);
        };
        let (blocks, rest) = costs.as_chunks::<WIDTH>();
        for block in blocks {
            keep_lanes_together();
            (0..WIDTH).for_each(|lane| take(lane, block[lane]));
        }
        rest.iter().for_each(|&cost| take(0, cost));
        Self {
            low: low.into_iter().fold(T::INFINITY, smaller),
            high: high.into_iter().fold(T::NEG_INFINITY, larger),
            hard: highest.contains(&T::INFINITY),
            whole: costs.iter().all(|&cost| is_whole(cost)),
        }
    }

    pub fn join(self, other: Self) -> Self {
        let (low, high) = (smaller(self.low, other.low), larger(self.high, other.high));
        Self { low, high, hard: self.hard || other.hard, whole: self.whole && other.whole }
    }

    /// Refuses a weight that takes these costs out of range.
    pub fn check_weight(self, weight: T) -> Result<()> {
        require(!weight.is_nan(), ErrorKind::NotANumber, cause!("a weight is NaN"))?;
        let size = larger(larger(-self.low, self.high), T::ZERO);
        let fits = weight.abs() <= T::MAX_COST && size * weight.abs() <= T::MAX_COST;
        require(
            fits,
            ErrorKind::Argument,
            cause!("a weight times a cost may be at most 1e30, or 1e290 in double"),
        )
    }
}

pub(crate) fn is_whole<T: Real>(value: T) -> bool {
    // From here up there are no fractions, so adding it rounds to an integer.
    let coarse = T::ONE / T::EPSILON;
    value.abs() >= coarse || (value.abs() + coarse) - coarse == value.abs()
}

pub(crate) fn check_costs<T: Real>(costs: &[T]) -> Result<Summary<T>> {
    let summary = Summary::of(costs);
    if summary.low >= -T::MAX_COST && summary.high <= T::MAX_COST {
        return Ok(summary);
    }
    let is_valid = |cost: T| cost.abs() <= T::MAX_COST || cost == T::INFINITY;
    let index = costs.iter().position(|&cost| !is_valid(cost)).unwrap_or(0);
    let is_nan = costs.get(index).is_some_and(|cost| cost.is_nan());
    Err(if is_nan { Error::new(ErrorKind::NotANumber, cause!("a cost is NaN")) } else { TOO_LARGE }.at(index))
}

/// False for `+inf` and NaN. A comparison with infinity would compile to AVX's `vcmpneq_oq`, which
/// valgrind gets wrong for NaN.
#[inline(always)]
pub(crate) fn is_allowed<T: Real>(value: T) -> bool {
    let two = T::ONE + T::ONE;
    value < (two - T::EPSILON) * (two / T::MIN_POSITIVE)
}

/// A forbidden state stays forbidden at any weight.
#[inline(always)]
pub(crate) fn weighted<T: Real>(weight: T, entry: T) -> T {
    if entry < T::INFINITY { weight * entry } else { entry }
}
