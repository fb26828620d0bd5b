//! Trains on rows with a huge feature, such as a timestamp.
//!
//! Every learner's steps shrink with the square of the largest feature, so they would never leave the start. The
//! weights for features that are scaled down are nearly as good, since the penalty hardly holds theirs
//! either way. They give the same costs, with less penalty. Their bound is of another problem, so none is reported.

use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::Result;
use crate::learn::run::record::Record;
use crate::learn::structured::{LabelCosts, Rule, Spec, Start};
use crate::learn::{Rows, Scaling, Trained};
use crate::numeric::enclosure::Enclosure;

/// Sizes of a feature, in units of the root of `lambda` times the examples. Passes grow with their square.
const ILL_CONDITIONED: f64 = 3e3;
const RESCALED_SIZE: f64 = 3.0;
const GAP: f64 = 1e-2;

/// Calls `solve` on so many `examples` of `rows`, which are rescaled if need be. `costs` are those of a model.
pub(crate) fn train<M>(
    (rows, examples): (Rows, usize),
    spec: &Spec,
    budget: Budget,
    costs: fn(&mut M) -> &mut LabelCosts,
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
    let mut record = Record::new(budget, examples as u64)?;
    let Trained { mut model, report } = record.within(GAP, |budget| solve(table.rows(), spec, budget))?;
    let (costs, mut saved) = (costs(&mut model), Enclosure::ZERO);
    for (weight, factor) in costs.weights.iter_mut().flat_map(|row| row.iter_mut().zip(&scaling.factors)) {
        let rescaled = core::mem::replace(weight, *weight * factor);
        saved += Enclosure::exact(rescaled) * rescaled - Enclosure::exact(*weight) * *weight;
    }
    costs.rounding = Some(costs.affine().measure(&rows));
    record.lower_objective((Enclosure::exact(report.objective) - saved * (0.5 * spec.lambda)).upper());
    let status = if report.status == Status::Limit { Status::Limit } else { Status::Stalled };
    Ok(Trained { model, report: Report { degraded: report.degraded, ..record.report(status) } })
}
