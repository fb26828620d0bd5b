//! The losses and their conjugates.
//!
//! A row's dual variable `r` is minus the slope of its loss. Its gain is `-Loss*(-r)`.

use std::vec::Vec;

use crate::error::{Error, ErrorKind, Result};
use crate::learn::Loss;
use crate::numeric::enclosure::Enclosure;

const EPSILON: f64 = f64::EPSILON;

/// Minus the gain of a row, smoothed by a proximal step, at some `r`.
#[derive(Clone, Copy)]
pub(super) struct Smoothed {
    pub slope: f64,
    pub curvature: f64,
    /// The dual variable near `r` that has this slope without smoothing. It is feasible, and exactly 0 for
    /// a row that a loss with kinks does not need.
    pub dual: f64,
}

/// A [`Loss`] that kernel models take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KernelLoss {
    Hinge,
    Logistic,
    Squared,
    EpsilonInsensitive { epsilon: f64 },
}

impl KernelLoss {
    pub(super) fn new(loss: Loss) -> Result<Self> {
        let refuse = |cause| Err(Error::new(ErrorKind::Argument, cause));
        match loss {
            Loss::Hinge => Ok(Self::Hinge),
            Loss::Logistic => Ok(Self::Logistic),
            Loss::Squared => Ok(Self::Squared),
            Loss::EpsilonInsensitive { epsilon } => Ok(Self::EpsilonInsensitive { epsilon }),
            Loss::SquaredHinge => refuse(c"kernel models do not take the squared-hinge loss"),
            Loss::Quantile { .. } => refuse(c"kernel models do not take the quantile loss"),
            Loss::Ranking => refuse(c"kernel models do not take the ranking loss"),
        }
    }

    pub(super) fn is_smooth(self) -> bool {
        matches!(self, Self::Logistic | Self::Squared)
    }

    /// At least the loss of any score within `error` of `score`.
    pub(super) fn upper(self, target: f64, score: f64, error: f64) -> f64 {
        let shortfall = (Enclosure::exact(error) - target * score).upper();
        let distance = ((Enclosure::exact(target.max(score)) - target.min(score)) + error).upper();
        let loss = match self {
            Self::Hinge => (1.0 + shortfall).max(0.0),
            Self::Logistic => shortfall.max(0.0) + libm::log1p(libm::exp(-shortfall.abs())),
            Self::Squared => distance * distance / 2.0,
            Self::EpsilonInsensitive { epsilon } => (distance - epsilon).max(0.0),
        };
        if score.is_finite() && error.is_finite() { loss * (1.0 + 8.0 * EPSILON) } else { f64::INFINITY }
    }

    /// Encloses, or lies below, the gain of a feasible `dual` times a `factor` from 0 to 1.
    pub(super) fn gain(self, target: f64, dual: f64, factor: f64) -> Enclosure {
        let scaled = Enclosure::exact(dual) * factor;
        match self {
            Self::Hinge => scaled * target,
            Self::Logistic => {
                // Rounding moves the share by an epsilon of itself, and the entropy by at most 40 times that.
                let share = dual.abs() * factor;
                let own = if share > 0.0 { -share * libm::log(share) } else { 0.0 };
                let other = if share < 1.0 { (share - 1.0) * libm::log1p(-share) } else { 0.0 };
                Enclosure::exact((own + other) * (1.0 - 8.0 * EPSILON) - 64.0 * EPSILON * share)
            }
            Self::Squared => scaled * target - scaled * scaled * 0.5,
            Self::EpsilonInsensitive { epsilon } => {
                scaled * (Enclosure::exact(target) - epsilon.copysign(dual))
            }
        }
    }

    /// Feasible duals that gain something even once they are balanced, unless a constant fits the targets.
    pub(super) fn first_duals(self, targets: &[f64], bias: f64, has_bias: bool) -> Vec<f64> {
        let [low, high] = [f64::min, f64::max].map(|pick| targets.iter().copied().fold(f64::NAN, pick));
        let middle = if has_bias { low.midpoint(high) } else { 0.0 };
        let dual = |&target: &f64| match self {
            Self::Hinge => target,
            Self::Logistic => target * sigmoid(-target * bias),
            Self::Squared => target - bias,
            Self::EpsilonInsensitive { epsilon } if (target - middle).abs() <= epsilon => 0.0,
            Self::EpsilonInsensitive { .. } => (target - middle).signum(),
        };
        targets.iter().map(dual).collect()
    }

    /// Keeps the score near `centre`, with a proximal `step`. This is the augmented Lagrangian of section
    /// 3.4 of the paper, with one multiplier for all of a row's constraints.
    pub(super) fn smooth(self, target: f64, r: f64, centre: f64, step: f64) -> Smoothed {
        let (epsilon, low, high) = match self {
            Self::Squared => return Smoothed { slope: r - target, curvature: 1.0, dual: r },
            Self::Logistic => {
                let logit = proximal_logit(target * (r - centre / step), step);
                let share = sigmoid(logit);
                let curvature = 1.0 / (1.0 / step + share * (1.0 - share));
                return Smoothed { slope: target * logit, curvature, dual: target * share };
            }
            Self::Hinge => (0.0, target.min(0.0), target.max(0.0)),
            Self::EpsilonInsensitive { epsilon } => (epsilon, -1.0, 1.0),
        };
        let pulled = r + (target - centre) / step;
        let free = (pulled.abs() - epsilon / step).max(0.0).copysign(pulled);
        if low < free && free < high && (free != 0.0 || epsilon == 0.0) {
            return Smoothed { slope: epsilon.copysign(free) - target, curvature: 0.0, dual: free };
        }
        let dual = free.clamp(low, high);
        Smoothed { slope: step * (r - dual) - centre, curvature: step, dual }
    }

    /// The bias that suits these `scores` best. The logistic loss has no formula, and keeps `guess`.
    pub(super) fn best_bias(self, targets: &[f64], scores: &[f64], guess: f64) -> f64 {
        let misses = targets.iter().zip(scores).map(|(target, score)| target - score);
        let (mut kinks, below): (Vec<f64>, _) = match self {
            Self::Logistic => return guess,
            Self::Squared => {
                // A mean about the first is exact if all are equal.
                let first = targets[0] - scores[0];
                return first + misses.map(|miss| miss - first).sum::<f64>() / targets.len() as f64;
            }
            Self::Hinge => (misses.collect(), targets.iter().filter(|&&target| target > 0.0).count()),
            Self::EpsilonInsensitive { epsilon } => {
                (misses.flat_map(|miss| [miss - epsilon, miss + epsilon]).collect(), targets.len())
            }
        };
        // The slope starts at `-below`, and rises by 1 at each kink.
        let (lower, &mut upper, _) = kinks.select_nth_unstable_by(below, f64::total_cmp);
        upper.midpoint(lower.iter().copied().fold(f64::NEG_INFINITY, f64::max))
    }
}

fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// The root of `logit / step + sigmoid(logit) = goal`.
fn proximal_logit(goal: f64, step: f64) -> f64 {
    if goal > 0.5 {
        return -proximal_logit(1.0 - goal, step);
    }
    // Below 0 the left side is convex, so Newton's method descends to the root from this bound on it.
    let share = (goal.max(0.0) + (1.0 + libm::log1p(step)) / step).min(0.5);
    let mut logit = libm::log(share / (1.0 - share)).min(step * goal);
    for _ in 0..50 {
        let share = sigmoid(logit);
        let change = (logit / step + share - goal) / (1.0 / step + share * (1.0 - share));
        logit -= change;
        if change.abs() <= 1e-8 * (1.0 - logit) {
            break;
        }
    }
    logit
}
