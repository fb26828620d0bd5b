//! The calls that give a grid its costs, cells and edge weights.

use super::grid::Grid;
use crate::api::view::{Plane, Volume};
use crate::error::{ErrorKind, Result, cause, require};
use crate::grid::layout::geometry::Geometry;
use crate::grid::layout::load::{copy_plane, plane_values};
use crate::grid::problem::check::{check_cells, check_costs, check_weight};
use crate::grid::problem::cost::Cost;
use crate::grid::problem::spec::FREE;
use crate::numeric::scalar::{larger, smaller};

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
        let highest = self.model.copy_costs(costs.data, strides);
        self.costs_changed(highest);
        Ok(())
    }

    /// Sets the `u8` costs from a rectified pair of height x width x `channels` images, with 1 to 3
    /// channels. Label `d` at (x, y) costs the sum over channels of
    /// `|left(x, y) - right(max(x - d, 0), y)|`, or `truncate` if that is less.
    pub fn set_stereo_costs(
        &mut self,
        left: Volume<u8>,
        right: Volume<u8>,
        channels: usize,
        truncate: u8,
    ) -> Result<()> {
        self.model.cost_type.require::<u8>()?;
        require((1..=3).contains(&channels), ErrorKind::Size, cause!("stereo images have 1 to 3 channels"))?;
        let geometry = self.model.geometry;
        let image = |view: Volume<'_, u8>| view.strides(geometry.height, geometry.width, channels);
        let images = [(left.data, image(left)?), (right.data, image(right)?)];
        let highest = self.model.fill_differences(images, channels, truncate, self.sweep.wavefront.scratch);
        self.costs_changed(highest);
        Ok(())
    }

    /// Sets each cell to [`FREE`], to [`MASKED`](crate::grid::MASKED), or to a label that it is clamped
    /// to. That label's cost still counts. All cells start free.
    pub fn set_cells(&mut self, cells: Plane<&[u16]>) -> Result<()> {
        let geometry = self.model.geometry;
        let stride = cells.stride(geometry.height, geometry.width)?;
        check_cells(plane_values(cells.data, stride, geometry.width, geometry.height), geometry.labels)?;
        copy_plane(&geometry, cells.data, stride, geometry.width, geometry.height, self.model.cells);
        let all_free =
            plane_values(cells.data, stride, geometry.width, geometry.height).all(|(_, &cell)| cell == FREE);
        self.model.uniform = all_free && self.model.edge_range.is_none();
        self.invalidate();
        Ok(())
    }

    /// Sets a weight for each edge, which multiplies its cost. Both planes are height x width:
    /// `right` joins (x, y) to (x + 1, y), and `down` joins it to (x, y + 1). The last column of
    /// `right` and the last row of `down` are not read.
    ///
    /// Weights are finite and not negative; 0 removes the edge. They start at 1. The width of the
    /// messages is chosen for weights up to [`Spec::max_edge_weight`](crate::grid::Spec::max_edge_weight), and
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
            planes.iter().flat_map(|&(data, stride, width, height)| plane_values(data, stride, width, height))
        {
            check_weight(weight, &model.pair).map_err(|refusal| refusal.at(index))?;
            heaviest = larger(heaviest, weight);
            lightest = if weight > 0.0 { smaller(lightest, weight) } else { lightest };
        }
        let edge_range = Some([smaller(lightest, heaviest), heaviest]);
        let mut requirements = model.requirements(0.0);
        requirements.edge_range = edge_range;
        requirements
            .for_any_costs(width * height, model.cost_type)
            .require(model.format.width, model.cost_type)?;

        for ((data, stride, width, height), out) in planes.into_iter().zip(&mut model.edge_weights) {
            copy_plane(&model.geometry, data, stride, width, height, out);
        }
        model.edge_range = edge_range;
        self.invalidate();
        Ok(())
    }

    fn costs_changed(&mut self, highest: f32) {
        self.highest_cost = Some(highest);
        self.invalidate();
    }
}
