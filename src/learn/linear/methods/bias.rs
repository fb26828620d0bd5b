//! Steps all the duals at once, under the constraint that a free bias puts on them. The biases are
//! its multipliers.

use std::vec::Vec;

use super::newton_step::Descent;
use crate::api::report::Status;
use crate::learn::Rows;
use crate::learn::linear::problem::Problem;
use crate::learn::loss::row::LIMP;
use crate::project::{self, Options};

const MAX_STEPS: usize = 30;
const STAGE_SHARE: f64 = 0.2;
/// The shares of the tolerance that go to smoothing, and to imbalance.
const STIFFNESS_SHARE: f64 = 0.5;
const IMBALANCE_SHARE: f64 = 1e-3;

/// Adds to the `pulls` and to the biases of `weights` what balances a step with this `stiffness`, and
/// writes that step's `duals`. What imbalance is left costs a bound well under `tolerance`.
pub fn fit(
    problem: &Problem,
    [stiffness, tolerance]: [f64; 2],
    weights: &mut [f64],
    pulls: &mut [f64],
    duals: &mut [f64],
) {
    if !problem.has_bias || problem.watch.is_halted() {
        return problem.respond_to(pulls, stiffness, duals);
    }
    let shifts = by_projection(problem, stiffness, pulls, duals)
        .map_or_else(|| by_newton(problem, [stiffness, tolerance], pulls, duals), |shift| std::vec![shift]);
    problem.biases_mut(weights).zip(&shifts).for_each(|(bias, shift)| *bias += shift);
    pulls.iter_mut().zip(shifts.iter().cycle()).for_each(|(pull, shift)| *pull += shift);
}

/// A linear dual makes the step a projection onto a box and one constraint.
fn by_projection(problem: &Problem, stiffness: f64, pulls: &[f64], duals: &mut [f64]) -> Option<f64> {
    let ranges =
        problem.targets.iter().map(|&target| problem.loss.linear_range(target).map(<(f64, f64)>::from));
    let (lower, upper): (Vec<f64>, Vec<f64>) = ranges.collect::<Option<_>>()?;
    let targets: Vec<f64> =
        problem.targets.iter().zip(pulls).map(|(target, pull)| (target - pull) / stiffness).collect();
    // A row without a share is in no constraint, so any weight will do.
    let weights: Vec<f64> =
        problem.shares.iter().map(|&share| share.max(problem.sizes.least_share)).collect();
    let set = project::Problem::equal_to(0.0).coefficients(problem.shares).weights(&weights[..]);
    let outcome =
        set.lower(&lower[..]).upper(&upper[..]).project(&targets, duals, Options::new().start(0.0)).ok()?;
    (outcome.status == Status::Optimal).then(|| -stiffness * outcome.multiplier)
}

/// The same problem without features has only the biases to find.
fn by_newton(
    problem: &Problem,
    [stiffness, tolerance]: [f64; 2],
    pulls: &[f64],
    duals: &mut [f64],
) -> Vec<f64> {
    let rows = Rows::featureless(problem.rows.len());
    let mut descent = Descent::new(
        Problem { rows, peaks: &[], signs: &[], ..*problem },
        std::vec![0.0; problem.columns],
        duals.to_vec(),
    );
    descent.pulls.copy_from_slice(pulls);
    descent.smooth(stiffness);
    let noise = problem.rounding() * problem.gain(&descent.duals)[2];
    let goal = noise.max(IMBALANCE_SHARE * tolerance / problem.sizes.spread);
    // A sharp kink hides the way, so the stiffness comes down in stages from the size of the error.
    let mut stage = if problem.loss.is_kinked() && descent.imbalance() > goal {
        descent.imbalance() * problem.sizes.spread
    } else {
        0.0
    };
    loop {
        let is_last = stage <= stiffness;
        descent.smooth(stage.max(stiffness));
        let goal = if is_last { goal } else { STAGE_SHARE * stage / problem.sizes.spread };
        for _ in 0..MAX_STEPS {
            if descent.imbalance() <= goal || descent.step(&mut || problem.watch.is_halted()) == 0.0 {
                break;
            }
        }
        if is_last || problem.watch.is_halted() {
            break;
        }
        stage *= STAGE_SHARE;
    }
    duals.copy_from_slice(&descent.duals);
    descent.weights
}

/// [`fit`] with so little stiffness that the biases minimise the risk, to well within `tolerance`.
pub fn minimise(
    problem: &Problem,
    tolerance: f64,
    weights: &mut [f64],
    scores: &mut [f64],
    duals: &mut [f64],
) {
    let is_smoothed = problem.has_bias && problem.loss.is_kinked();
    let stiffness =
        if is_smoothed { (STIFFNESS_SHARE * tolerance).max(1e-12 * problem.sizes.reach) } else { 0.0 };
    fit(problem, [stiffness + LIMP, tolerance], weights, scores, duals);
}
