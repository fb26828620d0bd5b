//! Random problems, and two oracles for them: the optimality conditions and a sort-based method.

use std::fmt::Debug;

use cutplane::project::{Outcome, Problem};
use cutplane::{Real, Status};

use crate::random::Random;

#[derive(Clone, Debug)]
pub struct Instance<T> {
    pub targets: Vec<T>,
    pub weights: Vec<T>,
    pub coefficients: Vec<T>,
    pub lower: Vec<T>,
    pub upper: Vec<T>,
    pub low: T,
    pub high: T,
}

/// Mostly short, on both sides of a block, and now and then long enough to be sampled first.
pub fn length(random: &mut Random) -> usize {
    let limit = if random.chance(0.02) { 5000 } else { random.pick(&[3, 8, 40, 200]) };
    1 + random.below(limit)
}

/// A positive number within `decades` of 1; with none, one of a few values, so that there are ties.
pub fn size(random: &mut Random, decades: f64) -> f64 {
    if decades == 0.0 {
        random.pick(&[0.5, 1.0, 2.0, 3.0])
    } else {
        10f64.powf(decades * (2.0 * random.unit() - 1.0))
    }
}

pub fn signed(random: &mut Random, decades: f64) -> f64 {
    size(random, decades) * random.pick(&[-1.0, -1.0, 0.0, 1.0, 1.0, 1.0])
}

/// Neumaier's sum, and the sum of the absolute values.
pub fn total(terms: impl Iterator<Item = f64>) -> (f64, f64) {
    let (mut sum, mut lost, mut magnitude) = (0.0f64, 0.0, 0.0);
    for term in terms {
        let next = sum + term;
        lost += if sum.abs() >= term.abs() { (sum - next) + term } else { (term - next) + sum };
        (sum, magnitude) = (next, magnitude + term.abs());
    }
    (if sum.is_finite() { sum + lost } else { sum }, magnitude)
}

pub fn bits<T: Real>(values: &[T]) -> Vec<u64> {
    values.iter().map(|value| value.wide().to_bits()).collect()
}

impl<T: Real + Debug> Instance<T> {
    pub fn random(random: &mut Random, decades: f64) -> Self {
        let (length, open, far) =
            (length(random), random.pick(&[0.0, 0.0, 0.2]), size(random, 2.0 * decades));
        let mut columns: [Vec<T>; 5] = Default::default();
        for _ in 0..length {
            let lower = signed(random, decades);
            let upper = lower + signed(random, decades).abs();
            let row = [
                far * signed(random, decades),
                size(random, decades),
                signed(random, decades),
                if random.chance(open) { f64::NEG_INFINITY } else { lower },
                if random.chance(open) { f64::INFINITY } else { upper },
            ];
            columns.iter_mut().zip(row).for_each(|(column, value)| column.push(T::narrow(value)));
        }
        let [targets, weights, coefficients, lower, upper] = columns;
        let mut instance = Self { targets, weights, coefficients, lower, upper, low: T::ZERO, high: T::ZERO };
        let mut goal = || {
            let reached = instance.sum_at(far * signed(random, 3.0 * decades)).0;
            T::narrow(reached + random.pick(&[0.0, 1.0]) * signed(random, decades))
        };
        let (a, b) = (goal(), goal());
        let (least, most) = if a < b { (a, b) } else { (b, a) };
        (instance.low, instance.high) =
            random.pick(&[(a, a), (a, a), (least, most), (-T::INFINITY, a), (a, T::INFINITY)]);
        instance
    }

    pub fn problem(&self) -> Problem<'_, T> {
        let problem = Problem::between(self.low, self.high).lower(&self.lower[..]).upper(&self.upper[..]);
        problem.weights(&self.weights[..]).coefficients(&self.coefficients[..])
    }

    /// Each entry's target, rate, lower and upper bound.
    fn rows(&self) -> impl Iterator<Item = [f64; 4]> {
        (0..self.targets.len()).map(|index| {
            let rate = self.coefficients[index].wide() / self.weights[index].wide();
            [self.targets[index].wide(), rate, self.lower[index].wide(), self.upper[index].wide()]
        })
    }

    fn answer_at(&self, multiplier: f64) -> impl Iterator<Item = f64> {
        self.rows().map(move |[target, rate, lower, upper]| {
            (if rate == 0.0 { target } else { target + multiplier * rate }).clamp(lower, upper)
        })
    }

    fn sum_of(&self, answer: impl Iterator<Item = f64>) -> (f64, f64) {
        total(answer.zip(&self.coefficients).map(|(value, coefficient)| value * coefficient.wide()))
    }

    fn sum_at(&self, multiplier: f64) -> (f64, f64) {
        self.sum_of(self.answer_at(multiplier))
    }

    /// Sorts the kinks and interpolates between the two around the goal.
    pub fn by_sorting(&self) -> Vec<f64> {
        let goal = self.sum_at(0.0).0.clamp(self.low.wide(), self.high.wide());
        let kinks = self
            .rows()
            .flat_map(|[target, rate, lower, upper]| [lower, upper].map(|end| (end - target) / rate));
        let mut kinks: Vec<f64> = kinks.filter(|kink| kink.is_finite()).chain([0.0]).collect();
        let beyond = 1e3 + 2.0 * kinks.iter().fold(0.0, |most, kink| kink.abs().max(most));
        kinks.extend([-beyond, beyond]);
        kinks.sort_by(f64::total_cmp);
        let after = kinks.partition_point(|&kink| self.sum_at(kink).0 < goal).clamp(1, kinks.len() - 1);
        let (a, b) = (kinks[after - 1], kinks[after]);
        let (at_a, at_b) = (self.sum_at(a).0, self.sum_at(b).0);
        self.answer_at(if at_a == at_b { a } else { a + (goal - at_a) / (at_b - at_a) * (b - a) }).collect()
    }

    /// Checks the optimality conditions, or that the problem really is infeasible.
    pub fn verify(&self, answer: &[T], outcome: Outcome<T>) {
        let (low, high, epsilon) = (self.low.wide(), self.high.wide(), T::EPSILON.wide());
        let (sum, magnitude) = self.sum_of(answer.iter().map(|value| value.wide()));
        let multiplier = outcome.multiplier.wide();
        if outcome.status == Status::Infeasible {
            assert!(answer.iter().map(|value| value.wide()).eq(self.answer_at(multiplier)), "{self:?}");
            let missed = if multiplier > 0.0 { sum < low } else { sum > high };
            assert!(multiplier.is_infinite() && missed, "{self:?}");
            return;
        }
        assert_eq!(outcome.status, Status::Optimal, "{self:?}");
        let slack = 20.0 * epsilon * (magnitude + answer.len() as f64 * T::MIN_POSITIVE.wide());
        assert!(low - slack <= sum && sum <= high + slack, "sum {sum}: {self:?}");
        assert!(multiplier <= 0.0 || sum <= low + slack, "{outcome:?} {self:?}");
        assert!(multiplier >= 0.0 || sum >= high - slack, "{outcome:?} {self:?}");
        for ([target, rate, lower, upper], value) in self.rows().zip(answer) {
            let moved = target + multiplier * rate;
            let slack = 4.0 * epsilon * (target.abs() + (multiplier * rate).abs() + T::MIN_POSITIVE.wide());
            let allowed = (moved - slack).clamp(lower, upper)..=(moved + slack).clamp(lower, upper);
            assert!(allowed.contains(&value.wide()), "{} not in {allowed:?}: {self:?}", value.wide());
        }
    }
}
