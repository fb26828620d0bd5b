//! The cheapest assignment, first in the costs' own precision and then, if need be, in twice that.

use super::costs::Costs;
use super::dense::Scan;
use super::frontier::{Columns, Frontier, NONE};
use super::matching::{Cursor, Matching, Step, Store};
use super::price::{DoubleWord, Price};
use super::problem::{Matrix, Problem, check_size, output};
use super::proof::Proof;
use crate::api::report::{Report, Status};
use crate::error::{Result, cause};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::memory::slices::{Access, cast, cast_mut, split_off};
use crate::numeric::real::Real;

/// In an assignment: the row has no column.
pub const MISS: i32 = NONE as i32;

/// Enough memory for [`Problem::solve`] in a static buffer, in this and every later release.
pub const fn max_bytes<T: Real>(rows: usize, columns: usize) -> usize {
    rows * (2 * size_of::<T>() + 8) + columns * (4 * size_of::<T>() + 24) + 768
}

/// The bytes of memory that [`Problem::solve`] needs, at any alignment.
///
/// # Errors
/// There are more than 2^24 rows or columns.
pub fn bytes<T: Real>(rows: usize, columns: usize) -> Result<usize> {
    check_size(rows, columns)?;
    let mut arena = Arena::measuring();
    Store::<T>::carve(&mut arena, rows, columns, 2);
    arena.needed()
}

impl<T: Real> Problem<'_, T> {
    /// Writes the column of each row in the cheapest assignment, or [`MISS`], which is -1. `memory` is scratch.
    ///
    /// `duals` is empty, or receives the proof: a price for each row and then for each column. No pair's two
    /// prices exceed its cost, no price exceeds its miss or birth, and their sum is the bound, but for rounding.
    ///
    /// The status is `Optimal`; `Stalled`, if rounding leaves more than the usual gap; or `Infeasible`. Every
    /// row is then a miss, and the duals are 1 on some rows or columns that have too few partners between
    /// them, -1 on those partners, and 0 elsewhere.
    ///
    /// # Errors
    /// A size or an index is wrong, a cost is NaN, `-inf` or too large, or an output or `memory` is too short.
    pub fn solve(&self, assignment: &mut [i32], duals: &mut [f64], memory: &mut [u8]) -> Result<Report> {
        let (set_up, matrix, mut arena) = (Checkpoint::now(), self.matrix()?, Arena::new(memory));
        let assignment =
            output(assignment, self.rows, false, cause!("the assignment needs an element for each row"))?;
        let cause = cause!("the duals need an element for each row and each column");
        let duals = output(duals, self.rows + self.columns, true, cause)?;
        let mut store = Store::carve(&mut arena, self.rows, self.columns, 2);
        arena.finish()?;
        let report = store.solve(&matrix, duals, f64::INFINITY)?;
        for (slot, &column) in assignment.iter_mut().zip(&*store.column_of) {
            *slot = if report.status == Status::Infeasible { MISS } else { column as i32 };
        }
        report.checked(set_up)
    }
}

/// Something to do with a matching, in whichever form it takes.
pub(super) trait Job<T: Real> {
    /// Returns whether to run again with more digits.
    fn run<F: Frontier<T>>(&mut self, matrix: &Matrix<T>, matching: Matching<T, F>) -> Result<bool>;
}

impl<T: Real> Store<'_, T> {
    /// Runs `job` once or twice. It leaves the prices in double words.
    pub(super) fn run(&mut self, matrix: &Matrix<T>, job: &mut impl Job<T>) -> Result<()> {
        matrix.check_indices(self.from)?;
        let wants_digits = if matrix.has_vectors() {
            let mut origins = &mut *self.prices;
            let prices = split_off(&mut origins, matrix.columns());
            let columns = Columns { owners: self.owners, from: self.from, prices };
            job.run(
                matrix,
                Matching::new(self.column_of, columns, Scan::new(self.distances, origins, self.order)),
            )?
        } else {
            job.run(matrix, self.with_heap::<T>())?
        };
        if wants_digits {
            job.run(matrix, self.with_heap::<DoubleWord<T>>())?;
        } else {
            self.widen_prices();
        }
        Ok(())
    }

    fn widen_prices(&mut self) {
        for column in (0..self.owners.len()).rev() {
            let price = self.prices.at(column).widen();
            cast_mut(self.prices).set(column, price);
        }
    }

    pub(super) fn wide_prices(&self) -> &[DoubleWord<T>] {
        cast(self.prices)
    }

    /// The status is `Stalled` also if the prices have more than `most_slack`.
    pub(super) fn solve(&mut self, matrix: &Matrix<T>, duals: &mut [f64], most_slack: f64) -> Result<Report> {
        let mut job = Cheapest { duals, most_slack, proof: None, searches: 0, work: 0 };
        self.run(matrix, &mut job)?;
        let (status, objective, bound) = match job.proof {
            None => (Status::Infeasible, f64::INFINITY, f64::INFINITY),
            Some(Proof { objective, bound, slack, is_closed, .. }) => (
                if is_closed && slack <= most_slack { Status::Optimal } else { Status::Stalled },
                objective,
                bound,
            ),
        };
        Ok(Report::new(status, objective, bound, job.searches, job.work))
    }
}

struct Cheapest<'a> {
    duals: &'a mut [f64],
    most_slack: f64,
    proof: Option<Proof>,
    searches: u64,
    work: u64,
}

impl<T: Real> Job<T> for Cheapest<'_> {
    fn run<F: Frontier<T>>(&mut self, matrix: &Matrix<T>, mut matching: Matching<T, F>) -> Result<bool> {
        self.proof = matching.complete(matrix, self.duals)?;
        (self.searches, self.work) = (self.searches + matching.searches, self.work + matching.work);
        Ok(self.proof.is_some_and(|proof| proof.wants_digits || proof.slack > self.most_slack))
    }
}

impl<T: Real, F: Frontier<T>> Matching<'_, T, F> {
    /// Solves from nothing. `None` if that is infeasible.
    #[inline(never)]
    pub(super) fn complete(&mut self, matrix: &Matrix<T>, duals: &mut [f64]) -> Result<Option<Proof>> {
        self.start(matrix, |rows| matrix.check_rows(rows))?;
        let mut cursor = Cursor::START;
        loop {
            match self.step(matrix, &mut cursor) {
                Step::More => {}
                Step::Done => return Ok(Some(self.answer().prove(matrix, duals))),
                Step::Infeasible => {
                    let (rows, columns) = duals.split_at_mut_checked(matrix.rows()).unwrap_or_default();
                    self.write_ray(matrix, cursor, rows, columns);
                    return Ok(None);
                }
            }
        }
    }
}
