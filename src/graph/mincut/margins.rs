//! How far each label's belief is above the least of its variable.

use crate::graph::model::storage::Model;
use crate::graph::model::variables::Variable;
use crate::graph::rows::minimum;
use crate::memory::arena::Arena;
use crate::memory::slices::{Access, span};
use crate::numeric::random::mix;
use crate::numeric::real::Real;

/// Counts are estimated from so many labels.
const SAMPLE: u64 = 512;

pub(super) struct Margins<'a>(&'a mut [u16]);

/// The upper half of an `f32`, which is in the same order.
fn coarse(margin: f64) -> u16 {
    ((margin as f32).to_bits() >> 16) as u16
}

impl<'a> Margins<'a> {
    pub fn carve<T: Real>(arena: &mut Arena<'a>, model: &Model<T>) -> Self {
        Self(arena.take(&[model.costs.len()]))
    }

    pub fn record<T: Real>(&mut self, variable: Variable, belief: &[T]) {
        let lowest = minimum(span(belief, 0, variable.labels.into()));
        for (margin, &belief) in variable.of_mut(self.0).iter_mut().zip(belief) {
            *margin = coarse((belief - lowest).wide());
        }
    }

    #[inline(always)]
    pub fn admits(&self, variable: Variable, label: u16, threshold: u16) -> bool {
        variable.of(self.0).get(usize::from(label)).is_some_and(|&margin| margin <= threshold)
    }

    /// About how many labels have less than this `margin`.
    pub fn count_under(&self, margin: f64) -> u64 {
        self.count(coarse(margin))
    }

    /// A threshold that admits about `count` labels, and none that is ruled out.
    pub fn threshold(&self, count: u64) -> u16 {
        let raise = |found: u16, bit: u32| found | u16::from(self.count(found | 1 << bit) < count) << bit;
        (0..15).rev().fold(0, raise).min(coarse(f32::MAX.into()))
    }

    fn count(&self, limit: u16) -> u64 {
        let length = self.0.len() as u64;
        let draw = |index| self.0.at((((mix(0, index) >> 32) * length) >> 32) as usize);
        (0..SAMPLE).filter(|&index| draw(index) < limit).count() as u64 * length / SAMPLE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_is_a_quantile_of_the_finite_margins() {
        let mut margins: std::vec::Vec<u16> = (0..10_000).collect();
        assert!((1500..2500).contains(&Margins(&mut margins).threshold(2000)));
        let forbidden = coarse(f64::INFINITY);
        margins[1000..].fill(forbidden);
        assert!((1000..forbidden).contains(&Margins(&mut margins).threshold(2000)));
    }
}
