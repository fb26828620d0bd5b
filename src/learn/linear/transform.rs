//! The features as the methods see them, and the way between their weights and a model's.
//!
//! A bias makes up for any offset, so features and targets that lie far from 0 are centred, with the same objective.

use std::vec;
use std::vec::Vec;

use super::model::Model;
use super::problem::{Problem, add_product};
use super::spec::{Data, Spec};
use crate::error::{ErrorKind, Result, require};
use crate::learn::data::rows::check_values;
use crate::learn::{Loss, Rows, Scaling, Table};
use crate::numeric::scalar::two_sum;

pub struct Transform<'a> {
    given: Rows<'a>,
    /// The rows that the methods see, and the scaling that made them.
    changed: Option<(Table, Scaling)>,
    /// The scaling that was asked for. Sparse rows have not had all of it, which the bias makes up for.
    standard: Option<Scaling>,
    /// The [`Rows::centres`] of the given rows, unless they are standardised.
    centres: Vec<(u32, f64)>,
    /// What has been taken off the targets.
    pub offset: f64,
}

impl<'a> Transform<'a> {
    pub fn new(data: &Data<'a>, spec: &Spec) -> Result<Self> {
        let given = data.rows;
        let centres = if spec.standardize { Vec::new() } else { given.centres() };
        let mut transform = Self { given, changed: None, standard: None, centres, offset: 0.0 };
        if spec.bias && !spec.loss.has_classes() {
            transform.offset =
                Rows::dense(data.targets, given.len(), 1)?.centres().first().map_or(0.0, |it| it.1);
        }
        if spec.standardize {
            let scaling = Scaling::standard(&given, spec.memory)?;
            transform.changed =
                Some(match !spec.bias || given.len() * given.features() <= 2 * given.entries() {
                    true => (scaling.apply(&given, spec.memory)?, scaling.clone()),
                    false => scaling.apply_sparsely(&given, spec.memory)?,
                });
            transform.standard = Some(scaling);
        } else if (spec.bias || spec.loss == Loss::Ranking) && !transform.centres.is_empty() {
            let centring = Scaling::centring(&transform.centres, given.features());
            // Without memory for the copy, the problem is the same but harder.
            transform.changed = centring.apply_sparsely(&given, spec.memory).ok();
        }
        Ok(transform)
    }

    pub fn rows(&self) -> Rows<'_> {
        self.changed.as_ref().map_or(self.given, |(table, _)| table.rows())
    }

    fn applied(&self) -> Option<&Scaling> {
        self.changed.as_ref().map(|(_, scaling)| scaling)
    }

    /// The scalings that a model can have. The first is the plainer, and the second the more accurate.
    pub fn scalings(&self) -> [Option<&Scaling>; 2] {
        [self.standard.as_ref(), self.standard.as_ref().or(self.applied())]
    }

    /// The bias that a model with this `scaling` has for a column of weights, and by how much rounding raised it.
    fn bias(&self, column: &[f64], scaling: Option<&Scaling>) -> (f64, f64) {
        let mut sum = two_sum(column[self.given.features()], self.offset).into();
        if let Some(applied) = self.applied() {
            for (feature, (weight, factor)) in column.iter().zip(&applied.factors).enumerate() {
                add_product(&mut sum, weight * factor, mean(scaling, feature) - applied.means[feature]);
            }
        }
        let (bias, rest) = two_sum(sum[0], sum[1]);
        (bias, -rest)
    }

    /// The nearest `weights` to these whose centres a model with this `scaling` can hold in its biases.
    pub fn rounded(&self, weights: &[f64], scaling: Option<&Scaling>) -> Vec<f64> {
        let (features, mut weights) = (self.given.features(), weights.to_vec());
        if self.offset != 0.0 || self.standard.is_none() {
            weights
                .chunks_exact_mut(features + 1)
                .for_each(|column| column[features] += self.bias(column, scaling).1);
        }
        weights
    }

    pub fn model(&self, weights: &[f64], scaling: Option<&Scaling>, spec: &Spec, classes: Vec<f64>) -> Model {
        let features = self.given.features();
        let column = |column: &[f64]| {
            (column[..features].to_vec(), if spec.bias { self.bias(column, scaling).0 } else { 0.0 })
        };
        let (weights, bias) = weights.chunks_exact(features + 1).map(column).unzip();
        let (loss, lambda, scaling) = (spec.loss, spec.lambda, scaling.cloned());
        let mut model = Model { loss, lambda, classes, weights, bias, scaling, rounding: None };
        let centres = if model.scaling.is_none() { self.centres.clone() } else { Vec::new() };
        model.rounding = Some(model.affine().measure_with(&self.given, centres));
        model
    }

    /// The weights that score as `model` does, as far as the problem allows.
    pub fn weights(&self, model: &Model, problem: &Problem, classes: &[f64]) -> Result<Vec<f64>> {
        let fits =
            model.classes == classes && [model.weights.len(), model.bias.len()] == [problem.columns; 2];
        require(fits, ErrorKind::Argument, c"the model to start from has other classes than the data")?;
        let (features, scalings) = (self.given.features(), [model.scaling.as_ref(), self.applied()]);
        let mut weights = vec![0.0; problem.dimension()];
        for ((column, given), &bias) in
            weights.chunks_exact_mut(features + 1).zip(&model.weights).zip(&model.bias)
        {
            let mut sum = two_sum(bias, -self.offset).into();
            for (feature, weight) in given.iter().enumerate() {
                let [old, new] = scalings.map(|it| it.and_then(|it| it.factors.get(feature)).unwrap_or(&1.0));
                add_product(&mut sum, weight * old, mean(scalings[1], feature) - mean(scalings[0], feature));
                if feature < features && *new > 0.0 {
                    column[feature] = weight * old / new;
                }
            }
            column[features] = if problem.has_bias { sum[0] + sum[1] } else { 0.0 };
        }
        check_values(&weights, problem.dimension())?;
        problem.clamp(&mut weights);
        Ok(weights)
    }
}

fn mean(scaling: Option<&Scaling>, feature: usize) -> f64 {
    scaling.and_then(|scaling| scaling.means.get(feature)).copied().unwrap_or(0.0)
}
