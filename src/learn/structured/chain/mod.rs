//! Chains: a label for each token of a sequence. The cost is `sum_t costs(x_t)[y_t] + transitions[y_t][y_t+1]`.

mod inference;
mod pragam;
mod projection;

use std::vec;
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use super::frame::{Frame, check_starts};
use super::problem::Problem;
use super::{LabelCosts, Method, Spec, Start, capped, learn};
use crate::api::budget::Budget;
use crate::error::{ErrorKind, Result, require};
use crate::learn::{Rows, Trained, Watch, watch};
use crate::predict;
use inference::Chains;

const BAD_SEQUENCES: &core::ffi::CStr = c"the starts of the sequences must rise from 0 to the number of rows";

/// Labelled sequences.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Data<'a> {
    /// A row for each token.
    pub rows: Rows<'a>,
    /// The class of each token, which is any number.
    pub targets: &'a [f64],
    /// The first row of each sequence, and then the number of rows.
    pub sequence_starts: &'a [usize],
}

impl<'a> Data<'a> {
    /// Joins the three.
    pub const fn new(rows: Rows<'a>, targets: &'a [f64], sequence_starts: &'a [usize]) -> Self {
        Self { rows, targets, sequence_starts }
    }
}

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

/// Learns a chain.
pub fn train(data: &Data, spec: &Spec, budget: Budget) -> Result<Trained<Model>> {
    let for_pair = if spec.method == Method::Pragam { 500.0 } else { 2.0 };
    watch::run(budget, spec.pass(&data.rows, data.targets, for_pair), |budget, watch| {
        capped::train(
            (data.rows, data.sequence_starts.len()),
            spec,
            budget,
            |model: &mut Model| &mut model.costs,
            |rows, spec, budget| solve(&Data { rows, ..*data }, spec, budget, watch),
        )
    })
}

fn solve(data: &Data, spec: &Spec, budget: Budget, watch: Watch) -> Result<Trained<Model>> {
    check_starts(data.sequence_starts, data.rows.len(), BAD_SEQUENCES)?;
    let old = if let Start::Chain(model) = spec.start { model.check().map(|()| Some(model))? } else { None };
    let frame = Frame::new(data.rows, data.targets, spec, old.map(|old| &old.costs))?;
    let count = frame.classes.len();
    let (mut layout, start) =
        frame.lay_out(count * count, &old.map_or(Vec::new(), |old| old.transitions.concat()))?;
    layout.chain = Some(count);
    let chains =
        Chains::new(frame.unaries(data.sequence_starts), frame.truth(data.targets, data.sequence_starts)?);
    let problem = Problem::new(&chains, &layout, &frame.spec, &start, watch)?;
    let Trained { model: weights, report } = match spec.method {
        Method::Pragam => pragam::learn(&problem, &chains, &start, budget),
        method => learn(&problem, method, &start, budget),
    }?;
    let (costs, pairs) = frame.split(&weights);
    Ok(Trained {
        model: Model { costs, transitions: pairs.chunks(count).map(<[f64]>::to_vec).collect() },
        report,
    })
}

impl Model {
    /// The class of each row. `sequence_starts` are as in [`Data`].
    pub fn predict(&self, rows: &Rows, sequence_starts: &[usize]) -> Result<Vec<f64>> {
        self.check()?;
        check_starts(sequence_starts, rows.len(), BAD_SEQUENCES)?;
        let (weights, transitions) = (self.costs.weights.concat(), self.transitions.concat());
        let model = predict::ChainModel::new(self.costs.lend(&weights)?, &transitions)?;
        let (count, spec) = (self.transitions.len(), model.spec());
        let (mut labels, mut costs, mut memory, mut lent) =
            (vec![0; rows.len()], Vec::new(), Vec::new(), Vec::new());
        for span in sequence_starts.windows(2).map(|span| span[0]..span[1]) {
            memory.resize(crate::chain::bytes(&spec, span.len())?, 0);
            costs.resize(span.len() * count, 0.0);
            for (row, costs) in span.clone().zip(costs.chunks_exact_mut(count)) {
                let features = rows.row(row).lend(self.costs.features(), &mut lent);
                model.costs(features, costs).map_err(|error| error.at(row))?;
            }
            crate::chain::decode(&spec, &costs, &mut labels[span], &mut memory)?;
        }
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
