//! Passes over the slopes of many cuts, which is where a large master problem spends its time. With vector
//! registers they take several rows at once, and give the same bits as one row at a time.

use crate::memory::slices::{Access, row};
use crate::numeric::real::Real;
use crate::numeric::simd::{HAS_VECTORS, Instructions, keep_lanes_together};
use crate::numeric::vector::{ACCUMULATORS, add_scaled, dot, sum};

const BLOCK: usize = 4;
/// Shorter rows gain nothing from blocks.
const SHORTEST: usize = 32;

/// Writes the product of `vector` with each of the first rows of `matrix`.
pub(crate) fn multiply<T: Real>(products: &mut [T], matrix: &[T], vector: &[T]) {
    let row = |index: usize| row(matrix, index, vector.len());
    let mut done = 0;
    if HAS_VECTORS && vector.len() >= SHORTEST {
        for products in products.as_chunks_mut::<BLOCK>().0 {
            let rows = [0, 1, 2, 3].map(|index| row(done + index));
            let sums = Instructions::detect().run(
                #[inline(always)]
                || partial_sums(rows, vector),
            );
            for ((product, sums), row) in products.iter_mut().zip(sums).zip(rows) {
                let [row, vector] = [row, vector].map(|entries| entries.as_chunks::<ACCUMULATORS>().1);
                *product = sum(row.iter().zip(vector).map(|(&a, &b)| a * b)) + sum(sums);
            }
            done += BLOCK;
        }
    }
    (done..products.len()).for_each(|index| products.set(index, dot(row(index), vector)));
}

#[inline(always)]
fn partial_sums<T: Real>([a, b, c, d]: [&[T]; BLOCK], vector: &[T]) -> [[T; ACCUMULATORS]; BLOCK] {
    let mut sums = [[T::ZERO; ACCUMULATORS]; BLOCK];
    let rows = chunks(a).zip(chunks(b)).zip(chunks(c).zip(chunks(d)));
    for (((a, b), (c, d)), vector) in rows.zip(chunks(vector)) {
        keep_lanes_together();
        for (sums, row) in sums.iter_mut().zip([a, b, c, d]) {
            for lane in 0..ACCUMULATORS {
                sums[lane] += row[lane] * vector[lane];
            }
        }
    }
    sums
}

#[inline(always)]
fn chunks<T>(entries: &[T]) -> core::slice::Iter<'_, [T; ACCUMULATORS]> {
    entries.as_chunks().0.iter()
}

/// Writes a sum of rows of `matrix`, each given by its index and its factor.
pub(crate) fn combine<T: Real>(out: &mut [T], matrix: &[T], parts: &mut dyn Iterator<Item = (usize, T)>) {
    let length = out.len();
    let (mut block, mut filled) = ([(&[][..], T::ZERO); BLOCK], 0);
    out.fill(T::ZERO);
    for (index, factor) in parts {
        let row = row(matrix, index, length);
        let Some(place) = block.get_mut(filled).filter(|_| HAS_VECTORS && length >= SHORTEST) else {
            add_scaled(out, factor, row);
            continue;
        };
        (*place, filled) = ((row, factor), (filled + 1) % BLOCK);
        if filled == 0 {
            Instructions::detect().run(
                #[inline(always)]
                || add_block(out, block),
            );
        }
    }
    block.iter().take(filled).for_each(|&(row, factor)| add_scaled(out, factor, row));
}

#[inline(always)]
fn add_block<T: Real>(out: &mut [T], [a, b, c, d]: [(&[T], T); BLOCK]) {
    for (out, ((&w, &x), (&y, &z))) in out.iter_mut().zip(a.0.iter().zip(b.0).zip(c.0.iter().zip(d.0))) {
        *out = *out + a.1 * w + b.1 * x + c.1 * y + d.1 * z;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn blocks_give_the_bits_of_single_rows() {
        let (matrix, vector, factors) = (uniform::<{ 9 * 45 }>(1), uniform::<45>(2), uniform::<9>(3));
        for (length, rows) in [(5, 9), (32, 4), (45, 3), (45, 9)] {
            let (mut products, mut found, mut expected) = ([0.0; 9], [1.0; 45], [0.0; 45]);
            multiply(&mut products[..rows], &matrix, &vector[..length]);
            combine(&mut found[..length], &matrix, &mut factors.into_iter().enumerate().take(rows));
            for (index, row) in matrix.chunks(length).take(rows).enumerate() {
                assert_eq!(products[index], dot(row, &vector));
                add_scaled(&mut expected, factors[index], row);
            }
            assert_eq!(found[..length], expected[..length]);
        }
    }
}
