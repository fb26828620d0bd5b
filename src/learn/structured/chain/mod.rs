//! Chains: a label for each token of a sequence. The cost is `sum_t costs(x_t)[y_t] + transitions[y_t][y_t+1]`.

mod inference;
mod pragam;
mod projection;

use std::vec::Vec;

use self::inference::Chains;
use super::methods::dispatch::learn;
use super::model::chain::BAD_SEQUENCES;
use super::problem::Problem;
use super::setup::prepare::Prepared;
use super::setup::rescale::Job;
use super::{Method, Spec, Start};
use crate::api::budget::Budget;
use crate::error::Result;
use crate::learn::data::rows::check_starts;
use crate::learn::run::deadline::Deadline;
use crate::learn::{Rows, Trained};

pub use super::model::chain::Model;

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

/// Learns a chain.
pub fn train(data: &Data, spec: &Spec, budget: Budget) -> Result<Trained<Model>> {
    let job = Job {
        rows: data.rows,
        targets: data.targets,
        examples: data.sequence_starts.len(),
        pair_operations: if spec.method == Method::Pragam { 500.0 } else { 2.0 },
        costs: |model: &mut Model| &mut model.costs,
    };
    job.train(spec, budget, |rows, spec, budget, deadline| {
        solve(&Data { rows, ..*data }, spec, budget, deadline)
    })
}

fn solve(data: &Data, spec: &Spec, budget: Budget, deadline: Deadline) -> Result<Trained<Model>> {
    check_starts(data.sequence_starts, data.rows.len(), BAD_SEQUENCES)?;
    let old = if let Start::Chain(model) = spec.start { model.check().map(|()| Some(model))? } else { None };
    let prepared = Prepared::new(data.rows, data.targets, spec, old.map(|old| &old.costs))?;
    let count = prepared.classes.len();
    let (mut layout, start) =
        prepared.lay_out(count * count, &old.map_or(Vec::new(), |old| old.transitions.concat()))?;
    layout.chain = Some(count);
    let chains = Chains::new(
        prepared.unaries(data.sequence_starts),
        prepared.truth(data.targets, data.sequence_starts)?,
    );
    let problem = Problem::new(&chains, &layout, &prepared.spec, &start, deadline)?;
    let Trained { model: weights, report } = match spec.method {
        Method::Pragam => pragam::learn(&problem, &chains, &start, budget),
        method => learn(&problem, method, &start, budget),
    }?;
    let (costs, pairs) = prepared.split(&weights);
    Ok(Trained {
        model: Model { costs, transitions: pairs.chunks(count).map(<[f64]>::to_vec).collect() },
        report,
    })
}
