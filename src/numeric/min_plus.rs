//! The message across a dense table, from its rows to its columns. Chains and graphs share it.

use crate::memory::slices::{span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::{HAS_VECTORS, keep_lanes_together};

/// `out[b]` is the least `combine(inputs[a], table[a][b])` over the rows `a` whose input `counts`.
#[inline(always)]
pub(crate) fn down_columns<T: Real>(
    table: &[T],
    inputs: &[T],
    out: &mut [T],
    counts: impl Fn(T) -> bool,
    combine: impl Fn(T, T) -> T,
) {
    let (rows, mut done) = (Rows { table, inputs, counts, combine }, 0);
    while done < out.len() {
        done += match out.len() - done {
            16.. if HAS_VECTORS => rows.block::<16>(out, done),
            _ if HAS_VECTORS && out.len() >= 8 => rows.block::<8>(out, done),
            _ if out.len() >= 4 => rows.block::<4>(out, done),
            _ => rows.block::<1>(out, done),
        };
    }
}

struct Rows<'a, T, C, P> {
    table: &'a [T],
    inputs: &'a [T],
    counts: C,
    combine: P,
}

impl<T: Real, C: Fn(T) -> bool, P: Fn(T, T) -> T> Rows<'_, T, C, P> {
    /// Takes `N` columns from `first` on, or the last `N`, down all the rows in registers.
    #[inline(always)]
    fn block<const N: usize>(&self, out: &mut [T], first: usize) -> usize {
        let (first, mut least) = (first.min(out.len().saturating_sub(N)), [T::INFINITY; N]);
        for (row, &input) in self.inputs.iter().enumerate() {
            keep_lanes_together();
            if (self.counts)(input)
                && let Some(costs) = span(self.table, row * out.len() + first, N).first_chunk::<N>()
            {
                for lane in 0..N {
                    least[lane] = smaller((self.combine)(input, costs[lane]), least[lane]);
                }
            }
        }
        if let Some(out) = span_mut(out, first, N).first_chunk_mut() {
            *out = least;
        }
        N
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn every_width_of_block_gives_the_plain_product() {
        let (table, inputs) = (uniform::<{ 5 * 37 }>(1), uniform::<5>(2));
        for columns in 1..=37 {
            let out = &mut [0.0; 37][..columns];
            down_columns(&table[..5 * columns], &inputs, out, |input| input != inputs[3], |a, b| a + b);
            for (column, &found) in out.iter().enumerate() {
                let sums = [0, 1, 2, 4].map(|row| inputs[row] + table[row * columns + column]);
                assert_eq!(found, sums.into_iter().fold(f64::MAX, f64::min));
            }
        }
    }
}
