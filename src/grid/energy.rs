//! The cost of a labelling, from the caller's own costs and not from their fixed-point form.

use super::cost::Cost;
use super::geometry::{Direction, Place};
use super::model::Model;
use super::pair::{Pair, Shape};
use super::spec::MASKED;
use crate::enclosure::Enclosure;
use crate::simd::{LANES, Lanes};

/// A running sum, with the pair costs kept before their weight.
#[derive(Clone, Copy, Default)]
pub(super) struct Energy {
    unary: Enclosure,
    /// The costs of the pairs that are not truncated.
    near: Enclosure,
    /// The edge weights of the pairs that are.
    far: Enclosure,
    forbidden: bool,
}

impl Energy {
    /// Adds a step's cells, whose labels are allowed, and their edges to the labels `behind`.
    #[inline(never)]
    pub fn add_step<C: Cost>(
        &mut self,
        model: &Model,
        place: Place,
        direction: Direction,
        costs: &[Lanes<C>],
        labels: Lanes<u16>,
        behind: [Lanes<u16>; 2],
    ) {
        model.instructions.run(
            #[inline(always)]
            || {
                self.unary += C::sum(gather(costs, labels));
                let weights = model.edge_weights(place, direction.reversed());
                if weights.is_none() && model.pair.shape != Shape::Table {
                    self.add_unweighted(&model.pair, labels, behind);
                } else {
                    for (behind, weights) in behind.iter().zip(&weights.unwrap_or([Lanes::splat(1.0); 2])) {
                        let (first, second) = if direction == Direction::Forward {
                            (behind, &labels)
                        } else {
                            (&labels, behind)
                        };
                        self.add_weighted(model, first, second, weights);
                    }
                }
            },
        )
    }

    #[inline(always)]
    fn add_unweighted(&mut self, pair: &Pair, labels: Lanes<u16>, behind: [Lanes<u16>; 2]) {
        let mask = |condition: bool| u16::from(condition).wrapping_neg();
        let squared = Lanes::splat(mask(pair.shape == Shape::Quadratic));
        let (mut near, mut far) = (Lanes::splat(0u32), Lanes::splat(0u16));
        for behind in behind {
            let (high, low) = (labels.max(behind), labels.min(behind));
            let distances = (high - low) & high.map(|label| mask(label != MASKED));
            let within = distances & distances.map(|distance| mask(distance <= pair.near));
            near = near + within.map(u32::from) * (within & squared).max(Lanes::splat(1)).map(u32::from);
            far = far + (distances - within).min(Lanes::splat(1));
        }
        // Left to itself, the compiler turns all of the above into scalar code to feed the sums.
        let (near, far) = core::hint::black_box((near, far));
        self.near += f64::from(near.0.into_iter().sum::<u32>());
        self.far += f64::from(far.0.into_iter().sum::<u16>());
    }

    #[inline(never)]
    fn add_weighted(&mut self, model: &Model, first: &Lanes<u16>, second: &Lanes<u16>, weights: &Lanes<f32>) {
        for lane in 0..LANES {
            self.add_edge(model, first.0[lane], second.0[lane], weights.0[lane]);
        }
    }

    #[inline(always)]
    pub fn add_cost(&mut self, cost: f64) {
        self.unary += cost;
    }

    /// `a` is on the left or above. Each product has at most 48 significant bits, so it is exact.
    #[inline]
    pub fn add_edge(&mut self, model: &Model, a: u16, b: u16, weight: f32) {
        if (a == b && model.table.is_empty()) || a.max(b) == MASKED || weight == 0.0 {
            return;
        }
        let entry = model.table.get(usize::from(a) * model.geometry.labels + usize::from(b));
        match (entry, a.abs_diff(b)) {
            (Some(&f32::INFINITY), _) => self.forbidden = true,
            (Some(&cost), _) => self.near += f64::from(weight) * f64::from(cost),
            (None, distance) if distance > model.pair.near => self.far += f64::from(weight),
            (None, distance) => self.near += f64::from(weight) * f64::from(model.pair.near_cost(distance)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.unary += other.unary;
        self.near += other.near;
        self.far += other.far;
        self.forbidden |= other.forbidden;
    }

    pub fn total(&self, pair: &Pair) -> Enclosure {
        let total = self.unary + (self.near + self.far * pair.far) * pair.weight;
        if self.forbidden { f64::INFINITY.into() } else { total }
    }
}

/// The cost of each lane's label; 0 for a masked cell.
#[inline(always)]
pub(super) fn gather<C: Cost>(costs: &[Lanes<C>], labels: Lanes<u16>) -> Lanes<C> {
    Lanes::from_fn(
        #[inline(always)]
        |lane| costs.get(usize::from(labels.0[lane])).map_or(C::zeroed(), |costs| costs.0[lane]),
    )
}
