//! The calls that give a grid its costs.

use super::grid::{Grid, Method};
use crate::api::view::Volume;
use crate::error::{ErrorKind, Result, cause, require};
use crate::grid::problem::check::{check_costs, check_scores};
use crate::grid::problem::cost::Cost;
use crate::grid::problem::score::{Score, cost_of};
use crate::grid::problem::spec::CostType;
use crate::memory::slices::Access;
use crate::numeric::vector::gather;

impl Grid<'_> {
    /// Copies in new costs, rows x width x labels. The messages or the flow stay, so the next solve
    /// starts warm; the old bound and objective are dropped.
    ///
    /// An `f32` cost of `+inf` forbids its label. NaN and costs below -1e30 are refused.
    pub fn set_costs<C: Cost>(&mut self, costs: Volume<C>) -> Result<()> {
        self.cost_type.require::<C>()?;
        let (extents, strides) = self.layout(&costs, self.labels)?;
        check_costs(costs.data, extents, strides)?;
        self.copy_costs(costs.data, strides, |cost| cost);
        Ok(())
    }

    /// Sets `f32` costs from scores that are to be maximised, such as a network's logits: each cost is
    /// `-scale * score`, rounded to `f32`. It is otherwise like [`Grid::set_costs`].
    ///
    /// The scale is above 0. A score of `-inf` forbids its label; NaN and `+inf` are refused.
    pub fn set_scores<S: Score>(&mut self, scores: Volume<S>, scale: f32) -> Result<()> {
        let other_type = cause!("scores need a grid that was set up for f32 costs");
        require(self.cost_type == CostType::F32, ErrorKind::State, other_type)?;
        let (extents, strides) = self.layout(&scores, self.labels)?;
        check_scores(scores.data, extents, strides, scale)?;
        self.copy_costs(scores.data, strides, |score| cost_of(score, scale));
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
        self.cost_type.require::<u8>()?;
        require((1..=3).contains(&channels), ErrorKind::Size, cause!("stereo images have 1 to 3 channels"))?;
        let images =
            [(left.data, self.layout(&left, channels)?.1), (right.data, self.layout(&right, channels)?.1)];
        self.highest_cost = Some(match &mut self.method {
            Method::Trws(trws) => {
                trws.model.fill_differences(images, channels, truncate, trws.sweep.wavefront.scratch)
            }
            Method::Cut(cut) => cut.fill_costs(|run, label, out| {
                let value = |image: usize, x: usize, channel: usize| {
                    let (data, strides) = images[image];
                    data.at(run.row * strides[0] + x * strides[1] + channel * strides[2])
                };
                for (x, out) in (run.column..).zip(out) {
                    let apart =
                        (0..channels).map(|c| value(0, x, c).abs_diff(value(1, x.saturating_sub(label), c)));
                    *out = apart.fold(0, u8::saturating_add).min(truncate);
                }
            }),
        });
        self.invalidate();
        Ok(())
    }

    /// The extents and the strides of `volume`, if it has so many `channels` for each cell.
    pub(super) fn layout<T>(&self, volume: &Volume<T>, channels: usize) -> Result<([usize; 3], [usize; 3])> {
        let (rows, width) = (self.lattice.rows(), self.lattice.width);
        Ok(([rows, width, channels], volume.strides(rows, width, channels)?))
    }

    #[inline(always)]
    fn copy_costs<T: bytemuck::Pod, C: Cost>(
        &mut self,
        data: &[T],
        strides: [usize; 3],
        cost: impl Fn(T) -> C,
    ) {
        let [row, column, label] = strides;
        self.highest_cost = Some(match &mut self.method {
            Method::Trws(trws) => trws.model.copy_costs(data, strides, cost),
            Method::Cut(cut) => cut.fill_costs(|run, index, out| {
                gather(out, data, run.start(row, column) + index * label, column, &cost)
            }),
        });
        self.invalidate();
    }
}
