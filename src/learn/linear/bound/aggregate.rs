//! The mean of `duals * row`, which is `lambda` times the weights that the duals imply, and the cut
//! and the bound that they prove.

use std::vec;
use std::vec::Vec;

use crate::learn::linear::Sign;
use crate::learn::linear::problem::{Problem, add_product, add_row};
use crate::learn::run::lambda::radius;
use crate::numeric::vector::{add_scaled, norm};

/// Rows are tested for a change in runs of this many, so that the test takes no branch.
const RUN: usize = 256;

pub struct Aggregate {
    /// The duals that `sum` is of.
    duals: Vec<f64>,
    /// In the place of each bias is the mean of the duals.
    pub sum: Vec<f64>,
    /// The most that rounding has moved `sum`, in norm: its weights, and its biases.
    errors: [f64; 2],
}

impl Aggregate {
    pub fn new(problem: &Problem) -> Self {
        Self { duals: problem.zero_scores(), sum: vec![0.0; problem.dimension()], errors: [0.0; 2] }
    }

    /// Moves to `duals`, reading only the rows whose duals changed.
    pub fn follow(&mut self, problem: &Problem, duals: &[f64]) {
        // A ranking's duals are rounded sums over pairs, and only the wider allowance covers that.
        if problem.is_ill_conditioned() && !problem.is_ranked {
            return self.resum(problem, duals);
        }
        let (columns, stride, dimension) = (problem.columns, problem.stride(), problem.dimension());
        let change = problem.gather(dimension + 2, |rows, out| {
            let (out, sizes) = out.split_at_mut(dimension);
            let (end, mut changed, mut moved) = (rows.end * columns, [0; RUN], [0.0; 2]);
            for start in (rows.start * columns..end).step_by(RUN) {
                let (run, mut count) = (start..end.min(start + RUN), 0);
                for (index, (new, old)) in run.clone().zip(duals[run.clone()].iter().zip(&self.duals[run])) {
                    changed[count % RUN] = index;
                    count += usize::from(new != old);
                }
                for &index in &changed[..count] {
                    let (row, column) =
                        if columns == 1 { (index, 0) } else { (index / columns, index % columns) };
                    let factor = problem.shares[row] * (duals[index] - self.duals[index]);
                    add_row(problem.rows.row(row), factor, &mut out[column * stride..][..stride]);
                    moved = [moved[0] + factor.abs() * problem.norms[row], moved[1] + factor.abs()];
                }
            }
            add_scaled(sizes, 1.0, &moved);
        });
        problem.copy(duals, &mut self.duals);
        add_scaled(&mut self.sum, 1.0, &change);
        let sizes = [norm(&self.sum), problem.biases(&self.sum).map(f64::abs).sum()];
        for ((error, moved), size) in self.errors.iter_mut().zip(&change[dimension..]).zip(sizes) {
            *error += problem.rounding() * moved + f64::EPSILON * size;
        }
    }

    /// Sums anew in twice the precision. For a huge feature, the sum must be far smaller than the rounding of
    /// its terms before it proves anything.
    ///
    /// The sum is of duals that differ by a few roundings, and that add up to exactly 0 in each row if the loss
    /// is coupled. One factor just below 1 makes those feasible, and costs less than the allowance on the dual terms.
    fn resum(&mut self, problem: &Problem, duals: &[f64]) {
        let (stride, is_coupled) = (problem.stride(), problem.loss.is_coupled());
        let (mut sums, mut moved) = (vec![[0.0; 2]; problem.dimension()], [0.0; 2]);
        let rows = duals.chunks_exact(problem.columns).enumerate();
        for (index, duals) in rows.take_while(|_| !problem.deadline.has_passed()) {
            let (row, own) = (problem.rows.row(index), is_coupled.then_some(problem.targets[index] as usize));
            let mut add = |column: usize, factor: f64| {
                let sums = &mut sums[column * stride..][..stride];
                row.for_each(|feature, value| add_product(&mut sums[feature], factor, value));
                add_product(&mut sums[stride - 1], factor, 1.0);
                moved = [moved[0] + factor.abs() * problem.norms[index], moved[1] + factor.abs()];
            };
            for (column, dual) in duals.iter().enumerate().filter(|it| *it.1 != 0.0 && Some(it.0) != own) {
                add(column, problem.shares[index] * dual);
                own.inspect(|&own| add(own, -problem.shares[index] * dual));
            }
        }
        problem.copy(duals, &mut self.duals);
        self.sum = sums.into_iter().map(|[high, low]| high + low).collect();
        let second_order = (problem.columns as f64 * problem.rounding()).powi(2);
        self.errors = moved.map(|moved| second_order * moved);
        self.allow_for_rounding(problem, &self.sum.clone());
    }

    /// This `share` of it and the rest of `other`. The sum is exact where the duals themselves lack the digits.
    pub fn mixed(mut self, problem: &Problem, share: f64, other: &Self) -> Self {
        let sizes: Vec<f64> =
            self.sum.iter().zip(&other.sum).map(|(own, other)| share * own.abs() + other.abs()).collect();
        for (own, others) in [(&mut self.duals, &other.duals), (&mut self.sum, &other.sum)] {
            own.iter_mut().zip(others).for_each(|(own, other)| *own = share * *own + (1.0 - share) * other);
        }
        self.errors = [0, 1].map(|part| share * self.errors[part] + other.errors[part]);
        self.allow_for_rounding(problem, &sizes);
        self
    }

    /// Each entry of the sum has had up to four roundings at one of these `sizes`. Where a weight has a sign,
    /// the entry may be huge, and is moved to the safe side instead.
    fn allow_for_rounding(&mut self, problem: &Problem, sizes: &[f64]) {
        for (place, (sum, size)) in self.sum.iter_mut().zip(sizes).enumerate() {
            let (feature, error) = (place % problem.stride(), 3.0 * f64::EPSILON * size.abs());
            match problem.signs.get(feature) {
                Some(Sign::NonNegative) => *sum += error,
                Some(Sign::NonPositive) => *sum -= error,
                _ => self.errors[usize::from(feature == problem.rows.features())] += error,
            }
        }
    }

    /// The weights that the duals imply, with biases of 0.
    pub fn weights(&self, problem: &Problem) -> Vec<f64> {
        let mut weights: Vec<f64> = self.sum.iter().map(|sum| sum / problem.lambda).collect();
        problem.biases_mut(&mut weights).for_each(|bias| *bias = 0.0);
        problem.clamp(&mut weights);
        weights
    }

    /// An intercept such that the risk at the optimum `w` is at least `intercept - sum . w`, without the
    /// biases. `objective` is that of any model, which limits how far out the optimum can be.
    pub fn intercept(&self, problem: &Problem, objective: f64) -> f64 {
        let (intercept, slope_error) = self.intercept_and_slope_error(problem);
        intercept - slope_error * radius(objective, problem.lambda)
    }

    /// The risk at the optimum `w` is at least `intercept - sum . w - slope_error |w|`.
    fn intercept_and_slope_error(&self, problem: &Problem) -> (f64, f64) {
        let (sizes, [dual_term, size, l1_norm]) = (problem.sizes, problem.mean_dual(&self.duals));
        let (mut allowance, mut slope_error) =
            (problem.rounding() * (size + 2.0 * l1_norm * sizes.furthest_kink), self.errors[0]);
        if problem.has_bias {
            // Biases further apart than `2 |w| largest_norm` and this spacing lose more on one class than they
            // can gain on the others.
            let columns = problem.columns as f64;
            let spacing = sizes.furthest_kink + (columns / sizes.least_share).ln();
            let imbalance = problem.biases(&self.sum).map(f64::abs).sum::<f64>() + columns * self.errors[1];
            allowance += columns * spacing * imbalance;
            slope_error += columns * 2.001 * sizes.largest_norm * imbalance;
        }
        (dual_term - allowance, slope_error)
    }

    /// The dual objective, rounded down.
    pub fn bound(&self, problem: &Problem) -> f64 {
        let (weights, (intercept, slope_error)) =
            (self.weights(problem), self.intercept_and_slope_error(problem));
        let length = problem.inner(&weights, &weights).sqrt() + slope_error / problem.lambda;
        intercept - 0.5 * problem.lambda * length * length * (1.0 + problem.rounding())
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::linear::prepare::for_each_problem;

    #[test]
    fn following_changes_gives_the_dual_objective() {
        for_each_problem(|problem, weights| {
            let (problem, mut aggregate) =
                (&Problem { has_bias: false, ..*problem }, Aggregate::new(problem));
            for prox_weight in [0.1, 3.0, 1.0] {
                let ([_, duals], mut square) = (problem.scores_and_duals(weights, prox_weight), 0.0);
                for (column, feature) in
                    (0..problem.columns).flat_map(|it| (0..3).map(move |feature| (it, feature)))
                {
                    let term =
                        |row| duals[row * problem.columns + column] * problem.rows.row(row).get(feature);
                    square += ((0..30).map(term).sum::<f64>() / 30.0).powi(2);
                }
                let plain = problem.mean_dual(&duals)[0] - square / (2.0 * problem.lambda);
                aggregate.follow(problem, &duals);
                assert!((plain - 1e-11..plain).contains(&aggregate.bound(problem)));
                aggregate.resum(problem, &duals);
                assert!((plain - 1e-11..plain).contains(&aggregate.bound(problem)));
            }
        });
    }
}
