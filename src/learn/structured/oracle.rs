//! Any structure, through its joint features and its own loss-augmented inference.
//!
//! ```
//! use cutplane::Budget;
//! use cutplane::learn::structured::oracle::{self, JointFeatures, Inferred, Oracle};
//! use cutplane::learn::structured::{Loss, Spec};
//!
//! /// One example with two outputs. The truth has feature 0, and the other has feature 1 and loses 1.
//! struct Coin;
//!
//! impl Oracle for Coin {
//!     fn truth(&self, _: usize, features: &mut JointFeatures) -> bool {
//!         features.add(0, 1.0);
//!         true
//!     }
//!
//!     fn infer(&self, _: usize, weights: &[f64], _: f64, features: &mut JointFeatures) -> Option<Inferred> {
//!         let is_wrong = weights[1] - 1.0 < weights[0];
//!         features.add(usize::from(is_wrong), 1.0);
//!         Some(Inferred::exact(f64::from(is_wrong)))
//!     }
//! }
//!
//! let trained = oracle::train(&Coin, 1, 2, &Spec::new(Loss::Hamming, 1.0), Budget::new())?;
//! assert!((trained.model[0] + 0.5).abs() < 1e-9 && (trained.model[1] - 0.5).abs() < 1e-9);
//! # Ok::<(), cutplane::Error>(())
//! ```

use std::vec::Vec;

use super::inference::cut::{Answer, Extent};
use super::inference::structure::{Effort, Structure};
use super::methods::dispatch::learn;
use super::problem::Problem;
use super::setup::layout::Layout;
use super::spec::{Method, Spec};
use crate::api::budget::Budget;
use crate::error::{Error, ErrorKind, Result, require};
use crate::learn::run::deadline::Deadline;
use crate::learn::{MAX_VALUE, Trained};

/// The joint features of an example and one output, whose cost is their product with the weights.
#[derive(Debug, Default)]
pub struct JointFeatures(Vec<(usize, f64)>);

impl JointFeatures {
    /// Adds `value` to the feature at `index`. They may come in any order, and more than once.
    pub fn add(&mut self, index: usize, value: f64) {
        self.0.push((index, value));
    }
}

/// What inference says of the output that it found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inferred {
    /// Its loss, which is not negative. That of the truth is 0.
    pub loss: f64,
    /// No output has a cost less loss that is lower than this one's by more than this.
    pub slack: f64,
}

impl Inferred {
    /// The best output.
    pub const fn exact(loss: f64) -> Self {
        Self::within(loss, 0.0)
    }

    /// An output that is within `slack` of the best. The objective includes the slack.
    pub const fn within(loss: f64, slack: f64) -> Self {
        Self { loss, slack }
    }
}

/// A structure. With several threads it is called for different examples at once.
pub trait Oracle: Sync {
    /// Adds the features of the true output. `false` ends training with an error.
    fn truth(&self, example: usize, features: &mut JointFeatures) -> bool;

    /// Adds the features of the output whose cost less its loss is least. A slack of up to `tolerance`
    /// will not hold training up. `None` ends training with an error.
    fn infer(
        &self,
        example: usize,
        weights: &[f64],
        tolerance: f64,
        features: &mut JointFeatures,
    ) -> Option<Inferred>;
}

/// Learns `dimension` weights from so many `examples`. The spec's loss, bias, scaling, class weights and
/// void label are not used. An error from the oracle has the index of the example.
pub fn train(
    oracle: &dyn Oracle,
    examples: usize,
    dimension: usize,
    spec: &Spec,
    budget: Budget,
) -> Result<Trained<Vec<f64>>> {
    require(spec.method != Method::Dlpw, ErrorKind::Argument, c"dlpw needs a factor graph, not an oracle")?;
    let (layout, structure) = (Layout { dimension, ..Layout::default() }, CallersOracle { oracle, examples });
    let start = layout.start(spec)?;
    learn(&Problem::new(&structure, &layout, spec, &start, Deadline::NONE)?, spec.method, &start, budget)
}

struct CallersOracle<'a> {
    oracle: &'a dyn Oracle,
    examples: usize,
}

impl Structure for CallersOracle<'_> {
    fn examples(&self) -> usize {
        self.examples
    }

    fn infer(&self, example: usize, weights: &[f64], effort: Effort, _: &mut Vec<f64>) -> Result<Answer> {
        let tolerance = if let Effort::Within(tolerance) = effort { tolerance } else { 0.0 };
        let (mut right, mut found) = (JointFeatures::default(), JointFeatures::default());
        let inferred = self
            .oracle
            .truth(example, &mut right)
            .then(|| self.oracle.infer(example, weights, tolerance, &mut found));
        let Inferred { loss, slack } =
            inferred.flatten().ok_or(Error::new(ErrorKind::Oracle, c"the oracle gave no answer"))?;
        let mut entries = right.0;
        entries.extend(found.0.into_iter().map(|(index, value)| (index, -value)));
        let cause = c"the oracle named a feature past the dimension";
        require(entries.iter().all(|entry| entry.0 < weights.len()), ErrorKind::Argument, cause)?;
        let numbers = || entries.iter().map(|entry| entry.1.abs()).chain([loss, slack]);
        require(!numbers().any(f64::is_nan), ErrorKind::NotANumber, c"the oracle's answer has a NaN")?;
        let cause = c"the oracle's loss or slack is negative, or a number is above 1e50";
        require(numbers().all(|number| (0.0..=MAX_VALUE).contains(&number)), ErrorKind::Argument, cause)?;

        let value = loss + entries.iter().map(|&(index, value)| value * weights[index]).sum::<f64>();
        let extent = Extent {
            feature_norm: entries.iter().map(|entry| entry.1.abs()).sum(),
            loss,
            roundings: entries.len(),
        };
        Ok(Answer::new(entries, loss, value + slack, extent, 0.0))
    }

    fn messages(&self, _: Effort) -> f64 {
        0.0
    }

    fn inference_cost(&self) -> usize {
        8
    }

    fn is_callers(&self) -> bool {
        true
    }
}
