//! A matrix of features that owns its memory.

use std::vec::Vec;

use super::row::Values;
use super::rows::Rows;

/// Owned [`Rows`], as a reader or a [`Scaling`](crate::learn::Scaling) makes them.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) count: usize,
    pub(crate) features: usize,
    /// Whoever fills this in meets the conditions of [`Rows::sparse`].
    pub(crate) pattern: Option<(Vec<usize>, Vec<u32>)>,
    pub(crate) values: Stored,
}

/// Owned [`Values`].
#[derive(Clone, Debug)]
pub(crate) enum Stored {
    Ones,
    F32(Vec<f32>),
    F64(Vec<f64>),
}

impl Table {
    /// Borrows the rows.
    pub fn rows(&self) -> Rows<'_> {
        let pattern = self.pattern.as_ref().map(|(starts, indices)| (&starts[..], &indices[..]));
        let values = match &self.values {
            Stored::Ones => Values::Ones,
            Stored::F32(values) => Values::F32(values),
            Stored::F64(values) => Values::F64(values),
        };
        Rows { count: self.count, features: self.features, pattern, values }
    }
}
