//! Random allocations.

use cutplane::allocation::{Allocation, Problem, Spec};
use cutplane::{Budget, Real, Report};

use crate::random::Random;

pub const INFINITY: f64 = f64::INFINITY;

#[derive(Clone, Debug)]
pub struct Instance<T> {
    pub coefficients: Vec<T>,
    pub demands: Vec<T>,
    pub row_weights: Vec<T>,
    pub weights: Vec<T>,
    pub targets: Vec<T>,
    pub lower: Vec<T>,
    pub upper: Vec<T>,
}

impl<T: Real> Instance<T> {
    pub fn to<U: Real>(&self) -> Instance<U> {
        let convert = |values: &[T]| values.iter().map(|value| U::narrow(value.wide())).collect();
        Instance {
            coefficients: convert(&self.coefficients),
            demands: convert(&self.demands),
            row_weights: convert(&self.row_weights),
            weights: convert(&self.weights),
            targets: convert(&self.targets),
            lower: convert(&self.lower),
            upper: convert(&self.upper),
        }
    }

    pub fn spec(&self) -> Spec {
        Spec::new(self.demands.len(), self.weights.len())
    }

    pub fn problem(&self) -> Problem<'_, T> {
        let problem =
            Problem::new(&self.coefficients).row_weights(&self.row_weights[..]).weights(&self.weights[..]);
        problem.targets(&self.targets[..]).lower(&self.lower[..]).upper(&self.upper[..])
    }

    pub fn memory(&self) -> Vec<u8> {
        vec![0xff; Allocation::<T>::bytes(&self.spec()).unwrap()]
    }

    /// The answer must be inside the box.
    pub fn solve_with(&self, allocation: &mut Allocation<T>, budget: Budget) -> (Vec<f64>, Report) {
        let mut answer = self.targets.clone();
        let report = allocation.solve(&self.problem(), &self.demands, budget, &mut answer).unwrap();
        assert!((0..answer.len()).all(|i| self.lower[i] <= answer[i] && answer[i] <= self.upper[i]));
        (answer.into_iter().map(T::wide).collect(), report)
    }

    pub fn solve(&self) -> (Vec<f64>, Report) {
        self.solve_with(&mut Allocation::new(&self.spec(), &mut self.memory()).unwrap(), Budget::new())
    }
}

pub fn signed(random: &mut Random) -> f64 {
    2.0 * random.unit() - 1.0
}

impl Instance<f64> {
    /// Hard rows, weights of 1, targets of 0 and bounds of 1.
    pub fn plain(coefficients: &[f64], demands: &[f64]) -> Self {
        let each = |value| vec![value; coefficients.len() / demands.len()];
        Self {
            coefficients: coefficients.to_vec(),
            demands: demands.to_vec(),
            row_weights: vec![INFINITY; demands.len()],
            weights: each(1.0),
            targets: each(0.0),
            lower: each(-1.0),
            upper: each(1.0),
        }
    }

    pub fn values(&self, x: &[f64]) -> Vec<f64> {
        self.coefficients.chunks(x.len()).map(|row| row.iter().zip(x).map(|(a, x)| a * x).sum()).collect()
    }

    /// Demands that are in reach about half of the time.
    pub fn any_demands(&self, random: &mut Random) -> Vec<f64> {
        let (rows, entries) = (self.demands.len(), self.weights.len());
        let reach = random.pick(&[0.2, 0.7, 1.0, 2.0, 7.0]) * (1.0 + entries as f64 / rows as f64).sqrt();
        self.values(&(0..entries).map(|_| reach * signed(random)).collect::<Vec<_>>())
    }

    /// Rows in general position.
    pub fn dense(random: &mut Random, rows: usize, entries: usize, row_weights: &[f64]) -> Self {
        let coefficients: Vec<_> = (0..rows * entries).map(|_| signed(random)).collect();
        let mut instance = Self::plain(&coefficients, &vec![0.0; rows]);
        instance.demands = instance.any_demands(random);
        instance.row_weights.fill_with(|| random.pick(row_weights));
        instance.weights.fill_with(|| 4f64.powf(signed(random)));
        instance.targets.fill_with(|| 0.3 * signed(random));
        instance
    }

    /// Small integers, so that rows and columns depend on each other exactly, and demands lie on the corners and
    /// faces of what can be reached. Entries may be one-sided, unbounded or fixed.
    pub fn degenerate(random: &mut Random, rows: usize, entries: usize, row_weights: &[f64]) -> Self {
        let mut a: Vec<_> =
            (0..rows * entries).map(|_| random.pick(&[-2.0, -1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 3.0])).collect();
        for _ in 0..random.below(3) {
            let ([to, from], factor) =
                ([0; 2].map(|_| random.below(entries)), random.pick(&[1.0, -1.0, 2.0]));
            a.chunks_mut(entries).for_each(|row| row[to] = factor * row[from]);
        }
        for _ in 0..random.below(3) {
            let ([to, first, second], factor) =
                ([0; 3].map(|_| entries * random.below(rows)), random.pick(&[0.0, 1.0, -1.0]));
            (0..entries).for_each(|i| a[to + i] = a[first + i] + factor * a[second + i]);
        }
        let mut instance = Self::plain(&a, &vec![0.0; rows]);
        let boxes = [
            (-1.0, 1.0),
            (-1.0, 1.0),
            (0.0, 1.0),
            (0.0, 1.0),
            (0.0, 2.0),
            (0.0, 0.0),
            (0.0, INFINITY),
            (-INFINITY, INFINITY),
        ];
        let kinds = random.pick(&[2, 6, 6, 8]);
        (instance.lower, instance.upper) = (0..entries).map(|_| random.pick(&boxes[..kinds])).unzip();
        let corner = (0..entries)
            .map(|i| random.pick(&[-1.0f64, 0.0, 0.5, 1.0, 2.0]).clamp(instance.lower[i], instance.upper[i]));
        instance.demands = instance.values(&corner.collect::<Vec<_>>());
        if random.chance(0.4) {
            instance.demands[random.below(rows)] += random.pick(&[-20.0, -1.0, 0.25, 5.0]);
        }
        instance.row_weights.fill_with(|| random.pick(row_weights));
        instance.weights.fill_with(|| random.pick(&[1.0, 1.0, 0.5, 3.0]));
        instance.targets.fill_with(|| random.pick(&[0.0, 0.0, 0.0, 0.5, -2.0]));
        instance
    }
}
