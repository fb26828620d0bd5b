//! The energy's terms: what a match costs, and what a step between neighbours does.

use core::ops::Range;

use super::features::{EDGES, Features};
use crate::grid::window::Shape;
use crate::grid::{Direction, Penalties};
use crate::memory::slices::cast_mut;
use crate::numeric::simd::{Bytes, MAX_LANES};
use crate::stereo::spec::Spec;

/// Gradients that differ by more than this cost no more.
const GRADIENT_LIMIT: u8 = 14;
/// The feature outside the right image, which limits the cost to 16. That lies between the cost of a true
/// match and a chance one, so that a surface is continued there.
pub(crate) const OUTSIDE: u32 = 16 << 24;
/// So many steps are laid out at once, which keeps them in the cache.
const TILE: usize = 96;

/// The four bytes of the features of a step.
pub(crate) type Planes<B> = [B; 4];

/// Twice the census bits that differ, plus the difference of the gradients, up to the top byte of `right`.
#[inline(always)]
pub(crate) fn cost<B: Bytes>(left: &Planes<B>, right: &Planes<B>) -> B {
    let census = (left[0] ^ right[0]).count_ones() + (left[1] ^ right[1]).count_ones();
    let gradient = left[2].saturating_sub(right[2]) | right[2].saturating_sub(left[2]);
    (census + census + gradient.min(B::splat(GRADIENT_LIMIT))).min(right[3])
}

/// The cost of a step of one disparity over an edge of this class.
#[inline(always)]
pub(crate) fn slope(weight: u32, class: u32) -> u32 {
    (weight * ((1 << class) & !1)) >> 3
}

/// The slopes and caps of the three classes of edge.
pub(crate) struct Smoothness<B>([[B; 2]; 3]);

impl<B: Bytes> Smoothness<B> {
    #[inline(always)]
    pub fn new(spec: &Spec) -> Self {
        let of = |class| {
            let slope = slope(spec.weight, class);
            [B::splat(slope as u8), B::splat((slope * spec.truncate) as u8)]
        };
        Self([of(1), of(2), of(3)])
    }

    #[inline(always)]
    pub fn penalties(&self, left: &Planes<B>, direction: Direction) -> Penalties<B> {
        let places = EDGES[usize::from(direction == Direction::Forward)];
        let (rows, columns) = (self.of_edges(left[3], places[0]), self.of_edges(left[3], places[1]));
        Penalties { slopes: [rows[0], columns[0]], caps: [rows[1], columns[1]] }
    }

    #[inline(always)]
    fn of_edges(&self, classes: B, place: u32) -> [B; 2] {
        let (classes, mut found) = (classes & B::splat(3 << (place % 8)), [B::zeroed(); 2]);
        for (class, &[slope, cap]) in (1u8..4).zip(&self.0) {
            let chosen = classes.equal(B::splat(class << (place % 8)));
            found = [found[0] ^ (chosen & slope), found[1] ^ (chosen & cap)];
        }
        found
    }
}

/// The steps of the right image that one strip is matched with.
pub(crate) fn right_steps(shape: &Shape) -> usize {
    shape.steps() + shape.labels - 1
}

/// Lays the first `rows` of the left or right image out as one skewed strip. A disparity is then a delay:
/// at step `s`, label `l` matches the right image's step `s + labels - 1 - l`.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn skew<B: Bytes>(
    spec: &Spec,
    shape: &Shape,
    features: &Features,
    rows: Range<usize>,
    side: usize,
    out: &mut [u32],
) {
    let shift = if side == 0 { 0 } else { spec.min_disparity as isize + shape.labels as isize - 1 };
    let mut lanes: [&[u32]; MAX_LANES] = [&[]; MAX_LANES];
    for (row, y) in lanes.iter_mut().zip(rows).take(B::LANES) {
        *row = features.row(side, y);
    }
    for (index, tile) in out.chunks_mut(TILE * B::LANES).enumerate() {
        tile.fill(if side == 0 { 0 } else { OUTSIDE });
        for (lane, row) in lanes.iter().enumerate().take(B::LANES) {
            let column = (index * TILE) as isize - shift - lane as isize;
            let row = row.get(column.max(0) as usize..).unwrap_or_default();
            let tile = tile.get_mut((-column).max(0) as usize * B::LANES..).unwrap_or_default();
            for (step, &feature) in tile.chunks_exact_mut(B::LANES).zip(row) {
                step[lane % B::LANES] = feature;
            }
        }
        for step in cast_mut(tile) {
            *step = planes::<B>(*step);
        }
    }
}

/// Splits a feature for each lane into its bytes.
#[inline(always)]
pub(crate) fn planes<B: Bytes>([a, b, c, d]: [B; 4]) -> Planes<B> {
    let (even, odd) = ([a.even_lanes(b), c.even_lanes(d)], [a.odd_lanes(b), c.odd_lanes(d)]);
    let (first, second) = (even[0].even_lanes(even[1]), odd[0].even_lanes(odd[1]));
    let (third, fourth) = (even[0].odd_lanes(even[1]), odd[0].odd_lanes(odd[1]));
    if cfg!(target_endian = "little") {
        [first, second, third, fourth]
    } else {
        [fourth, third, second, first]
    }
}
