//! The cost of a labelling, from the caller's own costs and not from their fixed-point form.

use super::cost::Cost;
use super::geometry::{Direction, Place};
use super::model::Model;
use super::pair::{Pair, Shape};
use super::spec::{CostType, MASKED};
use super::sum::Sum;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// A running sum, with the pair costs kept before their weight.
#[derive(Clone, Copy, Default)]
pub(super) struct Energy {
    unary: Sum,
    /// The costs of the pairs that are not truncated.
    near: Sum,
    /// The edge weights of the pairs that are.
    far: Sum,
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
                C::add(gather(costs, labels), &mut self.unary);
                let weights = model.edge_weights(place, direction.reversed());
                if weights.is_none() && model.pair.shape != Shape::Table {
                    self.add_unweighted(&model.pair, labels, behind);
                } else {
                    self.add_weighted::<C>(
                        model,
                        direction,
                        &labels,
                        &behind,
                        &weights.unwrap_or([Lanes::splat(1.0); 2]),
                    );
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
        let (near, far) = if HAS_VECTORS { core::hint::black_box((near, far)) } else { (near, far) };
        self.near.whole += u64::from(near.0.into_iter().sum::<u32>());
        self.far.whole += u64::from(far.0.into_iter().sum::<u16>());
    }

    /// These sums round, so they take the lanes in the order that a single lane would.
    #[inline(never)]
    fn add_weighted<C: Cost>(
        &mut self,
        model: &Model,
        direction: Direction,
        labels: &Lanes<u16>,
        behind: &[Lanes<u16>; 2],
        weights: &[Lanes<f32>; 2],
    ) {
        for lane in (0..LANES).map(|order| direction.nth(order, LANES) % LANES) {
            for (behind, weights) in behind.iter().zip(weights) {
                let (label, behind) = (labels.0[lane], behind.0[lane]);
                let (a, b) = if direction == Direction::Forward { (behind, label) } else { (label, behind) };
                self.add_edge::<C>(model, a, b, weights.0[lane]);
            }
        }
    }

    #[inline(always)]
    pub fn add_cost<C: Cost>(&mut self, cost: C) {
        match C::TYPE {
            CostType::F32 => self.unary.real.add::<f32>(cost.into()),
            _ => self.unary.whole += u64::from(Into::<f32>::into(cost) as u32),
        }
    }

    /// `a` is on the left or above.
    #[inline(always)]
    pub fn add_edge<C: Cost>(&mut self, model: &Model, a: u16, b: u16, weight: f32) {
        self.add_pair::<C>(&model.pair, model.table, model.geometry.labels, [a, b], weight);
    }

    /// The same, where `table` is empty or has a row for each of the `labels`.
    #[inline]
    pub fn add_pair<C: Cost>(
        &mut self,
        pair: &Pair,
        table: &[f32],
        labels: usize,
        [a, b]: [u16; 2],
        weight: f32,
    ) {
        if (a == b && table.is_empty()) || a.max(b) == MASKED || weight == 0.0 {
            return;
        }
        let entry = table.get(usize::from(a) * labels + usize::from(b));
        let (sum, cost) = match (entry, a.abs_diff(b)) {
            (Some(&f32::INFINITY), _) => return self.forbidden = true,
            (Some(&cost), _) => return self.near.add_product::<C>(weight, cost),
            (None, distance) if distance > pair.near => (&mut self.far, 1),
            (None, distance) => (&mut self.near, pair.near_cost(distance)),
        };
        if weight == 1.0 {
            sum.whole += u64::from(cost);
        } else {
            // The cost is below 2^24.
            sum.add_product::<C>(weight, cost as f32);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.unary.merge(&other.unary);
        self.near.merge(&other.near);
        self.far.merge(&other.far);
        self.forbidden |= other.forbidden;
    }

    pub fn total(&self, pair: &Pair) -> Enclosure {
        let total = self.unary.total() + (self.near.total() + self.far.total() * pair.far) * pair.weight;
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
