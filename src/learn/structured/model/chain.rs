//! A trained chain, and its predictions.

use std::vec;
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use super::label_costs::LabelCosts;
use crate::error::{ErrorKind, Result, require};
use crate::learn::Rows;
use crate::learn::data::rows::check_starts;
use crate::memory::fault::Checkpoint;
use crate::predict;

pub(crate) const BAD_SEQUENCES: &core::ffi::CStr =
    c"the starts of the sequences must rise from 0 to the number of rows";

/// A trained chain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// The cost of each class for a token.
    #[serde(flatten)]
    pub costs: LabelCosts,
    /// `transitions[a][b]` is the cost of the class at `a` followed by that at `b`.
    pub transitions: Vec<Vec<f64>>,
}

impl Model {
    /// The class of each row. `sequence_starts` are as in [`Data`](crate::learn::structured::chain::Data).
    pub fn predict(&self, rows: &Rows, sequence_starts: &[usize]) -> Result<Vec<f64>> {
        self.check()?;
        check_starts(sequence_starts, rows.len(), BAD_SEQUENCES)?;
        let start = Checkpoint::now();
        let (weights, transitions) = (self.costs.weights.concat(), self.transitions.concat());
        let model = predict::ChainModel::new(self.costs.affine().view(&weights)?, &transitions)?;
        let (count, spec) = (self.transitions.len(), model.spec());
        let (mut labels, mut costs, mut memory, mut buffer) =
            (vec![0; rows.len()], Vec::new(), Vec::new(), Vec::new());
        for span in sequence_starts.windows(2).map(|span| span[0]..span[1]) {
            memory.resize(crate::chain::bytes(&spec, span.len())?, 0);
            costs.resize(span.len() * count, 0.0);
            for (row, costs) in span.clone().zip(costs.chunks_exact_mut(count)) {
                let features = rows.row(row).to_features(self.costs.features(), &mut buffer);
                model.costs(features, costs).map_err(|error| error.at(row))?;
            }
            crate::chain::decode(&spec, &costs, &mut labels[span], &mut memory)?;
        }
        start.check()?;
        Ok(labels.into_iter().map(|label| self.costs.classes[usize::from(label)]).collect())
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.costs.check(&self.transitions.concat())?;
        let count = self.costs.classes.len();
        let is_square =
            self.transitions.len() == count && self.transitions.iter().all(|row| row.len() == count);
        require(is_square, ErrorKind::Buffer, c"the transitions must be classes x classes")
    }
}
