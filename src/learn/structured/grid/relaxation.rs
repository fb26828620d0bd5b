//! The LP relaxation of a Potts grid, over a distribution `m_p` of labels for each pixel:
//!
//! ```text
//! minimise  sum over pixels p of costs_p . m_p  +  sum over edges pq of weight_pq |m_p - m_q|_1 / 2
//! ```
//!
//! The least mass that an edge's marginals can put on different labels is that half distance, so this is the
//! relaxation that message passing bounds. It is solved by the primal-dual method of Chambolle and Pock, "A first-order
//! primal-dual algorithm for convex problems with applications to imaging" (2011), with a step size for each pixel
//! and over-relaxation. Unlike message passing, it reaches the optimum and has fractional answers.

use std::vec;
use std::vec::Vec;

use crate::learn::run::deadline::Deadline;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::{Instructions, prefetch};

/// A pixel's step is this over the weight of its edges, and an edge's step is its inverse.
const BALANCE: f32 = 2.0;
const OVER_RELAXATION: f32 = 1.8;
/// The iterations between two looks at the gap.
const ROUND: u64 = 16;

/// The pixels that each loop takes at a time.
const BLOCK: usize = 128;

type Block = [f32; BLOCK];

/// The costs of one image.
pub(super) struct Energy {
    /// For each pixel, those of its labels.
    pub costs: Vec<f32>,
    /// For each pixel, of its edge to the right and of its edge down. They are 0 where there is none.
    pub weights: [Vec<f32>; 2],
}

/// Planes of a number for each pixel, row after row. Zeros around each let every pixel read its neighbours.
#[derive(Clone)]
struct Planes {
    values: Vec<f32>,
    margin: usize,
    stride: usize,
}

impl Planes {
    fn new(count: usize, pixels: usize, width: usize) -> Self {
        let margin = width.next_multiple_of(BLOCK);
        let stride = margin + pixels.next_multiple_of(BLOCK);
        Self { values: vec![0.0; count * stride + margin], margin, stride }
    }

    #[inline(always)]
    fn index(&self, plane: usize, pixel: usize) -> usize {
        self.margin + plane * self.stride + pixel
    }

    /// Those of the pixels from this index on.
    #[inline(always)]
    fn block(&self, index: usize) -> &Block {
        self.values[index..].first_chunk().expect("a margin follows the last plane")
    }

    #[inline(always)]
    fn block_mut(&mut self, index: usize) -> &mut Block {
        self.values[index..].first_chunk_mut().expect("a margin follows the last plane")
    }
}

/// An image's iterates, which are the start of its next solve.
pub(super) struct Relaxation {
    width: usize,
    pixels: usize,
    labels: usize,
    marginals: Planes,
    /// For each label of each edge to the right and down, the share of half its weight that it moves.
    flows: [Planes; 2],
}

/// What one solve works with.
struct Scratch {
    costs: Planes,
    /// Half the weights of the edges to the right and down.
    halves: [Planes; 2],
    steps: Planes,
    /// The marginals, continued as far again as they last moved.
    ahead: Planes,
    /// For each label, the marginals of a few pixels before their projection.
    moved: Vec<Block>,
}

impl Relaxation {
    /// Starts from a `labelling`, in which a pixel that is left out may have any number.
    pub fn new(width: usize, labels: usize, labelling: &[u16]) -> Self {
        let (pixels, zeros) = (labelling.len(), Planes::new(labels, labelling.len(), width));
        let mut marginals = zeros.clone();
        for (pixel, &label) in labelling.iter().enumerate() {
            marginals.values[zeros.index(usize::from(label).min(labels - 1), pixel)] = 1.0;
        }
        Self { width, pixels, labels, marginals, flows: [zeros.clone(), zeros] }
    }

    /// Iterates until the gap is within `tolerance`, or about so many times, and returns a bound. Its sum is in `f64`,
    /// and makes no allowance for rounding.
    pub fn solve(&mut self, energy: &Energy, tolerance: f64, iterations: u64, deadline: Deadline) -> f64 {
        let (mut scratch, mut bound) = (self.scratch(energy), f64::NEG_INFINITY);
        Instructions::detect().run(
            #[inline(always)]
            || {
                for iteration in
                    (1..=iterations.max(1).next_multiple_of(ROUND)).take_while(|_| !deadline.has_passed())
                {
                    // A plain step leaves the marginals and the flows feasible.
                    let is_last = iteration % ROUND == 0;
                    self.iterate(&mut scratch, if is_last { 1.0 } else { OVER_RELAXATION });
                    if is_last {
                        let [lower, upper] = self.measure(&scratch);
                        bound = bound.max(lower);
                        if upper - bound <= tolerance {
                            break;
                        }
                    }
                }
            },
        );
        bound
    }

    /// The labels that an iteration visits.
    pub fn work(&self) -> u64 {
        (self.pixels.next_multiple_of(BLOCK) * self.labels) as u64
    }

    /// For each pixel, the mass on each label. None is negative, and a pixel's add up to 1 but for rounding.
    pub fn marginals(&self) -> Vec<f64> {
        let mut marginals = vec![0.0; self.pixels * self.labels];
        for (pixel, masses) in marginals.chunks_exact_mut(self.labels).enumerate() {
            for (label, mass) in masses.iter_mut().enumerate() {
                *mass = f64::from(self.marginals.values[self.marginals.index(label, pixel)]).max(0.0);
            }
            match masses.iter().sum::<f64>() {
                1.0 => {}
                total if total.is_normal() => masses.iter_mut().for_each(|mass| *mass /= total),
                _ => masses.fill(1.0 / self.labels as f64),
            }
        }
        marginals
    }

    fn scratch(&self, energy: &Energy) -> Scratch {
        let planes = |count| Planes::new(count, self.pixels, self.width);
        let (mut costs, mut halves, mut steps) = (planes(self.labels), [planes(1), planes(1)], planes(1));
        let first = steps.index(0, 0);
        for (halves, weights) in halves.iter_mut().zip(&energy.weights) {
            // Halving a subnormal weight could round it up.
            let half = |weight: f32| if weight < 2.0 * f32::MIN_POSITIVE { 0.0 } else { 0.5 * weight };
            halves.values[first..].iter_mut().zip(weights).for_each(|(out, &weight)| *out = half(weight));
        }
        // With lighter edges, a step would be so long that the costs swamp the masses.
        let lightest = |costs: &[f32]| 1e-3 * costs.iter().copied().fold(-1e-27, smaller).abs();
        for (pixel, own) in energy.costs.chunks_exact(self.labels).enumerate() {
            let (at, [right, down]) = (first + pixel, [&halves[0].values, &halves[1].values]);
            let around = 2.0 * (right[at] + right[at - 1] + down[at] + down[at - self.width]);
            steps.values[at] = BALANCE / larger(around, lightest(own));
            own.iter().enumerate().for_each(|(label, &cost)| costs.values[at + label * costs.stride] = cost);
        }
        Scratch { costs, halves, steps, ahead: planes(self.labels), moved: vec![[0.0; BLOCK]; self.labels] }
    }

    /// One pass, in which the flows follow as soon as both their ends have moved.
    #[inline(always)]
    fn iterate(&mut self, scratch: &mut Scratch, relaxation: f32) {
        let Planes { margin, stride, .. } = self.marginals;
        for at in (margin..stride + margin).step_by(BLOCK) {
            if at < stride {
                self.move_marginals(scratch, at, relaxation);
            }
            if at >= 2 * margin {
                self.move_flows(&scratch.ahead, at - margin, relaxation);
            }
        }
    }

    /// The blocks of `planes` for the edges to the right, to the left, down and up.
    #[inline(always)]
    fn around<'a>(&self, [right, down]: &'a [Planes; 2], at: usize) -> [&'a Block; 4] {
        [right.block(at), right.block(at - 1), down.block(at), down.block(at - self.width)]
    }

    #[inline(always)]
    fn move_marginals(&mut self, scratch: &mut Scratch, at: usize, relaxation: f32) {
        let Scratch { costs, halves, steps, ahead, moved } = scratch;
        let (halves, steps, planes) =
            (self.around(halves, at), steps.block(at), (at..).step_by(costs.stride));
        let mut highest = [f32::NEG_INFINITY; BLOCK];
        for (moved, at) in moved.iter_mut().zip(planes.clone()) {
            let (costs, flows, masses) =
                (costs.block(at), self.around(&self.flows, at), self.marginals.block(at));
            // There are too many streams for the processor to follow by itself.
            for block in [costs, flows[0], flows[2], masses, ahead.block(at)] {
                prefetch(block, 1);
            }
            for i in 0..BLOCK {
                let across = halves[0][i] * flows[0][i] - halves[1][i] * flows[1][i];
                let along = halves[2][i] * flows[2][i] - halves[3][i] * flows[3][i];
                moved[i] = masses[i] - steps[i] * (costs[i] + across + along);
                // `larger` would become a masked store here, which is very slow on some processors.
                highest[i] = highest[i].max(moved[i]);
            }
        }
        let level = simplex_level(moved, &highest);
        for (moved, at) in moved.iter().zip(planes) {
            let (masses, ahead) = (self.marginals.block_mut(at), ahead.block_mut(at));
            for i in 0..BLOCK {
                let (old, new) = (masses[i], larger(moved[i] - level[i], 0.0));
                ahead[i] = new + new - old;
                // Rounding beside 1 keeps a mass that dies away from becoming subnormal, which is slow.
                masses[i] = old + relaxation * (new - old) + 1.0 - 1.0;
            }
        }
    }

    #[inline(always)]
    fn move_flows(&mut self, ahead: &Planes, at: usize, relaxation: f32) {
        for at in (at..).step_by(ahead.stride).take(self.labels) {
            for (flows, offset) in self.flows.iter_mut().zip([1, self.width]) {
                let (flows, own, other) = (flows.block_mut(at), ahead.block(at), ahead.block(at + offset));
                for i in 0..BLOCK {
                    flows[i] +=
                        relaxation * (share(flows[i] + (own[i] - other[i]) * BALANCE.recip()) - flows[i]);
                }
            }
        }
    }

    /// The bound that the flows prove, and about the cost of the marginals.
    #[inline(always)]
    fn measure(&self, Scratch { costs, halves, .. }: &Scratch) -> [f64; 2] {
        let (mut lower, mut upper) = ([0.0; BLOCK], [0.0; BLOCK]);
        for at in (costs.margin..costs.stride).step_by(BLOCK) {
            let (halves, mut least, mut paid) =
                (self.around(halves, at), [f64::INFINITY; BLOCK], [0.0; BLOCK]);
            for at in (at..).step_by(costs.stride).take(self.labels) {
                let (costs, flows, masses) = (costs.block(at), self.around(&self.flows, at), &self.marginals);
                let [own, right, down] =
                    [masses.block(at), masses.block(at + 1), masses.block(at + self.width)];
                for i in 0..BLOCK {
                    // Both ends of an edge round its product alike, and it is at most half the weight.
                    let moved = |side: usize| f64::from(halves[side][i] * share(flows[side][i]));
                    least[i] =
                        least[i].min(f64::from(costs[i]) + (moved(0) - moved(1)) + (moved(2) - moved(3)));
                    paid[i] += costs[i] * own[i]
                        + halves[0][i] * (own[i] - right[i]).abs()
                        + halves[2][i] * (own[i] - down[i]).abs();
                }
            }
            for i in 0..BLOCK {
                lower[i] += least[i];
                upper[i] += f64::from(paid[i]);
            }
        }
        [lower.iter().sum(), upper.iter().sum()]
    }
}

/// The nearest number from -1 to 1, even for NaN.
#[inline(always)]
fn share(flow: f32) -> f32 {
    let flow = if flow > -1.0 { flow } else { -1.0 };
    if flow < 1.0 { flow } else { 1.0 }
}

/// The level above which each pixel's `values` add up to 1, by Newton's method from below.
#[inline(always)]
fn simplex_level(values: &[Block], highest: &Block) -> Block {
    let mut level = *highest;
    level.iter_mut().for_each(|level| *level -= 1.0);
    for _ in 1..values.len() {
        let (mut excess, mut count, mut is_exact) = ([-1.0; BLOCK], [0.0; BLOCK], true);
        let mut nearest = [f32::INFINITY; BLOCK];
        for values in values {
            for i in 0..BLOCK {
                let height = values[i] - level[i];
                excess[i] += larger(height, 0.0);
                count[i] += if height > 0.0 { 1.0 } else { 0.0 };
                nearest[i] = nearest[i].min(if height > 0.0 { height } else { f32::INFINITY });
            }
        }
        for i in 0..BLOCK {
            let rise = excess[i] / larger(count[i], 1.0);
            level[i] += rise;
            is_exact &= rise <= nearest[i];
        }
        if is_exact {
            break;
        }
    }
    level
}
