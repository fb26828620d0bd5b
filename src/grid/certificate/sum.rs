//! A sum of costs that keeps its integers apart, since they need no floating point.

use crate::grid::problem::cost::Cost;
use crate::grid::problem::spec::CostType;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::HAS_VECTORS;

#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    pub integer: u64,
    pub real: Accumulator<Enclosure>,
}

impl Sum {
    /// Adds up to 65,536 costs, none of which is forbidden.
    #[inline(always)]
    pub fn add<C: Cost>(&mut self, costs: &[C]) {
        if C::TYPE != CostType::F32 {
            self.integer += u64::from(costs.iter().map(|cost| cost.to_u32()).sum::<u32>());
        } else if HAS_VECTORS && costs.len() > 1 && sums_exactly(costs) {
            self.real.settled += wide_sum(costs);
        } else {
            costs.iter().for_each(|&cost| self.real.add::<f32>(cost.into()));
        }
    }

    /// Adds a few numbers that are not negative, so that no rounding is large beside their sum.
    #[inline(always)]
    pub fn add_weights(&mut self, weights: &[f32]) {
        let (sum, roundings) =
            (wide_sum(weights), if sums_exactly(weights) { 0 } else { weights.len().div_ceil(8) + 3 });
        self.real.settled += Enclosure::within(sum, sum * roundings as f64 * f64::EPSILON);
    }

    /// Adds `weight * cost`, which `f64` holds exactly. An integer grid adds it at once, so that the
    /// sum rounds alike on every processor.
    #[inline]
    pub fn add_product<C: Cost>(&mut self, weight: f32, cost: f32) {
        if C::TYPE == CostType::F32 {
            self.real.add_product(weight, cost);
        } else {
            self.real.settled += f64::from(weight) * f64::from(cost);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.integer += other.integer;
        self.real.settled += other.real.total();
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub fn total(&self) -> Enclosure {
        self.real.total() + Enclosure::from_count(self.integer)
    }
}

/// Whether the costs are near enough in size for `f64` to add them exactly, in any order.
#[inline(always)]
fn sums_exactly<C: Cost>(costs: &[C]) -> bool {
    let sizes = costs.iter().map(|&cost| Into::<f32>::into(cost).abs().to_bits());
    // Less 1, a size of 0 wraps round and does not count as the smallest.
    let (low, high) =
        sizes.fold((u32::MAX, 0), |(low, high), size| (low.min(size.wrapping_sub(1)), high.max(size)));
    let spread = (high >> 23).saturating_sub(low >> 23) + (costs.len() | 1).ilog2() + 1;
    spread <= f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS
}

/// The sum in an order that vectorises. A term is rounded once for each block of 8, and 3 times more.
#[inline(always)]
fn wide_sum<C: Cost>(costs: &[C]) -> f64 {
    let ((blocks, rest), mut sums) = (costs.as_chunks::<8>(), [0.0; 8]);
    for block in blocks {
        sums = core::array::from_fn(|lane| sums[lane] + Into::<f64>::into(block[lane]));
    }
    sums.iter_mut().zip(rest).for_each(|(sum, &cost)| *sum += Into::<f64>::into(cost));
    let [a, b, c, d, e, f, g, h] = sums;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn a_quick_sum_is_exact_or_knows_its_error() {
        let mut quick = 0;
        for seed in 0..400 {
            let draw = |index| (mix(seed, index) % (1 << 24)) << (mix(seed + 1, index) % (1 + seed % 40));
            let costs: [f32; 63] = core::array::from_fn(|index| draw(index as u64) as f32);
            let (truth, mut sum) = (costs.iter().map(|&cost| cost as u128).sum(), Sum::default());
            sum.add_weights(&costs);
            assert!((sum.total().lower() as u128..=sum.total().upper() as u128).contains(&truth));
            if sums_exactly(&costs) {
                assert_eq!(wide_sum(&costs) as u128, truth);
                quick += 1;
            }
        }
        assert!((100..300).contains(&quick), "{quick}");
    }
}
