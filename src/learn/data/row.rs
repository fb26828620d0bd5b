//! One row of features, and its products with weights, in a fixed order of summation.

use std::vec::Vec;

use crate::numeric::simd::prefetch_start_of;
use crate::predict::Features;

/// The values of a matrix's entries. Slices of `f32` and `f64` convert to it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Values<'a> {
    /// Every entry of a sparse matrix is 1, and takes no memory.
    Ones,
    /// Single precision. The arithmetic is still in `f64`.
    F32(&'a [f32]),
    /// Double precision.
    F64(&'a [f64]),
}

impl<'a> From<&'a [f32]> for Values<'a> {
    fn from(values: &'a [f32]) -> Self {
        Self::F32(values)
    }
}

impl<'a> From<&'a [f64]> for Values<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::F64(values)
    }
}

/// The features of one example.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// `None` in a dense row.
    pub(crate) indices: Option<&'a [u32]>,
    pub(crate) values: Values<'a>,
}

impl Row<'_> {
    /// Calls `visit` with each stored feature, from 0, and its value, in rising order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        match (self.indices, self.values) {
            (None, Values::Ones) => {}
            (None, Values::F32(values)) => each(0.., values, &mut visit),
            (None, Values::F64(values)) => each(0.., values, &mut visit),
            (Some(indices), Values::Ones) => {
                for &index in indices {
                    visit(index as usize, 1.0);
                }
            }
            (Some(indices), Values::F32(values)) => each(wide(indices), values, &mut visit),
            (Some(indices), Values::F64(values)) => each(wide(indices), values, &mut visit),
        }
    }

    /// The value of one feature, which the row need not store.
    #[inline]
    pub(crate) fn get(&self, feature: usize) -> f64 {
        let place = self.indices.map_or(Ok(feature), |indices| indices.binary_search(&(feature as u32)));
        match (place, self.values) {
            (Err(_), _) => 0.0,
            (Ok(_), Values::Ones) => 1.0,
            (Ok(place), Values::F32(values)) => values[place].into(),
            (Ok(place), Values::F64(values)) => values[place],
        }
    }

    /// The number of stored entries.
    #[inline(always)]
    pub(crate) fn entries(&self) -> usize {
        match (self.indices, self.values) {
            (Some(indices), _) => indices.len(),
            (None, Values::Ones) => 0,
            (None, Values::F32(values)) => values.len(),
            (None, Values::F64(values)) => values.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn squared_norm(&self) -> f64 {
        match self.values {
            Values::Ones => self.entries() as f64,
            Values::F32(values) => dense_dot(values, values),
            Values::F64(values) => dense_dot(values, values),
        }
    }

    /// `weights` has one entry for each feature.
    #[inline(always)]
    pub(crate) fn dot(&self, weights: &[f64]) -> f64 {
        match (self.indices, self.values) {
            (None, Values::Ones) => 0.0,
            (None, Values::F32(values)) => dense_dot(values, weights),
            (None, Values::F64(values)) => dense_dot(values, weights),
            (Some(indices), Values::Ones) => sum(indices, indices, |index, _| weights[index as usize]),
            (Some(indices), Values::F32(values)) => {
                sum(indices, values, |index, value| weights[index as usize] * f64::from(value))
            }
            (Some(indices), Values::F64(values)) => {
                sum(indices, values, |index, value| weights[index as usize] * value)
            }
        }
    }

    /// Adds `factor` times the row to `weights`.
    #[inline(always)]
    pub(crate) fn add_to(&self, factor: f64, weights: &mut [f64]) {
        match (self.indices, self.values) {
            (None, Values::F32(values)) => dense_add(values, factor, weights),
            (None, Values::F64(values)) => dense_add(values, factor, weights),
            _ => self.for_each(
                #[inline(always)]
                |feature, value| weights[feature] += factor * value,
            ),
        }
    }

    /// Asks for the row to be brought into the cache.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch_start_of(self.indices.unwrap_or_default());
        match self.values {
            Values::Ones => {}
            Values::F32(values) => prefetch_start_of(values),
            Values::F64(values) => prefetch_start_of(values),
        }
    }
}

#[inline(always)]
fn wide(indices: &[u32]) -> impl Iterator<Item = usize> {
    indices.iter().map(|&index| index as usize)
}

#[inline(always)]
fn each<T: Copy + Into<f64>>(
    features: impl Iterator<Item = usize>,
    values: &[T],
    visit: &mut impl FnMut(usize, f64),
) {
    for (feature, &value) in features.zip(values) {
        visit(feature, value.into());
    }
}

#[inline(always)]
fn dense_dot<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    sum(a, &b[..a.len()], |a, b| a.into() * b.into())
}

#[inline(always)]
fn dense_add<T: Copy + Into<f64>>(values: &[T], factor: f64, weights: &mut [f64]) {
    for (weight, &value) in weights.iter_mut().zip(values) {
        *weight += factor * value.into();
    }
}

/// The sum of `term` over two slices of one length. Four sums hide the latency of an addition.
#[inline(always)]
fn sum<A: Copy, B: Copy>(a: &[A], b: &[B], term: impl Fn(A, B) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..4 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] += term(a, b);
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

impl<'a> Row<'a> {
    /// The row for a model of `count` features. Files leave out zeros, so a short row is padded.
    pub(crate) fn to_features(self, count: usize, buffer: &'a mut Vec<f64>) -> Features<'a, f64> {
        let least = if self.indices.is_some() { 0 } else { count };
        let values = match self.values {
            Values::F64(values) if values.len() >= least => values,
            _ => {
                buffer.clear();
                self.for_each(|_, value| buffer.push(value));
                buffer.resize(buffer.len().max(least), 0.0);
                buffer
            }
        };
        Features { indices: self.indices, values }
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::{assert_near, numbers};

    #[test]
    fn every_layout_gives_the_same_products() {
        let (weights, indices) = (numbers(1, 9), [0, 2, 3, 5, 6, 8]);
        let dense = [1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0];
        let floats = dense.map(|value| value as f32);
        let dense_rows =
            [Values::F64(&dense), Values::F32(&floats)].map(|values| Row { indices: None, values });
        let sparse = [Values::Ones, Values::F32(&[1.0; 6]), Values::F64(&[1.0; 6])];
        for row in sparse.map(|values| Row { indices: Some(&indices), values }).into_iter().chain(dense_rows)
        {
            assert_near(row.dot(&weights), indices.iter().map(|&index| weights[index as usize]).sum(), 1e-15);
            let mut sum = [0.0; 9];
            row.add_to(1.0, &mut sum);
            assert_eq!(
                (sum, core::array::from_fn(|feature| row.get(feature)), row.squared_norm()),
                (dense, dense, 6.0)
            );
        }
    }
}
