//! Checks the caller's costs, cells and edge weights, and copies them into the skewed layout.

use super::Grid;
use super::cost::Cost;
use super::geometry::{Geometry, Place};
use super::model::Model;
use super::pair::{MAX_PAIR_COST, Pair};
use super::spec::{CostType, FREE};
use crate::api::view::{Plane, Volume};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::slices::{cast_mut, row_mut};
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::Lanes;

impl Grid<'_> {
    /// Copies in new costs, height x width x labels. The messages stay, so the next solve starts
    /// warm; the old bound and objective are dropped.
    ///
    /// An `f32` cost of `+inf` forbids its label. NaN and costs below -1e30 are refused.
    pub fn set_costs<C: Cost>(&mut self, costs: Volume<C>) -> Result<()> {
        self.model.cost_type.require::<C>()?;
        let geometry = self.model.geometry;
        let strides = costs.strides(geometry.height, geometry.width, geometry.labels)?;
        check_costs(costs.data, [geometry.height, geometry.width, geometry.labels], strides)?;
        let [row_stride, column_stride, label_stride] = strides;
        let highest = self.model.fill::<C>(
            #[inline(always)]
            |place, out| {
                let lanes = geometry.lanes(place);
                if lanes.len() < out.first().map_or(0, |lanes| lanes.0.len()) {
                    out.fill(Lanes::splat(C::zeroed()));
                }
                for lane in lanes {
                    let cell = costs.data.get(Geometry::offset(place, lane, row_stride, column_stride)..);
                    copy_lane(cell.unwrap_or_default(), label_stride, lane, out);
                }
            },
        );
        self.costs_changed(highest);
        Ok(())
    }

    /// Sets each cell to [`FREE`], to [`MASKED`](super::MASKED), or to a label that it is clamped
    /// to. A clamped cell still pays that label's cost. All cells start free.
    pub fn set_cells(&mut self, cells: Plane<&[u16]>) -> Result<()> {
        let geometry = self.model.geometry;
        let stride = cells.stride(geometry.height, geometry.width)?;
        check_cells(values(cells.data, stride, geometry.width, geometry.height), geometry.labels)?;
        copy_plane(&geometry, cells.data, stride, geometry.width, geometry.height, self.model.cells);
        let all_free =
            values(cells.data, stride, geometry.width, geometry.height).all(|(_, &cell)| cell == FREE);
        self.model.uniform = all_free && self.model.edge_range.is_none();
        self.state.invalidate();
        Ok(())
    }

    /// Sets a weight for each edge, which multiplies its cost. Both planes are height x width:
    /// `right` joins (x, y) to (x + 1, y), and `down` joins it to (x, y + 1). The last column of
    /// `right` and the last row of `down` are not read.
    ///
    /// Weights are finite and not negative; 0 removes the edge. They start at 1. The width of the
    /// messages is chosen for weights up to [`Spec::max_edge_weight`](super::Spec::max_edge_weight), and
    /// larger ones are refused if they need more.
    pub fn set_edge_weights(&mut self, right: Plane<&[f32]>, down: Plane<&[f32]>) -> Result<()> {
        let model = &mut self.model;
        require(
            model.edge_range.is_some(),
            ErrorKind::State,
            cause!("the grid was set up without edge weights"),
        )?;
        let Geometry { width, height, .. } = model.geometry;
        let planes = [
            (right.data, right.stride(height, width)?, width - 1, height),
            (down.data, down.stride(height, width)?, width, height - 1),
        ];
        let (mut lightest, mut heaviest) = (f32::INFINITY, 0.0);
        for (index, &weight) in
            planes.iter().flat_map(|&(data, stride, width, height)| values(data, stride, width, height))
        {
            check_weight(weight, &model.pair).map_err(|refusal| refusal.at(index))?;
            heaviest = larger(heaviest, weight);
            lightest = if weight > 0.0 { smaller(lightest, weight) } else { lightest };
        }
        let edge_range = Some([smaller(lightest, heaviest), heaviest]);
        let mut demand = model.demand(0.0);
        demand.edge_range = edge_range;
        demand.for_any_costs(width * height, model.cost_type).require(model.format.width, model.cost_type)?;

        for ((data, stride, width, height), out) in planes.into_iter().zip(&mut model.edge_weights) {
            copy_plane(&model.geometry, data, stride, width, height, out);
        }
        model.edge_range = edge_range;
        self.state.invalidate();
        Ok(())
    }

    pub(super) fn costs_changed(&mut self, highest: f32) {
        self.highest_cost = Some(highest);
        self.state.invalidate();
    }
}

impl Model<'_> {
    /// Has `write` fill in each step's costs, finds each cell's cheapest label while they are in
    /// the cache, and returns a value that no allowed cost is above.
    #[inline(always)]
    pub fn fill<C: Cost>(&mut self, mut write: impl FnMut(Place, &mut [Lanes<C>])) -> f32 {
        let (geometry, forbids) = (self.geometry, self.forbids);
        let (costs, bases) = (cast_mut::<_, Lanes<C>>(self.costs), cast_mut::<_, Lanes<C>>(self.base));
        let cheapest = &mut *self.cheapest;
        let highest = self.instructions.run(
            #[inline(always)]
            || {
                let mut highest = Lanes::splat(C::LOWEST);
                geometry.for_each_place(
                    #[inline(always)]
                    |place, index| {
                        let costs = row_mut(costs, index, geometry.labels);
                        write(place, costs);
                        let (mut base, mut best) = (Lanes::splat(C::FORBIDDEN), Lanes::splat(0));
                        for (label, &costs) in (0u16..).zip(&*costs) {
                            best =
                                best.max(costs.zip(base, |cost, base| if cost < base { label } else { 0 }));
                            base = base.min(costs);
                            let allowed = costs
                                .map(|cost| if forbids & (cost == C::FORBIDDEN) { C::LOWEST } else { cost });
                            highest = highest.max(allowed);
                        }
                        if let Some(slots) = bases.get_mut(index).zip(cheapest.get_mut(index)) {
                            (*slots.0, *slots.1) = (base, best);
                        }
                    },
                );
                highest
            },
        );
        highest.0.into_iter().fold(C::LOWEST, larger).into()
    }
}

#[inline(always)]
fn copy_lane<C: Cost>(cell: &[C], stride: usize, lane: usize, out: &mut [Lanes<C>]) {
    let lane = lane % crate::numeric::simd::LANES;
    if stride == 1 {
        out.iter_mut().zip(cell).for_each(|(out, &cost)| out.0[lane] = cost);
    } else {
        out.iter_mut().zip(cell.iter().step_by(stride.max(1))).for_each(|(out, &cost)| out.0[lane] = cost);
    }
}

pub(super) fn check_cells<'a>(
    mut cells: impl Iterator<Item = (usize, &'a u16)>,
    labels: usize,
) -> Result<()> {
    let invalid = Error::new(ErrorKind::Argument, cause!("a cell is clamped to a label that does not exist"));
    cells
        .find(|(_, cell)| (labels..FREE.into()).contains(&usize::from(**cell)))
        .map_or(Ok(()), |(index, _)| Err(invalid.at(index)))
}

pub(super) fn check_weight(weight: f32, pair: &Pair) -> Result<()> {
    require(!weight.is_nan(), ErrorKind::NotANumber, cause!("an edge weight is NaN"))?;
    require(
        weight >= 0.0 && weight.is_finite() && f64::from(weight) * pair.range <= MAX_PAIR_COST,
        ErrorKind::Argument,
        cause!("an edge weight is negative, or makes a pair cost overflow f32"),
    )
}

pub(super) fn check_costs<C: Cost>(
    data: &[C],
    [height, width, labels]: [usize; 3],
    strides: [usize; 3],
) -> Result<()> {
    if C::TYPE != CostType::F32 {
        return Ok(());
    }
    let accepted = |cost: &C| *cost >= C::LOWEST;
    // Nearly always the whole array passes, padding and all, and that test vectorises.
    let span = (height - 1) * strides[0] + (width - 1) * strides[1] + (labels - 1) * strides[2] + 1;
    if span <= 2 * height * width * labels
        && data.iter().take(span).fold(true, |all, cost| all & accepted(cost))
    {
        return Ok(());
    }
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| y * strides[0] + x * strides[1]));
    for index in cells.flat_map(|cell| (0..labels).map(move |label| cell + label * strides[2])) {
        match data.get(index).filter(|cost| !accepted(cost)).map(|&cost| Into::<f32>::into(cost)) {
            Some(cost) if cost.is_nan() => {
                return Err(Error::new(ErrorKind::NotANumber, cause!("a cost is NaN")).at(index));
            }
            Some(_) => {
                return Err(
                    Error::new(ErrorKind::Argument, cause!("a cost is -inf, or below -1e30")).at(index)
                );
            }
            None => {}
        }
    }
    Ok(())
}

/// The first `width` x `height` values of a plane, with their indices.
fn values<T>(data: &[T], stride: usize, width: usize, height: usize) -> impl Iterator<Item = (usize, &T)> {
    (0..height).flat_map(move |y| (y * stride..).zip(data.iter().skip(y * stride).take(width)))
}

fn copy_plane<T: Copy>(
    geometry: &Geometry,
    data: &[T],
    stride: usize,
    width: usize,
    height: usize,
    out: &mut [Lanes<T>],
) {
    for y in 0..height {
        let source = data.iter().skip(y * stride).take(width);
        geometry.row_mut(out, y).zip(source).for_each(|(out, &value)| *out = value);
    }
}
