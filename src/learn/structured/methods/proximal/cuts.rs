//! The model of the objective: cuts for each block of examples, in the coordinates that the rules leave free.

use std::vec;
use std::vec::Vec;

use super::master::{Master, Plane};
use crate::learn::structured::inference::cut::Cut;
use crate::learn::structured::methods::mixture::Mixture;
use crate::learn::structured::problem::Problem;
use crate::learn::structured::setup::constraints::Coordinates;
use crate::numeric::vector::dot;

/// More blocks make a closer model of as many passes, and a larger master problem.
const MAX_BLOCKS: usize = 16;

fn blocks(problem: &Problem) -> usize {
    problem.examples().min(MAX_BLOCKS)
}

/// A minimiser rests on up to a cut for each weight and block. The others keep the next steps from going back.
fn capacity(problem: &Problem) -> usize {
    2 * problem.dimension + 16 * blocks(problem) + 100
}

struct Member {
    block: usize,
    /// The mean over the block's examples.
    cut: Cut,
    /// Its multiplier in the last master problem.
    share: f64,
}

/// The cuts of a pass so far: for each block, their mean and their number.
pub(super) struct Fresh(Vec<(Cut, f64)>);

impl Fresh {
    pub fn add(&mut self, example: usize, cut: Cut) {
        let block = example % self.0.len();
        let (mean, count) = &mut self.0[block];
        *count += 1.0;
        *mean = cut.mix(1.0 / *count, mean);
    }
}

pub(super) struct Cuts<'a> {
    problem: &'a Problem<'a>,
    coordinates: Coordinates,
    /// Between the coordinates.
    curvature: Vec<f64>,
    members: Vec<Member>,
}

impl<'a> Cuts<'a> {
    pub fn bytes(problem: &Problem) -> f64 {
        let dimension = problem.dimension as f64;
        8.0 * dimension * (4.0 * dimension + 6.0 * (capacity(problem) + MAX_BLOCKS) as f64)
    }

    /// Each block starts with the truth's cut.
    pub fn new(problem: &'a Problem<'a>, curvature: &[f64]) -> Self {
        let coordinates = problem.constraints.coordinates(problem.dimension);
        let size = coordinates.signs.len();
        let mut reduced = vec![0.0; size * size];
        for (row, coordinate) in curvature.chunks_exact(problem.dimension).zip(&coordinates.of_weight) {
            if let Some(coordinate) = coordinate {
                coordinates.gather(row.iter().copied().enumerate(), &mut reduced[coordinate * size..]);
            }
        }
        let members =
            (0..blocks(problem)).map(|block| Member { block, cut: Cut::default(), share: 1.0 }).collect();
        Self { problem, coordinates, curvature: reduced, members }
    }

    pub fn fresh(&self) -> Fresh {
        Fresh(vec![Default::default(); blocks(self.problem)])
    }

    /// Adds the cuts of a whole pass, in place of those that were of least use.
    pub fn keep(&mut self, fresh: Fresh) {
        self.members.sort_by(|a, b| b.share.total_cmp(&a.share));
        self.members.truncate(capacity(self.problem));
        let fresh = fresh.0.into_iter().enumerate();
        self.members.extend(fresh.map(|(block, (cut, _))| Member { block, cut, share: 1.0 }));
    }

    /// The number of examples in a block.
    fn count(&self, block: usize) -> f64 {
        (self.problem.examples() - block).div_ceil(blocks(self.problem)) as f64
    }

    /// What a block's mean counts for in the mean loss.
    fn weight(&self, block: usize) -> f64 {
        self.count(block) / self.problem.examples() as f64
    }

    /// The objective as the cuts show it.
    pub fn value(&self, weights: &[f64]) -> f64 {
        let mut highest = vec![0.0f64; blocks(self.problem)];
        for Member { block, cut, .. } in &self.members {
            highest[*block] = highest[*block].max(self.weight(*block) * cut.value(weights, &[]));
        }
        0.5 * self.problem.lambda * dot(weights, weights) + highest.iter().sum::<f64>()
    }

    /// Solves the master problem to within `tolerance`, for an objective of about this `scale`.
    pub fn minimise(&mut self, centre: &[f64], stiffness: f64, scale: f64, tolerance: f64) -> Vec<f64> {
        let Self { problem, coordinates, .. } = self;
        let (size, lambda) = (coordinates.signs.len(), problem.lambda);
        let mut hessian: Vec<f64> = self.curvature.iter().map(|entry| stiffness * entry).collect();
        let (mut gradient, mut origin) = (vec![0.0; size], vec![0.0; size]);
        for (&weight, coordinate) in centre.iter().zip(&coordinates.of_weight) {
            if let Some(coordinate) = *coordinate {
                hessian[coordinate * (size + 1)] += lambda;
                gradient[coordinate] += lambda * weight;
                origin[coordinate] = weight;
            }
        }
        let plane = |&Member { block, ref cut, .. }: &Member| {
            let (weight, mut slope) = (self.weight(block), vec![0.0; size]);
            self.coordinates
                .gather(cut.entries.iter().map(|&(place, amount)| (place, weight * amount)), &mut slope);
            Plane { block, height: weight * cut.value(centre, &[]), slope }
        };
        let signs =
            self.coordinates.signs.iter().zip(origin).enumerate().filter(|(_, (sign, _))| **sign != 0.0);
        let master = Master {
            hessian,
            gradient,
            least_curvature: lambda,
            planes: self.members.iter().map(plane).collect(),
            blocks: blocks(self.problem),
            limits: signs.map(|(coordinate, (&sign, origin))| (coordinate, sign, -origin)).collect(),
        };
        let (step, shares) = master.solve(scale, tolerance, self.problem.deadline);
        self.members.iter_mut().zip(shares).for_each(|(member, share)| member.share = share);
        let moved =
            |(weight, coordinate): (&f64, &Option<usize>)| weight + coordinate.map_or(0.0, |it| step[it]);
        let mut weights: Vec<f64> = centre.iter().zip(&self.coordinates.of_weight).map(moved).collect();
        self.problem.constraints.project(&mut weights);
        weights
    }

    /// The cuts by their shares. The total to divide by is the number of examples.
    pub fn mixture(&self) -> Mixture {
        let mut mixture = Mixture::new(self.problem.dimension);
        for block in 0..blocks(self.problem) {
            let members = self.members.iter().filter(|member| member.block == block && member.share > 0.0);
            let factor = self.count(block) / members.clone().map(|member| member.share).sum::<f64>();
            mixture.add(self.problem, block, members.map(|member| (factor * member.share, &member.cut)));
        }
        mixture
    }
}
