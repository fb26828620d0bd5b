//! What every method needs of a kind of model: its examples, and loss-augmented inference on one of them.

use std::vec::Vec;

use super::cut::Answer;
use super::unaries::Unaries;
use crate::error::Result;

/// How hard inference tries.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// Until the cut's value is within this of the bound.
    Within(f64),
    /// The same, but in about so many iterations at most. It is only asked of a [`Curved`] structure.
    Limited { tolerance: f64, iterations: u64 },
    /// This many rounds of star updates. The cut is then a subgradient of the bound at those
    /// messages, and may lie above the hinge loss.
    StarUpdates(usize),
}

/// A kind of model, with its training data.
pub(crate) trait Structure: Sync {
    fn examples(&self) -> usize;

    /// The rows that this structure's cuts refer to, if they do.
    fn unaries(&self) -> Option<&Unaries<'_>> {
        None
    }

    fn curved(&self) -> Option<&dyn Curved> {
        None
    }

    /// Finds the labelling whose cost less its loss is least. `messages` are the example's own, as
    /// the last call left them, or empty.
    fn infer(
        &self,
        example: usize,
        weights: &[f64],
        effort: Effort,
        messages: &mut Vec<f64>,
    ) -> Result<Answer>;

    /// How many messages all examples keep at this effort.
    fn messages(&self, effort: Effort) -> f64;

    /// About how many passes over an example's cached cuts take as long as inference.
    fn inference_cost(&self) -> usize;

    /// About how many operations inference takes on one example, if that may be few.
    fn operations(&self, _: Effort) -> f64 {
        f64::INFINITY
    }

    /// Whether inference is the caller's, which no deadline can cut short, and which may take any time.
    fn is_callers(&self) -> bool {
        false
    }
}

/// A structure whose examples have so many variables that their loss is nearly smooth. Its cuts name only weights.
pub(crate) trait Curved {
    /// The labels of all variables of all examples.
    fn labels(&self) -> usize;

    /// A guess at the Hessian of the mean loss, row by row.
    fn curvature(&self, dimension: usize) -> Vec<f64>;
}
