//! Passes over the cells, and not their labels, that open and close a solve.

use super::cost::Cost;
use super::energy::{Energy, gather};
use super::geometry::Direction;
use super::model::Model;
use super::spec::{CostType, FREE, MASKED};
use super::sum::Sum;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// What the problem gives before any message is passed.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    /// The sum of each term's cheapest cost: a bound, to which the sweeps' units add.
    pub cheapest: Enclosure,
    /// The sum of the sizes of those costs.
    pub magnitude: f64,
    /// No labelling of finite cost costs more.
    pub dearest: f64,
    /// Whether some cell has no allowed label.
    pub infeasible: bool,
}

/// `highest_cost` is at least every allowed cost.
pub(super) fn survey<C: Cost>(model: &Model, highest_cost: f32) -> Survey {
    let (geometry, pair) = (&model.geometry, &model.pair);
    let (mut unary, mut edges) = (Sum::default(), Sum::default());
    let (mut magnitude, mut present, mut infeasible) = (Accumulator::<f64>::default(), 0u32, false);
    // Without these two, the number of cells and edges makes no difference.
    let counts_edges = pair.floor != 0.0 || pair.forbids;
    // Without vectors there is no padding, and finding a cell in order takes longer than adding its integer.
    if !HAS_VECTORS && C::TYPE != CostType::F32 && model.uniform && !counts_edges {
        for costs in (0..geometry.width * geometry.height).map(|index| model.base::<C>(index)) {
            infeasible |= !costs.all(|cost| !model.is_forbidden(cost));
            C::add(costs, &mut unary);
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
            C::add(costs, &mut unary);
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
                            None => edges.whole += 1,
                        }
                    }
                }
            }
        });
    }
    let (unary, edges) = (unary.total(), edges.total());
    let floors = edges * pair.floor;
    let dearest = Enclosure::exact(highest_cost.into()) * f64::from(present) + floors + edges * pair.range;
    Survey {
        cheapest: unary + floors,
        magnitude: floors.upper().abs()
            + if C::TYPE == CostType::F32 { magnitude.total() } else { unary.upper() },
        dearest: if pair.forbids { dearest.upper() } else { f64::INFINITY },
        infeasible,
    }
}

/// Makes `labels`, which may be left from another problem, fit this one: a label that is missing or
/// forbidden becomes the cell's cheapest. Returns their cost, if no cell is infeasible.
pub(super) fn repair<C: Cost>(model: &Model, labels: &mut [Lanes<u16>]) -> f64 {
    let geometry = &model.geometry;
    let mut energy = Energy::default();
    geometry.for_each_in_order(|place, index| {
        let (cells, old) = (geometry.get(model.cells, place, MASKED), geometry.get(labels, place, MASKED));
        let (cheapest, costs) =
            (geometry.get(model.cheapest, place, 0), gather(model.costs::<C>(index), old));
        let repaired = Lanes::from_fn(|lane| match cells.0[lane] {
            FREE if old.0[lane] == MASKED || model.is_forbidden(costs.0[lane]) => cheapest.0[lane],
            FREE => old.0[lane],
            fixed => fixed,
        });
        if let Some(slot) = labels.get_mut(index) {
            *slot = repaired;
        }
        let behind = geometry.neighbours(labels, place, Direction::Backward, MASKED);
        energy.add_step(model, place, Direction::Forward, model.costs::<C>(index), repaired, behind);
    });
    energy.total(&model.pair).upper()
}
