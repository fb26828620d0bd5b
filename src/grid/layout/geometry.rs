//! The skewed layout that puts sixteen independent cells in the lanes.
//!
//! Each slice is cut into strips of sixteen rows, and row `lane` of a strip is moved `skew * lane` places
//! to the right. The skew is 1, or 2 if there are diagonal edges. A column of the result, a step, then holds
//! no two neighbours, and every edge leads from an earlier step to a later one, or across a seam to a later strip.
//!
//! With one lane, a strip is a row and a step is a cell, and an image has no padding.

use core::ops::Range;

use bytemuck::Pod;

use crate::grid::problem::lattice::{Lattice, Run};
use crate::grid::problem::neighbours::Offset;
use crate::memory::slices::{Access, cast, span, span_mut};
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

pub(crate) const LAST_LANE: usize = LANES - 1;
/// The rows of a band; see [`order`](super::order).
pub(crate) const BAND: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub lattice: Lattice,
    pub labels: usize,
    pub skew: usize,
    /// Strips in a slice, and in all.
    pub slice_strips: usize,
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

/// Forward is raster order.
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

    /// The offset that leads this way along an edge.
    #[inline(always)]
    pub fn along(self, offset: Offset) -> Offset {
        if self == Self::Forward { offset } else { [-offset[0], -offset[1], -offset[2]] }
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
        if self == Self::Forward { values.0[LAST_LANE] } else { values.0[0] }
    }
}

impl Geometry {
    pub const fn new(lattice: Lattice, labels: usize) -> Self {
        let Lattice { width, height, depth, neighbours } = lattice;
        let skew = if neighbours.has_diagonals() { 2 } else { 1 };
        // A band lies in one slice.
        let slice_strips = if depth > 1 { height.next_multiple_of(BAND) } else { height }.div_ceil(LANES);
        let (strips, steps) = (depth * slice_strips, width + skew * LAST_LANE);
        Self { lattice, labels, skew, slice_strips, strips, steps }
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

    /// The slice of a strip, and its number there.
    #[inline(always)]
    fn locate(&self, strip: usize) -> [usize; 2] {
        let count = self.slice_strips.max(1);
        if self.lattice.depth == 1 { [0, strip] } else { [strip / count, strip % count] }
    }

    /// Whether the next strip in `direction` is in the same slice.
    #[inline(always)]
    pub fn has_seam(&self, strip: usize, direction: Direction) -> bool {
        direction.nth(self.locate(strip)[1], self.slice_strips).wrapping_add(1) < self.slice_strips
    }

    /// The lanes of a step that hold cells; the others are padding.
    #[inline(always)]
    pub fn lanes(&self, place: Place) -> Range<usize> {
        let rows = self.lattice.height.saturating_sub(self.locate(place.strip)[1] * LANES).min(LANES);
        let lanes = |columns: usize| (columns + self.skew - 1) >> (self.skew - 1);
        lanes((place.step + 1).saturating_sub(self.lattice.width))..rows.min(lanes(place.step + 1))
    }

    /// The caller's row in a strip's first lane.
    #[inline(always)]
    pub fn first_row(&self, strip: usize) -> usize {
        let [slice, strip] = self.locate(strip);
        slice * self.lattice.height + strip * LANES
    }

    /// The values of a step, or `outside` if there is no such step.
    #[inline(always)]
    pub fn get<T: Pod>(&self, array: &[Lanes<T>], place: Place, outside: T) -> Lanes<T> {
        self.find(place).map_or(Lanes::splat(outside), |index| array.at(index))
    }

    #[inline(always)]
    fn find(&self, place: Place) -> Option<usize> {
        (place.strip < self.strips && place.step < self.steps).then(|| self.index(place))
    }

    /// The indices of the two steps that hold the neighbours at `offset`, where there are such steps. If the offset
    /// changes the row, the neighbours are one lane along in the first, and one is across the seam in the second.
    #[inline(always)]
    pub fn steps_at(&self, place: Place, [dz, dy, dx]: Offset) -> [Option<usize>; 2] {
        let strip = place.strip.wrapping_add_signed(isize::from(dz) * self.slice_strips as isize);
        let (dy, dx, skew) = (isize::from(dy), isize::from(dx), self.skew as isize);
        let step = place.step.wrapping_add_signed(dx + skew * dy);
        let across = Place {
            strip: strip.wrapping_add_signed(dy),
            step: step.wrapping_add_signed(-dy * skew * LANES as isize),
        };
        let way = if dy > 0 { Direction::Forward } else { Direction::Backward };
        let has_seam = dy != 0 && self.has_seam(place.strip, way);
        [self.find(Place { strip, step }), if has_seam { self.find(across) } else { None }]
    }

    /// The value of each cell's neighbour at `offset`.
    #[inline(always)]
    pub fn neighbours<T: Pod>(
        &self,
        array: &[Lanes<T>],
        place: Place,
        offset: Offset,
        outside: T,
    ) -> Lanes<T> {
        let [near, across] = self.steps_at(place, offset);
        let across = |lane: usize| across.map_or(outside, |index| array.at(index).0.at(lane));
        // Reading one element off is quicker than moving lanes, wherever that stays in the array.
        let start = near.map(|index| (index * LANES).wrapping_add_signed(offset[1].into()));
        if HAS_VECTORS
            && let Some(moved) =
                start.and_then(|start| cast::<_, T>(array).get(start..)?.first_chunk::<LANES>())
        {
            let with = |seam: usize, value: T| {
                Lanes::from_fn(
                    #[inline(always)]
                    |lane| if lane == seam { value } else { moved[lane] },
                )
            };
            return match offset[1] {
                0 => Lanes(*moved),
                1.. => with(LAST_LANE, across(0)),
                _ => with(0, across(LAST_LANE)),
            };
        }
        let near = near.map_or(Lanes::splat(outside), |index| array.at(index));
        match offset[1] {
            0 => near,
            1.. => Direction::Backward.carry(near, across(0)),
            _ => Direction::Forward.carry(near, across(LAST_LANE)),
        }
    }

    /// The neighbour of a cell at `offset`, where cells are counted through all lanes of all steps. Outside
    /// the grid it is padding, or past the array.
    #[inline(always)]
    pub fn cell_at(&self, cell: usize, [dz, dy, dx]: Offset) -> usize {
        let (index, lane) = (cell / LANES, (cell % LANES).wrapping_add_signed(dy.into()));
        let (dy, dx, steps, skew) = (isize::from(dy), isize::from(dx), self.steps.max(1), self.skew as isize);
        let mut moved = isize::from(dz) * (self.slice_strips * steps) as isize + dx + skew * dy;
        if lane >= LANES {
            let way = if dy > 0 { Direction::Forward } else { Direction::Backward };
            if self.lattice.neighbours.joins_slices() && !self.has_seam(index / steps, way) {
                return usize::MAX;
            }
            moved += dy * (steps as isize - skew * LANES as isize);
        }
        if !HAS_VECTORS && (index % steps).wrapping_add_signed(dx) >= steps {
            return usize::MAX;
        }
        index.wrapping_add_signed(moved).wrapping_mul(LANES).wrapping_add(lane % LANES)
    }

    /// The cells of a run in a skewed array.
    #[inline(always)]
    pub fn run<'a, T>(&self, array: &'a [Lanes<T>], run: Run) -> impl Iterator<Item = &'a T> {
        let (first, lane) = self.start(run);
        span(array, first, run.length).iter().map(move |values| &values.0[lane % LANES])
    }

    /// The cells of a run in a skewed array.
    #[inline(always)]
    pub fn run_mut<'a, T>(&self, array: &'a mut [Lanes<T>], run: Run) -> impl Iterator<Item = &'a mut T> {
        let (first, lane) = self.start(run);
        span_mut(array, first, run.length).iter_mut().map(move |values| &mut values.0[lane % LANES])
    }

    /// The index and the lane of a run's first cell.
    #[inline(always)]
    fn start(&self, run: Run) -> (usize, usize) {
        let height = self.lattice.height.max(1);
        let (slice, y) =
            if self.lattice.depth == 1 { (0, run.row) } else { (run.row / height, run.row % height) };
        let (strip, lane) = (slice * self.slice_strips + y / LANES, y % LANES);
        (self.index(Place { strip, step: run.column + self.skew * lane }), lane)
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::grid::fixture::skew;
    use crate::grid::{MASKED, Neighbours};

    #[test]
    fn both_ways_to_find_neighbours_agree_with_raster_order() {
        let sizes =
            [[1, 1, 1], [1, 35, 1], [1, 1, 20], [1, 16, 5], [1, 33, 3], [3, 16, 2], [2, 19, 4], [3, 32, 1]];
        let kinds = [Neighbours::Six, Neighbours::TwentySix];
        for ([depth, height, width], neighbours) in
            sizes.into_iter().flat_map(|size| kinds.map(|kind| (size, kind)))
        {
            let geometry = Geometry::new(Lattice { width, height, depth, neighbours }, 1);
            let numbers = skew(&geometry, &(0..geometry.lattice.cells() as u16).collect::<Vec<_>>());
            let ways = [Direction::Forward, Direction::Backward];
            let mut seen = 0;
            geometry.for_each_place(|place, index| {
                for lane in geometry.lanes(place) {
                    let (x, row) =
                        (place.step - geometry.skew * lane, geometry.first_row(place.strip) + lane);
                    seen += 1;
                    for offset in
                        neighbours.offsets().iter().flat_map(|&offset| ways.map(|way| way.along(offset)))
                    {
                        let [z, y, x] = [0, 1, 2].map(|axis| {
                            [row / height, row % height, x][axis].wrapping_add_signed(offset[axis].into())
                        });
                        let is_inside = z < depth && y < height && x < width;
                        let truth = if is_inside { ((z * height + y) * width + x) as u16 } else { MASKED };
                        assert_eq!(geometry.neighbours(&numbers, place, offset, MASKED).0[lane], truth);
                        let cell = geometry.cell_at(index * LANES + lane, offset);
                        assert_eq!(cast(&numbers).get(cell).copied().unwrap_or(MASKED), truth);
                    }
                }
            });
            assert_eq!(seen, geometry.lattice.cells());
        }
    }
}
