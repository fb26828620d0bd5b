//! A sum of costs that keeps its integers apart, since they need no floating point.

use super::cost::Cost;
use super::spec::CostType;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;

#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub(super) whole: u64,
    pub(super) real: Accumulator<Enclosure>,
}

impl Sum {
    /// Adds `weight * cost`, which `f64` holds exactly. An integer grid adds it at once, so that the
    /// sum rounds alike on every processor.
    #[inline]
    pub(super) fn add_product<C: Cost>(&mut self, weight: f32, cost: f32) {
        if C::TYPE == CostType::F32 {
            self.real.add_product(weight, cost);
        } else {
            self.real.settled += f64::from(weight) * f64::from(cost);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.whole += other.whole;
        self.real.settled += other.real.total();
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn total(&self) -> Enclosure {
        self.real.total() + Enclosure::from_count(self.whole)
    }
}
