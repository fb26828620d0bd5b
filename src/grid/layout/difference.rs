//! Stereo matching costs, computed straight into a grid with no cost volume in between.

use super::geometry::{Geometry, Place};
use super::model::Model;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, cast_mut, span_mut};
use crate::numeric::simd::{LANES, Lanes};

/// Grey images leave two of the channels at 0.
type Colours = [Lanes<u8>; 3];

impl Model<'_> {
    /// Fills in the truncated absolute differences of the left and right images, given with their strides.
    /// `scratch` has at least three rows of lanes for each label. It returns what [`Self::fill`] does.
    pub fn fill_differences(
        &mut self,
        [(left, left_strides), (right, right_strides)]: [(&[u8], [usize; 3]); 2],
        channels: usize,
        truncate: u8,
        scratch: &mut [u8],
    ) -> f32 {
        let geometry = self.geometry;
        // In the skewed layout a disparity is a delay: `earlier[d]` is the right image d steps ago.
        let earlier: &mut [Colours] = cast_mut(span_mut(scratch, 0, geometry.labels * size_of::<Colours>()));
        self.fill::<u8>(
            #[inline(always)]
            |place, costs| {
                let left = colours(&geometry, place, left, left_strides, channels);
                let mut right = colours(&geometry, place, right, right_strides, channels);
                if place.step == 0 {
                    earlier.fill(right);
                }
                for (cost, earlier) in costs.iter_mut().zip(&mut *earlier) {
                    *cost = difference(&left, &right).min(Lanes::splat(truncate));
                    right = core::mem::replace(earlier, right);
                }
            },
        )
    }
}

#[inline(always)]
fn difference(a: &Colours, b: &Colours) -> Lanes<u8> {
    let apart = |channel: usize| a[channel].max(b[channel]) - a[channel].min(b[channel]);
    apart(0).zip(apart(1), u8::saturating_add).zip(apart(2), u8::saturating_add)
}

/// The pixels of a step. Lanes outside the image repeat its edge.
#[inline(always)]
fn colours(geometry: &Geometry, place: Place, data: &[u8], strides: [usize; 3], channels: usize) -> Colours {
    let mut pixels = Lanes::splat(0u32);
    let (whole, first_row) = (geometry.lanes(place).len() == LANES, geometry.first_row(place.strip));
    let (first, skew) = (first_row * strides[0] + place.step * strides[1], geometry.skew);
    for (lane, pixel) in pixels.0.iter_mut().enumerate() {
        let start = if whole {
            first + lane * strides[0] - lane * (skew * strides[1])
        } else {
            let y = (first_row + lane).min(geometry.lattice.rows() - 1);
            y * strides[0]
                + place.step.saturating_sub(skew * lane).min(geometry.lattice.width - 1) * strides[1]
        };
        let rest = data.get(start..).or_broken();
        *pixel = match rest.first_chunk() {
            Some(&bytes) if strides[2] == 1 => u32::from_le_bytes(bytes),
            _ => scattered(rest, strides[2], channels),
        };
    }
    let pixels = pixels & Lanes::splat((1 << (8 * channels)) - 1);
    [
        pixels.map(|pixel| pixel as u8),
        pixels.map(|pixel| (pixel >> 8) as u8),
        pixels.map(|pixel| (pixel >> 16) as u8),
    ]
}

/// A pixel whose channels cannot be read as one word.
#[inline(never)]
fn scattered(pixel: &[u8], stride: usize, channels: usize) -> u32 {
    (0..channels).rev().fold(0, |word, channel| word << 8 | u32::from(pixel.at(channel * stride)))
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::grid::fixture::Sample;
    use crate::numeric::random::mix;

    #[test]
    fn costs_are_truncated_absolute_differences() {
        let [left, right] =
            [1, 2].map(|seed| (0..4 * 18 * 2).map(|index| mix(seed, index) as u8).collect::<Vec<_>>());
        Sample::all().next().unwrap().with_model(|model| {
            model.fill_differences(
                [(&left, [8, 2, 1]), (&right, [8, 2, 1])],
                2,
                200,
                &mut [0; 3 * 3 * LANES],
            );
            model.geometry.for_each_place(|place, index| {
                for lane in model.geometry.lanes(place) {
                    let (x, y) = (place.step - lane, place.strip * LANES + lane);
                    for (d, costs) in model.costs::<u8>(index).iter().enumerate() {
                        let apart = |c: usize| {
                            left[8 * y + 2 * x + c].abs_diff(right[8 * y + 2 * x.saturating_sub(d) + c])
                        };
                        assert_eq!(costs.0[lane], apart(0).saturating_add(apart(1)).min(200));
                    }
                }
            });
        });
    }
}
