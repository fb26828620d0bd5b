//! The floating-point types that the continuous solvers work in.

use core::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

/// `f32` or `f64`. It is sealed, and the items of its supertrait are no part of the interface.
pub trait Real: Float {}

pub trait Float:
    bytemuck::Pod
    + Send
    + Sync
    + PartialOrd
    + Into<f64>
    + From<f32>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    const ZERO: Self;
    const ONE: Self;
    const EPSILON: Self;
    const INFINITY: Self;
    const NEG_INFINITY: Self;
    /// Eight zeros and eight ones, to read masks from.
    const STEP: &'static [Self; 16];
    const MIN_POSITIVE: Self;
    const MAX: Self;
    /// The largest finite cost. Sums of such costs do not overflow, so `+inf` always means forbidden.
    const MAX_COST: Self;
    /// The relative gap of a budget that names none.
    const USUAL_GAP: f64;

    /// The nearest value.
    fn narrow(value: f64) -> Self;
    fn abs(self) -> Self;
    fn is_finite(self) -> bool;
    fn is_nan(self) -> bool;
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;

    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }
}

macro_rules! real {
    ($type:ident, $max_cost:literal, $usual_gap:literal) => {
        impl Real for $type {}

        impl Float for $type {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const EPSILON: Self = $type::EPSILON;
            const INFINITY: Self = $type::INFINITY;
            const NEG_INFINITY: Self = $type::NEG_INFINITY;
            const STEP: &'static [Self; 16] =
                &[0., 0., 0., 0., 0., 0., 0., 0., 1., 1., 1., 1., 1., 1., 1., 1.];
            const MIN_POSITIVE: Self = $type::MIN_POSITIVE;
            const MAX: Self = $type::MAX;
            const MAX_COST: Self = $max_cost;
            const USUAL_GAP: f64 = $usual_gap;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $type::abs(self)
            }

            #[inline(always)]
            fn is_finite(self) -> bool {
                $type::is_finite(self)
            }

            #[inline(always)]
            fn is_nan(self) -> bool {
                $type::is_nan(self)
            }

            #[inline]
            fn sqrt(self) -> Self {
                libm::Libm::<$type>::sqrt(self)
            }

            #[inline]
            fn exp(self) -> Self {
                libm::Libm::<$type>::exp(self)
            }

            #[inline]
            fn ln(self) -> Self {
                libm::Libm::<$type>::log(self)
            }
        }
    };
}
real!(f32, 1e30, 1e-3);
real!(f64, 1e290, 1e-6);
