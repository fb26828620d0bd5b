//! Loops over a variable's labels, in vector registers.
//!
//! Rows are short, and the compiler's own vector loops only start at 32 elements. These take
//! blocks of 8, then of 4, then single elements.

use crate::memory::fault::broken;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::{HAS_VECTORS, keep_lanes_together};

pub(crate) const BLOCK: usize = 8;

/// For the hottest loops a row is rounded up to whole blocks instead, of this many elements. Its array
/// has a block to spare at its end, and [`store_within`] tells the row from what follows it.
pub(crate) const LANES: usize = if HAS_VECTORS { BLOCK } else { 1 };

/// The `length` elements from `start` on, which are whole blocks. An empty slice in place
/// of `None` would hide their count from the compiler.
#[inline(always)]
pub(crate) fn blocks<T>(array: &[T], start: usize, length: usize) -> Option<&[[T; LANES]]> {
    Some(array.get(start..start.wrapping_add(length))?.get(..length)?.as_chunks().0)
}

/// See [`blocks`].
#[inline(always)]
pub(crate) fn blocks_mut<T>(array: &mut [T], start: usize, length: usize) -> Option<&mut [[T; LANES]]> {
    Some(array.get_mut(start..start.wrapping_add(length))?.get_mut(..length)?.as_chunks_mut().0)
}

/// Runs `kernel` with `length` rounded up to whole blocks. It is compiled apart for one block and for
/// two, where counting them would be most of the work.
#[inline(always)]
pub(crate) fn with_width<R>(length: usize, mut kernel: impl FnMut(usize) -> R) -> R {
    match length.div_ceil(LANES) {
        1 if HAS_VECTORS => kernel(LANES),
        2 if HAS_VECTORS => kernel(2 * LANES),
        blocks => kernel(blocks * LANES),
    }
}

/// A block of `make(lane)`.
#[inline(always)]
pub(crate) fn block<T: Real>(make: impl Fn(usize) -> T) -> [T; LANES] {
    keep_lanes_together();
    let mut block = [T::ZERO; LANES];
    for (lane, value) in block.iter_mut().enumerate() {
        *value = make(lane);
    }
    block
}

/// Writes the first `length` lanes of `values` to `out`.
#[inline(always)]
pub(crate) fn store_within<T: Real>(out: &mut [T; LANES], length: usize, values: [T; LANES]) {
    // Given a comparison of lane numbers, the compiler would split the block into scalars.
    match T::STEP
        .get(BLOCK.wrapping_sub(length)..)
        .and_then(<[T]>::first_chunk::<LANES>)
        .filter(|_| length < LANES)
    {
        Some(gate) => *out = block(|lane| if gate[lane] == T::ZERO { values[lane] } else { out[lane] }),
        None => *out = values,
    }
    keep_lanes_together();
}

/// The least value in some blocks, in every lane. It passes over NaN.
#[inline(always)]
pub(crate) fn least_in<T: Real>(blocks: impl Iterator<Item = [T; LANES]>) -> [T; LANES] {
    let mut least = [T::INFINITY; LANES];
    for values in blocks {
        least = block(|lane| smaller(values[lane], least[lane]));
    }
    for distance in [4 % LANES, 2 % LANES, 1 % LANES] {
        least = block(|lane| smaller(least[(lane ^ distance) % LANES], least[lane]));
    }
    least
}

#[inline(always)]
fn update_blocks<'o, 'a, T: Copy, A: Copy, B: Copy, const N: usize>(
    (out, a, b): (&'o mut [T], &'a [A], &'a [B]),
    with: &impl Fn(T, A, B) -> T,
) -> (&'o mut [T], &'a [A], &'a [B]) {
    let ((out, out_rest), (a, a_rest), (b, b_rest)) =
        (out.as_chunks_mut::<N>(), a.as_chunks::<N>(), b.as_chunks::<N>());
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        keep_lanes_together();
        let mut block = *out;
        for lane in 0..N {
            block[lane] = with(block[lane], a[lane], b[lane]);
        }
        *out = block;
    }
    (out_rest, a_rest, b_rest)
}

/// `out[x] = with(out[x], a[x], b[x])` for the length of `a`, which the others must reach.
#[inline(always)]
pub(crate) fn combine<T: Copy, A: Copy, B: Copy>(
    out: &mut [T],
    a: &[A],
    b: &[B],
    with: impl Fn(T, A, B) -> T,
) {
    let (Some(out), Some(b)) = (out.get_mut(..a.len()), b.get(..a.len())) else { return broken(()) };
    let mut rest = (out, a, b);
    if HAS_VECTORS {
        rest = update_blocks::<_, _, _, BLOCK>(rest, &with);
        if rest.1.is_empty() {
            return;
        }
        rest = update_blocks::<_, _, _, 4>(rest, &with);
    }
    update_blocks::<_, _, _, 1>(rest, &with);
}

/// `out[x] = with(out[x], a[x])` for the length of `a`.
#[inline(always)]
pub(crate) fn update<T: Copy, A: Copy>(out: &mut [T], a: &[A], with: impl Fn(T, A) -> T) {
    combine(
        out,
        a,
        a,
        #[inline(always)]
        |old, a, _| with(old, a),
    );
}

#[inline(always)]
fn least_of_blocks<T: Real, A: Copy, B: Copy, const N: usize>(
    (a, b): (&[A], &[B]),
    of: &impl Fn(A, B) -> T,
) -> [T; N] {
    let mut least = [T::INFINITY; N];
    let mut take = |a: &[A; N], b: &[B; N]| {
        keep_lanes_together();
        for lane in 0..N {
            least[lane] = smaller(of(a[lane], b[lane]), least[lane]);
        }
    };
    // The last block overlaps the one before, which does no harm to a minimum.
    if let (Some(a), Some(b)) = (a.last_chunk(), b.last_chunk()) {
        take(a, b);
    }
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0).take(a.len().saturating_sub(1) / N) {
        take(a, b);
    }
    least
}

/// The least `of(a[x], b[x])` over the length of `a`, passing over NaN; `+inf` if there is none.
#[inline(always)]
pub(crate) fn least<T: Real, A: Copy, B: Copy>(a: &[A], b: &[B], of: impl Fn(A, B) -> T) -> T {
    let Some(b) = b.get(..a.len()) else { return broken(T::INFINITY) };
    let four = if HAS_VECTORS && a.len() >= BLOCK {
        let eight = least_of_blocks::<_, _, _, BLOCK>((a, b), &of);
        [
            smaller(eight[0], eight[4]),
            smaller(eight[1], eight[5]),
            smaller(eight[2], eight[6]),
            smaller(eight[3], eight[7]),
        ]
    } else if HAS_VECTORS && a.len() >= 4 {
        least_of_blocks((a, b), &of)
    } else {
        return least_of_blocks::<_, _, _, 1>((a, b), &of)[0];
    };
    smaller(smaller(four[0], four[2]), smaller(four[1], four[3]))
}

#[inline(always)]
pub(crate) fn minimum<T: Real>(row: &[T]) -> T {
    least(
        row,
        row,
        #[inline(always)]
        |value, _| value,
    )
}

/// Counts the label of one axis through the entries of a table, with no division.
pub(crate) struct Axis {
    stride: usize,
    labels: usize,
    label: usize,
    /// The entries that have yet to take this label.
    left: usize,
}

impl Axis {
    #[inline(always)]
    pub fn new(stride: usize, labels: usize) -> Self {
        Self { stride, labels, label: 0, left: stride }
    }

    #[inline(always)]
    pub fn next_label(&mut self) -> usize {
        let label = self.label;
        (self.label, self.left) = if self.left > 1 {
            (label, self.left - 1)
        } else {
            (if label + 1 < self.labels { label + 1 } else { 0 }, self.stride)
        };
        label
    }
}

/// The two least values of a row.
#[derive(Clone, Copy)]
pub(crate) struct Lowest<T> {
    /// The first place that holds `best`.
    pub label: usize,
    pub best: T,
    pub second: T,
}

impl<T: Real> Lowest<T> {
    pub fn of(values: impl IntoIterator<Item = T>) -> Self {
        let mut lowest = Self { label: 0, best: T::INFINITY, second: T::INFINITY };
        for (label, value) in values.into_iter().enumerate() {
            if value < lowest.best {
                lowest = Self { label, best: value, second: lowest.best };
            } else {
                lowest.second = smaller(value, lowest.second);
            }
        }
        lowest
    }

    /// The least value at any other place than `label`.
    pub fn without(self, label: usize) -> T {
        if label == self.label { self.second } else { self.best }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loops_of_every_length_agree_with_plain_ones() {
        for length in 0..40 {
            let a: std::vec::Vec<f32> = (0..length).map(|index| (index * 37 % 23) as f32 - 9.0).collect();
            let mut out = std::vec![1.0; length + 3];
            update(&mut out, &a, |old, a| old + 2.0 * a);
            assert!(out.iter().copied().eq(a.iter().map(|a| 1.0 + 2.0 * a).chain([1.0; 3])));
            let mut sorted = [&a[..], &[f32::INFINITY; 2]].concat();
            sorted.sort_by(f32::total_cmp);
            let lowest = Lowest::of(a.iter().copied());
            assert_eq!([minimum(&a), lowest.best, lowest.second], [sorted[0], sorted[0], sorted[1]]);
        }
    }

    #[test]
    fn an_axis_counts_as_division_does() {
        let mut axis = Axis::new(3, 4);
        assert!((0..40).all(|entry| axis.next_label() == entry / 3 % 4));
    }
}
