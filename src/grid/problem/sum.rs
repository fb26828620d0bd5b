//! A sum of costs that keeps its integers apart, since they need no floating point.

use super::cost::Cost;
use super::spec::CostType;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;

#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    pub integer: u64,
    pub real: Accumulator<Enclosure>,
}

impl Sum {
    /// Adds a few costs, none of which is forbidden.
    #[inline(always)]
    pub fn add<C: Cost, const N: usize>(&mut self, costs: [C; N]) {
        if C::TYPE == CostType::F32 {
            costs.into_iter().for_each(|cost| self.real.add::<f32>(cost.into()));
        } else {
            self.integer += u64::from(costs.into_iter().map(C::to_u32).sum::<u32>());
        }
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
