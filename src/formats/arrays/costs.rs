//! A grid's costs from an array of any type of number.
//!
//! The solver takes `u8`, `u16` and `f32`. Other types have each cell's least cost taken off first, so
//! that a large constant cannot swallow the differences that decide the labels. What is left is rounded
//! down, which keeps the bound, and reports are put back into the file's own numbers.

use std::path::Path;
use std::string::String;
use std::vec::Vec;
use std::{format, io, vec};

use npyz::TypeChar;

use super::cells::Axes;
use super::npy::{self, Array, Reader, Values};
use crate::api::report::{Report, Status};
use crate::formats::FileError;
use crate::grid::{MASKED, check_scores, cost_of};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::scalar::two_sum;

/// Depth x height x width x labels costs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Costs {
    /// What the solver is given.
    pub array: Array<4>,
    /// Whether the largest value of an integer `array` forbids a label.
    pub max_cost_forbids: bool,
    /// The strides of the file, and of `lost`.
    file_strides: [usize; 4],
    /// What was taken off each cell, as an exact sum of two; empty if the array is as in the file.
    least: Vec<[f64; 2]>,
    /// The sum of that over the cells that count, and what its rounding left out.
    offset: (f64, Enclosure),
    /// No less than rounding took off each cost; empty if it took nothing.
    lost: Vec<f64>,
}

impl Costs {
    /// Reads a `.npy` file, or a `.npz` with one array. `check` may refuse the shape before any cost is read.
    /// The largest integer of 32 or 64 bits forbids a label, and with `max_cost_forbids` so does that of 8 or 16.
    pub fn read(
        path: &Path,
        axes: Axes,
        max_cost_forbids: bool,
        check: impl FnOnce([usize; 4]) -> Result<(), String>,
    ) -> Result<Self, FileError> {
        let (mut costs, file) = Self::open(path, axes, check)?;
        costs.max_cost_forbids = max_cost_forbids;
        let read = match npy::kind(&file) {
            Some((TypeChar::Float, _)) if max_cost_forbids => {
                return Err(FileError::new(
                    path,
                    "--max-cost-forbids needs integer costs; in floats, inf forbids",
                ));
            }
            Some((TypeChar::Float, 8)) => file.into_vec().and_then(|values| costs.lower_floats(&values)),
            Some((TypeChar::Int, 1)) => costs.lower_integers(file, max_cost_forbids.then_some(i8::MAX)),
            Some((TypeChar::Int, 2)) => costs.lower_integers(file, max_cost_forbids.then_some(i16::MAX)),
            Some((TypeChar::Int, 4)) => costs.lower_integers(file, Some(i32::MAX)),
            Some((TypeChar::Int, 8)) => costs.lower_integers(file, Some(i64::MAX)),
            Some((TypeChar::Uint, 4)) => costs.lower_integers(file, Some(u32::MAX)),
            Some((TypeChar::Uint, 8)) => costs.lower_integers(file, Some(u64::MAX)),
            _ => npy::read_values(file).map(|values| costs.array.values = values),
        };
        read.map_err(|cause| npy::unreadable(path, &axes.in_file(costs.array.shape), cause))?;
        costs.finish(path)
    }

    /// Reads scores in the same way, each as a cost of `-scale * score`. Types that `f32` holds give the costs
    /// that [`Grid::set_scores`](crate::grid::Grid::set_scores) does, and the others are scaled in `f64`.
    pub fn read_scores(
        path: &Path,
        axes: Axes,
        scale: f64,
        check: impl FnOnce([usize; 4]) -> Result<(), String>,
    ) -> Result<Self, FileError> {
        let (mut costs, file) = Self::open(path, axes, check)?;
        let shape = costs.array.shape;
        let unreadable = |cause| npy::unreadable(path, &axes.in_file(shape), cause);
        if shape[3] == 1 {
            let cause = "there is one score for each cell; stack zeros before it, as the score of label 0";
            return Err(FileError::new(path, cause));
        }
        let is_wide =
            matches!(npy::kind(&file), Some((TypeChar::Float, 8) | (TypeChar::Int | TypeChar::Uint, 4 | 8)));
        let (mut wide, mut narrow) = (vec![], vec![]);
        if is_wide {
            wide = npy::read_doubles(file).map_err(unreadable)?;
            // Only what is not finite can be refused.
            narrow.extend(wide.iter().map(|&score| if score.is_finite() { 0.0 } else { score as f32 }));
        } else {
            narrow = npy::read_values(file).map_err(unreadable)?.into_f32();
        }
        check_scores(&narrow, [1, 1, narrow.len()], [0, 0, 1], scale as f32).map_err(|cause| {
            let place =
                cause.index.map(|index| format!(", at {:?}", axes.in_file(costs.array.position(index))));
            FileError::new(path, format!("{}{}", cause.message.to_string_lossy(), place.unwrap_or_default()))
        })?;
        if is_wide {
            for score in &mut wide {
                *score = if score.is_finite() {
                    (-scale * *score).clamp(f64::MIN, f64::MAX)
                } else {
                    f64::INFINITY
                };
            }
            costs.lower_floats(&wide).map_err(unreadable)?;
        } else {
            narrow.iter_mut().for_each(|score| *score = cost_of(*score, scale as f32));
            costs.array.values = Values::F32(narrow);
        }
        costs.finish(path)
    }

    fn finish(mut self, path: &Path) -> Result<Self, FileError> {
        self.array = self.array.with_even_rows();
        self.count_cells(None);
        if !self.offset.0.is_finite() {
            return Err(FileError::new(path, "the sum of the costs overflows float64"));
        }
        Ok(self)
    }

    /// Costs with no values yet, and the file that has them.
    fn open(
        path: &Path,
        axes: Axes,
        check: impl FnOnce([usize; 4]) -> Result<(), String>,
    ) -> Result<(Self, Reader), FileError> {
        let file = npy::open(path)?;
        let [shape, strides] = axes.layout(path, &file).map_err(|refusal| match file.shape().len() {
            4 if !axes.has_depth => FileError::new(
                path,
                format!(
                    "the array has shape {:?}, but must be {}, or a volume with --neighbours 6",
                    file.shape(),
                    axes.meaning()
                ),
            ),
            _ => refusal,
        })?;
        check(shape).map_err(|cause| FileError::new(path, cause))?;
        let (array, offset) = (Array { shape, strides, values: Values::U8(vec![]) }, Default::default());
        Ok((
            Self {
                array,
                max_cost_forbids: false,
                file_strides: strides,
                least: vec![],
                offset,
                lost: vec![],
            },
            file,
        ))
    }

    /// Leaves the [`MASKED`] ones of these `cells` out of the reports.
    pub fn count_cells(&mut self, cells: Option<&[u16]>) {
        let counts = |&(cell, _): &(usize, _)| cells.is_none_or(|cells| cells.get(cell) != Some(&MASKED));
        let parts = self.least.iter().enumerate().filter(counts).flat_map(|(_, parts)| parts);
        self.offset = parts.fold(Default::default(), |(sum, rest): (f64, Enclosure), &part| {
            let (sum, error) = two_sum(sum, part);
            (sum, rest + error)
        });
    }

    /// The `report` of a solve to this `gap`, in the file's own numbers. If it is not within the gap there,
    /// as when costs cancel, it is no longer optimal. Without the `labels`, its objective lacks what
    /// rounding took off.
    pub fn restore(&self, report: &Report, labels: Option<&[u16]>, gap: f64) -> Report {
        if self.least.is_empty() {
            return *report;
        }
        let chosen = labels.unwrap_or_default().iter().enumerate().filter(|(_, label)| **label != MASKED);
        let lost = chosen.filter_map(|(cell, &label)| self.lost.get(self.index(cell, label.into())));
        let lost = lost.fold(Enclosure::ZERO, |sum, &lost| sum + lost).upper();
        let (offset, rest) = self.offset;
        let (objective, bound) =
            ((rest + report.objective + lost + offset).upper(), (rest + report.bound + offset).lower());
        // The offset would swallow the difference, so it is taken from the solver's own numbers.
        let (difference, size) = (report.objective - report.bound + lost, objective.abs().max(bound.abs()));
        let is_within =
            (difference <= gap * size && lost <= gap * report.objective.abs()) || (gap == 0.0 && lost == 0.0);
        let status =
            if report.status == Status::Optimal && !is_within { Status::Converged } else { report.status };
        Report::new(status, objective, bound, report.iterations, report.work)
    }

    fn index(&self, cell: usize, label: usize) -> usize {
        let ([_, height, width, _], [slice, row, column, channel]) = (self.array.shape, self.file_strides);
        cell / width / height * slice + cell / width % height * row + cell % width * column + label * channel
    }

    /// Calls `keep` with the index of each finite cost, and how far it is above its cell's least.
    fn lower<T: Copy + PartialOrd>(
        &mut self,
        values: &[T],
        is_finite: impl Fn(T) -> bool,
        above: impl Fn(T, T) -> Enclosure,
        split: impl Fn(T) -> [f64; 2],
        mut keep: impl FnMut(usize, Enclosure),
    ) {
        let [depth, height, width, labels] = self.array.shape;
        let least_of = |cell| {
            let (first, stride) = (self.index(cell, 0), self.file_strides[3]);
            let finite =
                (0..labels).map(|label| first + label * stride).filter(|&index| is_finite(values[index]));
            let least = finite.clone().map(|index| values[index]).reduce(|a, b| if b < a { b } else { a });
            let Some(least) = least else { return [0.0; 2] };
            finite.for_each(|index| keep(index, above(values[index], least)));
            split(least)
        };
        self.least = (0..depth * height * width).map(least_of).collect();
    }

    /// Rounds a difference down, and notes what that loses.
    fn round_down(difference: Enclosure, index: usize, kept: &mut [f32], lost: &mut Vec<f64>) {
        let lower = difference.lower().max(0.0);
        let nearest = (lower as f32).min(f32::MAX);
        kept[index] = if f64::from(nearest) > lower { nearest.next_down() } else { nearest };
        let loss = (difference - f64::from(kept[index])).upper();
        if loss > 0.0 {
            lost.resize(kept.len(), 0.0);
            lost[index] = loss;
        }
    }

    fn lower_floats(&mut self, values: &[f64]) -> io::Result<()> {
        let (mut kept, mut lost): (Vec<f32>, _) =
            (values.iter().map(|&value| value as f32).collect(), vec![]);
        let mut largest = 0.0f64;
        self.lower(
            values,
            f64::is_finite,
            |value, least| Enclosure::exact(value) - least,
            |least| [least, 0.0],
            |index, difference| {
                largest = largest.max(difference.upper());
                Self::round_down(difference, index, &mut kept, &mut lost);
            },
        );
        if 0.0 < largest && largest < f32::MIN_POSITIVE.into() {
            return Err(io::Error::other(format!(
                "a cell's costs differ by at most {largest:e}; scale them up"
            )));
        }
        (self.array.values, self.lost) = (Values::F32(kept), lost);
        Ok(())
    }

    fn lower_integers<T>(&mut self, file: Reader, forbidden: Option<T>) -> io::Result<()>
    where
        T: npyz::Deserialize + Copy + Ord + Into<i128>,
    {
        let values: Vec<T> = file.into_vec()?;
        let (mut kept, mut lost) = (vec![f32::INFINITY; values.len()], vec![]);
        let above = |value: T, least: T| {
            let difference = value.into() - least.into();
            i32::try_from(difference)
                .map_or_else(|_| Enclosure::from_integer(difference), |small| f64::from(small).into())
        };
        self.lower(
            &values,
            |value| Some(value) != forbidden,
            above,
            |least| {
                let near = least.into() as f64;
                [near, (least.into() - near as i128) as f64]
            },
            |index, difference| {
                Self::round_down(difference, index, &mut kept, &mut lost);
            },
        );
        let largest = kept.iter().copied().filter(|cost| cost.is_finite()).fold(0.0, f32::max);
        self.max_cost_forbids = largest < u16::MAX.into() && kept.contains(&f32::INFINITY);
        // Infinity saturates to the largest integer.
        self.array.values = match largest {
            ..255.0 => Values::U8(kept.into_iter().map(|cost| cost as u8).collect()),
            ..65535.0 => Values::U16(kept.into_iter().map(|cost| cost as u16).collect()),
            _ => Values::F32(kept),
        };
        self.lost = lost;
        Ok(())
    }
}
