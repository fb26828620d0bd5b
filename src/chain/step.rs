//! The table of transitions between two frames, in each of its layouts.

use core::ops::Range;

use super::costs::{TRANSITIONS, check_length, is_valid, least_marked, refusal};
use crate::error::{Error, ErrorKind, Result, cause};
use crate::memory::fault::broken;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::{HAS_VECTORS, Instructions, keep_lanes_together};

/// How a table of transitions is stored. Its rows are the labels `a` of the earlier frame, and its columns
/// the labels `b` of the later one. A transition that it leaves out is forbidden.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Layout<'a> {
    /// `transitions[a * columns + b]`.
    Dense,
    /// Diagonal after diagonal, from the lowest: `transitions[(b - a + below) * rows + a]`. The places
    /// where `b` is no label are not read.
    Banded {
        /// How far the label can fall in a step.
        below: u16,
        /// How far it can rise.
        above: u16,
    },
    /// The pair `[a, b]` of each transition, in any order. A pair that is listed twice has two
    /// transitions: a path takes the cheaper, and their probabilities add up.
    Sparse(&'a [[u16; 2]]),
}

impl Layout<'_> {
    /// The length of a table.
    #[inline(always)]
    pub(super) fn length(&self, rows: usize, columns: usize) -> usize {
        match *self {
            Self::Dense => rows * columns,
            Self::Banded { below, above } => rows.saturating_mul(usize::from(below) + usize::from(above) + 1),
            Self::Sparse(pairs) => pairs.len(),
        }
    }
}

pub(super) const MISCOUNTED: &core::ffi::CStr = cause!("the transitions have the wrong length");

/// A constant up to this size may stay in a table or the start. It rounds a score by at most 32 epsilons, and
/// taking it off would cost an operation for each transition. The logarithms of probabilities are within it.
pub(super) const SMALL_CONSTANT: f32 = 64.0;

#[derive(Clone, Copy)]
pub(super) struct Step<'a, T> {
    pub rows: usize,
    pub columns: usize,
    pub costs: &'a [T],
    pub layout: Layout<'a>,
    /// What Viterbi's recursion takes off each cost before it adds a score, whose digits it would erase.
    pub offset: T,
}

/// The part of a diagonal that lies in the table: `costs[i]` leads from `from + i` to `to + i`.
pub(super) struct Diagonal<'a, T> {
    pub from: usize,
    pub to: usize,
    pub costs: &'a [T],
    /// Where `costs` starts in the table.
    first: usize,
}

impl<'a, T: Real> Step<'a, T> {
    #[inline(always)]
    pub fn new(rows: usize, columns: usize, costs: &'a [T], layout: Layout<'a>) -> Self {
        Self { rows, columns, costs, layout, offset: T::ZERO }
    }

    /// The score that a transition of this `cost` gives.
    #[inline(always)]
    pub fn add(&self, score: T, cost: T) -> T {
        score + (cost - self.offset)
    }

    /// The offset for a table whose least cost is `floor`: that, unless it is no larger than `small`.
    #[inline(always)]
    pub fn offset_for(&self, floor: T, small: T) -> T {
        if floor.abs() > small { self.large_offset(floor, small) } else { T::ZERO }
    }

    /// A floor far below costs that are near 0 is a reward and no constant. Taking it off would erase those
    /// costs, so it stays, unless `small` is 0.
    #[cold]
    #[inline(never)]
    fn large_offset(self, floor: T, small: T) -> T {
        let has_small_cost = |index| {
            self.diagonal(index, 0..self.columns).costs.iter().any(|&cost| (cost + cost).abs() < -floor)
        };
        let is_reward =
            floor < T::ZERO && small > T::ZERO && (0..self.diagonal_count().max(1)).any(has_small_cost);
        if is_reward || !floor.is_finite() { T::ZERO } else { floor }
    }

    /// Checks the length and every entry, and returns the least cost.
    #[inline(always)]
    pub fn check(&self) -> Result<T> {
        check_length(self.costs.len(), self.layout.length(self.rows, self.columns), MISCOUNTED)?;
        self.check_entries(0)
    }

    /// The same for a table of the right length, which lies at `first` in the caller's array.
    #[inline(always)]
    pub fn check_entries(&self, first: usize) -> Result<T> {
        if HAS_VECTORS && matches!(self.layout, Layout::Dense) {
            let least = least_marked(self.costs);
            return if is_valid(least) { Ok(least) } else { Err(refusal(self.costs, first, TRANSITIONS)) };
        }
        self.check_apart(first)
    }

    #[inline(never)]
    fn check_apart(self, first: usize) -> Result<T> {
        Instructions::detect().run(
            #[inline(always)]
            || self.check_runs(first),
        )
    }

    #[inline(always)]
    fn check_runs(&self, first: usize) -> Result<T> {
        if let Layout::Sparse(pairs) = self.layout {
            let [rows, columns] = [self.rows as u16, self.columns as u16];
            let is_inside = |&[from, to]: &[u16; 2]| (from < rows) & (to < columns);
            if !HAS_VECTORS || !pairs.iter().fold(true, |all, pair| all & is_inside(pair)) {
                let index = pairs.iter().take_while(|pair| is_inside(pair)).count();
                if index < pairs.len() {
                    let cause = cause!("a pair has a label that its frame lacks");
                    return Err(Error::new(ErrorKind::Argument, cause).at(first + index));
                }
            }
        }
        let mut least = T::INFINITY;
        for index in 0..self.diagonal_count().max(1) {
            let run = self.diagonal(index, 0..self.columns);
            least = smaller(least_marked(run.costs), least);
            if !is_valid(least) {
                return Err(refusal(run.costs, first + run.first, TRANSITIONS));
            }
        }
        Ok(least)
    }

    #[inline(always)]
    fn diagonal_count(&self) -> usize {
        match self.layout {
            Layout::Banded { below, above } => usize::from(below) + usize::from(above) + 1,
            _ => 0,
        }
    }

    /// The part of a band's diagonal that lies in these `columns`, or the whole of another table.
    #[inline(always)]
    fn diagonal(&self, index: usize, columns: Range<usize>) -> Diagonal<'a, T> {
        let Layout::Banded { below, .. } = self.layout else {
            return Diagonal { from: 0, to: 0, costs: self.costs, first: 0 };
        };
        let to = index.saturating_sub(below.into()).max(columns.start).min(columns.end);
        let from = (to + usize::from(below)).saturating_sub(index).min(self.rows);
        let (first, length) = (index * self.rows + from, (self.rows - from).min(columns.end - to));
        Diagonal { from, to, costs: span(self.costs, first, length), first }
    }

    /// Those parts of all diagonals, from the highest, so that each column meets its rows in order.
    #[inline(always)]
    pub fn diagonals(&self, columns: Range<usize>) -> impl Iterator<Item = Diagonal<'a, T>> {
        (0..self.diagonal_count()).rev().map(
            #[inline(always)]
            move |index| self.diagonal(index, columns.clone()),
        )
    }

    /// The rows of the column `to` in a dense table or a band, where its first cost is, and the stride.
    #[inline(always)]
    pub fn run(&self, to: usize) -> (Range<usize>, usize, usize) {
        let Layout::Banded { below, above } = self.layout else { return (0..self.rows, to, self.columns) };
        let (first, last) = (to.saturating_sub(above.into()), to + usize::from(below));
        (first..self.rows.min(last + 1), (last - first) * self.rows + first, 1usize.wrapping_sub(self.rows))
    }

    /// Calls `visit(from, cost)` along that run.
    #[inline(always)]
    pub fn for_run(&self, to: usize, mut visit: impl FnMut(usize, T)) {
        let (rows, mut index, stride) = self.run(to);
        for from in rows {
            let Some(&cost) = self.costs.get(index) else { return broken(()) };
            visit(from, cost);
            index = index.wrapping_add(stride);
        }
    }

    /// Calls `visit(from, cost)` for each transition to the label `to`.
    #[inline(always)]
    pub fn for_column(&self, to: usize, visit: impl FnMut(usize, T)) {
        match self.layout {
            Layout::Sparse(pairs) => self.for_pairs_to(pairs, to as u16, visit),
            _ => self.for_run(to, visit),
        }
    }

    #[inline(always)]
    fn for_pairs_to(&self, pairs: &[[u16; 2]], to: u16, mut visit: impl FnMut(usize, T)) {
        const BLOCK: usize = 32;
        let has_column = |block: &[[u16; 2]; BLOCK]| {
            keep_lanes_together();
            let words = block.iter().map(|&[from, to]| u32::from(from) | u32::from(to) << 16);
            words.fold(false, |any, word| any | (word >> 16 == u32::from(to)))
        };
        let mut scan = |pairs: &[[u16; 2]], costs: &[T]| {
            for (pair, &cost) in pairs.iter().zip(costs).filter(|(pair, _)| pair[1] == to) {
                visit(pair[0].into(), cost);
            }
        };
        if !HAS_VECTORS {
            return scan(pairs, self.costs);
        }
        // Few blocks have the column, and vectors pass over the others.
        for (pairs, costs) in pairs.chunks(BLOCK).zip(self.costs.chunks(BLOCK)) {
            if pairs.first_chunk().is_none_or(has_column) {
                scan(pairs, costs);
            }
        }
    }

    /// What a path pays to go from one label to another.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn cost(&self, from: u16, to: u16) -> T {
        let (from, to) = (usize::from(from), usize::from(to));
        match self.layout {
            Layout::Dense => self.costs.at(from * self.columns + to),
            Layout::Banded { below, .. } => {
                let diagonal = (to + usize::from(below)).wrapping_sub(from);
                if diagonal < self.diagonal_count() {
                    self.costs.at(diagonal * self.rows + from)
                } else {
                    T::INFINITY
                }
            }
            Layout::Sparse(pairs) => self.listed_cost(pairs, from, to as u16),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(never))]
    fn listed_cost(self, pairs: &[[u16; 2]], from: usize, to: u16) -> T {
        let mut least = T::INFINITY;
        Instructions::detect().run(
            #[inline(always)]
            || {
                self.for_pairs_to(pairs, to, |row, cost| {
                    least = if row == from { smaller(cost, least) } else { least }
                })
            },
        );
        least
    }
}
