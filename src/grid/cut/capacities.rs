//! Splits a pair's four costs into terms that are not negative: one for the label of each end, and one for each
//! way in which the labels can differ. Each term is rounded down by itself, so their sum is never too high.

use crate::grid::problem::format::{Format, Requirements};
use crate::grid::problem::lattice::RUN;
use crate::grid::problem::message::Message;
use crate::grid::problem::pair::{Pair, Shape};
use crate::numeric::enclosure::Enclosure;

/// The entries for the labels 00, 01, 10 and 11.
fn entries(pair: &Pair) -> [usize; 4] {
    if pair.shape == Shape::Table { [0, 1, 2, 3] } else { [0, 1, 1, 0] }
}

/// Whether it is certain that equal labels cost no more, in sum, than different ones.
pub(crate) fn is_submodular(pair: &Pair, table: &[f32]) -> bool {
    // The weight's size would only add rounding.
    let pair = Pair { weight: if pair.weight == 0.0 { 0.0 } else { 1f64.copysign(pair.weight) }, ..*pair };
    match entries(&pair).map(|entry| pair.cost(table, entry)) {
        [Some(a), Some(b), Some(c), Some(d)] => (Enclosure::ZERO + b - a + c - d).lower() >= 0.0,
        [a, _, _, d] => a.is_some() && d.is_some(),
    }
}

/// In units, on an edge of full weight.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Capacities {
    /// From the earlier cell to the later one, which the labels 10 cut; and back, which 01 cut.
    arcs: [i64; 2],
    /// For the earlier cell and the later one, the cost of each label.
    pub unary: [[i64; 2]; 2],
    weight_scale: f32,
    range: i64,
}

impl Capacities {
    pub fn new(format: &Format, requirements: &Requirements) -> Self {
        let [a, b, c, d] = entries(requirements.pair).map(|entry| format.entry(requirements, entry));
        // Rounding and clipping may have broken submodularity. The higher of the two takes the loss first.
        let room = b + c;
        let a = a.min((room - d).max(room / 2));
        let d = d.min(room - a);
        // What label 1 costs above label 0, at the later end and at the earlier one.
        let later = ((d - a) / 2).max(d - c).min(b - a);
        let earlier = d - a - later;
        // The ceiling stands for a forbidden pair at any weight.
        let arc =
            |entry: i64, rise: i64| if entry == format.width.ceiling() { entry } else { entry - a - rise };
        Self {
            arcs: [arc(c, earlier), arc(b, later)],
            unary: [earlier, later].map(|rise| [(-rise).max(0), rise.max(0)]),
            weight_scale: format.weight_scale(),
            range: format.range,
        }
    }

    /// What so many `units` come to on an edge of this `weight`.
    #[inline(always)]
    pub fn weigh<M: Message>(&self, units: i64, weight: f32) -> M {
        M::narrow(units).weigh(M::clip(weight * self.weight_scale), M::narrow(self.range))
    }

    #[inline(always)]
    pub fn arc<M: Message>(&self, backward: bool, weight: f32) -> M {
        self.weigh(self.arcs[usize::from(backward)], weight)
    }

    /// Writes the capacities of edges with these `weights`: backward, then forward.
    #[inline(always)]
    pub fn write<M: Message>(&self, weights: &[f32], [backward, forward]: &mut [[M; RUN]; 2]) {
        let is_symmetric = self.arcs[0] == self.arcs[1];
        for (out, units) in [(&mut *forward, self.arcs[0]), (&mut *backward, self.arcs[1])]
            .into_iter()
            .take(1 + usize::from(!is_symmetric))
        {
            // Apart, the usual case is compiled with no test for a forbidden pair.
            if M::narrow(units) != M::CEILING {
                out.iter_mut().zip(weights).for_each(|(out, &weight)| *out = self.weigh(units, weight));
            } else {
                out.iter_mut()
                    .zip(weights)
                    .for_each(|(out, &weight)| *out = self.weigh(M::WIDTH.ceiling(), weight));
            }
        }
        if is_symmetric {
            *backward = *forward;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::problem::format::choose_format;
    use crate::grid::{CostType, Smoothness, Spec};

    #[test]
    fn the_terms_of_every_submodular_table_sum_to_its_costs() {
        for (code, weight) in (0..256).flat_map(|code| [(code, 1.0), (code, -3.0)]) {
            let table = [0, 2, 4, 6].map(|shift| [0.0, 1.0, 3.0, 8.0][code >> shift & 3]);
            let spec = Spec::new(2, 1, 2, CostType::U8).smooth(Smoothness::Table(&table), weight);
            let ((pair, format), costs) =
                (choose_format(&spec).unwrap(), table.map(|cost| weight * f64::from(cost)));
            assert_eq!(is_submodular(&pair, &table), costs[0] + costs[3] <= costs[1] + costs[2]);
            if is_submodular(&pair, &table) {
                let Capacities { arcs, unary, .. } =
                    Capacities::new(&format, &Requirements::of(&spec, &pair));
                assert!(arcs.iter().chain(unary.as_flattened()).all(|&term| term >= 0));
                let sums =
                    [0, 1, 2, 3].map(|it| unary[0][it / 2] + unary[1][it % 2] + [0, arcs[1], arcs[0], 0][it]);
                assert_eq!(sums.map(|units| pair.floor + units as f64 * format.unit()), costs);
            }
        }
    }
}
