//! The problem as a sweep reads it: costs, cells and edges, in the skewed layout.

use super::edges::{Edges, Pairs};
use super::geometry::{Direction, Geometry, Place};
use crate::grid::problem::cost::{Converter, Cost};
use crate::grid::problem::format::{Format, Requirements};
use crate::grid::problem::message::Message;
use crate::grid::problem::neighbours::Offset;
use crate::grid::problem::pair::Pair;
use crate::grid::problem::spec::{CostType, FREE, MASKED};
use crate::memory::slices::{Access, cast, row};
use crate::numeric::simd::{HAS_VECTORS, Instructions, Lanes, prefetch};

pub(crate) struct Model<'a> {
    pub geometry: Geometry,
    pub instructions: Instructions,
    pub cost_type: CostType,
    /// Whether the largest value of the cost type forbids a label.
    pub forbids: bool,
    /// `[step][label]` lanes of the cost type.
    pub costs: &'a mut [u8],
    /// Each cell's lowest cost, in lanes of the cost type.
    pub base: &'a mut [u8],
    /// The label of each cell's lowest cost.
    pub cheapest: &'a mut [Lanes<u16>],
    /// `FREE`, a clamped label, or `MASKED`, which padding is too.
    pub cells: &'a mut [Lanes<u16>],
    /// `[side][step]` weights of the edges to later cells, or 0 where there is none; empty if edges have none.
    pub edge_weights: &'a mut [Lanes<f32>],
    /// The lightest of them above 0, and the heaviest.
    pub edge_range: Option<[f32; 2]>,
    /// No cell is clamped or masked, and edges have no weights.
    pub uniform: bool,
    /// The caller has masked some cell.
    pub has_masks: bool,
    pub pair: Pair,
    /// The caller's table; empty if there is none.
    pub table: &'a mut [f32],
    /// Messages for `Coupling::Table`: one for each pair, or without a table for each difference.
    pub pair_units: &'a mut [u8],
    pub format: Format,
}

impl Model<'_> {
    pub fn requirements(&self, excess: f64) -> Requirements<'_> {
        let Self { pair, edge_range, .. } = self;
        Requirements {
            pair,
            table: self.table,
            labels: self.geometry.labels,
            neighbours: self.geometry.lattice.neighbours,
            edge_range: *edge_range,
            excess,
        }
    }

    #[inline(always)]
    pub fn pairs(&self) -> Pairs<'_> {
        let Self { instructions, ref format, geometry, .. } = *self;
        Pairs {
            instructions,
            format,
            labels: geometry.labels,
            units: self.pair_units,
            has_table: !self.table.is_empty(),
        }
    }

    /// The costs of the step at `index`, label by label.
    #[inline(always)]
    pub fn costs<C: Cost>(&self, index: usize) -> &[Lanes<C>] {
        row(cast(self.costs), index, self.geometry.labels)
    }

    #[inline(always)]
    pub fn base<C: Cost>(&self, index: usize) -> Lanes<C> {
        cast(self.base).at(index)
    }

    /// Starts loading what a sweep will soon read, apart from the costs. There are too many arrays for the
    /// processor to follow by itself.
    #[inline(always)]
    pub fn prefetch<C: Cost>(&self, index: usize, direction: Direction) {
        if HAS_VECTORS && !self.uniform {
            let ahead = if direction == Direction::Forward { 8 } else { -8 };
            cast::<_, Lanes<C>>(self.base).get(index).inspect(|base| prefetch(*base, ahead));
            self.cells.get(index).inspect(|cells| prefetch(*cells, ahead));
            self.edge_weights
                .iter()
                .skip(index)
                .step_by(self.cells.len().max(1))
                .for_each(|weights| prefetch(weights, ahead));
        }
    }

    #[inline(always)]
    pub fn is_forbidden<C: Cost>(&self, cost: C) -> bool {
        self.forbids & (cost == C::FORBIDDEN)
    }

    /// Whether the costs of these cells need no more than a [`Converter`].
    #[inline(always)]
    pub fn is_plain(&self, cells: Lanes<u16>) -> bool {
        // An infinite f32 cost reaches the ceiling by itself.
        (!self.forbids || self.cost_type == CostType::F32) && cells.all(|cell| cell == FREE)
    }

    /// Converts a step's costs to message units, with forbidden labels, clamps and masks applied.
    #[inline(always)]
    pub fn restrict<C: Cost, M: Message>(
        &self,
        cells: Lanes<u16>,
        costs: &[Lanes<C>],
        converter: Converter<C>,
        out: &mut [Lanes<M>],
    ) {
        let needs_test = self.forbids && C::TYPE != CostType::F32;
        let free = cells.map(|cell| M::mask(cell == FREE));
        let clamped = cells.map(|cell| M::mask(cell < FREE) & M::CEILING);
        let cells = as_messages::<M>(cells);
        for (label, (out, costs)) in out.iter_mut().zip(costs).enumerate() {
            let units = converter.units::<M>(costs);
            let forbidden = costs.map(|cost| M::mask(needs_test & (cost == C::FORBIDDEN)) & M::CEILING);
            let elsewhere = cells.map(|cell| M::mask(cell != M::narrow(label as i64)));
            *out = (units.max(forbidden) & free) + (clamped & elsewhere);
        }
    }

    /// The stored weights of the edges on one side.
    #[inline(always)]
    pub fn side_weights(&self, side: usize) -> &[Lanes<f32>] {
        row(self.edge_weights, side, self.cells.len())
    }

    /// The weights of the edges that leave a step in `direction` on one `side`, whose `offset` this is.
    #[inline(always)]
    pub fn edge_weights(
        &self,
        place: Place,
        direction: Direction,
        (side, offset): (usize, Offset),
    ) -> Option<Lanes<f32>> {
        self.edge_range?;
        let (geometry, weights) = (&self.geometry, self.side_weights(side));
        Some(match direction {
            Direction::Forward => geometry.get(weights, place, 0.0),
            Direction::Backward => geometry.neighbours(weights, place, direction.along(offset), 0.0),
        })
    }

    /// Those edges, from the step's `cells`.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn edges<M: Message>(
        &self,
        place: Place,
        direction: Direction,
        side: (usize, Offset),
        cells: Lanes<u16>,
    ) -> Edges<M> {
        let weights = self.edge_weights(place, direction, side);
        let mut factor = Lanes::splat(M::narrow(-1));
        if self.has_masks || weights.is_none() {
            let ends =
                cells.max(self.geometry.neighbours(self.cells, place, direction.along(side.1), MASKED));
            factor = ends.map(|end| M::mask(end != MASKED));
        }
        if let Some(weights) = weights {
            let to_fraction = self.format.weight_scale();
            factor = factor & weights.map(|weight| M::clip(weight * to_fraction));
        }
        Edges::new(&self.format, factor, weights.is_some())
    }
}

/// Labels as message integers. `FREE` and `MASKED` become small negative numbers.
#[inline(always)]
pub(crate) fn as_messages<M: Message>(labels: Lanes<u16>) -> Lanes<M> {
    labels.map(|label| M::narrow((label as i16).into()))
}
