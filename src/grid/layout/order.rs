//! The order in which cells are taken, which is the same with any number of lanes.
//!
//! A sweep goes through bands of sixteen rows, one anti-diagonal at a time. With vectors, a band is
//! a strip and a diagonal is a step. Without, a band is sixteen strips of one row, each `skew` steps behind
//! the last. Work is counted in diagonals, and sums that round follow their order, so that every
//! processor stops at the same place with the same bits.

use super::geometry::{BAND, Direction, Geometry, Place};
use crate::numeric::simd::{HAS_VECTORS, LANES};

/// The strips of a band.
pub(crate) const STRIPS: usize = BAND / LANES;

/// Which of its band's strips this one is.
#[inline(always)]
pub(crate) const fn member(strip: usize) -> usize {
    strip.rem_euclid(STRIPS)
}

impl Geometry {
    pub fn bands(&self) -> usize {
        self.strips.div_ceil(STRIPS)
    }

    /// The diagonals of a band.
    pub fn diagonals(&self) -> usize {
        self.lattice.width + self.lag()
    }

    /// The diagonals by which a band's last row is behind its first.
    pub fn lag(&self) -> usize {
        self.skew * (BAND - 1)
    }

    /// The work of one diagonal.
    pub fn step_work(&self) -> usize {
        BAND * self.labels
    }

    /// The steps that a sweep has taken in `strip` after so many `diagonals` of its band.
    pub fn steps_taken(&self, direction: Direction, strip: usize, diagonals: usize) -> usize {
        diagonals.saturating_sub(self.skew * direction.nth(member(strip), STRIPS)).min(self.steps)
    }

    /// Calls `visit` on every step, in the order of a forward sweep.
    #[inline(always)]
    pub fn for_each_in_order(&self, mut visit: impl FnMut(Place, usize)) {
        for band in 0..self.bands() {
            for diagonal in 0..self.diagonals() {
                for place in (0..STRIPS).filter_map(|member| self.place(band, diagonal, member)) {
                    visit(place, self.index(place));
                }
            }
        }
    }

    /// The cells of all diagonals of all bands, padding included.
    pub fn ranks(&self) -> usize {
        self.bands() * self.diagonals() * BAND
    }

    /// Where the cell of this rank is among all lanes of all steps, or past them if it is not stored.
    #[inline(always)]
    pub fn cell_of_rank(&self, rank: usize) -> usize {
        if HAS_VECTORS {
            return rank;
        }
        let (diagonal, diagonals) = (rank / BAND, self.diagonals().max(1));
        let place = self.place(diagonal / diagonals, diagonal % diagonals, rank % BAND);
        place.map_or(usize::MAX, |place| self.index(place))
    }

    /// Where a diagonal crosses a band's strip number `member`, if it does.
    #[inline(always)]
    fn place(&self, band: usize, diagonal: usize, member: usize) -> Option<Place> {
        let place = Place { strip: band * STRIPS + member, step: diagonal.wrapping_sub(self.skew * member) };
        (place.strip < self.strips && place.step < self.steps).then_some(place)
    }
}

#[cfg(test)]
mod tests {
    use std::vec;

    use super::*;
    use crate::grid::Neighbours;
    use crate::grid::problem::lattice::Lattice;

    #[test]
    fn every_cell_comes_once_and_after_its_earlier_neighbours() {
        for (depth, neighbours) in [(1, Neighbours::Four), (1, Neighbours::Eight), (2, Neighbours::TwentySix)]
        {
            let lattice = Lattice { width: 5, height: 35, depth, neighbours };
            let (geometry, mut times, mut time) = (Geometry::new(lattice, 1), vec![0; lattice.cells()], 0);
            geometry.for_each_in_order(|place, _| {
                time += 1;
                for lane in geometry.lanes(place) {
                    let cell =
                        (geometry.first_row(place.strip) + lane) * 5 + place.step - geometry.skew * lane;
                    assert_eq!(core::mem::replace(&mut times[cell], time), 0);
                }
            });
            lattice.for_each_edge(|_, [near, far]| {
                let mut ends = lattice.cells_of(near).zip(lattice.cells_of(far));
                assert!(ends.all(|(near, far)| 0 < times[near] && times[near] < times[far]));
            });
        }
    }
}
