//! Lays a model out for the core, and predicts through it.

use std::collections::BTreeSet;
use std::vec;
use std::vec::Vec;

use super::Similarity;
use super::model::Model;
use crate::error::{ErrorKind, Result, require};
use crate::learn::{MAX_FEATURES, Rows, Stored, Table, Values};
use crate::memory::fault::Checkpoint;
use crate::predict::{self, KernelModel, Kernels, Support};

/// A model as the flat arrays of [`KernelModel`].
#[derive(Default)]
pub(crate) struct Arrays {
    pub kinds: Vec<u8>,
    pub degrees: Vec<u8>,
    pub parameters: Vec<f64>,
    pub weights: Vec<f64>,
    pub sizes: Vec<u32>,
    pub members: Vec<u32>,
    pub rows: Vec<f64>,
    pub means: Vec<f64>,
    pub factors: Vec<f64>,
}

impl Model {
    /// The score of each row. With two classes, it is positive for the greater.
    pub fn scores(&self, rows: &Rows) -> Result<Vec<f64>> {
        let (start, arrays, inputs) = (Checkpoint::now(), self.arrays()?, self.inputs());
        let machine = self.machine(&arrays)?;
        let cause = c"the model has precomputed kernels, and the rows lack their values";
        require(self.grams == 0 || rows.features() >= inputs, ErrorKind::Size, cause)?;
        let (mut values, mut scratch) = (vec![], vec![0.0; inputs]);
        let scores = rows.iter().map(|row| machine.score(row.to_features(inputs, &mut values), &mut scratch));
        let renumber =
            |cause: crate::Error| cause.index.map_or(cause, |place| cause.at(self.kernels[place].index));
        let scores = scores.collect::<Result<_>>().map_err(renumber);
        start.check().and(scores)
    }

    /// The class or the value of each row.
    pub fn predict(&self, rows: &Rows) -> Result<Vec<f64>> {
        Ok(self.scores(rows)?.into_iter().map(|score| self.decide(score)).collect())
    }

    pub(crate) fn decide(&self, score: f64) -> f64 {
        self.classes.get(usize::from(score > 0.0)).copied().unwrap_or(score)
    }

    /// Rows to predict for, where the model has precomputed kernels. Each of the `grams` has a row for each of
    /// `rows`, and a column for each training row. They become features, as [`inputs`](Self::inputs) says.
    pub fn with_grams(&self, rows: &Rows, grams: &[Values]) -> Result<Table> {
        self.check()?;
        let cause = c"there must be as many Gram matrices as the model was trained with";
        require(grams.len() == self.grams, ErrorKind::Size, cause)?;
        let read = |(index, &values)| {
            Rows::dense(values, rows.len(), self.training_rows).map_err(|cause| cause.at(index))
        };
        let grams: Vec<_> = grams.iter().enumerate().map(read).collect::<Result<_>>()?;
        let precomputed =
            self.kernels.iter().filter(|chosen| chosen.kernel.similarity == Similarity::Precomputed);
        let needed: BTreeSet<_> = precomputed.flat_map(|chosen| chosen.kernel.reads(0)).collect();

        let (mut starts, mut indices, mut values) = (vec![0], vec![], vec![]);
        for index in 0..rows.len() {
            let mut push = |feature: usize, value, is_needed| {
                if is_needed {
                    indices.push(feature as u32);
                    values.push(value);
                }
            };
            rows.row(index).for_each(|feature, value| push(feature, value, feature < self.features));
            for (first, gram) in (self.features..).step_by(self.training_rows.max(1)).zip(&grams) {
                gram.row(index)
                    .for_each(|row, value| push(first + row, value, needed.contains(&(first + row))));
            }
            starts.push(indices.len());
        }
        let pattern = Some((starts, indices));
        Ok(Table { count: rows.len(), features: self.inputs(), pattern, values: Stored::F64(values) })
    }

    /// Refuses a model whose parts do not match, as one from a file may be.
    pub(crate) fn check(&self) -> Result<()> {
        self.machine(&self.arrays()?).map(drop)
    }

    pub(crate) fn arrays(&self) -> Result<Arrays> {
        let matches = |holds| require(holds, ErrorKind::Argument, c"the parts of the model do not match");
        matches(
            self.inputs() <= MAX_FEATURES && self.classes.len() == 2 * usize::from(self.loss.has_classes()),
        )?;
        matches(self.bias.len() == 1 && self.rows.iter().all(|row| row.len() == self.columns.len()))?;
        matches(self.columns.iter().all(|&feature| (feature as usize) < self.features))?;
        let mut arrays = Arrays { rows: self.rows.concat(), ..Arrays::default() };
        if let Some(scaling) = &self.scaling {
            scaling.check(self.features)?;
            (arrays.means, arrays.factors) = (scaling.means.clone(), scaling.factors.clone());
            arrays.means.resize(self.inputs(), 0.0);
            arrays.factors.resize(self.inputs(), 1.0);
        }
        for chosen in &self.kernels {
            let (similarity, before) = (chosen.kernel.similarity, arrays.members.len());
            for feature in chosen.kernel.reads(self.features).map(|feature| feature as u32) {
                let member = match similarity {
                    Similarity::Precomputed => Some(feature),
                    _ => self.columns.binary_search(&feature).ok().map(|column| column as u32),
                };
                matches(member.is_some())?;
                arrays.members.extend(member);
            }
            let (kind, degree, parameter) = similarity.code();
            arrays.kinds.push(kind);
            arrays.degrees.push(degree);
            arrays.parameters.push(parameter);
            arrays.weights.push(chosen.weight * chosen.scale);
            arrays.sizes.push((arrays.members.len() - before) as u32);
        }
        Ok(arrays)
    }

    fn machine<'a>(&'a self, arrays: &'a Arrays) -> Result<KernelModel<'a, f64>> {
        let Arrays { kinds, degrees, parameters, weights, sizes, members, rows, means, factors } = arrays;
        let kernels = Kernels { kinds, degrees, parameters, weights, sizes, members };
        let support = Support { columns: &self.columns, rows, coefficients: &self.coefficients };
        KernelModel::new(self.inputs(), kernels, support, self.bias[0], predict::Scaling::new(means, factors))
    }
}
