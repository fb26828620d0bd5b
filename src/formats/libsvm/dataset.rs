//! What a data file holds.

use std::borrow::Cow;
use std::string::{String, ToString};
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::learn::Table;

/// The labels of each row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Targets {
    /// All labels, row after row. Those of one row rise.
    pub values: Vec<f64>,
    /// Where each row starts in `values`, and where the last one ends.
    pub starts: Vec<usize>,
}

impl Targets {
    /// One label for each row.
    pub(crate) fn single(values: Vec<f64>) -> Self {
        Self { starts: (0..=values.len()).collect(), values }
    }

    /// The labels of `row`, which must exist.
    pub fn of(&self, row: usize) -> &[f64] {
        &self.values[self.starts[row]..self.starts[row + 1]]
    }

    /// The labels of every row, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.starts.windows(2).map(|span| &self.values[span[0]..span[1]])
    }
}

/// How a training file spelled things. The default counts from 1 and has no names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Legend {
    /// The index of the first feature, 0 or 1.
    pub first_index: u32,
    /// Each class, in rising order, with its first spelling.
    pub label_names: Vec<(f64, String)>,
}

impl Legend {
    /// The name of `label`, or the number itself if it has none.
    pub fn name(&self, label: f64) -> Cow<'_, str> {
        let place = self.label_names.partition_point(|(other, _)| *other < label);
        match self.label_names.get(place) {
            Some((found, name)) if *found == label => name.into(),
            _ => label.to_string().into(),
        }
    }
}

impl Default for Legend {
    fn default() -> Self {
        Self { first_index: 1, label_names: Vec::new() }
    }
}

/// The content of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// The features, which count from 0 here, in the smallest form that is exact.
    pub table: Table,
    /// The labels.
    pub targets: Targets,
    /// The first row of each run of rows with one `qid:`, then the number of rows.
    pub sequences: Vec<usize>,
    /// The `qid:` of each row; empty if no row has one. Rows without one share a query of their own.
    pub queries: Vec<i64>,
    /// The `cost:` of each row, which is how many rows it counts as; empty if all count as 1.
    pub weights: Vec<f64>,
    /// How the file spelled indices and labels.
    pub legend: Legend,
    /// The features up to the file's highest index. The table has fewer if some were left out.
    pub features_seen: usize,
    /// Each row that is not on the line after the row before, and its line.
    pub(super) jumps: Vec<(usize, usize)>,
}

impl Dataset {
    /// The line that `row` is on, from 1.
    pub fn line(&self, row: usize) -> usize {
        let before = &self.jumps[..self.jumps.partition_point(|jump| jump.0 <= row)];
        before.last().map_or(row + 1, |(first, line)| line + (row - first))
    }
}
