//! Losses, each given by its value and its dual: `value(s) = max over a of dual(a) - a . s`.
//!
//! A new loss of one score implements [`Scalar`]; one of several implements [`RowLoss`].

mod crammer_singer;
mod logistic;
mod piecewise_linear;
mod probability;
pub mod ranking;
pub mod row;
mod scalar;
mod softmax;
mod squared;

use std::boxed::Box;
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use self::piecewise_linear::PiecewiseLinear;
use self::row::RowLoss;
use self::scalar::AgainstRest;
use self::squared::Squared;
use super::MAX_VALUE;
use super::data::classes;
use crate::error::{Error, ErrorKind, Result, require};

/// `loss` for this many `columns` of scores. Targets are values, the numbers of classes if there are
/// several columns, and otherwise signs.
pub fn choose(loss: Loss, columns: usize) -> Box<dyn RowLoss> {
    match (loss, columns) {
        (Loss::Hinge | Loss::Ranking, 1) => Box::new(PiecewiseLinear::HINGE),
        (Loss::Hinge | Loss::Ranking, _) => Box::new(crammer_singer::CrammerSinger(columns)),
        (Loss::SquaredHinge, 1) => Box::new(Squared::HINGE),
        (Loss::SquaredHinge, _) => Box::new(AgainstRest(Squared::HINGE, columns)),
        (Loss::Logistic, 1) => Box::new(logistic::Logistic),
        (Loss::Logistic, _) => Box::new(softmax::Softmax(columns)),
        (Loss::EpsilonInsensitive { epsilon }, _) => Box::new(PiecewiseLinear::insensitive(epsilon)),
        (Loss::Squared, _) => Box::new(Squared::ERROR),
        (Loss::Quantile { quantile }, _) => Box::new(PiecewiseLinear::quantile(quantile)),
    }
}

/// The loss of a row with score `s`. With two classes, `y` is 1 for the greater and -1 for the other.
///
/// Kernel models take `Hinge` and `Logistic` on two classes, `EpsilonInsensitive` and `Squared`.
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
    /// classes, in one query. It bounds one minus the area under the ROC curve.
    Ranking,
}

impl Loss {
    /// Whether the targets name classes, rather than being numbers to predict.
    pub const fn has_classes(self) -> bool {
        matches!(self, Self::Hinge | Self::SquaredHinge | Self::Logistic | Self::Ranking)
    }

    pub(crate) fn check(self) -> Result<()> {
        let (holds, cause) = match self {
            Self::EpsilonInsensitive { epsilon } => {
                ((0.0..=MAX_VALUE).contains(&epsilon), c"epsilon must lie from 0 to 1e50")
            }
            Self::Quantile { quantile } => {
                (0.0 < quantile && quantile < 1.0, c"the quantile must lie between 0 and 1")
            }
            _ => return Ok(()),
        };
        require(holds, ErrorKind::Argument, cause)
    }

    /// The sorted classes of `targets`, which are not NaN; none in regression.
    pub(crate) fn classes(self, targets: &[f64]) -> Result<Vec<f64>> {
        if !self.has_classes() {
            return Ok(Vec::new());
        }
        let cause = c"there are over 4096 classes; to predict numbers, choose a loss for regression";
        let classes = classes::collect(targets, None).map_err(|_| Error::new(ErrorKind::Size, cause))?;
        require(classes.len() > 1, ErrorKind::Argument, c"every row has the same class; training needs two")?;
        require(
            classes.len() == 2 || self != Self::Ranking,
            ErrorKind::Argument,
            c"ranking takes two classes",
        )?;
        Ok(classes)
    }
}
