//! Chooses `lambda` by cross-validation, along a path on which each fit starts from the last.

use std::collections::BTreeMap;
use std::vec::Vec;

use super::methods::ill_conditioned;
use super::model::Model;
use super::prepare::{self, Prepared};
use super::problem::{Problem, normalise};
use super::spec::{Data, Spec};
use super::state::{Start, State};
use super::train::finish;
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::{ErrorKind, Result, require};
use crate::learn::Trained;
use crate::learn::loss::ranking;
use crate::learn::run::memory::require_memory;
use crate::learn::run::record::USUAL_PASSES;
use crate::learn::run::shuffle::shuffle;

/// The folds of the command and of C, unless they are told otherwise.
pub const DEFAULT_FOLDS: usize = 5;
/// The folds are solved to this gap.
const FOLD_GAP: f64 = 3e-3;
/// The path goes down so many steps past the `lambda` at which the smaller features start to count.
const MAX_TRIALS: i32 = 24;
/// The path ends after this many trials that lower neither the error nor the loss by a
const PATIENCE: usize = 3;
/// share of this much.
const LEAST_PROGRESS: f64 = 1e-3;

/// One `lambda`, and how it did on the rows that were held out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// The weight of the penalty.
    pub lambda: f64,
    /// The share of wrong classes; for ranking, of pairs in the wrong order; for regression, the mean loss.
    pub error: f64,
}

/// What cross-validation found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// From the largest `lambda` down.
    pub trials: Vec<Trial>,
    /// The largest `lambda` with the least error.
    pub lambda: f64,
    /// The model for it, on all the rows.
    pub trained: Trained<Model>,
}

/// Tries `lambda` of 1 and 3 times a power of ten on stratified `folds`, from one that leaves the
/// weights near 0 until the error stops falling, and then trains on all the rows. It ignores
/// `spec.lambda`. The budget's stop callback covers all of that, and its other limits the last fit.
pub fn cross_validate(data: &Data, spec: &Spec, folds: usize, budget: Budget) -> Result<Validation> {
    budget.check()?;
    prepare::run(data, spec, budget, |prepared, budget| follow_path(prepared, folds, budget))
}

fn follow_path(prepared: &Prepared, folds: usize, mut budget: Budget) -> Result<Validation> {
    let (spec, whole) = (&prepared.spec, prepared.problem(&prepared.shares, 1.0));
    let fold_of = assign_folds(&whole, &prepared.classes, folds)?;
    require_memory(folds as f64 * (whole.dimension() + fold_of.len() * whole.columns) as f64, whole.memory)?;
    let scale = whole.sizes.mean_square / whole.loss_scale();
    let first = scale.clamp(1e-15, 1e29).log10().ceil() as i32;
    // Huge features, such as a timestamp, set the start of the path, and the others its end.
    let scale = scale * whole.rows.disparity().powi(-2);
    let steps = MAX_TRIALS + 2 * (first - scale.clamp(1e-15, 1e29).log10().ceil() as i32);

    let mut starts = std::vec![Start::default(); folds];
    let (mut trials, mut best) =
        (Vec::<Trial>::new(), (lambda_at(first, 0), f64::INFINITY, Start::default()));
    let (mut marks, mut idle, mut is_stopped) = ([f64::INFINITY; 2], 0, false);
    for lambda in (0..steps).map(|step| lambda_at(first, step)) {
        let mut found = [0.0; 2];
        for (fold, start) in starts.iter_mut().enumerate() {
            let [training, held_out] =
                [false, true].map(|is_held| shares_in(whole.shares, &fold_of, fold, is_held));
            // A fold's own bounds say nothing about the final problem.
            let unknown = Report::new(Status::Limit, f64::INFINITY, 0.0, 0, 0);
            let mut stop = |_: &Report| {
                is_stopped = is_stopped || budget.interrupted(&unknown);
                is_stopped
            };
            let fold_budget = Budget::new()
                .gap(FOLD_GAP)
                .work(USUAL_PASSES.saturating_mul(whole.counted_pass()))
                .stop(&mut stop);
            let mut state =
                State::new(prepared.problem(&training, lambda), fold_budget, core::mem::take(start))?;
            ill_conditioned::solve(&mut state, spec.method)?;
            if state.record.is_interrupted() {
                break;
            }
            whole.score(&state.best, &mut state.scores);
            let errors = held_out_error(
                &Problem { shares: &held_out, ..whole },
                &state.scores,
                spec.loss.has_classes(),
            );
            found = [0, 1].map(|index| found[index] + errors[index] / folds as f64);
            *start = Start { weights: state.best, duals: state.duals };
        }
        is_stopped |= whole.deadline.has_passed();
        if is_stopped {
            break;
        }
        trials.push(Trial { lambda, error: found[0] });
        if found[0] < best.1 {
            best = (lambda, found[0], starts[0].clone());
        }
        let has_improved = (0..2).any(|index| found[index] < (1.0 - LEAST_PROGRESS) * marks[index]);
        marks = [0, 1].map(|index| marks[index].min(found[index]));
        idle = if has_improved { 0 } else { idle + 1 };
        // Until single rows can move the weights, a flat error may only mean that they are still near 0.
        if idle >= PATIENCE && lambda * fold_of.len() as f64 <= 0.1 * scale {
            break;
        }
    }
    let (lambda, _, start) = best;
    let budget = if is_stopped { budget.iterations(0) } else { budget };
    let state = State::new(prepared.problem(&prepared.shares, lambda), budget, start)?;
    Ok(Validation { trials, lambda, trained: finish(prepared, state)? })
}

/// 1, 0.3, 0.1 and so on, times ten to the `first`.
fn lambda_at(first: i32, step: i32) -> f64 {
    let (digit, power) = (f64::from(1 + 2 * (step % 2)), first - (step + 1) / 2);
    if power < 0 { digit / 10f64.powi(-power) } else { digit * 10f64.powi(power) }
}

/// The fold of each row. Whole queries go to the folds in rotation if there are enough, and otherwise the
/// rows of each class do.
fn assign_folds(problem: &Problem, classes: &[f64], folds: usize) -> Result<Vec<usize>> {
    let mut queries = ranking::queries_with_pairs(problem.block(0..problem.rows.len()));
    if (2..=queries.len()).contains(&folds) {
        shuffle(&mut queries, problem.seed, 0);
        let fold_of: BTreeMap<_, _> = queries.into_iter().zip((0..folds).cycle()).collect();
        return Ok(problem.queries.iter().map(|query| fold_of.get(query).copied().unwrap_or(0)).collect());
    }
    let mut order: Vec<usize> = (0..problem.rows.len()).filter(|&row| problem.shares[row] > 0.0).collect();
    shuffle(&mut order, problem.seed, 0);
    if !classes.is_empty() {
        order.sort_by(|&a, &b| problem.targets[a].total_cmp(&problem.targets[b]));
    }
    let cause = c"cross-validation needs at least 2 folds, and no more folds than rows";
    require((2..=order.len()).contains(&folds), ErrorKind::Argument, cause)?;
    let mut runs = order.chunk_by(|&a, &b| problem.targets[a] == problem.targets[b]);
    let cause = c"ranking needs a row of each class for each fold";
    require(!problem.is_ranked || runs.all(|run| run.len() >= folds), ErrorKind::Argument, cause)?;
    let mut fold_of = std::vec![0; problem.rows.len()];
    order.iter().enumerate().for_each(|(position, &row)| fold_of[row] = position % folds);
    Ok(fold_of)
}

/// The shares of the rows in `fold`, or of those outside it.
fn shares_in(shares: &[f64], fold_of: &[usize], fold: usize, is_inside: bool) -> Vec<f64> {
    let keep = |(&share, &own): (&f64, &usize)| if (own == fold) == is_inside { share } else { 0.0 };
    let mut shares: Vec<f64> = shares.iter().zip(fold_of).map(keep).collect();
    normalise(&mut shares);
    shares
}

/// The error and the mean loss.
fn held_out_error(problem: &Problem, scores: &[f64], has_classes: bool) -> [f64; 2] {
    let risk = problem.risk(scores);
    let is_wrong = |scores: &[f64], target: f64| match scores {
        [score] => (*score > 0.0) != (target > 0.0),
        _ => scores
            .iter()
            .enumerate()
            .any(|(class, &score)| (score, target) > (scores[target as usize], class as f64)),
    };
    let rows = scores.chunks_exact(problem.columns).zip(problem.targets).zip(problem.shares);
    let error = match (problem.is_ranked, has_classes) {
        (true, _) => ranking::disorder(problem.block(0..scores.len()), scores),
        (_, true) => rows.map(|((scores, &target), share)| share * f64::from(is_wrong(scores, target))).sum(),
        _ => risk,
    };
    [error, risk]
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_path_has_the_nearest_doubles_to_1_and_3_times_the_powers_of_ten() {
        assert_eq!([0, 1, 2, 3, 4, 11].map(|step| lambda_at(1, step)), [10.0, 3.0, 1.0, 0.3, 0.1, 3e-5]);
    }

    #[test]
    fn each_fold_has_its_share_of_each_class() {
        prepare::for_each_problem(|problem, _| {
            let fold_of = assign_folds(problem, &[0.0], 5).unwrap();
            for &target in problem.targets {
                let count = |fold| {
                    (0..30).filter(|&row| fold_of[row] == fold && problem.targets[row] == target).count()
                };
                assert!((1..5).all(|fold| count(fold) == count(0)));
            }
        });
    }
}
