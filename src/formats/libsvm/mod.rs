//! Data files in LIBSVM's format: a row a line, as `label [qid:N] [cost:W] index:value ...`.
//!
//! The text is read in blocks, which are parsed in parallel and gathered in order. So the result and
//! the first fault are the same at any thread count, and the file is never in memory as a whole.

mod blocks;
mod gather;
mod matrix;
mod piece;
mod weights;
mod word;

use std::borrow::Cow;
use std::boxed::Box;
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use self::blocks::Blocks;
use self::gather::Gatherer;
use self::piece::Piece;
pub use self::weights::read_weights;
use super::FileError;
use crate::learn::{Table, Team};

/// Up to so many blocks are parsed at once, while one thread gathers and refills as many others.
const LARGEST_BATCH: usize = 16;

/// What stands before the features of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Labels {
    /// One number, which names a class.
    Class,
    /// One number, to be predicted.
    Value,
    /// Any number of classes, with commas between them.
    List,
    /// A class, and a `qid:` that the rows of one sequence share.
    Sequence,
}

/// How to read a file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// What the labels are.
    pub labels: Labels,
    /// The index of the first feature, 0 or 1. By default it is 1, unless the file has an index 0 and
    /// `features` is not set.
    pub first_index: Option<u32>,
    /// For prediction, the features that the model knows. Others are left out, and rows need no labels.
    pub features: Option<usize>,
    /// Whether a file of labels alone is read, as precomputed kernels need no features.
    pub labels_suffice: bool,
    /// As in a budget: 0 is one for each core. The default is 1.
    pub threads: usize,
}

impl Reading {
    /// For training.
    pub const fn new(labels: Labels) -> Self {
        Self { labels, first_index: None, features: None, labels_suffice: false, threads: 1 }
    }
}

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
    jumps: Vec<(usize, usize)>,
}

impl Dataset {
    /// Reads a file, which may be packed by gzip, xz or bzip2.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self, FileError> {
        if reading.first_index.is_some_and(|first| first > 1) {
            return Err(FileError::new(path, "the first index must be 0 or 1"));
        }
        // Which features are unknown cannot wait for the end of the file.
        let reading =
            &Reading { first_index: reading.first_index.or(reading.features.map(|_| 1)), ..*reading };
        let (mut blocks, mut gatherer) = (Blocks::open(path)?, Gatherer::new(path, reading));
        let team = Team::new(reading.threads);
        let batch = || std::vec![Piece::default(); (3 * team.size() - 2).min(LARGEST_BATCH)];
        let (mut parsed, mut fresh) = (batch(), batch());
        loop {
            let mut outcome = Ok(());
            let mut jobs: Vec<Box<dyn FnOnce() + Send>> = std::vec![Box::new(|| {
                outcome = parsed
                    .iter_mut()
                    .try_for_each(|piece| gatherer.take(piece).map(|()| piece.refill(&mut blocks)));
            })];
            jobs.extend(fresh.iter_mut().map(|piece| Box::new(|| piece.parse(reading)) as _));
            team.map(jobs, |job| job());
            outcome?;
            if parsed.iter().chain(&fresh).all(Piece::is_empty) {
                drop((parsed, fresh));
                return gatherer.finish();
            }
            core::mem::swap(&mut parsed, &mut fresh);
        }
    }

    /// The line that `row` is on, from 1.
    pub fn line(&self, row: usize) -> usize {
        let before = &self.jumps[..self.jumps.partition_point(|jump| jump.0 <= row)];
        before.last().map_or(row + 1, |(first, line)| line + (row - first))
    }
}
