//! An edge's costs, where each end has a first label and a second, as capacities.
//!
//! Kolmogorov and Zabih, "What energy functions can be minimized via graph cuts?" (2004).

use crate::graph::exact::subproblem::scale::{BITS, Scale};
use crate::graph::model::kind::View;
use crate::graph::progress::Progress;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::two_sum;

/// A node's excess is a sum over its edges. It has room for 2 to this power of them at full precision.
const DEGREE_BITS: u32 = 6;

/// Converts costs to capacities, and never upward.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Units {
    pub scale: Scale,
    /// No labelling under the cutoff has a term this large.
    top: i64,
}

impl Units {
    /// For variables that are in at most `degree` factors.
    pub fn new(progress: &Progress, degree: u32) -> Self {
        let lost = (u32::BITS - degree.leading_zeros()).saturating_sub(DEGREE_BITS) as i32;
        Self { scale: Scale::new(progress, progress.cutoff()).coarser(lost), top: 1 << (BITS - lost) }
    }

    /// Whether these units still give a bound after a change. Costs that have grown too large are only clipped.
    pub fn hold(self, progress: &Progress) -> bool {
        self.scale.suits(progress) && self.scale.down(progress.costs.least_magnitude) < self.top
    }

    #[inline(always)]
    pub fn of<T: Real>(self, cost: T) -> i64 {
        self.scale.down(cost.wide()).min(self.top)
    }

    /// The cost of differing labels, if the edge is Potts and that is not negative.
    #[inline(always)]
    pub fn potts_weight<T: Real>(self, view: &View<T>) -> Option<i64> {
        let weight = view.factor.weight;
        // A cast rounds toward 0, which is down.
        (weight >= T::ZERO && view.kind().is_potts())
            .then(|| (self.scale.apply(weight.wide()) as i64).min(3 * self.top))
    }

    /// The costs of an edge or a smaller factor whose ends choose from `labels`, with the last end fastest; and
    /// whether they are submodular before rounding. `scratch` has a label for each variable.
    #[inline(always)]
    pub fn table<T: Real>(
        self,
        view: &View<T>,
        [a, b]: [[u16; 2]; 2],
        scratch: &mut [u16],
    ) -> ([i64; 4], bool) {
        let (weight, tuples) = (view.factor.weight, [[a[0], b[0]], [a[0], b[1]], [a[1], b[0]], [a[1], b[1]]]);
        let (costs, is_submodular) = if view.kind().is_potts() {
            let (cost, differ) = (self.scale.down(weight.wide()), tuples.map(|[a, b]| i64::from(a != b)));
            let bend = differ[1] + differ[2] - differ[0] - differ[3];
            (
                differ.map(|differ| differ * cost),
                (bend >= 0 && weight >= T::ZERO) || (bend <= 0 && weight <= T::ZERO),
            )
        } else {
            let entries = tuples.map(|tuple| {
                view.members
                    .iter()
                    .zip(tuple)
                    .for_each(|(member, label)| scratch.set(member.variable as usize, label));
                view.entry(scratch)
            });
            (entries.map(|entry| self.scale.product(weight, entry)), is_submodular(weight, entries))
        };
        // A mixed cost that is clipped still outweighs the two others, so clipping keeps submodularity.
        let (top, mixed) = (self.top, 3 * self.top);
        ([costs[0].min(top), costs[1].min(mixed), costs[2].min(mixed), costs[3].min(top)], is_submodular)
    }
}

/// Whether the two mixed costs add up to no less than the two others, with no rounding.
fn is_submodular<T: Real>(weight: T, entries: [T; 4]) -> bool {
    let [same, mixed] =
        [[0, 3], [1, 2]].map(|pair| two_sum(entries.at(pair[0]).wide(), entries.at(pair[1]).wide()));
    if same.0 == f64::INFINITY || mixed.0 == f64::INFINITY {
        return mixed.0 == f64::INFINITY;
    }
    weight == T::ZERO || if weight > T::ZERO { mixed >= same } else { mixed <= same }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submodularity_is_decided_without_rounding() {
        const INFINITY: f64 = f64::INFINITY;
        assert!(is_submodular(1.0, [1e20, 1e20, 1.0, 1.0]) && is_submodular(-1.0, [1e20, 1e20, 1.0, 1.0]));
        assert!(!is_submodular(1.0, [1e20, 1e20, 1.0, 1.5]) && is_submodular(-1.0, [1e20, 1e20, 1.0, 1.5]));
        for weight in [-1.0, 0.0, 1.0] {
            assert!(is_submodular(weight, [5.0, INFINITY, 0.0, 5.0]));
            assert!(!is_submodular(weight, [0.0, 5.0, 5.0, INFINITY]));
        }
    }
}
