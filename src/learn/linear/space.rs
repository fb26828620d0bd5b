//! The features as the methods see them, and the way between their weights and a model's.

use std::vec;
use std::vec::Vec;

use super::problem::Problem;
use super::{Model, Spec};
use crate::error::{ErrorKind, Result, require};
use crate::learn::rows::check_values;
use crate::learn::{Rows, Scaling, Table};

pub struct Space<'a> {
    given: Rows<'a>,
    scaled: Option<(Scaling, Table)>,
    /// The means that are still in the table, which the bias makes up for.
    left: Option<Scaling>,
}

impl<'a> Space<'a> {
    pub fn new(given: Rows<'a>, spec: &Spec) -> Result<Self> {
        if !spec.standardize {
            return Ok(Self { given, scaled: None, left: None });
        }
        let scaling = Scaling::standard(&given, spec.memory)?;
        let (table, left) = if !spec.bias || given.len() * given.features() <= 2 * given.entries() {
            (scaling.apply(&given, spec.memory)?, None)
        } else {
            scaling.apply_sparsely(&given, spec.memory).map(|(table, left)| (table, Some(left)))?
        };
        Ok(Self { given, scaled: Some((scaling, table)), left })
    }

    pub fn rows(&self) -> Rows<'_> {
        self.scaled.as_ref().map_or(self.given, |(_, table)| table.rows())
    }

    pub fn model(&self, weights: &[f64], spec: &Spec, lambda: f64, classes: Vec<f64>) -> Model {
        let features = self.given.features();
        let scaling = self.scaled.as_ref().map(|(scaling, _)| scaling.clone());

        let column = |column: &[f64]| {
            (column[..features].to_vec(), column[features] + offset(self.left.as_ref(), column))
        };
        let (weights, bias) = weights.chunks_exact(features + 1).map(column).unzip();
        Model { loss: spec.loss, lambda, classes, weights, bias, scaling }
    }

    /// The weights that score as `model` does, as far as the problem allows.
    pub fn weights(&self, model: &Model, problem: &Problem, classes: &[f64]) -> Result<Vec<f64>> {
        let fits =
            model.classes == classes && [model.weights.len(), model.bias.len()] == [problem.columns; 2];
        require(fits, ErrorKind::Argument, c"the model to start from has other classes than the data")?;
        let (features, own) = (self.given.features(), self.scaled.as_ref().map(|(scaling, _)| scaling));
        let mut weights = vec![0.0; problem.dimension()];
        for ((column, given), bias) in
            weights.chunks_exact_mut(features + 1).zip(&model.weights).zip(&model.bias)
        {
            crate::vector::copy(&mut column[..features], given);
            if let Some(scaling) = &model.scaling {
                column.iter_mut().zip(&scaling.factors).for_each(|(weight, factor)| *weight *= factor);
            }
            for (weight, &factor) in column.iter_mut().zip(own.iter().flat_map(|scaling| &scaling.factors)) {
                *weight = if factor > 0.0 { *weight / factor } else { 0.0 };
            }
            if problem.has_bias {
                let centring = offset(own, column) - offset(self.left.as_ref(), column);
                column[features] = bias - offset(model.scaling.as_ref(), given) + centring;
            }
        }
        check_values(&weights, problem.dimension())?;
        problem.clamp(&mut weights);
        Ok(weights)
    }
}

/// What taking off the means takes from a score.
fn offset(scaling: Option<&Scaling>, weights: &[f64]) -> f64 {
    let shifts = scaling.iter().flat_map(|scaling| scaling.means.iter().zip(&scaling.factors));
    shifts.zip(weights).fold(0.0, |sum, ((mean, factor), weight)| sum + weight * mean * factor)
}
