//! The cost of a labelling, from the caller's own costs and not from their fixed-point form.

use super::sum::Sum;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::pair::{Pair, Shape};
use crate::grid::problem::spec::MASKED;
use crate::memory::slices::Access;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::{HAS_VECTORS, Lanes};

/// A running sum, with the pair costs kept before their weight.
#[derive(Clone, Copy, Default)]
pub(crate) struct Energy {
    unary: Sum,
    /// The costs of the pairs that are not truncated.
    near: Sum,
    /// The edge weights of the pairs that are.
    far: Sum,
    forbidden: bool,
}

impl Energy {
    /// Adds the edges of weight 1 between each lane's label and the two `behind` it. It takes no table.
    #[inline(always)]
    pub fn add_unweighted(&mut self, pair: &Pair, labels: Lanes<u16>, behind: [Lanes<u16>; 2]) {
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
        self.near.integer += u64::from(near.0.into_iter().sum::<u32>());
        self.far.integer += u64::from(far.0.into_iter().sum::<u16>());
    }

    #[inline(always)]
    pub fn add_costs<C: Cost>(&mut self, costs: &[C]) {
        self.unary.add(costs);
    }

    /// Adds a few Potts edges of these `weights`, whose labels differ.
    #[inline(always)]
    pub fn add_cut(&mut self, weights: &[f32]) {
        self.near.add_weights(weights);
    }

    /// Adds the edge from `a` to the later label `b`. `table` is empty, or has a row for each of the `labels`.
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
        let entry = (!table.is_empty()).then(|| table.at(usize::from(a) * labels + usize::from(b)));
        let (sum, cost) = match (entry, a.abs_diff(b)) {
            (Some(f32::INFINITY), _) => return self.forbidden = true,
            (Some(cost), _) => return self.near.add_product::<C>(weight, cost),
            (None, distance) if distance > pair.near => (&mut self.far, 1),
            (None, distance) => (&mut self.near, pair.near_cost(distance)),
        };
        if weight == 1.0 {
            sum.integer += u64::from(cost);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::fixture::Sample;

    #[test]
    fn weighted_pairs_add_up_as_in_the_formula() {
        for sample in Sample::all() {
            let (pair, mut energy, mut truth) = (Pair::new(&sample.spec).unwrap(), Energy::default(), 9.0);
            energy.add_costs(&[4u8, 5]);
            for (index, cost) in (0..).zip(sample.pairs()) {
                let weight = f32::from(index) / 4.0;
                energy.add_pair::<u8>(&pair, sample.spec.table(), 3, [index / 3, index % 3], weight);
                energy.add_pair::<u8>(&pair, sample.spec.table(), 3, [MASKED, index % 3], weight);
                truth += f64::from(weight) * cost;
            }
            assert_eq!((energy.total(&pair).lower(), energy.total(&pair).upper()), (truth, truth));
        }
    }
}
