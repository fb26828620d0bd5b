//! The Hamming losses, and the true labels that they are measured against.

use core::ops::Range;
use std::vec::Vec;

use serde::{Deserialize, Serialize};

/// What a wrong labelling of one example loses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Loss {
    /// The sum, over the wrong variables, of the weight of the true class.
    Hamming,
    /// That sum over the number of variables that are not void.
    HammingMean,
}

/// The truth of a variable that is void.
pub(super) const VOID: u16 = crate::grid::MASKED;

/// The true label of each variable, and what it loses to get that variable wrong.
#[derive(Default)]
pub(super) struct Truth {
    pub labels: Vec<u16>,
    pub loss_weights: Vec<f64>,
}

impl Truth {
    /// Adds an example. `weight` is that of a variable and its true label.
    pub fn push(
        &mut self,
        loss: Loss,
        labels: impl Iterator<Item = u16>,
        weight: impl Fn(usize, u16) -> f64,
    ) {
        let first = self.labels.len();
        self.labels.extend(labels);
        let labels = &self.labels[first..];
        let known = labels.iter().filter(|&&label| label != VOID).count();
        let divisor = if loss == Loss::HammingMean { known as f64 } else { 1.0 };
        let loss_weight =
            |(variable, &label)| if label == VOID { 0.0 } else { weight(variable, label) / divisor };
        self.loss_weights.extend(labels.iter().enumerate().map(loss_weight));
    }

    pub fn of(&self, variables: Range<usize>) -> (&[u16], &[f64]) {
        (&self.labels[variables.clone()], &self.loss_weights[variables])
    }
}

/// Takes the loss off the `costs` of one variable. A void one costs nothing.
#[inline(always)]
pub(crate) fn augment(costs: &mut [f64], truth: u16, loss_weight: f64) {
    match costs.get(usize::from(truth)) {
        None => costs.fill(0.0),
        Some(&kept) => {
            costs.iter_mut().for_each(|cost| *cost -= loss_weight);
            costs[usize::from(truth)] = kept;
        }
    }
}
