//! Notices a Bayesian network whose tables are in another order than the format's.
//!
//! The child is the last variable of a scope, and varies fastest. Some programs write it slowest. Such a
//! file is not read in that order instead, since its sums cannot tell the order of the parents.

use std::format;
use std::string::String;

use super::GraphFile;
use super::model::Table;
use crate::numeric::real::Real;

/// How far from 1 the sum of a distribution may be, when it is printed with few digits.
const TOLERANCE: f64 = 0.02;

/// How far `costs` are from distributions over a variable of so many `states`, which are `stride` apart.
fn error_in_sums<T: Real>(costs: &[T], states: usize, stride: usize) -> f64 {
    let sum = |costs: &[T]| costs.iter().step_by(stride).map(|cost| (-cost.wide()).exp()).sum::<f64>();
    let sums =
        costs.chunks(states * stride).flat_map(|block| (0..stride).map(move |first| sum(&block[first..])));
    sums.fold(0.0, |worst, sum| (sum - 1.0).abs().max(worst))
}

/// Tables that sum to 1 in neither order are taken as they are, as when evidence has been applied to them.
pub(super) fn check_order<T: Real>(model: &GraphFile<T>) -> Result<(), String> {
    let tables = || {
        model.factors.iter().filter_map(|factor| match &model.tables[factor.table] {
            Table::Dense(costs) => {
                Some((&model.costs[costs.clone()], model.sizes_in(&factor.members).last()?, factor.table))
            }
            Table::Sparse { .. } => None,
        })
    };
    let with_child_slowest = tables().try_fold(1e-5, |worst, (costs, states, _)| {
        Some(error_in_sums(costs, states, costs.len() / states).max(worst))
            .filter(|&worst| worst <= TOLERANCE)
    });
    let Some(rounding) = with_child_slowest else { return Ok(()) };
    tables().find(|&(costs, states, _)| error_in_sums(costs, states, 1) > 4.0 * rounding).map_or(Ok(()), |(.., table)| {
        Err(format!(
            "the tables are in the wrong order: table {table} sums to 1 only with its child varying slowest, as pgmpy \
             writes it, but the child is the last variable of a scope and must vary fastest; transpose the tables, or \
             change BAYES to MARKOV to solve them as they are"
        ))
    })
}
