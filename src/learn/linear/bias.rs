//! Steps all the duals at once, under the constraint that a free bias puts on them. The biases are
//! its multipliers.

use std::vec::Vec;

use super::descent::Descent;
use super::problem::Problem;
use crate::learn::Rows;
use crate::project::{self, Options};
use crate::report::Status;

const MAX_STEPS: usize = 40;

/// Adds to the `pulls` and to the biases of `weights` what balances a step with this `stiffness`, and
/// writes that step's `duals`. With little stiffness, the biases then minimise the risk.
pub fn fit(problem: &Problem, stiffness: f64, weights: &mut [f64], pulls: &mut [f64], duals: &mut [f64]) {
    if !problem.has_bias {
        return problem.respond_to(pulls, stiffness, duals);
    }
    let shifts = by_projection(problem, stiffness, pulls, duals)
        .map_or_else(|| by_newton(problem, stiffness, pulls, duals), |shift| std::vec![shift]);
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
fn by_newton(problem: &Problem, stiffness: f64, pulls: &[f64], duals: &mut [f64]) -> Vec<f64> {
    let rows = Rows::featureless(problem.rows.len());
    let mut descent =
        Descent::new(Problem { rows, ..*problem }, std::vec![0.0; problem.columns], duals.to_vec());
    descent.pulls.copy_from_slice(pulls);
    descent.smooth(stiffness);
    let goal = 1e3 * problem.rounding() * problem.gain(&descent.duals)[2];
    for _ in 0..MAX_STEPS {
        if descent.imbalance() <= goal || descent.step(&mut || false) == 0.0 {
            break;
        }
    }
    duals.copy_from_slice(&descent.duals);
    descent.weights
}

/// The stiffness at which [`fit`] minimises the risk to well within `tolerance`.
pub fn stiffness_within(problem: &Problem, tolerance: f64) -> f64 {
    if problem.has_bias && problem.loss.is_kinked() {
        (0.1 * tolerance).max(1e-12 * problem.sizes.reach)
    } else {
        super::loss::LIMP
    }
}
