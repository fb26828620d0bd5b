//! Tallies the cheapest terms of the skewed layout, in one pass over the cells.

use crate::grid::certificate::trivial_bounds::{Tally, TrivialBounds};
use crate::grid::layout::geometry::Place;
use crate::grid::layout::model::Model;
use crate::grid::primal::evaluate::gather;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::spec::{CostType, FREE, MASKED};
use crate::memory::slices::{Access, cast};
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// `highest_cost` is at least every allowed cost.
pub(super) fn trivial_bounds<C: Cost>(model: &Model, highest_cost: f32) -> TrivialBounds {
    let (geometry, mut tally) = (&model.geometry, Tally::default());
    let counts_edges = Tally::counts_edges(&model.pair);
    // Without vectors, finding a cell in order takes longer than adding its integer. Padding costs 0.
    if !HAS_VECTORS && C::TYPE != CostType::F32 && model.uniform && !counts_edges {
        cast::<_, C>(model.base).chunks(1 << 16).for_each(|costs| tally.add_cells(costs, model.forbids));
    } else {
        geometry.for_each_in_order(|place, index| {
            let cells = geometry.get(model.cells, place, MASKED);
            let mut costs = model.base::<C>(index);
            if !cells.all(|cell| cell == FREE) {
                let fixed = gather(model.costs::<C>(index), cells);
                costs =
                    Lanes::from_fn(|lane| if cells.0[lane] == FREE { costs.0[lane] } else { fixed.0[lane] });
            }
            tally.add_cells(&costs.0, model.forbids);
            if counts_edges {
                add_edges::<C>(&mut tally, model, place, cells);
            }
        });
    }
    tally.bounds::<C>(&model.pair, highest_cost)
}

/// These sums round, so they take the lanes in the order that a single lane would.
fn add_edges<C: Cost>(tally: &mut Tally, model: &Model, place: Place, cells: Lanes<u16>) {
    let geometry = &model.geometry;
    for lane in (0..LANES).filter(|&lane| cells.0[lane] != MASKED) {
        let cell = geometry.index(place) * LANES + lane;
        tally.present += 1;
        for (side, &offset) in geometry.lattice.neighbours.offsets().iter().enumerate() {
            match (cast::<_, u16>(model.cells).get(geometry.cell_at(cell, offset)), model.edge_range) {
                (None | Some(&MASKED), _) => {}
                (_, None) => tally.edges.integer += 1,
                _ => tally.edges.add_product::<C>(cast(model.side_weights(side)).at(cell), 1.0),
            }
        }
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
