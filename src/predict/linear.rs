//! Scores `weights . scaled features + bias`.

use super::{Features, Scaling};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::fault::{Checkpoint, OrBroken};
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// A linear model in borrowed memory.
#[derive(Clone, Copy, Debug)]
pub struct LinearModel<'a, T> {
    features: usize,
    weights: &'a [T],
    bias: &'a [T],
    scaling: Scaling<'a, T>,
}

impl<'a, T: Real> LinearModel<'a, T> {
    /// A model with a score for each entry of `bias`, and a row of `features` weights for each score.
    pub fn new(features: usize, weights: &'a [T], bias: &'a [T], scaling: Scaling<'a, T>) -> Result<Self> {
        require(!bias.is_empty(), ErrorKind::Size, cause!("a linear model needs at least one score"))?;
        let cause = cause!("there must be a weight for each score and feature");
        require(features.checked_mul(bias.len()) == Some(weights.len()), ErrorKind::Buffer, cause)?;
        scaling.check(features)?;
        Ok(Self { features, weights, bias, scaling })
    }

    pub(super) const fn features(&self) -> usize {
        self.features
    }

    /// The number of scores.
    pub(super) const fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Writes the scores, and returns the position of the predicted class: that of the first highest
    /// score. A model with one score has two classes, and gives 1 if the score is positive.
    pub fn scores(&self, row: Features<T>, scores: &mut [T]) -> Result<usize> {
        let short =
            Error::new(ErrorKind::Buffer, cause!("there is no room for all scores")).needing(self.bias.len());
        let scores = scores.get_mut(..self.bias.len()).ok_or(short)?;
        row.require(self.features)?;
        let set_up = Checkpoint::now();
        let (mut best, mut highest) = (0, T::NEG_INFINITY);
        for (class, (score, &bias)) in scores.iter_mut().zip(self.bias).enumerate() {
            let weights = self.weights.get(class * self.features..).or_fault()?;
            let mut sum = T::ZERO;
            self.scaling.for_each(row, self.features, |feature, value| {
                sum += weights.at(feature) * value;
            });
            *score = sum + bias;
            if !score.is_finite() {
                return Err(
                    Error::new(ErrorKind::NotANumber, cause!("a score overflows, or is NaN")).at(class)
                );
            }
            if *score > highest {
                (best, highest) = (class, *score);
            }
        }
        set_up.check()?;
        Ok(if self.bias.len() == 1 { usize::from(highest > T::ZERO) } else { best })
    }
}
