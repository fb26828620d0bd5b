//! A trained kernel model.

use std::vec::Vec;

use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::spec::Penalty;
use crate::learn::{Loss, Scaling};

/// A kernel that the model uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chosen {
    /// Its place among the kernels that training chose from.
    pub index: usize,
    /// Its share of the combined kernel. The weights are positive, and add up to 1.
    pub weight: f64,
    /// The factor that normalised it.
    pub scale: f64,
    /// The kernel. A precomputed one reads a feature for each support row; see [`Model::with_grams`].
    pub kernel: Kernel,
}

/// Scores `bias + sum weight * scale * coefficient * similarity`, over the kernels and the support rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// The loss that it was trained with.
    pub loss: Loss,
    /// The penalty that it was trained with.
    pub penalty: Penalty,
    /// The weight of that penalty.
    pub lambda: f64,
    /// The two classes, sorted; none in regression. A positive score is for `classes[1]`.
    pub classes: Vec<f64>,
    /// The number of features of the training rows.
    pub(super) features: usize,
    /// The number of training rows.
    pub training_rows: usize,
    /// The number of precomputed kernels that training chose from.
    pub grams: usize,
    /// Applied to the features before the kernels.
    #[serde(deserialize_with = "Option::deserialize")]
    pub scaling: Option<Scaling>,
    /// The active kernels, in the order that they were given in.
    pub kernels: Vec<Chosen>,
    /// One, for the one score; 0 if the model has no bias.
    pub bias: Vec<f64>,
    /// The training rows that the model needs.
    pub support: Vec<usize>,
    /// One for each of those rows.
    pub coefficients: Vec<f64>,
    /// The features that the kernels read, rising.
    pub(crate) columns: Vec<u32>,
    /// Those features of each support row, scaled.
    pub(super) rows: Vec<Vec<f64>>,
}

impl Model {
    /// The number of features of the training rows.
    pub const fn features(&self) -> usize {
        self.features
    }

    /// The number of features of a row to predict for: those of the training rows, and then for each
    /// precomputed kernel the row's similarity to each training row.
    pub fn inputs(&self) -> usize {
        self.features.saturating_add(self.grams.saturating_mul(self.training_rows))
    }
}
