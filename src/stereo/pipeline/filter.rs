//! The rows between the matcher and the caller: a 3 x 3 median, then a speckle filter.

use super::check::{drop_blank, energy, find_winners, refine};
use super::matcher::Match;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, cast_mut, row, row_mut, span, span_mut};
use crate::stereo::spec::Spec;

/// A patch that is taller than this is no speckle, so that a row need not wait for longer. It is the rows
/// of the window, within these limits.
const SPECKLE_ROWS: [usize; 2] = [12, 28];
/// Neighbours whose disparities are within this many sixteenths are in one patch.
const SPECKLE_RANGE: u16 = 16;
/// Marks a pixel while its patch is gathered. No disparity has this bit.
const VISITED: u16 = 1 << 15;

/// A row that is ready for the caller. A disparity of 0 is no match.
#[derive(Clone, Copy)]
pub(crate) struct Finished<'a> {
    pub disparities: &'a [u16],
    pub labels: &'a [u16],
    pub margins: &'a [u8],
}

pub(crate) struct Filter<'a> {
    width: usize,
    speckle_rows: usize,
    /// The rows of the next three rings.
    capacity: usize,
    disparities: &'a mut [u16],
    labels: &'a mut [u16],
    margins: &'a mut [u8],
    /// A ring of three rows before the median.
    checked: &'a mut [u16],
    /// Each column of those rows in order, between two copies of the end columns.
    sorted: &'a mut [u16],
    /// A word of scratch for each column.
    ranks: &'a mut [u32],
    /// The columns of a patch's pixels, and their rows below its first.
    patch: &'a mut [[u16; 2]],
}

impl<'a> Filter<'a> {
    #[inline(always)]
    pub fn carve(arena: &mut Arena<'a>, spec: &Spec) -> Self {
        // At the end of a frame, one push finishes the rows that two more would have.
        let speckle_rows =
            if spec.speckle_size == 0 { 0 } else { spec.window.max(SPECKLE_ROWS[0]).min(SPECKLE_ROWS[1]) };
        let (width, capacity) = (spec.width, spec.window + speckle_rows + 4);
        Self {
            width,
            speckle_rows,
            capacity,
            disparities: arena.take(&[capacity, width]),
            labels: arena.take(&[capacity, width]),
            margins: arena.take(&[capacity, width]),
            checked: arena.take(&[3, width]),
            sorted: arena.take(&[3, width + 2]),
            ranks: arena.take(&[width]),
            patch: arena.take(&[spec.speckle_size]),
        }
    }

    /// Row `y` is finished once row `y + lag` has been added.
    pub fn lag(&self) -> usize {
        1 + self.speckle_rows
    }

    #[inline(always)]
    fn slot(&self, y: usize) -> usize {
        y.checked_rem(self.capacity).or_broken()
    }

    pub fn finished(&self, y: usize) -> Finished<'_> {
        let (slot, width) = (self.slot(y), self.width);
        let (disparities, labels) = (row(self.disparities, slot, width), row(self.labels, slot, width));
        Finished { disparities, labels, margins: row(self.margins, slot, width) }
    }

    /// A row with no match, in place of the frame's own.
    pub fn unmatched(&mut self) -> Finished<'_> {
        self.disparities.fill(0);
        self.labels.fill(0);
        self.finished(0)
    }

    /// Takes the matches of row `y` and the left image's features there, and returns the row's energy.
    pub fn add(&mut self, spec: &Spec, y: usize, matches: &[Match], features: &[u32]) -> u32 {
        let (slot, above, width) = (self.slot(y), self.slot(y + self.capacity - 1), self.width);
        let energy = spec.run(
            #[inline(always)]
            || {
                let checked = row_mut(self.checked, y % 3, width);
                find_winners(spec, matches, self.ranks, checked);
                refine(spec, matches, checked, row_mut(self.margins, slot, width));
                drop_blank(features, checked);
                for (label, found) in row_mut(self.labels, slot, width).iter_mut().zip(matches) {
                    *label = found.label();
                }
                energy(spec, matches, features, row(self.labels, slot, width), row(self.labels, above, width))
            },
        );
        let is_last = y + 1 == spec.height;
        for y in y.saturating_sub(1)..y + usize::from(is_last) {
            self.median(spec, y);
        }
        if !self.patch.is_empty() {
            let finished = (y + 1).saturating_sub(self.lag());
            for y in y.saturating_sub(self.lag())..if is_last { spec.height } else { finished } {
                self.remove_speckles(spec, y);
            }
        }
        energy
    }

    /// No match counts as the farthest disparity, so single holes close and edges do not grow.
    fn median(&mut self, spec: &Spec, y: usize) {
        let (width, slot) = (self.width, self.slot(y));
        let [up, here, down] =
            [y.saturating_sub(1), y, (y + 1).min(spec.height - 1)].map(|y| row(self.checked, y % 3, width));
        let (lows, rest) = self.sorted.split_at_mut_checked(width + 2).or_broken();
        let (middles, highs) = rest.split_at_mut_checked(width + 2).or_broken();
        let out = row_mut(self.disparities, slot, width);
        spec.run(
            #[inline(always)]
            || {
                let columns = lows.iter_mut().zip(middles.iter_mut()).zip(highs.iter_mut()).skip(1);
                for (((low, middle), high), ((&a, &b), &c)) in columns.zip(up.iter().zip(here).zip(down)) {
                    (*low, *middle, *high) = (a.min(b).min(c), median(a, b, c), a.max(b).max(c));
                }
                for sorted in [&mut *lows, &mut *middles, &mut *highs] {
                    if let [before, first, ..] = sorted {
                        *before = *first;
                    }
                    if let [.., last, after] = sorted {
                        *after = *last;
                    }
                }
                let columns = threes(lows).zip(threes(middles)).zip(threes(highs));
                for (out, ((lows, middles), highs)) in out.iter_mut().zip(columns) {
                    let (low, high) =
                        (*lows.0.0.max(lows.0.1).max(lows.1), *highs.0.0.min(highs.0.1).min(highs.1));
                    *out = median(low, median(*middles.0.0, *middles.0.1, *middles.1), high);
                }
            },
        );
    }

    /// Removes the speckles whose first row is `y`.
    fn remove_speckles(&mut self, spec: &Spec, y: usize) {
        let (width, rows) = (self.width, (spec.height - y).min(self.speckle_rows + 1));
        let mut starts = heapless::Vec::<usize, { SPECKLE_ROWS[1] + 1 }>::new();
        (y..y + rows).for_each(|y| starts.push(self.slot(y) * width).or_broken());
        let above = y.checked_sub(1).map(|y| self.slot(y) * width);
        let here = row(self.disparities, self.slot(y), width);
        let up = above.map_or(&[][..], |above| span(self.disparities, above, width));
        // A patch starts at a pixel that is joined to neither the one on its left nor the one above.
        let seeds: &mut [u8] = cast_mut(self.ranks);
        spec.run(
            #[inline(always)]
            || {
                seeds.iter_mut().zip(here).for_each(|(seed, &here)| *seed = u8::from(here != 0));
                for (first, others) in [(0, up), (1, here)] {
                    let pixels = span_mut(seeds, first, width - first).iter_mut().zip(span(
                        here,
                        first,
                        width - first,
                    ));
                    for ((seed, &here), &other) in pixels.zip(others) {
                        *seed &= u8::from(!is_joined(here, other));
                    }
                }
            },
        );
        for word in 0..width.div_ceil(4) {
            let mut seeds = u32::from_le(self.ranks.at(word));
            while seeds != 0 {
                let x = 4 * word + seeds.trailing_zeros() as usize / 8;
                seeds &= seeds - 1;
                if x < width {
                    self.remove_if_small(x, above, &starts);
                }
            }
        }
    }

    /// Gathers the patch that has pixel `x` of the first of these rows. A patch that reaches the row
    /// `above` was kept there.
    #[inline(never)]
    fn remove_if_small(&mut self, x: usize, above: Option<usize>, starts: &[usize]) {
        let (pixels, width, rows) = (&mut *self.disparities, self.width, self.speckle_rows);
        let index = |[x, row]: [u16; 2]| {
            starts.get(usize::from(row)).map_or(usize::MAX, |start| start + usize::from(x))
        };
        let (mut length, mut done) = (0, 0);
        let add = |place: [u16; 2], pixels: &mut [u16], patch: &mut [[u16; 2]], length: &mut usize| {
            let (slot, pixel) = patch.get_mut(*length).zip(pixels.get_mut(index(place)))?;
            (*slot, *pixel, *length) = (place, *pixel | VISITED, *length + 1);
            (usize::from(place[1]) < rows).then_some(())
        };
        // It may have gone with an earlier seed of the same patch.
        let is_there = pixels.at(index([x as u16, 0])) != 0;
        let mut is_small = is_there && add([x as u16, 0], pixels, self.patch, &mut length).is_some();
        while is_small && done < length {
            let [x, row] = self.patch.at(done);
            let at = |pixels: &[u16], index: usize| pixels.get(index).map_or(0, |&pixel| pixel);
            let here = at(pixels, index([x, row])) & !VISITED;
            is_small =
                row > 0 || above.is_none_or(|above| !is_joined(here, at(pixels, above + usize::from(x))));
            for place in [[x, row.wrapping_sub(1)], [x + 1, row], [x.wrapping_sub(1), row], [x, row + 1]] {
                if is_small && usize::from(place[0]) < width && is_joined(here, at(pixels, index(place))) {
                    is_small = add(place, pixels, self.patch, &mut length).is_some();
                }
            }
            done += 1;
        }
        for &place in span(self.patch, 0, length) {
            pixels.set(index(place), if is_small { 0 } else { pixels.at(index(place)) & !VISITED });
        }
    }
}

/// A pixel that has no match, or was visited, is joined to none that has one.
#[inline(always)]
fn is_joined(here: u16, other: u16) -> bool {
    (other != 0) & (other & VISITED == 0) & (here.abs_diff(other) <= SPECKLE_RANGE)
}

#[inline(always)]
fn median(a: u16, b: u16, c: u16) -> u16 {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
fn threes(values: &[u16]) -> impl Iterator<Item = ((&u16, &u16), &u16)> {
    let from = |start: usize| values.get(start..).or_broken();
    values.iter().zip(from(1)).zip(from(2))
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::numeric::random::mix;

    /// Runs `test` on a filter for images of 9 x 3.
    fn with_filter(test: impl FnOnce(&mut Filter, &Spec)) {
        let (spec, mut memory) = (Spec { speckle_size: 3, ..Spec::new(9, 3, 2) }, [0; 8192]);
        test(&mut Filter::carve(&mut Arena::new(&mut memory), &spec), &spec);
    }

    #[test]
    fn the_median_is_that_of_nine_pixels_with_the_edges_repeated() {
        with_filter(|filter, spec| {
            filter
                .checked
                .iter_mut()
                .zip(0..)
                .for_each(|(pixel, index)| *pixel = (mix(1, index) % 50) as u16);
            for y in 0..3 {
                filter.median(spec, y);
                for (x, &found) in filter.finished(y).disparities.iter().enumerate() {
                    let pixel = |index: usize| {
                        filter.checked[(y + index / 3).saturating_sub(1).min(2) * 9
                            + (x + index % 3).saturating_sub(1).min(8)]
                    };
                    let mut nine: Vec<_> = (0..9).map(pixel).collect();
                    nine.sort_unstable();
                    assert_eq!(found, nine[4]);
                }
            }
        });
    }

    #[test]
    fn only_patches_up_to_the_speckle_size_go() {
        let image = [
            [20, 20, 0, 90, 0, 50, 0, 0, 20],
            [0, 36, 0, 90, 90, 50, 0, 20, 37],
            [70, 0, 0, 90, 0, 50, 50, 0, 0],
        ];
        let kept =
            [[0, 0, 0, 90, 0, 50, 0, 0, 0], [0, 0, 0, 90, 90, 50, 0, 0, 0], [0, 0, 0, 90, 0, 50, 50, 0, 0]];
        with_filter(|filter, spec| {
            filter.disparities[..27].copy_from_slice(image.as_flattened());
            (0..3).for_each(|y| filter.remove_speckles(spec, y));
            assert_eq!(&filter.disparities[..27], kept.as_flattened());
        });
    }
}
