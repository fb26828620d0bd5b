//! How much `f` varies around the best point. Near an optimum of 0, where a relative gap means nothing,
//! that stands in for the size of the objective's terms.

use crate::api::budget::NEAR_ZERO;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{dot, dot_error, norm};

/// The rise is that of the steepest direction, so until a method stalls only this share of it counts.
const RISE_SHARE: f32 = 1e-4;
/// A minimum counts as smooth once the slope explains less than this share of the rise.
const SMOOTH_SHARE: f32 = 1e-2;
/// The highest power of the distance as which `f` may grow from the origin. It is `g . x / f(x)`.
const MAX_DEGREE: f32 = 16.0;

#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// The size of the objective's terms at the best point.
    pub near: f64,
    /// Their size as far out as the trial points, which sets the rounding error of the cuts.
    pub wide: f64,
    /// How much `f` rises that far out.
    pub rise: f64,
    /// Whether the best reply fits an optimum of 0, and not merely one that is small beside `wide`.
    pub may_be_zero: bool,
    /// Whether that optimum seems to be at the origin, as far as cuts from so far out can tell.
    pub is_at_origin: bool,
    /// Whether the next point should test that.
    pub needs_look: bool,
}

impl Sizes {
    pub const NEW: Self =
        Self { near: 0.0, wide: 0.0, rise: 0.0, may_be_zero: false, is_at_origin: false, needs_look: false };
}

#[derive(Clone, Copy)]
pub(crate) struct LocalScale<T> {
    /// The largest norm of a point so far, up to 1. A trial step sets it, so the optimum may be far smaller.
    extent: T,
    /// The norm of the subgradient at the best point, and its product with that point.
    slope: T,
    radial: T,
    /// Whether every reply allows that `f` is least at the origin, and 0 there.
    fits_origin: bool,
    /// Whether the start is not the origin, and how many points have since been taken to test that fit.
    starts_away: bool,
    pub looks: u8,
    /// The highest value within `extent` of the best point, which does not vanish at a smooth minimum,
    /// and how far the best point has moved since that was reset.
    highest: T,
    travel: T,
}

impl<T: Real> LocalScale<T> {
    pub const NEW: Self = Self {
        extent: T::ZERO,
        slope: T::ZERO,
        radial: T::ZERO,
        fits_origin: true,
        starts_away: false,
        looks: 0,
        highest: T::NEG_INFINITY,
        travel: T::ZERO,
    };

    /// Notes a reply, whose point is at a `distance` from the best one before it, where `f` was `before`.
    pub fn note(
        &mut self,
        (point, value, subgradient): (&[T], T, &[T]),
        (distance, before): (T, T),
        is_best: bool,
    ) {
        self.starts_away |= self.extent == T::ZERO && point.iter().any(|&entry| entry != T::ZERO);
        self.extent = smaller(larger(self.extent, norm(point)), T::ONE);
        let radial = dot(subgradient, point);
        // Such an `f` has `g . x >= f(x)`. The half allows for the oracle's rounding.
        self.fits_origin &= T::ZERO <= value && T::from(0.5) * value <= radial;
        if is_best {
            (self.slope, self.travel) = (norm(subgradient), self.travel + distance);
            self.radial = radial;
        }
        if self.travel > T::from(4.0) * self.extent {
            (self.highest, self.travel) = (value, T::ZERO);
        }
        if distance <= T::from(2.0) * self.extent {
            self.highest = larger(self.highest, larger(value, before));
        }
    }

    /// The sizes at the `best` point, where `f` is `value`.
    pub fn sizes(&self, best: &[T], value: T, objective: T) -> Sizes {
        let terms =
            |length: T, rise: T| value.abs() + larger(self.slope * length, T::from(RISE_SHARE) * rise);
        let (length, rise) = (norm(best), larger(self.highest - value, T::ZERO));
        let share = smaller(length / self.extent, T::ONE);
        let near_rise = rise * share * share;
        let local = terms(length, near_rise);
        let is_small = -T::from(8.0) * dot_error::<T>(best.len()) * local <= objective
            && objective <= T::narrow(T::USUAL_GAP) * larger(local, T::from(0.1) * near_rise);

        let wide = larger(local, terms(self.extent, rise));
        // Even a slope of 0 has a norm, which allows for underflow. With no penalty, it proves a minimum.
        let underflow = T::MIN_POSITIVE.sqrt() / T::EPSILON;
        let is_flat = self.slope <= smaller(underflow, T::EPSILON * T::EPSILON * rise)
            && objective <= value + underflow;

        // Toward an optimum of 0 at the origin, all local sizes shrink with the value, so they need a floor.
        // A start elsewhere gives it a length, once the origin and a step down from it have been tried.
        let nears_origin = self.fits_origin && self.radial <= T::from(MAX_DEGREE) * value;
        let floor = if self.looks >= 2 { self.extent } else { T::EPSILON * self.extent };
        let is_smooth = self.slope * self.extent <= T::from(SMOOTH_SHARE) * rise;
        let is_close = is_smooth || value <= T::narrow(NEAR_ZERO * T::USUAL_GAP) * wide;
        let length = if nears_origin { larger(length, floor) } else { length };
        Sizes {
            near: terms(length, if is_flat { rise } else { near_rise }).wide(),
            wide: larger(wide, underflow).wide(),
            rise: rise.wide(),
            may_be_zero: nears_origin || is_small || is_flat,
            is_at_origin: nears_origin && share <= T::EPSILON.sqrt(),
            needs_look: nears_origin && is_close && self.starts_away && self.looks < 2,
        }
    }
}
