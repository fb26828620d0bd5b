//! Minimises the objective by Newton's method. A kinked loss is smoothed by a proximal term on its
//! duals, whose centre follows them and whose stiffness falls: Yan and Li, "An efficient augmented
//! Lagrangian method for support vector machine" (2020).

use super::descent::Descent;
use super::loss::LIMP;
use super::state::State;
use crate::vector::add_scaled;

/// Each round multiplies the stiffness by this,
const SOFTENING: f64 = 0.3;
/// down to this share of the targets' spread.
const LEAST_STIFFNESS: f64 = 1e-5;
/// A round ends when a step gains less than this share of what the smoothing costs.
const GAIN_SHARE: f64 = 0.1;
const MAX_STEPS_A_ROUND: usize = 12;

/// Runs until the solve is over or stalls.
pub fn run(state: &mut State) {
    let problem = state.problem;
    let (is_kinked, spread) = (problem.loss.is_kinked(), problem.sizes.spread);
    let mut centre = core::mem::take(&mut state.duals);
    let mut descent = Descent::new(problem, state.best.clone(), centre.clone());
    state.offer(&descent.weights);
    let mut stiffness = if is_kinked {
        crate::learn::linear::tune("S0", 2.0) * spread * (state.gap() / state.record.objective).sqrt()
    } else {
        LIMP
    };
    let mut enough = if is_kinked { crate::learn::linear::tune("E0", 0.01) * state.gap() } else { 0.0 };

    while !state.record.is_over() && !state.has_stalled() {
        descent.pulls.copy_from_slice(&state.scores);
        add_scaled(&mut descent.pulls, -stiffness, &centre);
        descent.smooth(stiffness);
        let mut is_solved = false;
        for _ in 0..MAX_STEPS_A_ROUND {
            let gain = descent.step(&mut || state.record.is_interrupted());
            state.record.iterations += 1;
            state.record.work += core::mem::take(&mut descent.work);
            // What the gradient adds to the gap, and what balancing the duals will.
            let imbalance = descent.imbalance();
            let square = problem.inner(&descent.gradient, &descent.gradient)
                + imbalance.powi(2) * problem.sizes.mean_square;
            let residual = 0.5 * square / problem.lambda + imbalance * spread;
            is_solved = gain <= enough || residual <= 0.3 * state.record.tolerance().min(state.gap());
            if crate::learn::linear::tune("V", 0.0) > 0.0 {
                std::eprintln!("  gain {gain:.2e} res {residual:.2e}");
            }
            if is_solved || state.record.is_over() {
                break;
            }
        }
        state.offer(&descent.weights);
        state.prove(&descent.duals);
        if is_kinked && is_solved {
            let smoothing = smoothing_gap(state, &descent.duals);
            if crate::learn::linear::tune("V", 0.0) > 0.0 {
                std::eprintln!(
                    "stiff {stiffness:.2e} smoothing {smoothing:.2e} gap {:.2e} tol {:.2e}",
                    state.gap(),
                    state.record.tolerance()
                );
            }
            enough = 0.0;
            if smoothing > 0.6 * state.record.tolerance() {
                centre.copy_from_slice(&descent.duals);
                stiffness =
                    (crate::learn::linear::tune("SO", SOFTENING) * stiffness).max(LEAST_STIFFNESS * spread);
                enough = crate::learn::linear::tune("GS", GAIN_SHARE) * SOFTENING * smoothing;
            }
        }
    }
    state.duals = descent.duals;
}

/// The part of the gap that remains when the gradient is 0.
fn smoothing_gap(state: &State, duals: &[f64]) -> f64 {
    let problem = &state.problem;
    let rows = duals.chunks_exact(problem.columns).zip(state.scores.chunks_exact(problem.columns));
    let pull =
        rows.zip(problem.shares).map(|((duals, scores), share)| share * super::loss::product(duals, scores));
    problem.risk(&state.scores) - problem.gain(duals)[0] + pull.sum::<f64>()
}
