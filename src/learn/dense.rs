//! Dense matrices, row after row: products by `matrixmultiply`, and Cholesky's method on top of them.

use std::vec;

use super::run::deadline::Deadline;
use crate::numeric::simd::{Instructions, Strided, add_product};
use crate::numeric::vector::dot;

/// The columns that are factorised by hand between two products.
const PANEL: usize = 32;
/// The rows of a triangle that one product covers. It also writes the square that they cut from the diagonal.
const BAND: usize = 96;

/// Adds `factor` times `R'R` to at least the lower triangle of `out`, where `R` is `rows`. Both have
/// `size` columns.
pub(super) fn add_gram(out: &mut [f64], size: usize, factor: f64, rows: &[f64], deadline: Deadline) {
    add_gram_within(out, size, size, factor, rows, size, deadline);
}

/// The same in parts of wider matrices, whose rows are `out_stride` and `stride` apart.
fn add_gram_within(
    out: &mut [f64],
    out_stride: usize,
    size: usize,
    factor: f64,
    rows: &[f64],
    stride: usize,
    deadline: Deadline,
) {
    for first in (0..size).step_by(BAND).take_while(|_| !deadline.has_passed()) {
        let (last, depth) = (size.min(first + BAND), rows.len().div_ceil(stride));
        let left = Strided { values: rows.get(first..).unwrap_or_default(), strides: [1, stride] };
        let right = Strided { values: rows, strides: [stride, 1] };
        add_product(
            &mut out[first * out_stride..],
            out_stride,
            [last - first, depth, last],
            factor,
            left,
            right,
        );
    }
}

/// Replaces the lower triangle of `matrix` by `L`, where `L L'` is the matrix, or returns false if that is
/// not positive definite or the deadline passes. The upper triangle is not used, and may be overwritten.
pub(super) fn cholesky(matrix: &mut [f64], size: usize, deadline: Deadline) -> bool {
    let mut panel = vec![0.0; PANEL.min(size) * size];
    for first in (0..size).step_by(PANEL) {
        // A column of the matrix is a row of the panel, where it can be worked on in vectors.
        let (width, height) = (PANEL.min(size - first), size - first);
        let panel = &mut panel[..width * height];
        for row in 0..height {
            for (column, &entry) in
                matrix[(first + row) * size + first..][..width.min(row + 1)].iter().enumerate()
            {
                panel[column * height + row] = entry;
            }
        }
        let is_definite = Instructions::detect().run(
            #[inline(always)]
            || factorise_panel(panel, height),
        );
        if !is_definite || deadline.has_passed() {
            return false;
        }
        for row in 0..height {
            let entries = &mut matrix[(first + row) * size + first..][..width.min(row + 1)];
            for (column, entry) in entries.iter_mut().enumerate() {
                *entry = panel[column * height + row];
            }
        }
        if let Some(rest) = matrix.get_mut((first + width) * (size + 1)..) {
            add_gram_within(rest, size, height - width, -1.0, &panel[width..], height, deadline);
        }
    }
    true
}

#[inline(always)]
fn factorise_panel(panel: &mut [f64], height: usize) -> bool {
    for index in 0..panel.len() / height {
        let (done, rest) = panel.split_at_mut(index * height);
        let column = &mut rest[index..height];
        for earlier in done.chunks_exact(height) {
            let factor = earlier[index];
            for (entry, other) in column.iter_mut().zip(&earlier[index..]) {
                *entry -= factor * other;
            }
        }
        let scale = 1.0 / column[0].sqrt();
        if !scale.is_normal() {
            return false;
        }
        for entry in column {
            *entry *= scale;
        }
    }
    true
}

/// Replaces `right` by the `x` of `L L' x = right`, where `L` is the `factor` that [`cholesky`] made.
pub(super) fn solve_cholesky(factor: &[f64], size: usize, right: &mut [f64]) {
    let row = |index: usize| (&factor[index * size..][..index], factor[index * (size + 1)]);
    for index in 0..size {
        let (entries, pivot) = row(index);
        right[index] = (right[index] - dot(entries, &right[..index])) / pivot;
    }
    for index in (0..size).rev() {
        let (entries, pivot) = row(index);
        right[index] /= pivot;
        let value = right[index];
        right.iter_mut().zip(entries).for_each(|(right, entry)| *right -= value * entry);
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn factors_of_gram_matrices_solve_their_systems() {
        for size in [0, 1, 5, 32, 33, 131] {
            let number = |index: usize| (mix(7, index as u64) % 2001) as f64 / 1000.0 - 1.0;
            let rows: Vec<f64> = (0..2 * size * size).map(number).collect();
            let truth: Vec<f64> = (0..size).map(number).collect();
            let mut right = vec![0.0; size];
            for row in rows.chunks_exact(size.max(1)) {
                let product = 3.0 * dot(row, &truth);
                right.iter_mut().zip(row).for_each(|(right, entry)| *right += product * entry);
            }
            let above = |index: usize| if index % size > index / size { f64::NAN } else { 0.0 };
            let mut matrix: Vec<f64> = (0..size * size).map(above).collect();
            add_gram(&mut matrix, size, 3.0, &rows, Deadline::NONE);
            assert!(cholesky(&mut matrix, size, Deadline::NONE));
            solve_cholesky(&matrix, size, &mut right);
            assert!(right.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 1e-9));
        }
    }

    #[test]
    fn other_matrices_are_refused() {
        for last in [4.0, 3.0, f64::NAN, f64::INFINITY] {
            assert!(!cholesky(&mut [1.0, 0.0, 2.0, last], 2, Deadline::NONE));
        }
    }
}
