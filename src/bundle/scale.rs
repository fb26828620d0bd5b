//! How much `f` varies around the best point. Near an optimum of 0, where a relative gap means nothing,
//! that stands in for the size of the objective's terms.

use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::norm;

/// The rise is that of the steepest direction, so until a method stalls only this share of it counts.
const RISE_SHARE: f32 = 1e-4;

#[derive(Clone, Copy)]
pub(crate) struct LocalScale<T> {
    /// The largest norm of a point so far, up to 1. It gives a size to a best point near 0.
    extent: T,
    /// The norm of the subgradient at the best point.
    slope: T,
    /// The highest value within `extent` of the best point, which does not vanish at a smooth minimum,
    /// and how far the best point has moved since that was reset.
    highest: T,
    travel: T,
}

impl<T: Real> LocalScale<T> {
    pub const NEW: Self = Self { extent: T::ZERO, slope: T::ZERO, highest: T::NEG_INFINITY, travel: T::ZERO };

    /// Notes a reply, whose point is at a `distance` from the best one before it, where `f` was `before`.
    pub fn note(
        &mut self,
        (point, value, subgradient): (&[T], T, &[T]),
        (distance, before): (T, T),
        is_best: bool,
    ) {
        self.extent = smaller(larger(self.extent, norm(point)), T::ONE);
        if is_best {
            (self.slope, self.travel) = (norm(subgradient), self.travel + distance);
        }
        if self.travel > T::from(4.0) * self.extent {
            (self.highest, self.travel) = (value, T::ZERO);
        }
        if distance <= T::from(2.0) * self.extent {
            self.highest = larger(self.highest, larger(value, before));
        }
    }

    /// The size of the terms at the `best` point, where `f` is `value`.
    pub fn magnitude(&self, best: &[T], value: T) -> T {
        value.abs()
            + larger(self.slope * larger(norm(best), self.extent), T::from(RISE_SHARE) * self.rise(value))
    }

    /// How much `f` rises around the best point, where it is `value`.
    pub fn rise(&self, value: T) -> T {
        self.highest - value
    }
}
