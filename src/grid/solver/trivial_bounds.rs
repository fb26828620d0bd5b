//! The bounds that hold before any message is passed, from one pass over the cells.

use crate::grid::layout::geometry::Direction;
use crate::grid::layout::model::Model;
use crate::grid::primal::evaluate::gather;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::spec::{CostType, FREE, MASKED};
use crate::grid::problem::sum::Sum;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

#[derive(Clone, Copy, Default)]
pub(super) struct TrivialBounds {
    /// The sum of each term's cheapest cost: a bound, to which the sweeps' units add.
    pub lower: Enclosure,
    /// The sum of the sizes of those costs.
    pub magnitude: f64,
    /// No labelling of finite cost costs more.
    pub upper: f64,
    /// Whether some cell has no allowed label.
    pub infeasible: bool,
}

/// `highest_cost` is at least every allowed cost.
pub(super) fn trivial_bounds<C: Cost>(model: &Model, highest_cost: f32) -> TrivialBounds {
    let (geometry, pair) = (&model.geometry, &model.pair);
    let (mut unary, mut edges) = (Sum::default(), Sum::default());
    let (mut magnitude, mut present, mut infeasible) = (Accumulator::<f64>::default(), 0u32, false);
    // Without these two, the number of cells and edges makes no difference.
    let counts_edges = pair.floor != 0.0 || pair.forbids;
    // Without vectors there is no padding, and finding a cell in order takes longer than adding its integer.
    if !HAS_VECTORS && C::TYPE != CostType::F32 && model.uniform && !counts_edges {
        for costs in (0..geometry.width * geometry.height).map(|index| model.base::<C>(index)) {
            infeasible |= !costs.all(|cost| !model.is_forbidden(cost));
            unary.add(costs.0);
        }
    } else {
        geometry.for_each_in_order(|place, index| {
            let cells = geometry.get(model.cells, place, MASKED);
            let mut costs = model.base::<C>(index);
            if !cells.all(|cell| cell == FREE) {
                let fixed = gather(model.costs::<C>(index), cells);
                costs =
                    Lanes::from_fn(|lane| if cells.0[lane] == FREE { costs.0[lane] } else { fixed.0[lane] });
            }
            infeasible |= !costs.all(|cost| !model.is_forbidden(cost));
            unary.add(costs.0);
            if C::TYPE == CostType::F32 {
                costs.0.into_iter().for_each(|cost| magnitude.add(Into::<f32>::into(cost).abs()));
            }
            if counts_edges {
                present += cells.0.into_iter().map(|cell| u32::from(cell != MASKED)).sum::<u32>();
                let neighbours = geometry.neighbours(model.cells, place, Direction::Forward, MASKED);
                let weights = model.edge_weights(place, Direction::Forward);
                for lane in 0..LANES {
                    for side in (0..2).filter(|&side| cells.0[lane].max(neighbours[side].0[lane]) != MASKED) {
                        match &weights {
                            Some(weights) => edges.add_product::<C>(weights[side].0[lane], 1.0),
                            None => edges.integer += 1,
                        }
                    }
                }
            }
        });
    }
    let (unary, edges) = (unary.total(), edges.total());
    let floors = edges * pair.floor;
    let upper = Enclosure::exact(highest_cost.into()) * f64::from(present) + floors + edges * pair.range;
    TrivialBounds {
        lower: unary + floors,
        magnitude: floors.upper().abs()
            + if C::TYPE == CostType::F32 { magnitude.total() } else { unary.upper() },
        upper: if pair.forbids { upper.upper() } else { f64::INFINITY },
        infeasible,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::fixture::Sample;

    #[test]
    fn the_lower_bound_takes_each_term_at_its_least() {
        for sample in Sample::all() {
            let unary: f64 =
                sample.costs.chunks(3).map(|costs| f64::from(*costs.iter().min().unwrap())).sum();
            let truth = unary + f64::from(3 * 18 + 4 * 17) * sample.pairs().fold(f64::MAX, f64::min);
            let bounds = sample.with_model(|model| trivial_bounds::<u8>(model, 29.0));
            assert_eq!((bounds.lower.lower(), bounds.infeasible), (truth, false));
        }
    }
}
