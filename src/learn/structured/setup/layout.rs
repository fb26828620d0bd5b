//! How a model's weights are numbered.

use core::ops::Range;
use std::vec;
use std::vec::Vec;

use crate::error::{Error, ErrorKind, Result, require};
use crate::learn::data::rows::check_values;
use crate::learn::structured::{Part, Spec, Start};

/// Where the named parts of a model are among its weights.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub dimension: usize,
    /// The features come before the biases and the pairs after. `None` if no part has a name.
    pub biases: Option<Range<usize>>,
    /// The labels of a chain.
    pub chain: Option<usize>,
}

impl Layout {
    /// The numbers that any learner keeps for the weights and their rules.
    pub fn numbers(&self, spec: &Spec) -> f64 {
        self.dimension as f64 * if spec.rules.is_empty() { 10.0 } else { 28.0 }
    }

    /// The first weights, unless they are a model's.
    pub fn start(&self, spec: &Spec) -> Result<Vec<f64>> {
        require(self.dimension > 0, ErrorKind::Size, c"the model has no weights")?;
        spec.require_memory(self.numbers(spec))?;
        match spec.start {
            Start::Zero => Ok(vec![0.0; self.dimension]),
            Start::Weights(weights) => check_values(weights, self.dimension).map(|()| weights.to_vec()),
            _ => Err(Error::new(ErrorKind::Argument, c"the model to start from is of another kind")),
        }
    }

    pub fn places(&self, part: Part) -> Result<Vec<usize>> {
        let missing =
            Error::new(ErrorKind::Argument, c"this rule names weights that the model does not have");
        let biases = self.biases.clone().ok_or(missing);
        Ok(match part {
            Part::All => (0..self.dimension).collect(),
            Part::Features => (0..biases?.start).collect(),
            Part::Biases => biases?.collect(),
            Part::Pairs => (biases?.end..self.dimension).collect(),
            Part::Stays | Part::Changes => {
                let (first, labels) = (biases?.end, self.chain.ok_or(missing)?);
                let is_wanted =
                    |place: &usize| (place - first).is_multiple_of(labels + 1) == (part == Part::Stays);
                (first..self.dimension).filter(is_wanted).collect()
            }
            Part::Listed(places) if places.iter().all(|&place| place < self.dimension) => places.to_vec(),
            Part::Listed(_) => return Err(missing),
        })
    }
}
