//! A kernel model as a header holds it, and how it fares there in single precision.

use std::vec;
use std::vec::Vec;

use super::Similarity;
use super::kernel::Kernel;
use super::model::{Chosen, Model};
use crate::error::Result;
use crate::learn::data::single_precision::{narrow, relative_error};
use crate::learn::{Affine, Rows, Stored, Table};
use crate::predict::{Features, KernelModel, Kernels, Scaling, Support};

/// The most support rows that are tried.
const ROWS: usize = 128;

impl Model {
    /// The same scores. If all kernels are linear, their large terms, which cancel, are summed into one row.
    pub(crate) fn folded(&self) -> Result<Self> {
        let (arrays, total) = (self.arrays()?, self.coefficients.iter().sum::<f64>());
        let mut sums = vec![0.0; self.columns.len()];
        for (row, &coefficient) in self.rows.iter().zip(&self.coefficients) {
            crate::numeric::vector::add_scaled(&mut sums, coefficient, row);
        }
        let (mut weights, mut bias) = ([vec![0.0; self.features]], self.bias[0]);
        let mut members = arrays.members.iter().map(|&column| column as usize);
        for ((chosen, weight), &size) in self.kernels.iter().zip(arrays.weights).zip(&arrays.sizes) {
            match chosen.kernel.similarity {
                Similarity::Linear => {}
                Similarity::Polynomial { degree: 1, offset } => bias += weight * offset * total,
                _ => return Ok(self.clone()),
            }
            for column in members.by_ref().take(size as usize) {
                weights[0][self.columns[column] as usize] += weight * sums[column];
            }
        }
        if self.rows.is_empty() {
            return Ok(self.clone());
        }
        let (scaling, has_classes) = (self.scaling.as_ref(), self.loss.has_classes());
        let affine = Affine { weights: &weights, bias: &[bias], scaling, has_classes, rounding: None };
        let rounding = affine.measure(&self.raw_support().rows());
        let (bias, scaling) = Affine { rounding: Some(&rounding), ..affine }.centred();
        let kernel = Kernel::new(Similarity::Linear).on(self.columns.iter().copied());
        Ok(Self {
            kernels: vec![Chosen { index: 0, weight: 1.0, scale: 1.0, kernel }],
            support: vec![0],
            coefficients: vec![1.0],
            rows: vec![self.columns.iter().map(|&feature| weights[0][feature as usize]).collect()],
            bias,
            scaling,
            ..self.clone()
        })
    }

    /// The [`relative_error`] of the folded model on support rows. The values of a precomputed kernel are not
    /// known, so it gives no answer.
    pub(crate) fn float_error(&self) -> Result<Option<f64>> {
        if self.kernels.iter().any(|chosen| chosen.kernel.similarity == Similarity::Precomputed) {
            return Ok(None);
        }
        let (model, table) = (self.folded()?, self.raw_support());
        let (arrays, rows) = (model.arrays()?, table.rows());
        let [parameters, weights, values, coefficients, means, factors] = [
            &arrays.parameters,
            &arrays.weights,
            &arrays.rows,
            &model.coefficients,
            &arrays.means,
            &arrays.factors,
        ]
        .map(|array| narrow(array));
        let (kinds, degrees, sizes, members) =
            (&arrays.kinds, &arrays.degrees, &arrays.sizes, &arrays.members);
        let kernels = Kernels { kinds, degrees, parameters: &parameters, weights: &weights, sizes, members };
        let support = Support { columns: &model.columns, rows: &values, coefficients: &coefficients };
        let scaling = Scaling::new(&means, &factors);
        let device = KernelModel::new(self.inputs(), kernels, support, model.bias[0] as f32, scaling);
        let (mut buffer, mut scratch) = (Vec::new(), vec![0.0; self.inputs()]);
        let rough = rows.iter().map(|row| {
            let Features { indices, values } = row.to_features(self.inputs(), &mut buffer);
            device?.score(Features { indices, values: &narrow(values) }, &mut scratch)
        });
        let Ok(rough) = rough.collect::<Result<Vec<_>>>() else { return Ok(Some(1.0)) };
        let exact = self.scores(&Rows { features: self.inputs(), ..rows })?;
        Ok(Some(relative_error(&exact, &rough, 1, self.loss.has_classes())))
    }

    /// Some support rows, as they were before the scaling.
    fn raw_support(&self) -> Table {
        let raw = |(&value, &feature): (&f64, &u32)| match &self.scaling {
            None => value,
            Some(scaling) => match scaling.factors[feature as usize] {
                0.0 => scaling.means[feature as usize],
                factor => scaling.means[feature as usize] + value / factor,
            },
        };
        let rows = self.rows.iter().step_by(self.rows.len().div_ceil(ROWS).max(1));
        let (count, width) = (rows.len(), self.columns.len());
        let pattern = Some(((0..=count).map(|row| row * width).collect(), self.columns.repeat(count)));
        let values = rows.flat_map(|row| row.iter().zip(&self.columns).map(raw)).collect();
        Table { count, features: self.features, pattern, values: Stored::F64(values) }
    }
}
