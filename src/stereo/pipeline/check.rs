//! Turns a row of matches into sub-pixel disparities, and finds the pixels that have no match.

use super::cost::slope;
use super::features::{EDGES, is_flat};
use super::matcher::Match;
use crate::memory::slices::{range_mut, span};
use crate::numeric::simd::clamp_to_integer;
use crate::stereo::spec::Spec;

/// A disparity is kept as 16 times its label plus this, so that 0 can stand for no match.
pub(crate) const ORIGIN: u16 = 16;
/// A true match of a noisy surface costs about this much.
const GOOD_COST: i32 = 8;
/// Smoothness pulls beliefs toward whole labels. Stretching the parabola's vertex by this undoes that.
const SUBPIXEL_GAIN: f32 = 1.75;
/// A row is blank where this many pixels of so many blocks in a row have no gradient.
const BLANK_PIXELS: u32 = 24;
const BLANK_BLOCKS: usize = size_of::<u32>();
const BLOCK: usize = 8;

/// The energy of a row and of its edges upward, where `above` has the labels of the row before.
#[inline(always)]
pub(crate) fn energy(spec: &Spec, matches: &[Match], features: &[u32], labels: &[u16], above: &[u16]) -> u32 {
    let rest = spec.width - 1;
    matches.iter().map(|found| found.cost() as u32).sum::<u32>()
        + steps(spec, span(features, 1, rest), [span(labels, 1, rest), labels], EDGES[0][0])
        + steps(spec, features, [labels, above], EDGES[0][1])
}

#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn steps(spec: &Spec, features: &[u32], [labels, behind]: [&[u16]; 2], place: u32) -> u32 {
    let (weight, truncate, mut sum) = (spec.weight, spec.truncate, 0);
    for ((feature, &label), &behind) in features.iter().zip(labels).zip(behind) {
        sum += slope(weight, feature >> place & 3)
            * (i32::from(label) - i32::from(behind)).unsigned_abs().min(truncate);
    }
    sum
}

/// Finds, for each pixel, the label of the best of all pixels that match the same one of the right image;
/// `u16::MAX` if that is outside it.
#[inline(always)]
pub(crate) fn find_winners(spec: &Spec, matches: &[Match], ranks: &mut [u32], winners: &mut [u16]) {
    let first = 0usize.wrapping_sub(spec.min_disparity as usize);
    let target = |x: usize, found: &Match| first.wrapping_add(x).wrapping_sub(found.label().into());
    ranks.fill(u32::MAX);
    for (x, found) in matches.iter().enumerate() {
        if let Some(rank) = ranks.get_mut(target(x, found)) {
            *rank = (*rank).min(found.rank);
        }
    }
    for (x, (found, winner)) in matches.iter().zip(winners).enumerate() {
        *winner = ranks.get(target(x, found)).map_or(u16::MAX, |&rank| rank as u16);
    }
}

/// Writes each pixel's margin, and replaces its winner by its disparity. That is 0 if its label is not
/// unique, or if it is occluded: it can be seen only if the winner is itself or a neighbour in disparity.
#[inline(always)]
pub(crate) fn refine(spec: &Spec, matches: &[Match], disparities: &mut [u16], margins: &mut [u8]) {
    let (uniqueness, last) = (spec.uniqueness as i32, spec.labels as i32 - 1);
    let mask = |condition: bool| -i32::from(condition);
    for ((found, disparity), out) in matches.iter().zip(disparities).zip(margins) {
        let ([below, best, above], label) = (found.beliefs(), i32::from(found.label()));
        let margin = (found.runner_up() - best).max(0);
        let is_unique = (uniqueness == 0) | (100 * margin > (uniqueness * (found.cost() - GOOD_COST)).max(0));
        let is_seen = (i32::from(*disparity) - label).abs() <= 1;
        let tilt = (below - above) & mask((label > 0) & (label < last));
        let vertex = 8.0 * SUBPIXEL_GAIN * tilt as f32 / (below + above - 2 * best).max(1) as f32;
        let sixteenths = clamp_to_integer(vertex + 8.5).min(16) - 8;
        *disparity = ((16 * label + sixteenths + i32::from(ORIGIN)) & mask(is_unique & is_seen)) as u16;
        *out = margin as u8;
    }
}

/// Drops the stretches where the image is blank. Their labels come from their neighbours and from noise.
#[inline(always)]
pub(crate) fn drop_blank(features: &[u32], disparities: &mut [u16]) {
    let mut counts = 0u32;
    for (index, block) in features.as_chunks::<BLOCK>().0.iter().enumerate() {
        // A byte for each of the last blocks. The product sums them in its top byte.
        counts = counts << 8 | block.iter().map(|&feature| u32::from(is_flat(feature))).sum::<u32>();
        if counts.wrapping_mul(0x0101_0101) >> 24 >= BLANK_PIXELS {
            let end = (index + 1) * BLOCK;
            let stretch = end.saturating_sub(BLANK_BLOCKS * BLOCK)..if end + BLOCK > features.len() {
                features.len()
            } else {
                end
            };
            range_mut(disparities, stretch).fill(0);
        }
    }
}
