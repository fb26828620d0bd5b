//! The bounds that hold before any message is passed or any flow is sent.

use super::sum::Sum;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::pair::Pair;
use crate::grid::problem::spec::CostType;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;

#[derive(Clone, Copy, Default)]
pub(crate) struct TrivialBounds {
    /// The sum of each term's cheapest cost: a bound, to which a method's units add.
    pub lower: Enclosure,
    /// The sum of the sizes of those costs.
    pub magnitude: f64,
    /// No labelling of finite cost costs more.
    pub upper: f64,
    /// Whether some cell has no allowed label.
    pub infeasible: bool,
}

/// The sums that the bounds follow from.
#[derive(Default)]
pub(crate) struct Tally {
    unary: Sum,
    /// The part of it from costs below 0.
    negative: Accumulator<f64>,
    infeasible: bool,
    /// The cells that are not masked, and the weights of their edges, if [`Self::counts_edges`].
    pub present: u32,
    pub edges: Sum,
}

impl Tally {
    /// Whether the number of cells and edges makes any difference.
    pub fn counts_edges(pair: &Pair) -> bool {
        pair.floor != 0.0 || pair.forbids
    }

    /// Adds the cheapest costs of a few cells, where the largest cost `forbids` a label or not.
    #[inline(always)]
    pub fn add_cells<C: Cost>(&mut self, costs: &[C], forbids: bool) {
        self.infeasible |= forbids & costs.iter().fold(false, |any, &cost| any | (cost == C::FORBIDDEN));
        self.unary.add(costs);
        if C::TYPE == CostType::F32 {
            let below_zero = costs.iter().map(|&cost| Into::<f32>::into(cost)).filter(|&cost| cost < 0.0);
            if below_zero.clone().count() > 0 {
                below_zero.for_each(|cost| self.negative.add(cost));
            }
        }
    }

    /// `highest_cost` is at least every allowed cost.
    #[inline(always)]
    pub fn bounds<C: Cost>(&self, pair: &Pair, highest_cost: f32) -> TrivialBounds {
        let (unary, edges) = (self.unary.total(), self.edges.total());
        let floors = edges * pair.floor;
        let upper =
            Enclosure::exact(highest_cost.into()) * f64::from(self.present) + floors + edges * pair.range;
        TrivialBounds {
            lower: unary + floors,
            magnitude: floors.upper().abs() + unary.upper()
                - if C::TYPE == CostType::F32 { 2.0 * self.negative.total() } else { 0.0 },
            upper: if pair.forbids { upper.upper() } else { f64::INFINITY },
            infeasible: self.infeasible,
        }
    }
}
