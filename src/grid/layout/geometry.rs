//! The skewed layout that puts sixteen independent cells in the lanes.
//!
//! The grid is cut into strips of sixteen rows, and row `lane` of a strip is moved `lane` places to
//! the right. A column of the result, a step, is an anti-diagonal of the grid. Its cells have their
//! left and upper neighbours in the step before, and their right and lower ones in the step after,
//! but for one lane, whose neighbour is across the seam in another strip.
//!
//! With one lane, a strip is a row and a step is a cell, and there is no padding.

use core::ops::Range;

use bytemuck::Pod;

use crate::memory::slices::{Access, range, range_mut};
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// How many more steps than columns a strip has.
pub(crate) const SKEW: usize = LANES - 1;

#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub width: usize,
    pub height: usize,
    pub labels: usize,
    pub strips: usize,
    /// Steps in a strip.
    pub steps: usize,
}

/// One step of one strip.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub strip: usize,
    pub step: usize,
}

/// Forward is right and down; backward is left and up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    #[inline(always)]
    pub fn reversed(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }

    /// The index of the item that comes `order`th of `count`, going this way.
    #[inline(always)]
    pub fn nth(self, order: usize, count: usize) -> usize {
        if self == Self::Forward { order } else { count - 1 - order }
    }

    /// Moves each value to the next lane this way, and fills the first with `entering`.
    #[inline(always)]
    pub fn carry<T: Copy>(self, values: Lanes<T>, entering: T) -> Lanes<T> {
        match self {
            Self::Forward => {
                Lanes::from_fn(|lane| values.0.get(lane.wrapping_sub(1)).map_or(entering, |&v| v))
            }
            Self::Backward => Lanes::from_fn(|lane| values.0.get(lane + 1).map_or(entering, |&v| v)),
        }
    }

    /// The value that [`Self::carry`] drops.
    #[inline(always)]
    pub fn leaving<T: Copy>(self, values: &Lanes<T>) -> T {
        if self == Self::Forward { values.0[SKEW] } else { values.0[0] }
    }
}

impl Geometry {
    pub const fn new(width: usize, height: usize, labels: usize) -> Self {
        Self { width, height, labels, strips: height.div_ceil(LANES), steps: width + SKEW }
    }

    /// Where a step is in an array with one entry for each.
    #[inline(always)]
    pub fn index(&self, place: Place) -> usize {
        place.strip * self.steps + place.step
    }

    /// Calls `visit` on every step, strip by strip.
    #[inline(always)]
    pub fn for_each_place(&self, mut visit: impl FnMut(Place, usize)) {
        for strip in 0..self.strips {
            for step in 0..self.steps {
                let place = Place { strip, step };
                visit(place, self.index(place));
            }
        }
    }

    /// The lanes of a step that hold cells; the others are padding.
    #[inline(always)]
    pub fn lanes(&self, place: Place) -> Range<usize> {
        let rows = (self.height - place.strip * LANES).min(LANES);
        (place.step + 1).saturating_sub(self.width)..rows.min(place.step + 1)
    }

    /// Where the cell in `lane` is in an image with these strides.
    #[inline(always)]
    pub fn offset(place: Place, lane: usize, row_stride: usize, column_stride: usize) -> usize {
        (place.strip * LANES + lane) * row_stride + (place.step - lane) * column_stride
    }

    /// The values of a step, or `outside` if there is no such step.
    #[inline(always)]
    pub fn get<T: Pod>(&self, array: &[Lanes<T>], place: Place, outside: T) -> Lanes<T> {
        let inside = place.strip < self.strips && place.step < self.steps;
        if inside { array.at(self.index(place)) } else { Lanes::splat(outside) }
    }

    /// The values of each cell's next neighbour in its row and in its column.
    #[inline(always)]
    pub fn neighbours<T: Pod>(
        &self,
        array: &[Lanes<T>],
        place: Place,
        direction: Direction,
        outside: T,
    ) -> [Lanes<T>; 2] {
        let sign = if direction == Direction::Forward { 1 } else { -1 };
        let beside = self.get(array, Place { step: place.step.wrapping_add_signed(sign), ..place }, outside);
        let strip = place.strip.wrapping_add_signed(sign);
        let step = place.step.wrapping_add_signed(-sign * SKEW as isize);
        let across_seam = self.get(array, Place { strip, step }, outside);
        let back = direction.reversed();
        [beside, back.carry(beside, back.leaving(&across_seam))]
    }

    /// The left and right, then the upper and lower neighbours of a cell, where cells are counted
    /// through all lanes of all steps. Outside the grid they are padding, or past the array.
    #[inline(always)]
    pub fn cells_around(&self, cell: usize) -> [[usize; 2]; 2] {
        let vertical = |at_seam: bool| if at_seam { self.width * LANES - SKEW } else { LANES + 1 };
        let (up, down) = (vertical(cell.is_multiple_of(LANES)), vertical(cell % LANES == SKEW));
        let within = |end: usize, beside: usize| {
            if HAS_VECTORS || end.checked_rem(self.width) != Some(0) { beside } else { usize::MAX }
        };
        let (left, right) = (within(cell, cell.wrapping_sub(LANES)), within(cell + 1, cell + LANES));
        [[left, right], [cell.wrapping_sub(up), cell + down]]
    }

    /// The cells of row `y` in a skewed array.
    pub fn row<'a, T>(&self, array: &'a [Lanes<T>], y: usize) -> impl Iterator<Item = &'a T> {
        let steps = range(array, self.row_range(y));
        steps.iter().map(move |values| &values.0[y % LANES])
    }

    /// The cells of row `y` in a skewed array.
    pub fn row_mut<'a, T>(&self, array: &'a mut [Lanes<T>], y: usize) -> impl Iterator<Item = &'a mut T> {
        let steps = range_mut(array, self.row_range(y));
        steps.iter_mut().map(move |values| &mut values.0[y % LANES])
    }

    fn row_range(&self, y: usize) -> Range<usize> {
        let first = self.index(Place { strip: y / LANES, step: y % LANES });
        first..first + self.width
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::grid::MASKED;
    use crate::grid::fixture::skew;
    use crate::memory::slices::cast;

    #[test]
    fn both_ways_to_find_neighbours_agree_with_raster_order() {
        for (width, height) in [(1, 1), (1, 35), (20, 1), (5, 16), (3, 33)] {
            let geometry = Geometry::new(width, height, 1);
            let numbers = skew(&geometry, &(0..(width * height) as u16).collect::<Vec<_>>());
            let number =
                |x: usize, y: usize| if x < width && y < height { (y * width + x) as u16 } else { MASKED };
            geometry.for_each_place(|place, index| {
                for lane in geometry.lanes(place) {
                    let (x, y) = (place.step - lane, place.strip * LANES + lane);
                    let truth = [
                        [number(x.wrapping_sub(1), y), number(x + 1, y)],
                        [number(x, y.wrapping_sub(1)), number(x, y + 1)],
                    ];
                    let [behind, ahead] = [Direction::Backward, Direction::Forward]
                        .map(|way| geometry.neighbours(&numbers, place, way, MASKED));
                    assert_eq!([0, 1].map(|side| [behind[side].0[lane], ahead[side].0[lane]]), truth);
                    let read = |cell: usize| cast(&numbers).get(cell).copied().unwrap_or(MASKED);
                    assert_eq!(
                        geometry.cells_around(index * LANES + lane).map(|cells| cells.map(read)),
                        truth
                    );
                }
            });
        }
    }
}
