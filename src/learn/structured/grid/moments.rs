//! The second moments of rows that arrive one by one.

use std::vec;
use std::vec::Vec;

use crate::learn::dense::add_gram;
use crate::learn::run::deadline::Deadline;

/// The rows that one matrix product takes.
const BATCH: usize = 256;

pub(super) struct Moments<'a> {
    size: usize,
    sums: Vec<f64>,
    /// Those that are not yet in the sums.
    rows: Vec<f64>,
    deadline: Deadline<'a>,
}

impl<'a> Moments<'a> {
    pub fn new(size: usize, deadline: Deadline<'a>) -> Self {
        Self { size, sums: vec![0.0; size * size], rows: Vec::new(), deadline }
    }

    /// Zeros, for the caller to write a row in.
    pub fn next_row(&mut self) -> &mut [f64] {
        if self.rows.len() == BATCH * self.size {
            self.flush();
        }
        let first = self.rows.len();
        self.rows.resize(first + self.size, 0.0);
        &mut self.rows[first..]
    }

    /// Calls `visit` with each two features and the sum of their products.
    pub fn for_each(mut self, mut visit: impl FnMut(usize, usize, f64)) {
        self.flush();
        for (a, b) in (0..self.size).flat_map(|a| (0..self.size).map(move |b| (a, b))) {
            visit(a, b, self.sums[a.max(b) * self.size + a.min(b)]);
        }
    }

    fn flush(&mut self) {
        add_gram(&mut self.sums, self.size, 1.0, &self.rows, self.deadline);
        self.rows.clear();
    }
}
