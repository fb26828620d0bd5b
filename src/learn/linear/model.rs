//! A trained linear model.

use std::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Loss;
use crate::learn::Scaling;

/// Scores `weights . scaled features + bias`, for each row of weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// The loss that it was trained with.
    pub loss: Loss,
    /// The weight of the penalty that it was trained with.
    pub lambda: f64,
    /// The classes, sorted; none in regression.
    pub classes: Vec<f64>,
    /// A row for each class. Regression has one row, and so have two classes: it is positive for
    /// `classes[1]`.
    pub weights: Vec<Vec<f64>>,
    /// One for each row of weights; zeros if the model has no bias.
    pub bias: Vec<f64>,
    /// Applied to the features before the weights.
    pub scaling: Option<Scaling>,
}
