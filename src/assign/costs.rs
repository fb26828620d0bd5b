//! What the search needs to know of a problem. The caller's matrices and factor graphs both supply it.

use crate::numeric::real::Real;

pub(crate) trait Costs<T: Real> {
    fn rows(&self) -> usize;

    fn columns(&self) -> usize;

    /// The cost of leaving `row` without a column.
    fn miss(&self, row: usize) -> T;

    /// The cost of leaving `column` without a row.
    fn birth(&self, column: usize) -> T;

    /// The least cost that [`Self::for_each`] gives this pair.
    fn cost(&self, row: usize, column: usize) -> T;

    /// Visits the columns and costs of `row`, some of which may be infinite. Returns how many there are.
    fn for_each(&self, row: usize, visit: impl FnMut(usize, T)) -> usize;

    /// All the costs of `row`, if rows are laid out for vector instructions. Otherwise it is empty.
    #[inline(always)]
    fn dense_row(&self, _row: usize) -> &[T] {
        &[]
    }
}
