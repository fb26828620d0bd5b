//! The types that a cell's costs come in, and their conversion to message units.

use bytemuck::Pod;

use super::message::Message;
use super::spec::CostType;
use crate::error::{ErrorKind, Result, cause, require};
use crate::numeric::scalar::{power_of_two, smaller};
use crate::numeric::simd::Lanes;

/// `u8`, `u16` or `f32`.
pub trait Cost: Conversion {
    /// The same type as a value, for a [`Spec`](crate::grid::Spec).
    const TYPE: CostType;
}

impl CostType {
    pub(crate) fn require<C: Cost>(self) -> Result<()> {
        require(self == C::TYPE, ErrorKind::State, cause!("the grid was set up for another type of cost"))
    }
}

pub trait Conversion: Pod + PartialOrd + Into<f32> + Into<f64> {
    /// The cost that forbids a label, where costs can.
    const FORBIDDEN: Self;
    /// The lowest cost that is accepted.
    const LOWEST: Self;

    type Scale: Copy;

    /// Prepares a multiplication by `2^exponent`.
    fn scale<M: Message>(exponent: i32) -> Self::Scale;

    /// `self - base` in message units, rounded down and clipped to the ceiling.
    fn units<M: Message>(self, base: Self, scale: Self::Scale) -> M;

    /// The value of an integer cost.
    fn to_u32(self) -> u32;
}

/// Turns one step's costs into message units.
#[derive(Clone, Copy)]
pub(crate) struct Converter<C: Cost> {
    pub base: Lanes<C>,
    pub scale: C::Scale,
}

impl<C: Cost> Converter<C> {
    #[inline(always)]
    pub fn units<M: Message>(&self, costs: &Lanes<C>) -> Lanes<M> {
        costs.zip(self.base, |cost, base| cost.units(base, self.scale))
    }
}

macro_rules! integer_cost {
    ($type:ty, $name:ident) => {
        impl Cost for $type {
            const TYPE: CostType = CostType::$name;
        }

        impl Conversion for $type {
            const FORBIDDEN: Self = Self::MAX;
            const LOWEST: Self = 0;

            /// The difference that reaches the ceiling, and the shift.
            type Scale = (Self, u32);

            #[inline(always)]
            fn scale<M: Message>(exponent: i32) -> Self::Scale {
                // A unit above 1 takes a weight above 2^54, which these costs cannot sway.
                let Ok(shift) = u32::try_from(exponent.min(M::WIDTH.bits_in_use())) else { return (0, 0) };
                (Self::try_from(M::WIDTH.ceiling() >> shift).unwrap_or(Self::MAX), shift)
            }

            #[inline(always)]
            fn units<M: Message>(self, base: Self, (limit, shift): Self::Scale) -> M {
                M::narrow(smaller(self.wrapping_sub(base), limit).into()) << shift
            }

            #[inline(always)]
            fn to_u32(self) -> u32 {
                self.into()
            }
        }
    };
}
integer_cost!(u8, U8);
integer_cost!(u16, U16);

impl Cost for f32 {
    const TYPE: CostType = CostType::F32;
}

impl Conversion for f32 {
    const FORBIDDEN: Self = Self::INFINITY;
    // Subtracting this from `f32::MAX` does not overflow.
    const LOWEST: Self = -1e30;

    type Scale = f32;

    #[inline(always)]
    fn scale<M: Message>(exponent: i32) -> f32 {
        power_of_two(exponent) as f32
    }

    #[inline(always)]
    fn units<M: Message>(self, base: Self, scale: f32) -> M {
        M::from_difference(self, base, scale)
    }

    #[inline(always)]
    fn to_u32(self) -> u32 {
        self as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn integer_costs_convert_exactly_up_to_the_ceiling() {
        for (exponent, cost) in (0..16).flat_map(|exponent| (7..=u8::MAX).map(move |cost| (exponent, cost))) {
            let units: i16 = cost.units(7, u8::scale::<i16>(exponent));
            assert_eq!(i64::from(units), (i64::from(cost - 7) << exponent).min(1 << 14));
        }
    }

    #[test]
    fn float_costs_never_round_up() {
        for index in 0..2000 {
            let [a, b] = [1, 2].map(|seed| mix(seed, index) as i32 as f32 / 1e7);
            let (base, cost) = (a.min(b), a.max(b));
            let exact = (f64::from(cost) - f64::from(base)) * f64::from(1 << 20);
            let units = f64::from(cost.units::<i32>(base, f32::scale::<i32>(20)));
            assert!(exact * (1.0 - 1e-6) - 1.0 <= units && units <= exact);
        }
    }
}
