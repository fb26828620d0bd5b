//! Operations on runs of costs. One pass checks them and finds the least.

use core::ffi::CStr;

use crate::error::{Error, ErrorKind, Result, cause};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::{HAS_VECTORS, keep_lanes_together};

/// Refuses an array whose length is not the one `needed`.
#[inline(always)]
pub(super) fn check_length(length: usize, needed: usize, cause: &'static CStr) -> Result<()> {
    if length == needed { Ok(()) } else { Err(Error::new(ErrorKind::Buffer, cause).needing(needed)) }
}

/// What a refusal says of an array: for a NaN, and for a value out of range.
pub(super) type Causes = [&'static CStr; 2];
pub(super) const COSTS: &Causes =
    &[cause!("a frame's cost is NaN"), cause!("a frame's cost is -inf or too large; +inf forbids")];
pub(super) const START: &Causes =
    &[cause!("a cost in start is NaN"), cause!("a cost in start is -inf or too large; +inf forbids")];
pub(super) const TRANSITIONS: &Causes =
    &[cause!("a transition is NaN"), cause!("a transition is -inf or too large; +inf forbids")];

/// Refuses an array with a cost that is not valid.
#[inline(never)]
pub(super) fn check_costs<T: Real>(costs: &[T], causes: &Causes) -> Result<()> {
    if is_valid(least_marked(costs)) { Ok(()) } else { Err(refusal(costs, 0, causes)) }
}

/// Names the first of `costs` that is not valid. They lie at `first` in the caller's array.
#[cold]
#[inline(never)]
pub(super) fn refusal<T: Real>(costs: &[T], first: usize, causes: &Causes) -> Error {
    let index = costs.iter().take_while(|&&cost| is_valid(marked(cost))).count();
    let error = match costs.get(index) {
        Some(cost) if cost.is_nan() => Error::new(ErrorKind::NotANumber, causes[0]),
        _ => Error::new(ErrorKind::Argument, causes[1]),
    };
    error.at(first + index)
}

/// The cost, or `-inf` if it is NaN or too large, so that a minimum keeps the fault.
#[inline(always)]
pub(super) fn marked<T: Real>(cost: T) -> T {
    if (cost <= T::MAX_COST) | (cost == T::INFINITY) { cost } else { T::NEG_INFINITY }
}

/// Whether the least of some [`marked`] costs shows that all were valid.
#[inline(always)]
pub(super) fn is_valid<T: Real>(least: T) -> bool {
    least >= -T::MAX_COST
}

/// The least of the [`marked`] costs.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn least_marked<T: Real>(costs: &[T]) -> T {
    least_by(costs, marked)
}

/// The least `key` of the values; `+inf` if there are none.
#[inline(always)]
pub(super) fn least_by<T: Real>(values: &[T], key: impl Fn(T) -> T) -> T {
    match values.len() {
        16.. if HAS_VECTORS => least_in_blocks::<T, 16>(values, key),
        4.. if HAS_VECTORS => least_in_blocks::<T, 4>(values, key),
        _ => values.iter().fold(T::INFINITY, |least, &value| smaller(key(value), least)),
    }
}

/// The last block overlaps the others, so there is no remainder.
#[inline(always)]
fn least_in_blocks<T: Real, const N: usize>(values: &[T], key: impl Fn(T) -> T) -> T {
    let mut least = values.last_chunk().copied().unwrap_or([T::INFINITY; N]);
    for lane in &mut least {
        *lane = key(*lane);
    }
    for block in values.split_last().map_or(values, |(_, rest)| rest).as_chunks::<N>().0 {
        keep_lanes_together();
        for lane in 0..N {
            least[lane] = smaller(least[lane], key(block[lane]));
        }
    }
    least_lane(least)
}

/// The least of 1, 2, 4, 8 or 16 values, by halves. As a loop, this would go through memory.
#[inline(always)]
pub(super) fn least_lane<T: Real, const N: usize>(lanes: [T; N]) -> T {
    fold::<T, N, 1>(fold::<T, N, 2>(fold::<T, N, 4>(fold::<T, N, 8>(lanes))))[0]
}

#[inline(always)]
fn fold<T: Real, const N: usize, const HALF: usize>(lanes: [T; N]) -> [T; N] {
    let mut folded = lanes;
    if HALF < N {
        for lane in 0..HALF {
            folded[lane] = smaller(lanes[lane], lanes[lane + HALF]);
        }
    }
    folded
}

/// The bits of a float, in the low end.
#[inline(always)]
pub(super) fn to_bits<T: Real>(value: T) -> u64 {
    bytemuck::try_cast::<T, u32>(value).map_or_else(|_| value.wide().to_bits(), u64::from)
}

#[inline(always)]
pub(super) fn from_bits<T: Real>(bits: u64) -> T {
    bytemuck::try_cast(bits as u32).unwrap_or_else(|_| T::narrow(f64::from_bits(bits)))
}
