//! Dense vector operations, in a fixed order so that every processor gives the same bits.

use crate::memory::slices::span;
use crate::numeric::real::Real;

pub(crate) const ACCUMULATORS: usize = 8;

pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    let length = a.len().min(b.len());
    let [(a, a_rest), (b, b_rest)] =
        [a, b].map(|vector| vector.get(..length).unwrap_or_default().as_chunks::<ACCUMULATORS>());
    let mut sums = [T::ZERO; ACCUMULATORS];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..ACCUMULATORS {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sum(a_rest.iter().zip(b_rest).map(|(&a, &b)| a * b)) + sum(sums)
}

/// A bound on the error of [`dot`], and of a few operations around it, as a share of the product
/// of the norms.
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn dot_error<T: Real>(length: usize) -> T {
    count::<T>(length.min(ACCUMULATORS) + length / ACCUMULATORS + 4) * T::EPSILON
}

/// The Euclidean norm, rounded up.
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn norm<T: Real>(vector: &[T]) -> T {
    let underflow = count::<T>(vector.len()) * T::MIN_POSITIVE;
    (dot(vector, vector) + underflow).sqrt() * (T::ONE + dot_error(vector.len()))
}

#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn add_scaled<T: Real>(out: &mut [T], factor: T, vector: &[T]) {
    out.iter_mut().zip(vector).for_each(|(out, &value)| *out += factor * value);
}

#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn subtract<T: Real>(out: &mut [T], a: &[T], b: &[T]) {
    out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (&a, &b))| *out = a - b);
}

#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn copy<T: Copy>(out: &mut [T], vector: &[T]) {
    out.iter_mut().zip(vector).for_each(|(out, &value)| *out = value);
}

/// Fills `out` with the `converted` values that lie `stride` apart in `data`, from index `first` on.
#[inline(always)]
pub(crate) fn gather<T: Copy, U>(
    out: &mut [U],
    data: &[T],
    first: usize,
    stride: usize,
    converted: impl Fn(T) -> U,
) {
    let data = span(data, first, out.len().saturating_sub(1) * stride + 1);
    if stride == 1 {
        out.iter_mut().zip(data).for_each(|(out, &value)| *out = converted(value));
    } else {
        out.iter_mut()
            .zip(data.iter().step_by(stride.max(1)))
            .for_each(|(out, &value)| *out = converted(value));
    }
}

pub(crate) fn sum<T: Real>(values: impl IntoIterator<Item = T>) -> T {
    values.into_iter().fold(T::ZERO, |sum, value| sum + value)
}

pub(crate) fn count<T: Real>(count: usize) -> T {
    // A signed conversion is one instruction.
    T::from(count as isize as f32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn the_error_of_a_dot_product_is_within_its_bound() {
        let [a, b] = [1, 2].map(|seed| uniform::<300>(seed).map(|value| value as f32));
        let exact =
            |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>();
        for (a, b) in (0..300).map(|length| (&a[..length], &b[..length])) {
            let bound = dot_error::<f32>(a.len()) * norm(a) * norm(b);
            assert!((f64::from(dot(a, b)) - exact(a, b)).abs() <= bound.into());
            assert!(f64::from(norm(a)) >= exact(a, a).sqrt());
        }
    }
}
