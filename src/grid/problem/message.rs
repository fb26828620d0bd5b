//! The integer types that messages are kept in.
//!
//! With `B` bits in use, a cell's cost is clipped to `CEILING = 2^B`. Pair costs and messages are at
//! most a range so small that those of all a cell's neighbours sum to less. A belief, the cost plus
//! those messages, is then below `2^(B + 1)` and cannot overflow. The clip loses nothing: a label that
//! costs more than all its pair costs above the cell's cheapest is in no optimal labelling.

use core::ops::{Add, BitAnd, Mul, Shl, Shr, Sub};

use bytemuck::Pod;

use super::neighbours::Neighbours;
use super::spec::MessageWidth;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::{Lanes, clamp_to_integer};

/// The largest pair cost, and so the largest message, that bytes hold. Four of them stay below 255, so
/// a belief that saturates is never a cell's least. Saturation only lowers a cost, which keeps the bound.
pub(crate) const BYTE_RANGE: u8 = 63;

impl MessageWidth {
    /// The bits in use. 64-bit messages leave room to sum a step's lanes.
    pub(crate) const fn bits_in_use(self) -> i32 {
        match self {
            Self::I16 => 14,
            Self::I32 => 30,
            Self::I64 => 56,
        }
    }

    pub(crate) const fn ceiling(self) -> i64 {
        1 << self.bits_in_use()
    }

    pub(crate) const fn range(self, neighbours: Neighbours) -> i64 {
        (self.ceiling() >> (neighbours as u32).next_power_of_two().trailing_zeros()) - 1
    }
}

/// `i16`, `i32` or `i64`.
pub trait Message: Arithmetic {}

pub trait Arithmetic:
    Pod
    + Ord
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + From<u8>
    + Into<i64>
{
    /// Holds a message times the cube of a label.
    type Wide: Copy
        + Ord
        + From<i64>
        + TryInto<i64>
        + Add<Output = Self::Wide>
        + Sub<Output = Self::Wide>
        + Mul<Output = Self::Wide>;

    const WIDTH: MessageWidth;
    const ZERO: Self;
    const CEILING: Self;
    /// The range with four neighbours, which is the widest.
    const RANGE: Self;

    /// Converts a value that is known to fit.
    fn narrow(value: i64) -> Self;

    fn to_f32(self) -> f32;

    fn sum(lanes: Lanes<Self>) -> i64;

    /// `self * fraction / CEILING`, rounded down.
    fn times_fraction(self, fraction: Self) -> Self;

    /// What a pair cost of so many units comes to on an edge whose weight is this `fraction` of the ceiling.
    /// The ceiling stands for a forbidden pair.
    #[inline(always)]
    fn weigh(self, fraction: Self, range: Self) -> Self {
        let forbidden = Self::mask((self == Self::CEILING) & (fraction != Self::ZERO)) & range;
        self.times_fraction(fraction).max(forbidden).min(range)
    }

    /// `value` rounded down, and clipped to `0..=CEILING`.
    fn clip(value: f32) -> Self;

    /// Close to `(cost - base) * scale` clipped to `CEILING`, and never above it. `scale` is a
    /// power of two.
    #[inline(always)]
    fn from_difference(cost: f32, base: f32, scale: f32) -> Self {
        // The subtraction and the product may each round up by 2^-24.
        Self::clip((cost - base) * (scale * (1.0 - 2.0 * f32::EPSILON)))
    }

    /// All ones if `condition`, else 0.
    #[inline(always)]
    fn mask(condition: bool) -> Self {
        Self::narrow(-i64::from(condition))
    }
}

macro_rules! message {
    ($type:ty, $double:ty, $sum:ty, $wide:ty, $width:expr, $($conversions:item)*) => {
        impl Message for $type {}

        impl Arithmetic for $type {
            type Wide = $wide;

            const WIDTH: MessageWidth = $width;
            const ZERO: Self = 0;
            const CEILING: Self = $width.ceiling() as Self;
            const RANGE: Self = $width.range(Neighbours::Four) as Self;

            #[inline(always)]
            fn narrow(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn sum(lanes: Lanes<Self>) -> i64 {
                lanes.0.into_iter().map(<$sum>::from).sum::<$sum>().into()
            }

            #[inline(always)]
            fn times_fraction(self, fraction: Self) -> Self {
                ((<$double>::from(self) * <$double>::from(fraction)) >> $width.bits_in_use()) as Self
            }

            $(#[inline(always)] $conversions)*
        }
    };
}

message! { i16, i32, i32, i64, MessageWidth::I16,
    fn clip(value: f32) -> Self {
        clamp_to_integer(smaller(value, f32::from(Self::CEILING))) as Self
    }
}

message! { i32, i64, i64, i128, MessageWidth::I32,
    fn clip(value: f32) -> Self {
        clamp_to_integer(value)
    }
}

message! { i64, i128, i64, i128, MessageWidth::I64,
    fn clip(value: f32) -> Self {
        smaller(value, Self::CEILING as f32) as Self
    }

    fn from_difference(cost: f32, base: f32, scale: f32) -> Self {
        let units = (f64::from(cost) - f64::from(base)) * (f64::from(scale) * (1.0 - 2.0 * f64::EPSILON));
        smaller(units, Self::CEILING as f64) as Self
    }
}
