//! The mean hinge loss of a linear classifier on random sparse rows, with an exact line search.

use cutplane::bundle::{Oracle, Reply};

use crate::random::Random;

pub struct Hinge {
    /// The indices of each row's ones, and its label.
    pub rows: Vec<(Vec<usize>, f64)>,
    pub lambda: f64,
}

impl Hinge {
    pub fn random(random: &mut Random, rows: usize, features: usize, lambda: f64) -> Self {
        let truth: Vec<f64> = (0..features).map(|_| random.unit() - 0.5).collect();
        let chance = |feature: usize| 1.0 / (2.0 + 0.15 * feature as f64);
        let mean: f64 = (0..features).map(|feature| chance(feature) * truth[feature]).sum();
        let row = |_| {
            let ones: Vec<usize> = (0..features).filter(|&feature| random.chance(chance(feature))).collect();
            let score = ones.iter().map(|&feature| truth[feature]).sum::<f64>() + 2.0 * (random.unit() - 0.5);
            (ones, (score - mean).signum())
        };
        Self { rows: (0..rows).map(row).collect(), lambda }
    }

    fn margins<'a>(&'a self, weights: &'a [f64]) -> impl Iterator<Item = f64> {
        self.rows
            .iter()
            .map(|(ones, label)| label * ones.iter().map(|&feature| weights[feature]).sum::<f64>())
    }
}

impl Oracle<f64> for Hinge {
    fn evaluate(&mut self, point: &[f64], subgradient: &mut [f64]) -> Reply<f64> {
        let (share, mut loss) = (1.0 / self.rows.len() as f64, 0.0);
        for ((ones, label), margin) in self.rows.iter().zip(self.margins(point)).filter(|row| row.1 < 1.0) {
            loss += share * (1.0 - margin);
            ones.iter().for_each(|&feature| subgradient[feature] -= share * label);
        }
        Reply::Value(loss)
    }

    /// Bisects on the derivative along the line.
    fn search(&mut self, from: &[f64], direction: &[f64], limit: f64) -> Option<(f64, f64)> {
        let lines: Vec<(f64, f64)> = self.margins(from).zip(self.margins(direction)).collect();
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            lines.iter().map(|line| term(line.0, line.1)).sum::<f64>() / lines.len() as f64
        };
        let (mut low, mut high) = (0.0, limit.min(4.0));
        for _ in 0..30 {
            let step = (low + high) / 2.0;
            let penalty: f64 = from
                .iter()
                .zip(direction)
                .map(|(from, direction)| (from + step * direction) * direction)
                .sum();
            let rise = self.lambda * penalty
                - mean(&|margin, rate| if margin + step * rate < 1.0 { rate } else { 0.0 });
            (low, high) = if rise < 0.0 { (step, high) } else { (low, step) };
        }
        Some((low, mean(&|margin, rate| (1.0 - margin - low * rate).max(0.0))))
    }
}
