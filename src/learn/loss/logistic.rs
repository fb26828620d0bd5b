//! The logistic loss `ln(1 + exp(-y s))`. Its dual is the entropy of a coin with chance `a y`.

use super::probability::{entropy, entropy_of_rest};
use super::scalar::Scalar;

pub struct Logistic;

const MAX_STEPS: usize = 60;
/// Newton's method squares the error, so a step this short leaves almost none.
const SHORT_STEP: f64 = 1e-4;

fn probability(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

/// The `p` of at most 1/2 with `ln(p / (1 - p)) + prox_weight p = level`. In the logit the left side
/// is convex, so Newton's method overshoots at most once.
fn lesser_chance(level: f64, prox_weight: f64, guess: f64) -> f64 {
    let highest = level.min(0.0);
    let mut logit =
        if guess > 0.0 && guess < 0.5 { (guess / (1.0 - guess)).ln().min(highest) } else { highest };
    let mut found = probability(logit);
    for _ in 0..MAX_STEPS {
        let variance = found * (1.0 - found);
        let step = (level - logit - prox_weight * found) / (1.0 + prox_weight * variance);
        if step.abs() < SHORT_STEP {
            return found + step * variance;
        }
        logit = (logit + step).min(highest);
        found = probability(logit);
    }
    found
}

impl Scalar for Logistic {
    fn value(&self, target: f64, score: f64) -> f64 {
        (-target * score).max(0.0) + (-score.abs()).exp().ln_1p()
    }

    fn dual(&self, target: f64, dual: f64) -> f64 {
        entropy(target * dual) + entropy_of_rest(target * dual)
    }

    fn prox(&self, target: f64, prox_score: f64, prox_weight: f64, guess: f64) -> f64 {
        let (level, guess) = (-target * prox_score, target * guess);
        target
            * if prox_weight < f64::EPSILON {
                probability(level)
            } else if level <= 0.5 * prox_weight {
                lesser_chance(level, prox_weight, guess)
            } else {
                1.0 - lesser_chance(prox_weight - level, prox_weight, 1.0 - guess)
            }
    }

    fn curvature(&self, _: f64, dual: f64, prox_weight: f64) -> f64 {
        let variance = dual.abs() * (1.0 - dual.abs());
        variance / (1.0 + prox_weight * variance)
    }
}
