//! Joins the parsed blocks in order, and checks what spans them.

use core::iter::repeat_n;
use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use super::dataset::{Dataset, Legend, Targets};
use super::matrix::{Matrix, Room, append};
use super::piece::{Mark, Piece};
use super::reading::{Labels, Reading};
use crate::formats::FileError;
use crate::learn::Rows;

const MAX_CLASSES: usize = 1 << 16;
/// More distinct fractions than this are measurements, and a model would take each for a class.
const MAX_FRACTIONS: usize = 16;
/// The query of the rows that name none, where others do.
const NO_QUERY: i64 = i64::MIN;
const TOO_LARGE: &str = "the data does not fit in memory";

pub(super) struct Gatherer<'a> {
    path: &'a Path,
    reading: &'a Reading,
    matrix: Matrix,
    targets: Targets,
    /// By the bits of the label.
    names: BTreeMap<u64, String>,
    fractions: usize,
    sequences: Vec<usize>,
    weights: Vec<f64>,
    queries: Vec<i64>,
    /// The queries of the sequences so far.
    begun: BTreeSet<Option<i64>>,
    last_query: Option<i64>,
    jumps: Vec<(usize, usize)>,
    last_line: usize,
    lines: usize,
    span: Option<(u32, u32)>,
}

impl<'a> Gatherer<'a> {
    pub fn new(path: &'a Path, reading: &'a Reading) -> Self {
        Self {
            path,
            reading,
            matrix: Matrix::new(),
            targets: Targets::single(Vec::new()),
            names: BTreeMap::new(),
            fractions: 0,
            sequences: Vec::new(),
            weights: Vec::new(),
            queries: Vec::new(),
            begun: BTreeSet::new(),
            last_query: None,
            jumps: Vec::new(),
            last_line: 0,
            lines: 0,
            span: None,
        }
    }

    pub fn take(&mut self, piece: &Piece) -> Result<(), FileError> {
        let mut start = 0;
        for (row, mark) in (self.matrix.count()..).zip(&piece.rows) {
            let line = self.lines + mark.line;
            let mut labels = piece.labels[start..mark.labels].iter();
            let named = labels.try_for_each(|(label, place)| self.name(*label, &piece.text[place.clone()]));
            let placed = named.and_then(|()| self.place(row, line, mark));
            placed.map_err(|cause| FileError::new(self.path, cause).at(line))?;
            start = mark.labels;
        }
        if let Some((line, cause)) = &piece.fault {
            let line = line.map(|line| self.lines + line);
            return Err(FileError { line, ..FileError::new(self.path, cause) });
        }
        self.lines += piece.lines;
        self.span = self.span.into_iter().chain(piece.span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let before = self.targets.values.len();
        append(&mut self.targets.starts, piece.rows.iter().map(|mark| before + mark.labels))
            .and_then(|()| append(&mut self.targets.values, piece.labels.iter().map(|label| label.0)))
            .and_then(|()| self.matrix.append(piece))
            .map_err(|_| FileError::new(self.path, TOO_LARGE).at(self.lines))
    }

    fn name(&mut self, label: f64, spelling: &[u8]) -> Result<(), String> {
        let is_wanted = self.reading.labels != Labels::Value && self.reading.features.is_none();
        if !is_wanted || self.names.contains_key(&label.to_bits()) {
            return Ok(());
        }
        self.names.insert(label.to_bits(), String::from_utf8_lossy(spelling).into());
        self.fractions += usize::from(label.fract() != 0.0);
        let (count, what) = match () {
            () if self.names.len() > MAX_CLASSES => (MAX_CLASSES, "classes"),
            () if self.fractions > MAX_FRACTIONS => (MAX_FRACTIONS, "classes that are not whole numbers"),
            () => return Ok(()),
        };
        Err(format!("there are more than {count} {what}; to predict values, choose a regression loss"))
    }

    fn place(&mut self, row: usize, line: usize, mark: &Mark) -> Result<(), String> {
        if line != self.last_line + 1 {
            self.jumps.push((row, line));
        }
        if row == 0 || mark.query != self.last_query {
            self.sequences.push(row);
            if self.reading.labels == Labels::Sequence && !self.begun.insert(mark.query) {
                let query = mark.query.unwrap_or_default();
                return Err(format!("qid:{query} comes back after others; keep a sequence's rows together"));
            }
        }
        (self.last_line, self.last_query) = (line, mark.query);
        let weight = note(&mut self.weights, row, mark.cost.filter(|&cost| cost != 1.0), 1.0);
        weight.and_then(|()| note(&mut self.queries, row, mark.query, NO_QUERY)).map_err(|_| TOO_LARGE.into())
    }

    pub fn finish(mut self) -> Result<Dataset, FileError> {
        if self.matrix.count() == 0 {
            return Err(FileError::new(self.path, "the file is empty: it has no rows"));
        }
        let lowest = self.span.map_or(1, |span| span.0.min(1));
        let first_index = self.reading.first_index.unwrap_or(lowest);
        let seen = self.span.map(|span| (span.1 + 1 - first_index) as usize);
        // The rows of a CSV file of whole numbers would pass for lists with no features.
        let known = self.reading.features.filter(|_| seen.is_some() || self.reading.labels != Labels::List);
        let features = known.or(seen).or(self.reading.labels_suffice.then_some(0));
        let features = features.ok_or_else(|| FileError::new(self.path, "no row has an index:value"))?;
        self.sequences.push(self.matrix.count());
        let mut label_names: Vec<_> =
            self.names.into_iter().map(|(bits, name)| (f64::from_bits(bits), name)).collect();
        label_names.sort_by(|a, b| a.0.total_cmp(&b.0));
        let table = self.matrix.finish(first_index, features);
        if self.reading.first_index.is_none() && first_index == 0 && is_kernel(&table.rows()) {
            let cause = "these rows are a precomputed kernel, as for libsvm's -t 4, and not features; give the \
                         matrix to train mkl with --gram, or say --first-index 0 if they are features";
            return Err(FileError::new(self.path, cause));
        }
        Ok(Dataset {
            table,
            weights: self.weights,
            queries: self.queries,
            targets: self.targets,
            sequences: self.sequences,
            legend: Legend { first_index, label_names },
            features_seen: seen.unwrap_or(0),
            jumps: self.jumps,
        })
    }
}

/// Gives `row` its `value` or else the `usual` one, in a list that stays empty until some row has a value.
#[inline]
fn note<T: Copy>(list: &mut Vec<T>, row: usize, value: Option<T>, usual: T) -> Room {
    if value.is_some() || !list.is_empty() {
        append(list, repeat_n(usual, row + 1 - list.len()))?;
        list[row] = value.unwrap_or(usual);
    }
    Ok(())
}

/// Whether feature 0 numbers the rows from 1, and the features of those numbers mirror each other.
fn is_kernel(rows: &Rows) -> bool {
    let mut numbers = BTreeSet::new();
    let number = |row: usize| rows.row(row).get(0);
    let is_new = |number: f64| {
        number.fract() == 0.0
            && (1.0..rows.features() as f64).contains(&number)
            && numbers.insert(number as usize)
    };
    let entry = |row: usize, other: usize| rows.row(row).get(number(other) as usize);
    let is_mirrored = |row: usize| {
        let (below, above) = (entry(row, row - 1), entry(row - 1, row));
        (below - above).abs() <= 1e-3 * (below.abs() + entry(row, row).abs())
    };
    rows.len() > 1
        && (0..rows.len()).map(number).all(is_new)
        && (1..rows.len()).all(is_mirrored)
        && (0..rows.len()).any(|row| entry(row, row) > 0.0)
}
