//! Adds the cells and edges of a labelling in the skewed layout to its [`Energy`].

use crate::grid::certificate::energy::Energy;
use crate::grid::layout::geometry::{Direction, Place};
use crate::grid::layout::model::Model;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::pair::Shape;
use crate::grid::problem::spec::{CostType, FREE, MASKED};
use crate::memory::fault::broken;
use crate::memory::slices::cast;
use crate::numeric::simd::{HAS_VECTORS, LANES, Lanes};

/// The labels that were chosen before a step's.
#[derive(Clone, Copy)]
pub(crate) struct Behind<'a> {
    /// In its rows and in its columns.
    pub beside: [Lanes<u16>; 2],
    /// Those of the whole grid, if it has more than four neighbours.
    pub all: &'a [Lanes<u16>],
}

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
        behind: &Behind,
    ) {
        model.instructions.run(
            #[inline(always)]
            || {
                self.add_costs(&gather(costs, labels).0);
                let is_table = model.pair.shape == Shape::Table;
                let is_unweighted = model.edge_range.is_none() && !is_table;
                if HAS_VECTORS && C::TYPE == CostType::F32 && !is_unweighted && model.pair.is_potts() {
                    return self.add_potts(model, place, direction, labels, behind);
                }
                let differ = |other: Lanes<u16>| labels.zip(other, |a, b| a ^ b);
                let mut counts =
                    differ(behind.beside[0]).max(differ(behind.beside[1])).max(Lanes::splat(is_table.into()));
                if is_unweighted {
                    self.add_unweighted(&model.pair, labels, behind.beside);
                }
                for (_, offset) in model.geometry.lattice.neighbours.further_sides() {
                    let other = model.geometry.neighbours(
                        behind.all,
                        place,
                        direction.reversed().along(offset),
                        MASKED,
                    );
                    counts = counts.max(differ(other));
                    if is_unweighted {
                        self.add_unweighted(&model.pair, labels, [other, labels]);
                    }
                }
                if !is_unweighted && !counts.all(|count| count == 0) {
                    self.add_weighted::<C>(model, place, direction, [&labels, &counts], behind);
                }
            },
        )
    }

    /// Adds weighted Potts edges, in all lanes at once.
    #[inline(always)]
    fn add_potts(
        &mut self,
        model: &Model,
        place: Place,
        direction: Direction,
        labels: Lanes<u16>,
        behind: &Behind,
    ) {
        let (geometry, back) = (&model.geometry, direction.reversed());
        for (side, &offset) in geometry.lattice.neighbours.offsets().iter().enumerate() {
            let other = match behind.beside.get(side) {
                Some(&beside) => beside,
                None => geometry.neighbours(behind.all, place, back.along(offset), MASKED),
            };
            let is_cut = labels.zip(other, |a, b| u16::from((a != b) & (a.max(b) != MASKED)));
            if !is_cut.all(|is_cut| is_cut == 0)
                && let Some(weights) = model.edge_weights(place, back, (side, offset))
            {
                self.add_cut(&weights.zip(is_cut, |weight, is_cut| if is_cut == 0 { 0.0 } else { weight }).0);
            }
        }
    }

    /// Adds the edges of the lanes whose `counts` are not 0. These sums round, so they take the lanes in the order
    /// that a single lane would.
    #[inline(never)]
    fn add_weighted<C: Cost>(
        &mut self,
        model: &Model,
        place: Place,
        direction: Direction,
        [labels, counts]: [&Lanes<u16>; 2],
        behind: &Behind,
    ) {
        let geometry = &model.geometry;
        let lanes = (0..LANES).map(|order| direction.nth(order, LANES) % LANES);
        for lane in lanes.filter(|&lane| counts.0[lane] != 0) {
            let (cell, label) = (geometry.index(place) * LANES + lane, labels.0[lane]);
            for (side, &offset) in geometry.lattice.neighbours.offsets().iter().enumerate() {
                let other_cell = || geometry.cell_at(cell, direction.reversed().along(offset));
                let other = match behind.beside.get(side) {
                    Some(beside) => beside.0[lane],
                    None => cast(behind.all).get(other_cell()).map_or(MASKED, |&other| other),
                };
                if other == label && model.table.is_empty() {
                    continue;
                }
                let (a, b, earlier) = if direction == Direction::Forward {
                    (other, label, other_cell())
                } else {
                    (label, other, cell)
                };
                self.add_edge::<C>(model, [a, b], side, earlier);
            }
        }
    }

    /// Adds the edge on one `side` of the `earlier` cell, which has the first label. A cell outside the grid is masked.
    #[inline(always)]
    pub fn add_edge<C: Cost>(&mut self, model: &Model, labels: [u16; 2], side: usize, earlier: usize) {
        let edge = (side * model.cells.len() * LANES).wrapping_add(earlier);
        let weight = cast::<_, f32>(model.edge_weights).get(edge).map_or(1.0, |&weight| weight);
        self.add_pair::<C>(&model.pair, model.table, model.geometry.labels, labels, weight);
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
