//! The loss `ln(sum of exp(s_j)) - s_y`. The duals are `e_y - p` for `p` on the simplex, and the dual
//! is the entropy of `p`.

use super::probability::{chances, chances_to_duals, entropy, entropy_of_rest};
use super::row::RowLoss;
use crate::numeric::scalar::larger;

/// For this many classes.
pub struct Softmax(pub usize);

const MAX_STEPS: usize = 50;
const SHORT_STEP: f64 = 1e-4;
/// Keeps logarithms finite.
const LEAST_CHANCE: f64 = 1e-100;

/// Solves `ln p_j + stiffness p_j = level_j - shift` with `sum p = 1`, by Newton's method on `ln p`.
fn solve(level: impl Fn(usize) -> f64, stiffness: f64, chances: &mut [f64]) {
    let residual = |column: usize, chance: f64| level(column) - chance.ln() - stiffness * chance;
    for _ in 0..MAX_STEPS {
        let (mut excess, mut rate) = (-1.0, 0.0);
        for (column, chance) in chances.iter_mut().enumerate() {
            *chance = chance.max(LEAST_CHANCE);
            let speed = *chance / (1.0 + stiffness * *chance);
            (excess, rate) = (excess + *chance + speed * residual(column, *chance), rate + speed);
        }
        let mut moved = 0.0;
        for (column, chance) in chances.iter_mut().enumerate() {
            let step = (residual(column, *chance) - excess / rate) / (1.0 + stiffness * *chance);
            // Far below its answer a chance feels no stiffness, so an exponential step would overshoot.
            let new =
                (*chance * step.exp()).min(*chance + step.max(0.0) * (*chance + stiffness.recip())).min(1.0);
            moved = larger(moved, (new - *chance).abs() / (*chance + f64::EPSILON));
            *chance = new;
        }
        if moved < SHORT_STEP {
            break;
        }
    }
}

impl RowLoss for Softmax {
    fn columns(&self) -> usize {
        self.0
    }

    fn is_kinked(&self) -> bool {
        false
    }

    fn is_coupled(&self) -> bool {
        true
    }

    fn value(&self, class: f64, scores: &[f64]) -> f64 {
        let top = scores.iter().copied().fold(f64::MIN, larger);
        top - scores[class as usize] + scores.iter().map(|score| (score - top).exp()).sum::<f64>().ln()
    }

    fn dual(&self, class: f64, duals: &[f64]) -> f64 {
        entropy_of_rest(duals[class as usize]) + duals.iter().map(|dual| entropy(-dual)).sum::<f64>()
    }

    fn step(&self, class: f64, pulls: &[f64], stiffness: f64, duals: &mut [f64]) {
        if stiffness < f64::EPSILON {
            let top = pulls.iter().copied().fold(f64::MIN, larger);
            duals.iter_mut().zip(pulls).for_each(|(dual, pull)| *dual = (pull - top).exp());
        } else {
            duals.iter_mut().for_each(|dual| *dual = -*dual);
            duals[class as usize] += 1.0;
            solve(|column| pulls[column] + stiffness * f64::from(column == class as usize), stiffness, duals);
        }
        let scale = duals.iter().sum::<f64>().recip();
        duals.iter_mut().for_each(|dual| *dual *= scale);
        chances_to_duals(class, duals);
    }

    fn curvature(&self, class: f64, duals: &[f64], stiffness: f64, out: &mut [f64]) {
        for (out, chance) in out.iter_mut().zip(chances(class, duals)) {
            *out = chance / (1.0 + stiffness * chance);
        }
    }
}
