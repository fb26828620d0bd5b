//! What to train: the data, the loss and the options.

use serde::{Deserialize, Serialize};

use super::Model;
use crate::learn::{DEFAULT_MEMORY, Rows};

/// The loss of a row with score `s`. With two classes, `y` is 1 for the greater and -1 for the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Loss {
    /// `max(0, 1 - y s)`; with more than two classes, Crammer and Singer's loss.
    Hinge,
    /// `max(0, 1 - y s)^2`; with more than two classes, its sum over each class against the rest.
    SquaredHinge,
    /// `ln(1 + exp(-y s))`; with more than two classes, the softmax loss.
    Logistic,
    /// `max(0, |y - s| - epsilon)`
    EpsilonInsensitive {
        /// The error that costs nothing.
        epsilon: f64,
    },
    /// `(y - s)^2 / 2`
    Squared,
    /// `max(q (y - s), (1 - q) (s - y))`
    Quantile {
        /// `q`, between 0 and 1.
        quantile: f64,
    },
    /// The mean of `max(0, 1 - s_i + s_j)` over rows `i` of the greater and `j` of the lesser of two
    /// classes. It bounds one minus the area under the ROC curve.
    Ranking,
}

impl Loss {
    /// Whether the targets name classes, rather than being numbers to predict.
    pub const fn has_classes(self) -> bool {
        matches!(self, Self::Hinge | Self::SquaredHinge | Self::Logistic | Self::Ranking)
    }
}

/// How to minimise. Every method stops on a true duality gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Chooses among the others, and switches when one is slow.
    Auto,
    /// Cutting planes on the core's bundle.
    Bmrm,
    /// The same with a line search, which is exact for piecewise-linear losses.
    Ocas,
    /// Nesterov's excessive gap method, on the core's projection. Not for ranking.
    Pragam,
    /// Dual coordinate ascent with shrinking. Not for ranking.
    Coordinate,
    /// Newton's method, on a smoothed loss where it has kinks. Not for ranking.
    Newton,
}

/// The sign that a feature's weights may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Any.
    Free,
    /// 0 or more.
    NonNegative,
    /// 0 or less.
    NonPositive,
}

/// Rows and what to predict for them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Data<'a> {
    /// The features.
    pub rows: Rows<'a>,
    /// For each row, its class, which is any number, or its value.
    pub targets: &'a [f64],
    /// For each row, how many rows it counts as in the mean loss. Empty means 1.
    pub weights: &'a [f64],
}

impl<'a> Data<'a> {
    /// Rows of equal weight.
    pub const fn new(rows: Rows<'a>, targets: &'a [f64]) -> Self {
        Self { rows, targets, weights: &[] }
    }
}

/// The objective `lambda |w|^2 / 2 + mean loss`, and how to minimise it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec<'a> {
    /// The loss.
    pub loss: Loss,
    /// The weight of the penalty.
    pub lambda: f64,
    /// Whether scores have a bias, which is not penalised. The default is `true`.
    pub bias: bool,
    /// Whether to give each feature a mean of 0 and a deviation of 1 first.
    pub standardize: bool,
    /// Pairs of a class and a factor on the weights of its rows.
    pub class_weights: &'a [(f64, f64)],
    /// The sign of each feature's weights. Empty means that all are free.
    pub signs: &'a [Sign],
    /// A model with the same classes to start from. The result is never worse than it.
    pub start: Option<&'a Model>,
    /// The method.
    pub method: Method,
    /// Seeds the order of rows, and the folds of cross-validation.
    pub seed: u64,
    /// The most bytes to use beyond the data.
    pub memory: usize,
}

impl Spec<'_> {
    /// A model with a bias, trained by [`Method::Auto`].
    pub const fn new(loss: Loss, lambda: f64) -> Self {
        Self {
            loss,
            lambda,
            bias: true,
            standardize: false,
            class_weights: &[],
            signs: &[],
            start: None,
            method: Method::Auto,
            seed: 0,
            memory: DEFAULT_MEMORY,
        }
    }
}

impl Sign {
    /// The nearest weight that has this sign.
    #[inline]
    pub(super) fn clamp(self, weight: f64) -> f64 {
        match self {
            Self::Free => weight,
            Self::NonNegative => weight.max(0.0),
            Self::NonPositive => weight.min(0.0),
        }
    }
}
