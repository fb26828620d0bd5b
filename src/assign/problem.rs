//! The caller's matrix, misses and births, and the checks on them.

use core::ops::Range;

use super::costs::Costs;
use crate::api::values::Values;
use crate::api::view::Plane;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::slices::{Access, range, span};
use crate::numeric::real::Real;
use crate::numeric::simd::floats::BLOCK;
use crate::numeric::simd::{HAS_VECTORS, Instructions};

/// A path over this many of the largest costs does not overflow.
const MAX_SIDE: usize = 1 << 24;

/// A cost for each pair of a row and a column, for each row that gets no column (a *miss*), and for each
/// column that gets no row (a *birth*). `+inf` forbids any of them.
///
/// With neither misses nor births given, the shorter side is assigned in full. With one given, the other is 0.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Problem<'a, T> {
    pub(super) rows: usize,
    pub(super) columns: usize,
    costs: &'a [T],
    layout: Layout<'a>,
    misses: Option<Values<'a, T>>,
    births: Option<Values<'a, T>>,
}

#[derive(Clone, Copy, Debug)]
enum Layout<'a> {
    Dense { stride: usize, is_packed: bool },
    Sparse { starts: &'a [u32], indices: &'a [u32] },
}

impl<'a, T: Real> Problem<'a, T> {
    /// `costs` has exactly `rows * columns` numbers, row after row.
    pub const fn dense(rows: usize, columns: usize, costs: &'a [T]) -> Self {
        let layout = Layout::Dense { stride: columns, is_packed: true };
        Self { rows, columns, costs, layout, misses: None, births: None }
    }

    /// A dense matrix whose rows start `stride` elements apart.
    pub const fn strided(rows: usize, columns: usize, costs: &'a [T], stride: usize) -> Self {
        Self { layout: Layout::Dense { stride, is_packed: false }, ..Self::dense(rows, columns, costs) }
    }

    /// Compressed sparse rows: row `i` has the columns `indices[starts[i]..starts[i + 1]]`, in any order,
    /// with their costs at the same places. Other pairs are forbidden.
    pub const fn sparse(
        rows: usize,
        columns: usize,
        starts: &'a [u32],
        indices: &'a [u32],
        costs: &'a [T],
    ) -> Self {
        Self { layout: Layout::Sparse { starts, indices }, ..Self::dense(rows, columns, costs) }
    }

    /// The cost of leaving each row without a column.
    pub fn misses(self, misses: impl Into<Values<'a, T>>) -> Self {
        Self { misses: Some(misses.into()), ..self }
    }

    /// The cost of leaving each column without a row.
    pub fn births(self, births: impl Into<Values<'a, T>>) -> Self {
        Self { births: Some(births.into()), ..self }
    }

    /// Checks all but the entries of the rows, which [`Matrix::check_rows`] does.
    pub(super) fn matrix(&self) -> Result<Matrix<'a, T>> {
        let Self { rows, columns, costs, layout, misses, births } = *self;
        check_size(rows, columns)?;
        match layout {
            Layout::Dense { is_packed: true, .. } => {
                require_length(
                    costs.len(),
                    rows.saturating_mul(columns),
                    cause!("the costs are not rows x columns"),
                )?;
            }
            Layout::Dense { .. } if rows == 0 || columns == 0 => {}
            Layout::Dense { stride, .. } => _ = Plane::strided(costs, stride).stride(rows, columns)?,
            Layout::Sparse { starts, indices } => {
                require_length(
                    starts.len(),
                    rows + 1,
                    cause!("there must be a start for each row, and one more"),
                )?;
                require_length(indices.len(), costs.len(), cause!("there must be an index for each cost"))?;
                if starts.first() != Some(&0) {
                    return Err(Error::new(ErrorKind::Argument, cause!("the first start must be 0")).at(0));
                }
                let mut before = 0;
                for (row, &start) in starts.iter().enumerate() {
                    if start < before || start as usize > costs.len() {
                        let cause = cause!("a start is before the one above it, or past the costs");
                        return Err(Error::new(ErrorKind::Argument, cause).at(row));
                    }
                    before = start;
                }
            }
        }
        let usual = |is_shorter: bool| {
            Values::Shared(if is_shorter && misses.is_none() && births.is_none() {
                T::INFINITY
            } else {
                T::ZERO
            })
        };
        let (misses, births) =
            (misses.unwrap_or(usual(rows <= columns)), births.unwrap_or(usual(columns <= rows)));
        check_values(misses, rows, MISSES)?;
        check_values(births, columns, BIRTHS)?;
        let vector_stride = match layout {
            Layout::Dense { stride, .. } if columns >= BLOCK => stride.max(1),
            _ => 0,
        };
        Ok(Matrix { rows, columns, costs, layout, vector_stride, misses, births })
    }
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<()> {
    let cause = cause!("an assignment may have 16777216 rows or columns at most");
    require(rows <= MAX_SIDE && columns <= MAX_SIDE, ErrorKind::Size, cause)
}

pub(super) fn require_length(length: usize, needed: usize, cause: &'static core::ffi::CStr) -> Result<()> {
    require(length == needed, ErrorKind::Buffer, cause).map_err(|refusal| refusal.needing(needed))
}

/// An output may be longer than is needed, as a static array is. If it is `optional` it may also be empty.
pub(super) fn output<'a, U>(
    array: &'a mut [U],
    needed: usize,
    optional: bool,
    cause: &'static core::ffi::CStr,
) -> Result<&'a mut [U]> {
    let length = if optional && array.is_empty() { 0 } else { needed };
    array.get_mut(..length).ok_or(Error::new(ErrorKind::Buffer, cause).needing(needed))
}

/// The causes for a NaN, for a number out of range, and for a wrong length.
type Causes = [&'static core::ffi::CStr; 3];

const COSTS: [&core::ffi::CStr; 2] = [
    cause!("a cost is NaN"),
    cause!("a cost is -inf, or over 1e30 in size (1e290 in double); only +inf forbids"),
];
const MISSES: Causes = [
    cause!("a miss is NaN"),
    cause!("a miss is -inf or too large"),
    cause!("there must be a miss for each row"),
];
const BIRTHS: Causes = [
    cause!("a birth is NaN"),
    cause!("a birth is -inf or too large"),
    cause!("there must be a birth for each column"),
];

fn check_values<T: Real>(values: Values<T>, count: usize, [nan, large, length]: Causes) -> Result<()> {
    match values {
        Values::Shared(value) => check_costs(&[value], 0, [nan, large]),
        Values::Each(values) => {
            require_length(values.len(), count, length)?;
            check_costs(values, 0, [nan, large])
        }
    }
}

#[inline(never)]
fn check_costs<T: Real>(
    costs: &[T],
    first: usize,
    [nan, large]: [&'static core::ffi::CStr; 2],
) -> Result<()> {
    let is_valid = |cost: T| (cost.abs() <= T::MAX_COST) | (cost == T::INFINITY);
    let all_valid = HAS_VECTORS
        && Instructions::detect().run(
            #[inline(always)]
            || costs.iter().fold(true, |all, &cost| all & is_valid(cost)),
        );
    match costs.iter().take_while(|_| !all_valid).position(|&cost| !is_valid(cost)) {
        None => Ok(()),
        Some(index) if costs.at(index).is_nan() => {
            Err(Error::new(ErrorKind::NotANumber, nan).at(first + index))
        }
        Some(index) => Err(Error::new(ErrorKind::Argument, large).at(first + index)),
    }
}

/// A problem of a valid shape, with its defaults filled in.
pub(super) struct Matrix<'a, T> {
    rows: usize,
    columns: usize,
    pub costs: &'a [T],
    layout: Layout<'a>,
    /// The stride of dense rows that are long enough for vectors, or else 0.
    vector_stride: usize,
    misses: Values<'a, T>,
    births: Values<'a, T>,
}

impl<T: Real> Matrix<'_, T> {
    /// Where the costs of `row` are.
    #[inline(always)]
    pub fn places(&self, row: usize) -> Range<usize> {
        match self.layout {
            Layout::Dense { .. } if self.columns == 0 => 0..0,
            Layout::Dense { stride, .. } => row * stride..row * stride + self.columns,
            Layout::Sparse { starts, .. } => starts.at(row) as usize..starts.at(row + 1) as usize,
        }
    }

    #[inline(always)]
    pub fn has_vectors(&self) -> bool {
        HAS_VECTORS && self.vector_stride > 0
    }

    /// `rows` is not empty.
    pub fn check_rows(&self, mut rows: Range<usize>) -> Result<()> {
        let check =
            |places: Range<usize>| check_costs(range(self.costs, places.clone()), places.start, COSTS);
        match self.layout {
            Layout::Dense { stride, .. } if stride != self.columns => {
                rows.try_for_each(|row| check(self.places(row)))
            }
            _ => check(self.places(rows.start).start..self.places(rows.end - 1).end),
        }
    }

    /// `last_rows` is scratch, for each column.
    pub fn check_indices(&self, last_rows: &mut [u32]) -> Result<()> {
        let Layout::Sparse { indices, .. } = self.layout else { return Ok(()) };
        last_rows.fill(u32::MAX);
        for row in 0..self.rows {
            for place in self.places(row) {
                let cause = match last_rows.get_mut(indices.at(place) as usize) {
                    None => cause!("an index is not that of a column"),
                    Some(last) if *last == row as u32 => cause!("a row lists a column twice"),
                    Some(last) => {
                        *last = row as u32;
                        continue;
                    }
                };
                return Err(Error::new(ErrorKind::Argument, cause).at(place));
            }
        }
        Ok(())
    }
}

impl<T: Real> Costs<T> for Matrix<'_, T> {
    #[inline(always)]
    fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    fn miss(&self, row: usize) -> T {
        self.misses.at(row)
    }

    #[inline(always)]
    fn birth(&self, column: usize) -> T {
        self.births.at(column)
    }

    #[inline]
    fn cost(&self, row: usize, column: usize) -> T {
        match self.layout {
            Layout::Dense { stride, .. } => self.costs.at(row * stride + column),
            Layout::Sparse { indices, .. } => {
                let place = self.places(row).find(|&place| indices.at(place) as usize == column);
                place.map_or(T::INFINITY, |place| self.costs.at(place))
            }
        }
    }

    #[inline(always)]
    fn for_each(&self, row: usize, mut visit: impl FnMut(usize, T)) -> usize {
        let indices = match self.layout {
            Layout::Dense { .. } => &[],
            Layout::Sparse { indices, .. } => range(indices, self.places(row)),
        };
        let costs = range(self.costs, self.places(row));
        for (place, &cost) in costs.iter().enumerate() {
            visit(indices.get(place).map_or(place, |&column| column as usize), cost);
        }
        costs.len()
    }

    #[inline(always)]
    fn dense_row(&self, row: usize) -> &[T] {
        if self.has_vectors() { span(self.costs, row * self.vector_stride, self.columns) } else { &[] }
    }
}
