//! Maximises `y . r - r' K r / 2` for `y r` from 0 to 1, and with a bias for `sum r = 0`: the dual of the
//! support vector machine, by sequential minimal optimisation.
//!
//! Each step moves a pair of variables, chosen as in Fan, Chen and Lin, "Working set
//! selection using second order information for training support vector machines" (2005).

use std::vec;
use std::vec::Vec;

use crate::learn::loss::kernel::KernelLoss;
use crate::learn::run::deadline::Deadline;
use crate::numeric::vector::{add_scaled, dot};

/// A pair whose slopes differ by less than this is tied, up to rounding.
const TIE: f64 = 1e-13;

/// It keeps `r` from one kernel to the next.
pub(crate) struct Smo {
    pub r: Vec<f64>,
    /// The caller writes the lower triangle, and then calls [`Self::restart`].
    pub kernel: Vec<f64>,
    pub steps_left: u64,
    targets: Vec<f64>,
    has_bias: bool,
    diagonal: Vec<f64>,
    /// `y - K r`
    slopes: Vec<f64>,
}

impl Smo {
    pub fn new(targets: &[f64], has_bias: bool, steps_left: u64) -> Self {
        let (size, targets) = (targets.len(), targets.to_vec());
        Self {
            r: vec![0.0; size],
            kernel: vec![0.0; size * size],
            targets,
            steps_left,
            has_bias,
            diagonal: vec![],
            slopes: vec![],
        }
    }

    /// Says whether it got through before the deadline passed.
    pub fn restart(&mut self, deadline: Deadline) -> bool {
        let size = self.r.len();
        for top in (0..size).step_by(16).take_while(|_| !deadline.has_passed()) {
            for column in 0..size.min(top + 16) {
                for row in top.max(column)..size.min(top + 16) {
                    self.kernel[column * size + row] = self.kernel[row * size + column];
                }
            }
        }
        if deadline.has_passed() {
            return false;
        }
        self.diagonal = self.kernel.iter().step_by(size + 1).copied().collect();
        let scores: Vec<_> = self.kernel.chunks_exact(size).map(|row| dot(row, &self.r)).collect();
        // The old point can be far too long for the new kernel.
        let factor = (dot(&self.targets, &self.r) / dot(&scores, &self.r).abs()).min(1.0);
        self.r.iter_mut().for_each(|r| *r *= factor);
        self.slopes =
            self.targets.iter().zip(scores).map(|(target, score)| target - factor * score).collect();
        true
    }

    /// The dual value and the primal value, roughly. The `hinge` finds the bias.
    pub fn values(&self, hinge: &dyn KernelLoss) -> (f64, f64) {
        let scores: Vec<_> =
            self.targets.iter().zip(&self.slopes).map(|(target, slope)| target - slope).collect();
        let bias = if self.has_bias { hinge.best_bias(&self.targets, &scores, 0.0) } else { 0.0 };
        let losses =
            self.targets.iter().zip(&scores).map(|(target, score)| (1.0 - target * (score + bias)).max(0.0));
        let penalty = dot(&scores, &self.r) / 2.0;
        (dot(&self.targets, &self.r) - penalty, losses.sum::<f64>() + penalty)
    }

    /// Takes one step, unless none is left or gains anything.
    pub fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0 && if self.has_bias { self.move_pair() } else { self.move_one() }
    }

    /// How far a variable can fall, and rise.
    fn room(&self, index: usize) -> (f64, f64) {
        let (r, target) = (self.r[index], self.targets[index]);
        let high = 0.5 + 0.5 * target;
        (r - (high - 1.0), high - r)
    }

    fn move_pair(&mut self) -> bool {
        let size = self.r.len();
        let steepest =
            best(size, |index| if self.room(index).1 > 0.0 { self.slopes[index] } else { f64::NEG_INFINITY });
        let Some(rising) = steepest else { return false };
        let row = &self.kernel[rising * size..][..size];
        let line = |index: usize| {
            let curvature = self.diagonal[rising] + self.diagonal[index] - 2.0 * row[index];
            (self.slopes[rising] - self.slopes[index], curvature)
        };
        let partner = best(size, |index| {
            if self.room(index).0 > 0.0 { second_order_gain(line(index)) } else { f64::NEG_INFINITY }
        });
        let Some(falling) = partner else { return false };
        let change = newton_step(line(falling)).min(self.room(rising).1).min(self.room(falling).0);
        self.shift(rising, change) | self.shift(falling, -change)
    }

    fn move_one(&mut self) -> bool {
        let line = |index: usize| (self.slopes[index].abs(), self.diagonal[index]);
        let room =
            |index: usize| if self.slopes[index] < 0.0 { self.room(index).0 } else { self.room(index).1 };
        let found = best(self.r.len(), |index| {
            if room(index) > 0.0 { second_order_gain(line(index)) } else { f64::NEG_INFINITY }
        });
        let Some(index) = found else { return false };
        self.shift(index, newton_step(line(index)).min(room(index)).copysign(self.slopes[index]))
    }

    /// Says whether the variable moved. One that uses all its room lands exactly on its bound.
    fn shift(&mut self, index: usize, change: f64) -> bool {
        let (size, old, target) = (self.r.len(), self.r[index], self.targets[index]);
        let (low, high) = (target.min(0.0), target.max(0.0));
        self.r[index] = match self.room(index) {
            (fall, _) if -change >= fall => low,
            (_, rise) if change >= rise => high,
            _ => (old + change).clamp(low, high),
        };
        add_scaled(&mut self.slopes, old - self.r[index], &self.kernel[index * size..][..size]);
        self.r[index] != old
    }
}

/// How far along a line of this slope and curvature the top is.
fn newton_step((slope, curvature): (f64, f64)) -> f64 {
    slope / crate::numeric::scalar::larger(curvature, 1e-100)
}

/// Twice what a step to the top would gain.
fn second_order_gain(line: (f64, f64)) -> f64 {
    if line.0 > TIE { line.0 * newton_step(line) } else { f64::NEG_INFINITY }
}

/// The first index with the highest `merit`, unless that is minus infinity.
fn best(size: usize, merit: impl Fn(usize) -> f64) -> Option<usize> {
    let (mut found, mut highest) = (None, f64::NEG_INFINITY);
    for index in 0..size {
        let value = merit(index);
        if value > highest {
            (found, highest) = (Some(index), value);
        }
    }
    found
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::Loss;
    use crate::learn::testing::{assert_near, numbers};

    #[test]
    fn the_steps_close_the_duality_gap() {
        let (points, hinge) = (numbers(1, 20), Loss::Hinge.for_kernels().unwrap());
        let targets: Vec<f64> = numbers(2, 20).iter().map(|it| it.signum()).collect();
        for has_bias in [false, true] {
            let mut smo = Smo::new(&targets, has_bias, 100_000);
            smo.kernel =
                (0..400).map(|at| (-9.0 * (points[at / 20] - points[at % 20]).abs()).exp()).collect();
            assert!(smo.restart(Deadline::NONE));
            while smo.step() {}
            let (dual, primal) = smo.values(&*hinge);
            assert_near(dual, primal, 1e-9);
            assert!(smo.r.iter().zip(&targets).all(|(r, target)| (0.0..=1.0).contains(&(r * target))));
            assert!(!has_bias || smo.r.iter().sum::<f64>().abs() < 1e-12);
        }
    }
}
