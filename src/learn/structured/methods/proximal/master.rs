//! Minimises `x' H x / 2 + g . x + sum over blocks of the highest plane`, with limits on some coordinates, by the
//! interior-point method of Mehrotra, "On the implementation of a primal-dual interior point method" (1992).
//!
//! It works on the coordinates. The core's master problems work on the products of the slopes, which lose the small
//! sum of huge slopes that a bound needs here. Nothing that it returns is trusted.

use std::vec;
use std::vec::Vec;

use crate::learn::dense::{add_gram, cholesky, solve_cholesky};
use crate::learn::run::deadline::Deadline;
use crate::numeric::vector::{add_scaled, dot};

const MAX_STEPS: usize = 60;
/// A step goes this share of the way to the boundary.
const DAMPING: f64 = 0.99;
/// The diagonal grows by this share of itself, so that rounding leaves the Newton system positive definite.
const RIDGE: f64 = 1e-13;

pub(super) struct Plane {
    pub block: usize,
    /// Its value at 0.
    pub height: f64,
    pub slope: Vec<f64>,
}

pub(super) struct Master {
    pub hessian: Vec<f64>,
    pub gradient: Vec<f64>,
    /// No eigenvalue of the Hessian is less.
    pub least_curvature: f64,
    /// Every block has some.
    pub planes: Vec<Plane>,
    pub blocks: usize,
    /// A coordinate, a sign and an end, where `sign (x - end)` may not be negative. 0 meets them.
    pub limits: Vec<(usize, f64, f64)>,
}

/// A point that is strictly feasible, or a change to one. The slacks and multipliers are those of the planes, and
/// then of the limits. A block's multipliers add up to 1.
struct Iterate {
    x: Vec<f64>,
    slacks: Vec<f64>,
    multipliers: Vec<f64>,
}

/// The Newton system, with the slacks, the multipliers and the blocks' heights eliminated.
struct System {
    factor: Vec<f64>,
    /// Each multiplier over its slack, and their sum over each block.
    ratios: Vec<f64>,
    totals: Vec<f64>,
    /// Each slope less its block's mean by those ratios, times the root of its own.
    rows: Vec<f64>,
}

impl Master {
    /// The minimiser and the planes' multipliers, to within `tolerance` if rounding and the deadline allow.
    /// The objective varies by about `scale`.
    pub fn solve(&self, scale: f64, tolerance: f64, deadline: Deadline) -> (Vec<f64>, Vec<f64>) {
        let mut at = self.start(scale);
        let (count, tolerance) = (at.slacks.len() as f64, tolerance.max(f64::EPSILON * scale));
        for _ in 0..MAX_STEPS {
            let (residual, gap) = (self.residual(&at), dot(&at.slacks, &at.multipliers));
            let lost = dot(&residual, &residual) / (2.0 * self.least_curvature);
            if gap + lost <= tolerance || gap <= 1e-6 * tolerance {
                break;
            }
            let Some(system) = self.system(&at, deadline) else { break };
            let mut changes: Vec<f64> = at.slacks.iter().zip(&at.multipliers).map(|(s, z)| -s * z).collect();
            let affine = self.direction(&at, &system, &residual, &changes);
            let reached = at.moved(&affine, at.longest_step(&affine).min(1.0));
            let centring = (dot(&reached.slacks, &reached.multipliers) / gap).powi(3) * gap / count;
            for (change, (slack, multiplier)) in
                changes.iter_mut().zip(affine.slacks.iter().zip(&affine.multipliers))
            {
                *change += centring - slack * multiplier;
            }
            let direction = self.direction(&at, &system, &residual, &changes);
            let next = at.moved(&direction, (DAMPING * at.longest_step(&direction)).min(1.0));
            if !next.x.iter().chain(&next.multipliers).all(|value| value.is_finite()) {
                break;
            }
            at = next;
        }
        at.multipliers.truncate(self.planes.len());
        (at.x, at.multipliers)
    }

    /// A point near 0, at which all products of a slack and its multiplier are about the same.
    fn start(&self, scale: f64) -> Iterate {
        let (size, room) = (self.gradient.len(), scale / self.blocks as f64);
        let mut x = vec![0.0; size];
        for &(coordinate, sign, _) in &self.limits {
            let steepest = self.planes.iter().map(|plane| plane.slope[coordinate].abs()).fold(0.0, f64::max);
            x[coordinate] =
                sign * (room / steepest).min((room / self.hessian[coordinate * (size + 1)]).sqrt());
        }
        let values: Vec<f64> = self.planes.iter().map(|plane| plane.height + dot(&plane.slope, &x)).collect();
        let mut highest = vec![f64::MIN; self.blocks];
        self.planes
            .iter()
            .zip(&values)
            .for_each(|(plane, &value)| highest[plane.block] = highest[plane.block].max(value));
        let mut slacks: Vec<f64> = self
            .planes
            .iter()
            .zip(values)
            .map(|(plane, value)| highest[plane.block] - value + room)
            .collect();
        let totals = self.block_sums(slacks.iter().map(|slack| 1.0 / slack));
        let mut multipliers: Vec<f64> = self
            .planes
            .iter()
            .zip(&slacks)
            .map(|(plane, slack)| 1.0 / (slack * totals[plane.block]))
            .collect();
        for &(coordinate, sign, end) in &self.limits {
            let slack = sign * (x[coordinate] - end);
            slacks.push(slack);
            multipliers.push(1.0 / (slack * totals[0]));
        }
        Iterate { x, slacks, multipliers }
    }

    fn block_sums(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.blocks];
        self.planes.iter().zip(values).for_each(|(plane, value)| sums[plane.block] += value);
        sums
    }

    /// The gradient of the Lagrangian.
    fn residual(&self, at: &Iterate) -> Vec<f64> {
        let rows = self.hessian.chunks_exact(at.x.len().max(1));
        let mut residual: Vec<f64> =
            rows.zip(&self.gradient).map(|(row, entry)| entry + dot(row, &at.x)).collect();
        self.add_constraints(&mut residual, &at.multipliers);
        residual
    }

    /// Adds the gradient of each plane and limit, times its factor.
    fn add_constraints(&self, sum: &mut [f64], factors: &[f64]) {
        self.planes.iter().zip(factors).for_each(|(plane, &factor)| add_scaled(sum, factor, &plane.slope));
        for (&(coordinate, sign, _), factor) in self.limits.iter().zip(&factors[self.planes.len()..]) {
            sum[coordinate] -= sign * factor;
        }
    }

    fn system(&self, at: &Iterate, deadline: Deadline) -> Option<System> {
        let size = at.x.len();
        let ratios: Vec<f64> = at.multipliers.iter().zip(&at.slacks).map(|(z, s)| z / s).collect();
        let (totals, mut means) =
            (self.block_sums(ratios.iter().copied()), vec![vec![0.0; size]; self.blocks]);
        for (plane, ratio) in self.planes.iter().zip(&ratios) {
            add_scaled(&mut means[plane.block], ratio / totals[plane.block], &plane.slope);
        }
        let mut rows = Vec::with_capacity(self.planes.len() * size);
        for (plane, root) in self.planes.iter().zip(ratios.iter().map(|ratio| ratio.sqrt())) {
            rows.extend(
                plane.slope.iter().zip(&means[plane.block]).map(|(entry, mean)| root * (entry - mean)),
            );
        }
        let mut factor = self.hessian.clone();
        add_gram(&mut factor, size, 1.0, &rows, deadline);
        for (&(coordinate, ..), ratio) in self.limits.iter().zip(&ratios[self.planes.len()..]) {
            factor[coordinate * (size + 1)] += ratio;
        }
        factor.iter_mut().step_by(size + 1).for_each(|entry| *entry *= 1.0 + RIDGE);
        cholesky(&mut factor, size, deadline).then_some(System { factor, ratios, totals, rows })
    }

    /// The Newton step that removes the residual, and makes these `changes` to the products of slacks and multipliers.
    fn direction(&self, at: &Iterate, system: &System, residual: &[f64], changes: &[f64]) -> Iterate {
        let System { factor, ratios, totals, rows } = system;
        // First the step of the multipliers if `x` stayed.
        let mut multipliers: Vec<f64> =
            changes.iter().zip(&at.slacks).map(|(change, slack)| change / slack).collect();
        let (sums, mut slacks) = (self.block_sums(multipliers.iter().copied()), vec![0.0; changes.len()]);
        for (index, plane) in self.planes.iter().enumerate() {
            slacks[index] = sums[plane.block] / totals[plane.block];
            multipliers[index] -= ratios[index] * slacks[index];
        }
        let mut x = residual.to_vec();
        self.add_constraints(&mut x, &multipliers);
        x.iter_mut().for_each(|entry| *entry = -*entry);
        solve_cholesky(factor, residual.len(), &mut x);
        let of_planes = (0..self.planes.len())
            .map(|index| -dot(&rows[index * x.len()..][..x.len()], &x) / ratios[index].sqrt());
        let of_limits = self.limits.iter().map(|&(coordinate, sign, _)| sign * x[coordinate]);
        for (index, rise) in of_planes.chain(of_limits).enumerate() {
            slacks[index] += rise;
            multipliers[index] -= ratios[index] * rise;
        }
        Iterate { x, slacks, multipliers }
    }
}

impl Iterate {
    /// The length at which a slack or a multiplier reaches 0.
    fn longest_step(&self, direction: &Self) -> f64 {
        let pairs = self
            .slacks
            .iter()
            .zip(&direction.slacks)
            .chain(self.multipliers.iter().zip(&direction.multipliers));
        pairs
            .filter(|(_, change)| **change < 0.0)
            .map(|(value, change)| -value / change)
            .fold(f64::INFINITY, f64::min)
    }

    fn moved(&self, direction: &Self, length: f64) -> Self {
        let moved = |values: &[f64], changes: &[f64]| {
            values.iter().zip(changes).map(|(value, change)| value + length * change).collect()
        };
        Self {
            x: moved(&self.x, &direction.x),
            slacks: moved(&self.slacks, &direction.slacks),
            multipliers: moved(&self.multipliers, &direction.multipliers),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::testing::{assert_near, numbers};

    #[test]
    fn the_minimiser_meets_the_dual_bound_of_the_multipliers() {
        for (seed, (size, steepness)) in (0..).zip([(1, 1.0), (3, 1e-3), (6, 1.0), (6, 1e5), (20, 1e6)]) {
            let plane = |index: usize| {
                let slope = numbers(100 * seed + index as u64, size + 1);
                Plane {
                    block: index % 3,
                    height: 5.0 + slope[size],
                    slope: slope[..size].iter().map(|it| steepness * it).collect(),
                }
            };
            let (curvature, sign) = (0.01, if seed % 2 == 0 { 1.0 } else { -1.0 });
            let master = Master {
                hessian: (0..size * size)
                    .map(|index| if index % (size + 1) == 0 { curvature } else { 0.0 })
                    .collect(),
                gradient: numbers(seed, size),
                least_curvature: curvature,
                planes: (0..3 * size + 6).map(plane).collect(),
                blocks: 3,
                limits: vec![(0, sign, 0.0)],
            };
            let (x, shares) = master.solve(15.0, 1e-6, Deadline::NONE);
            let smooth = |x: &[f64], gradient: &[f64]| 0.5 * curvature * dot(x, x) + dot(gradient, x);
            let highest = |block| {
                let planes = master.planes.iter().filter(|plane| plane.block == block);
                planes.map(|plane| plane.height + dot(&plane.slope, &x)).fold(f64::MIN, f64::max)
            };
            let (mut slope, mut height) = (master.gradient.clone(), 0.0);
            for (plane, &share) in master.planes.iter().zip(&shares) {
                add_scaled(&mut slope, share, &plane.slope);
                height += share * plane.height;
            }
            let mut least: Vec<f64> = slope.iter().map(|entry| -entry / curvature).collect();
            least[0] = sign * (sign * least[0]).max(0.0);
            assert!(sign * x[0] >= 0.0 && shares.iter().all(|&share| share >= 0.0));
            master.block_sums(shares.into_iter()).into_iter().for_each(|sum| assert_near(sum, 1.0, 1e-9));
            assert_near(
                smooth(&x, &master.gradient) + (0..3).map(highest).sum::<f64>(),
                height + smooth(&least, &slope),
                2e-6,
            );
        }
    }
}
