//! A textbook active-set method on the normal equations, in about 32 digits. It returns only a point that meets
//! the KKT conditions.

use std::ops::{Add, Div, Mul, Sub};

use crate::instance::Instance;

/// Stands in for the weight of a hard row.
const HARD: f64 = 1e18;

/// The unevaluated sum of two doubles.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Wide(f64, f64);

fn wide(value: f64) -> Wide {
    Wide(value, 0.0)
}

fn exact_sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    Wide(sum, (a - (sum - (sum - a))) + (b - (sum - a)))
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let high = exact_sum(self.0, other.0);
        exact_sum(high.0, high.1 + (self.1 + other.1))
    }
}

impl Sub for Wide {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + Wide(-other.0, -other.1)
    }
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let high = self.0 * other.0;
        exact_sum(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Wide {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let high = self.0 / other.0;
        exact_sum(high, (self - other * wide(high)).0 / other.0)
    }
}

fn dot(a: impl IntoIterator<Item = Wide>, b: &[Wide]) -> Wide {
    a.into_iter().zip(b).fold(wide(0.0), |sum, (a, &b)| sum + a * b)
}

/// Solves positive definite equations, each with its right side at its end.
fn eliminate(mut system: Vec<Vec<Wide>>) -> Vec<Wide> {
    for at in 0..system.len() {
        let pivot: Vec<_> = system[at].iter().map(|&value| value / system[at][at]).collect();
        for equation in &mut system {
            let factor = equation[at];
            equation.iter_mut().zip(&pivot).for_each(|(value, &by)| *value = *value - factor * by);
        }
        system[at] = pivot;
    }
    system.iter().map(|equation| equation[system.len()]).collect()
}

impl Instance<f64> {
    fn misses(&self, x: &[Wide]) -> impl Iterator<Item = Wide> {
        let rows = self.coefficients.chunks(x.len()).zip(&self.demands);
        rows.map(|(row, &demand)| dot(row.iter().copied().map(wide), x) - wide(demand))
    }

    fn wide_cost(&self, x: &[Wide], hard: f64) -> f64 {
        let offsets = x.iter().zip(&self.targets).map(|(&x, &target)| x - wide(target));
        let weights =
            self.weights.iter().chain(&self.row_weights).map(|&w| if w.is_finite() { w } else { hard });
        let squares: Vec<_> = offsets.chain(self.misses(x)).map(|miss| miss * miss).collect();
        dot(weights.map(wide), &squares).0
    }

    /// The cost of a point, without the hard rows.
    pub fn cost(&self, x: &[f64]) -> f64 {
        self.wide_cost(&x.iter().copied().map(wide).collect::<Vec<_>>(), 0.0)
    }

    /// The minimiser and the optimum, which is huge if the hard rows cannot be met. If they can, their penalty
    /// lowers the optimum by its own size, to first order, so it counts twice.
    pub fn optimum(&self) -> (Vec<f64>, f64) {
        let n = self.weights.len();
        let mut hessian = vec![vec![wide(0.0); n]; n];
        let mut linear = vec![wide(0.0); n];
        for i in 0..n {
            (hessian[i][i], linear[i]) =
                (wide(self.weights[i]), wide(self.weights[i]) * wide(self.targets[i]));
            for (r, row) in self.coefficients.chunks(n).enumerate() {
                let scaled = wide(self.row_weights[r].min(HARD)) * wide(row[i]);
                (0..n).for_each(|j| hessian[i][j] = hessian[i][j] + scaled * wide(row[j]));
                linear[i] = linear[i] + scaled * wide(self.demands[r]);
            }
        }
        let clamp = |i: usize, x: Wide| match x {
            x if x < wide(self.lower[i]) => wide(self.lower[i]),
            x if x > wide(self.upper[i]) => wide(self.upper[i]),
            x => x,
        };
        let mut x: Vec<_> = (0..n).map(|i| clamp(i, wide(0.0))).collect();
        let mut free: Vec<_> = (0..n).filter(|&i| self.lower[i] < self.upper[i]).collect();
        for _ in 0..100 * n {
            let descent = |i: usize, x: &[Wide]| linear[i] - dot(hessian[i].iter().copied(), x);
            let equation = |&i: &usize| free.iter().map(|&j| hessian[i][j]).chain([descent(i, &x)]).collect();
            let step = eliminate(free.iter().map(equation).collect());
            let reaches = free.iter().zip(&step).filter(|&(&i, &by)| clamp(i, x[i] + by) != x[i] + by);
            let reaches =
                reaches.map(|(&i, &by)| ((clamp(i, x[i] + by) - x[i]) / by, i, clamp(i, x[i] + by)));
            let blocking = reaches.min_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
            let length = blocking.map_or(wide(1.0), |(length, ..)| length);
            free.iter().zip(&step).for_each(|(&i, &by)| x[i] = clamp(i, x[i] + length * by));
            if let Some((_, held, bound)) = blocking {
                x[held] = bound;
                free.retain(|&i| i != held);
                continue;
            }
            let violates = |&i: &usize| {
                let (descent, noise) = (descent(i, &x).0, 1e-29 * hessian[i][i].0);
                (descent > noise && x[i] < wide(self.upper[i]))
                    || (descent < -noise && x[i] > wide(self.lower[i]))
            };
            match (0..n).filter(|i| !free.contains(i)).find(violates) {
                Some(i) => free.push(i),
                None => return (x.iter().map(|x| x.0).collect(), self.wide_cost(&x, 2.0 * HARD)),
            }
        }
        panic!("the oracle cycles on {self:?}")
    }
}
