//! What kernel models need of a loss of one score. Their bounds are sums of [`Enclosure`]s, and SpicyMKL applies
//! Newton's method to the dual.

use std::vec::Vec;

use super::row::TINY;
use super::scalar::Scalar;
use crate::numeric::enclosure::Enclosure;

/// Minus a row's dual term, smoothed by a proximal step, at some `r`.
#[derive(Clone, Copy)]
pub struct Smoothed {
    pub slope: f64,
    pub curvature: f64,
    /// The dual variable near `r` that has this slope without smoothing. It is feasible, and exactly 0 for
    /// a row that a piecewise-linear loss does not need.
    pub dual: f64,
}

/// Only the first method is required. A closed form for another is faster, or loses fewer digits.
pub trait KernelLoss: Scalar {
    /// Encloses, or lies below, [`Scalar::dual`] of a feasible `dual` times a `factor` from 0 to 1.
    fn dual_enclosure(&self, target: f64, dual: f64, factor: f64) -> Enclosure;

    /// Keeps the score near `centre`, with a proximal `step`. This is the augmented Lagrangian of section
    /// 3.4 of the SpicyMKL paper, with one multiplier for all of a row's constraints.
    fn smooth(&self, target: f64, r: f64, centre: f64, step: f64) -> Smoothed {
        let dual = self.prox(target, centre - step * r, step, r);
        let curvature = step * (1.0 - step * self.curvature(target, dual, step)).max(0.0);
        Smoothed { slope: step * (r - dual) - centre, curvature, dual }
    }

    /// A good bias for these `scores`. Without a formula for the best one, it is the method's own `guess`.
    fn best_bias(&self, _targets: &[f64], _scores: &[f64], guess: f64) -> f64 {
        guess
    }
}

impl dyn KernelLoss {
    /// At least the loss of any score within `error` of `score`.
    pub fn upper(&self, has_classes: bool, target: f64, score: f64, error: f64) -> f64 {
        let loss = if has_classes {
            self.value(1.0, (Enclosure::exact(target * score) - error).lower())
        } else {
            let residual = Enclosure::exact(target) - score;
            self.value((residual + error).upper(), 0.0).max(self.value((residual - error).lower(), 0.0))
        };
        if score.is_finite() && error.is_finite() { loss * (1.0 + 8.0 * f64::EPSILON) } else { f64::INFINITY }
    }

    /// Feasible duals that prove something even once they are balanced, unless a constant fits the targets.
    pub fn first_duals(&self, targets: &[f64], bias: f64, has_bias: bool) -> Vec<f64> {
        let [low, high] = [f64::min, f64::max].map(|pick| targets.iter().copied().fold(f64::NAN, pick));
        let middle = if has_bias { low.midpoint(high) } else { 0.0 };
        // The best bias lies at a kink, where the subgradients may all have one sign.
        let score = if self.is_piecewise_linear() { middle } else { bias };
        targets.iter().map(|&target| self.prox(target, score, TINY, 0.0)).collect()
    }
}
