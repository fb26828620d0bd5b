//! Completes a labelling from the caller, or for a solve that stops before a sweep has chosen one.

use super::evaluate::{Behind, gather};
use crate::grid::certificate::energy::Energy;
use crate::grid::layout::geometry::Direction;
use crate::grid::layout::model::Model;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::neighbours::ROW_AND_COLUMN;
use crate::grid::problem::spec::{FREE, MASKED};
use crate::memory::slices::Access;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::Lanes;

/// Makes `labels`, which may be left from another problem, fit this one: a label that is missing or
/// forbidden becomes the cell's cheapest. Returns their cost, if no cell is infeasible.
pub(crate) fn repair<C: Cost>(model: &Model, labels: &mut [Lanes<u16>]) -> Enclosure {
    let geometry = &model.geometry;
    let mut energy = Energy::default();
    geometry.for_each_in_order(|place, index| {
        let (cells, old) = (geometry.get(model.cells, place, MASKED), geometry.get(labels, place, MASKED));
        let (cheapest, costs) =
            (geometry.get(model.cheapest, place, 0), gather(model.costs::<C>(index), old));
        let repaired = Lanes::from_fn(|lane| match cells.0[lane] {
            FREE if old.0[lane] >= FREE || model.is_forbidden(costs.0[lane]) => cheapest.0[lane],
            FREE => old.0[lane],
            fixed => fixed,
        });
        labels.set(index, repaired);
        let beside = ROW_AND_COLUMN
            .map(|offset| geometry.neighbours(labels, place, Direction::Backward.along(offset), MASKED));
        let behind = &Behind { beside, all: labels };
        energy.add_step(model, place, Direction::Forward, model.costs::<C>(index), repaired, behind);
    });
    energy.total(&model.pair)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::fixture::{Sample, skew, unskew};

    #[test]
    fn missing_labels_become_the_cheapest_and_the_cost_is_the_energy() {
        for sample in Sample::all() {
            let mut truth = sample.random_labels(1);
            truth.iter_mut().step_by(5).for_each(|label| *label = MASKED);
            let mut labels = skew(&sample.geometry(), &truth);
            for (label, costs) in truth.iter_mut().zip(sample.costs.chunks(3)).step_by(5) {
                *label = (0..3).min_by_key(|&label| costs[usize::from(label)]).unwrap();
            }
            assert_eq!(
                sample.with_model(|model| repair::<u8>(model, &mut labels).upper()),
                sample.energy(&truth)
            );
            assert_eq!(unskew(&sample.geometry(), &labels), truth);
        }
    }
}
