//! The logistic loss `ln(1 + exp(-y s))`. Its dual is the entropy of a coin with chance `a y`.

use super::probability::{entropy, entropy_of_rest};
use super::scalar::Scalar;

pub struct Logistic;

const MAX_STEPS: usize = 60;
/// Newton's method squares the error, so a step this short leaves almost none.
const SHORT_STEP: f64 = 1e-4;

fn chance(odds: f64) -> f64 {
    1.0 / (1.0 + (-odds).exp())
}

/// The `p` of at most 1/2 with `ln(p / (1 - p)) + stiffness p = level`. In the log odds the left side
/// is convex, so Newton's method overshoots at most once.
fn lesser_chance(level: f64, stiffness: f64, guess: f64) -> f64 {
    let highest = level.min(0.0);
    let mut odds =
        if guess > 0.0 && guess < 0.5 { (guess / (1.0 - guess)).ln().min(highest) } else { highest };
    let mut found = chance(odds);
    for _ in 0..MAX_STEPS {
        let spread = found * (1.0 - found);
        let step = (level - odds - stiffness * found) / (1.0 + stiffness * spread);
        if step.abs() < SHORT_STEP {
            return found + step * spread;
        }
        odds = (odds + step).min(highest);
        found = chance(odds);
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

    fn step(&self, target: f64, pull: f64, stiffness: f64, guess: f64) -> f64 {
        let (level, guess) = (-target * pull, target * guess);
        target
            * if stiffness < f64::EPSILON {
                chance(level)
            } else if level <= 0.5 * stiffness {
                lesser_chance(level, stiffness, guess)
            } else {
                1.0 - lesser_chance(stiffness - level, stiffness, 1.0 - guess)
            }
    }

    fn curvature(&self, _: f64, dual: f64, stiffness: f64) -> f64 {
        let spread = dual.abs() * (1.0 - dual.abs());
        spread / (1.0 + stiffness * spread)
    }
}
