//! The types that a network's scores come in.

use bytemuck::{Pod, Zeroable};

/// `f32`, [`Half`] or `i8`.
pub trait Score: Pod + Into<f32> {}

impl Score for f32 {}
impl Score for Half {}
impl Score for i8 {}

/// Only a score of `-inf` forbids its label, so a product that overflows stays finite.
#[inline(always)]
pub(crate) fn cost_of(score: impl Score, scale: f32) -> f32 {
    let (score, highest) = (score.into(), f32::MAX);
    let cost = 0.0 - scale * score;
    if cost > highest && score >= -highest { highest } else { cost }
}

/// The bits of an IEEE 754 float of 16 bits. `bytemuck::cast_slice` views a slice of `u16` or of `half::f16`
/// as these.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Half(pub u16);

impl From<Half> for f32 {
    #[inline(always)]
    fn from(Half(bits): Half) -> Self {
        let (sign, size) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff));
        // No step makes a subnormal `f32`, which is slow, and which some processors flush to 0.
        let size = match size {
            ..0x400 => (size as Self * (1.0 / (1 << 24) as Self)).to_bits(),
            0x7c00.. => size << 13 | 0x7f80_0000,
            _ => (size << 13) + ((127 - 15) << 23),
        };
        Self::from_bits(sign | size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_has_the_value_of_its_fields() {
        for bits in 0..=u16::MAX {
            let (exponent, fraction) = (i32::from(bits >> 10 & 31), f32::from(bits & 1023) / 1024.0);
            let size = match exponent {
                0 => fraction * 2f32.powi(-14),
                31 if fraction == 0.0 => f32::INFINITY,
                31 => f32::NAN,
                _ => (1.0 + fraction) * 2f32.powi(exponent - 15),
            };
            let (found, truth) = (f32::from(Half(bits)), if bits >> 15 == 1 { -size } else { size });
            assert!(found == truth || found.is_nan() && truth.is_nan(), "{bits}");
        }
    }
}
