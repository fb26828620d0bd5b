//! A Cholesky factor that gains and loses one row at a time, in quadratic time.

use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, row, row_mut, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;
use crate::numeric::vector::{add_scaled, copy, dot};

/// A pivot is kept above this many roundings of its diagonal, so dependent rows do no harm.
const PIVOT_FLOOR: f32 = 4.0;

pub(crate) struct Cholesky<'a, T> {
    /// The lower triangle, in rows of `stride`.
    pub entries: &'a mut [T],
    pub stride: usize,
    pub size: usize,
}

impl<T: Real> Cholesky<'_, T> {
    /// Adds a row and column, given its entries in the old rows and on the diagonal.
    pub fn append(&mut self, column: &mut [T], diagonal: T) {
        self.solve_lower(column);
        let pivot = larger(diagonal - dot(column, column), T::from(PIVOT_FLOOR) * T::EPSILON * diagonal);
        let last = row_mut(self.entries, self.size, self.stride);
        copy(last, column);
        last.set(self.size, pivot.sqrt());
        self.size += 1;
    }

    /// Drops a row and column. Givens rotations clear what then lies above the diagonal.
    pub fn remove(&mut self, index: usize) {
        self.size -= 1;
        for target in index..self.size {
            let (above, below) = self.entries.split_at_mut_checked((target + 1) * self.stride).or_broken();
            copy(row_mut(above, target, self.stride), span(below, 0, target + 2));
        }
        for column in index..self.size {
            let corner = column * self.stride + column;
            let (a, b) = (self.entries.at(corner), self.entries.at(corner + 1));
            let length = (a * a + b * b).sqrt();
            let (cosine, sine) = (a / length, b / length);
            for place in (0..self.size - column).map(|down| corner + down * self.stride) {
                if let [a, b] = span_mut(self.entries, place, 2) {
                    (*a, *b) = (cosine * *a + sine * *b, cosine * *b - sine * *a);
                }
            }
        }
    }

    pub fn solve_lower(&self, vector: &mut [T]) {
        for index in 0..self.size {
            let entries = row(self.entries, index, self.stride);
            let known = dot(entries, span(vector, 0, index));
            vector.set(index, (vector.at(index) - known) / entries.at(index));
        }
    }

    pub fn solve_upper(&self, vector: &mut [T]) {
        for index in (0..self.size).rev() {
            let entries = row(self.entries, index, self.stride);
            let value = vector.at(index) / entries.at(index);
            vector.set(index, value);
            add_scaled(span_mut(vector, 0, index), -value, entries);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn it_solves_the_system_that_is_left_after_a_row_goes() {
        let vectors: [[f64; 7]; 5] = [1, 2, 3, 4, 5].map(uniform);
        let gram = |a: usize, b: usize| dot(&vectors[a], &vectors[b]);
        for gone in 0..5 {
            let mut factor = Cholesky { entries: &mut [0.0; 25], stride: 5, size: 0 };
            for new in 0..5 {
                factor.append(&mut [0, 1, 2, 3, 4].map(|old| gram(old, new))[..new], gram(new, new));
            }
            factor.remove(gone);
            let (kept, right) =
                ([0, 1, 2, 3].map(|place| place + usize::from(place >= gone)), uniform::<4>(9));
            let mut solution = right;
            factor.solve_lower(&mut solution);
            factor.solve_upper(&mut solution);
            for (a, right) in kept.into_iter().zip(right) {
                assert!((dot(&kept.map(|b| gram(a, b)), &solution) - right).abs() < 1e-12);
            }
        }
    }
}
