//! Starts the training of a model on rows: under a deadline, and with any huge feature scaled down.
//!
//! Every method's steps shrink with the square of the largest feature, so beside a timestamp they would never leave
//! the start. The weights for features that are scaled down are nearly as good, since the penalty hardly holds theirs
//! either way. They give the same costs, with less penalty. Their bound is of another problem, so none is reported.

use crate::api::budget::Budget;
use crate::api::report::Status;
use crate::error::Result;
use crate::learn::run::deadline::{self, Deadline};
use crate::learn::run::record::TrainingRecord;
use crate::learn::structured::{LabelCosts, Rule, Spec, Start};
use crate::learn::{Rows, Scaling, Trained};
use crate::numeric::enclosure::Enclosure;

/// Sizes of a feature, in units of the root of `lambda` times the examples. Passes grow with their square, so one
/// past the first would take millions. Features are scaled to the second.
const ILL_CONDITIONED: f64 = 3e3;
const RESCALED_SIZE: f64 = 3.0;
/// The scaled problem only stands in for the caller's, so it is solved roughly.
const GAP: f64 = 1e-2;

/// What set-up needs to know of a chain, a multi-label model or a grid, whose type is `M`.
pub(crate) struct Job<'a, M> {
    pub rows: Rows<'a>,
    pub targets: &'a [f64],
    pub examples: usize,
    /// About the operations of inference for each pair of classes in a row.
    pub pair_operations: f64,
    pub costs: fn(&mut M) -> &mut LabelCosts,
}

impl<M: Send> Job<'_, M> {
    /// Calls `solve` on the rows, or on a scaled copy.
    pub fn train(
        &self,
        spec: &Spec,
        budget: Budget,
        solve: impl Fn(Rows, &Spec, Budget, Deadline) -> Result<Trained<M>> + Sync,
    ) -> Result<Trained<M>> {
        let (rows, classes) =
            (self.rows, spec.classes(self.targets).map_or(0, |classes| classes.len()) as f64);
        let pairs = self.pair_operations * classes * rows.len() as f64;
        let pass = classes * ((rows.entries() + rows.features()) as f64 + pairs);
        deadline::run(budget, pass, |budget, deadline| {
            rescaling(self, spec, budget, |rows, spec, budget| solve(rows, spec, budget, deadline))
        })
    }
}

fn rescaling<M>(
    &Job { rows, examples, costs, .. }: &Job<M>,
    spec: &Spec,
    budget: Budget,
    solve: impl Fn(Rows, &Spec, Budget) -> Result<Trained<M>>,
) -> Result<Trained<M>> {
    let unit = (spec.lambda * examples as f64).sqrt().max(1.0 / RESCALED_SIZE);
    let is_ill_conditioned = || rows.iter().any(|row| row.squared_norm() > (ILL_CONDITIONED * unit).powi(2));
    // A start or a tie has weights in the features' own units.
    let is_free =
        matches!(spec.start, Start::Zero) && !spec.rules.iter().any(|rule| matches!(rule, Rule::Tied(_)));
    if spec.standardize || !is_free || !is_ill_conditioned() {
        return solve(rows, spec, budget);
    }
    let scaling = Scaling::shrinking_to(&rows.peaks(), RESCALED_SIZE * unit);
    let (table, _) = scaling.apply_sparsely(&rows, spec.memory)?;
    let mut record = TrainingRecord::new(budget, examples as u64)?;
    let Trained { mut model, report } = record.within(GAP, |budget| solve(table.rows(), spec, budget))?;
    let (costs, mut saved) = (costs(&mut model), Enclosure::ZERO);
    for (weight, factor) in costs.weights.iter_mut().flat_map(|row| row.iter_mut().zip(&scaling.factors)) {
        let rescaled = core::mem::replace(weight, *weight * factor);
        saved += Enclosure::exact(rescaled) * rescaled - Enclosure::exact(*weight) * *weight;
    }
    costs.rounding = Some(costs.affine().measure(&rows));
    record.lower_objective((Enclosure::exact(report.objective) - saved * (0.5 * spec.lambda)).upper());
    let status = if report.status == Status::Limit { Status::Limit } else { Status::Stalled };
    record.degraded = report.degraded;
    Ok(Trained { model, report: record.final_report(status)? })
}
