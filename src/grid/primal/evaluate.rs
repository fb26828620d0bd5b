//! Adds the cells and edges of a labelling in the skewed layout to its [`Energy`].

use crate::grid::layout::geometry::{Direction, Place};
use crate::grid::layout::model::Model;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::energy::Energy;
use crate::grid::problem::pair::Shape;
use crate::grid::problem::spec::FREE;
use crate::memory::fault::broken;
use crate::numeric::simd::{LANES, Lanes};

impl Energy {
    /// Adds a step's cells, whose labels are allowed, and their edges to the labels `behind`.
    #[inline(never)]
    pub fn add_step<C: Cost>(
        &mut self,
        model: &Model,
        place: Place,
        direction: Direction,
        costs: &[Lanes<C>],
        labels: Lanes<u16>,
        behind: [Lanes<u16>; 2],
    ) {
        model.instructions.run(
            #[inline(always)]
            || {
                self.add_costs(gather(costs, labels).0);
                let weights = model.edge_weights(place, direction.reversed());
                if weights.is_none() && model.pair.shape != Shape::Table {
                    self.add_unweighted(&model.pair, labels, behind);
                } else {
                    self.add_weighted::<C>(
                        model,
                        direction,
                        &labels,
                        &behind,
                        &weights.unwrap_or([Lanes::splat(1.0); 2]),
                    );
                }
            },
        )
    }

    /// These sums round, so they take the lanes in the order that a single lane would.
    #[inline(never)]
    fn add_weighted<C: Cost>(
        &mut self,
        model: &Model,
        direction: Direction,
        labels: &Lanes<u16>,
        behind: &[Lanes<u16>; 2],
        weights: &[Lanes<f32>; 2],
    ) {
        for lane in (0..LANES).map(|order| direction.nth(order, LANES) % LANES) {
            for (behind, weights) in behind.iter().zip(weights) {
                let (label, behind) = (labels.0[lane], behind.0[lane]);
                let (a, b) = if direction == Direction::Forward { (behind, label) } else { (label, behind) };
                self.add_edge::<C>(model, a, b, weights.0[lane]);
            }
        }
    }

    /// `a` is on the left or above.
    #[inline(always)]
    pub fn add_edge<C: Cost>(&mut self, model: &Model, a: u16, b: u16, weight: f32) {
        self.add_pair::<C>(&model.pair, model.table, model.geometry.labels, [a, b], weight);
    }
}

/// The cost of each lane's label; 0 for `FREE` or `MASKED`.
#[inline(always)]
pub(crate) fn gather<C: Cost>(costs: &[Lanes<C>], labels: Lanes<u16>) -> Lanes<C> {
    // One test for all lanes keeps the branch out of each.
    let count = costs.len() as u16;
    if !labels.all(|label| (label < count) | (label >= FREE)) {
        broken(());
    }
    Lanes::from_fn(
        #[inline(always)]
        |lane| costs.get(usize::from(labels.0[lane])).map_or(C::zeroed(), |costs| costs.0[lane]),
    )
}
