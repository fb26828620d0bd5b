//! Checks the kernels against the data, and computes their strips.

use std::vec;
use std::vec::Vec;

use super::precomputed::Precomputed;
use super::profile::Profile;
use super::tiles::{self, SIDE, Tile, ZEROS};
use crate::error::Result;
use crate::learn::mkl::{Data, Kernel, Spec};
use crate::learn::run::deadline::Deadline;
use crate::learn::{Pool, Scaling};
use crate::predict::Similarity;

pub(crate) struct Source<'a> {
    pub rows: usize,
    pub features: usize,
    pub kernels: &'a [Kernel],
    pub scaling: Option<Scaling>,
    /// For the kernels, and then for the given matrices.
    pub profiles: Vec<Profile>,
    precomputed: Vec<Precomputed<'a>>,
    /// The scaled values of each feature, padded.
    columns: Vec<f64>,
}

impl<'a> Source<'a> {
    /// `room` is how many square matrices may be in memory at once.
    pub fn new(
        data: &Data<'a>,
        spec: &Spec<'a>,
        room: usize,
        pool: &Pool,
        deadline: Deadline,
    ) -> Result<Self> {
        let (rows, features) = (data.rows.len(), data.rows.features());
        let scaling =
            spec.standardize.then(|| standardise(data, spec)).transpose()?.or_else(|| centre(data, spec));
        let padded = rows.next_multiple_of(SIDE);
        let mut columns = vec![0.0; padded * features];
        for (index, row) in data.rows.iter().enumerate() {
            row.for_each(|feature, value| columns[feature * padded + index] = value);
        }
        if let Some(Scaling { means, factors }) = &scaling {
            for ((column, mean), factor) in columns.chunks_exact_mut(padded).zip(means).zip(factors) {
                column[..rows].iter_mut().for_each(|value| *value = (*value - mean) * factor);
            }
        }
        let kernels = spec.kernels;
        let mut source =
            Self { rows, features, kernels, scaling, profiles: vec![], precomputed: vec![], columns };
        for (index, kernel) in kernels.iter().enumerate() {
            let profile = source.profile(kernel, spec.normalize).map_err(|cause| cause.at(index))?;
            source.profiles.push(profile);
        }
        for batch in data.grams.chunks(room) {
            for checked in pool.map(batch, |&values| Precomputed::new(values, rows, spec.normalize, deadline))
            {
                let (precomputed, profile) = checked.map_err(|cause| cause.at(source.profiles.len()))?;
                source.precomputed.push(precomputed);
                source.profiles.push(profile);
            }
        }
        Ok(source)
    }

    pub fn strips(&self) -> usize {
        self.rows.div_ceil(SIDE)
    }

    pub fn column(&self, feature: usize) -> &[f64] {
        let padded = SIDE * self.strips();
        &self.columns[feature * padded..][..padded]
    }

    fn profile(&self, kernel: &Kernel, normalize: bool) -> Result<Profile> {
        let (similarity, mut sums, mut count) = (kernel.similarity, vec![0.0; self.rows], 0);
        for feature in kernel.reads(self.features) {
            for (sum, &value) in sums.iter_mut().zip(self.column(feature)) {
                similarity.admit(value)?;
                *sum += similarity.measure().term(value, value);
            }
            count += 1;
        }
        // A power multiplies the error of its sum. A decay shrinks it, by more than the sum has grown.
        let power = if let Similarity::Polynomial { degree, .. } = similarity { degree as usize } else { 1 };
        Profile::new(sums.into_iter().map(|sum| similarity.finish(sum)), power * (count + 16), normalize)
    }

    /// Whether two kernels are functions of the same sums.
    pub fn share_sums(&self, first: usize, second: usize) -> bool {
        self.kernels.get(first).zip(self.kernels.get(second)).is_some_and(|(first, second)| {
            first.similarity.measure() == second.similarity.measure() && first.features == second.features
        })
    }

    /// Writes the strip, as long as `sums`, of what `kernel` is a function of.
    pub fn write_sums(&self, kernel: usize, sums: &mut [Tile]) {
        let Some(kernel) = self.kernels.get(kernel) else {
            return self.precomputed[kernel - self.kernels.len()].write(sums);
        };
        sums.fill(ZEROS);
        for feature in kernel.reads(self.features) {
            let column = &self.column(feature).as_chunks().0[..sums.len()];
            tiles::add_measure(sums, kernel.similarity.measure(), column);
        }
    }

    pub fn write_strip(&self, kernel: usize, sums: &[Tile], strip: &mut [Tile]) {
        let similarity = self.kernels.get(kernel).map_or(Similarity::Precomputed, |kernel| kernel.similarity);
        let sums = sums.as_flattened().as_flattened();
        tiles::finish(tiles::entries(strip), sums, similarity, self.profiles[kernel].scale);
    }
}

/// Histograms have no meaning once they are centred, so their features are left alone.
fn standardise(data: &Data, spec: &Spec) -> Result<Scaling> {
    let mut scaling = Scaling::standard(&data.rows, spec.memory)?;
    for kernel in spec.kernels.iter().filter(|kernel| kernel.similarity.reads_histograms()) {
        for feature in kernel.reads(data.rows.features()) {
            (scaling.means[feature], scaling.factors[feature]) = (0.0, 1.0);
        }
    }
    Ok(scaling)
}

/// The entries of a linear kernel on features far from 0 differ only in their last digits. A bias makes up for
/// centring those, with the same objective, unless that changes another kernel or a trace that normalises.
fn centre(data: &Data, spec: &Spec) -> Option<Scaling> {
    let is_linear = |kernel: &Kernel| {
        matches!(kernel.similarity, Similarity::Linear | Similarity::Polynomial { degree: 1, .. })
    };
    if !spec.bias || spec.normalize || !spec.kernels.iter().any(is_linear) {
        return None;
    }
    let (features, mut centres) = (data.rows.features(), data.rows.centres());
    for kernel in spec
        .kernels
        .iter()
        .filter(|it| !is_linear(it) && !matches!(it.similarity, Similarity::Gaussian { .. }))
    {
        centres.retain(|(feature, _)| kernel.features.as_ref().is_some_and(|group| !group.contains(feature)));
    }
    (!centres.is_empty()).then(|| Scaling::centring(&centres, features))
}
