//! The matcher's energy for a whole [`Grid`](crate::grid::Grid), which can close the gap, and that grid's
//! labels as disparities.

use super::solver::Stereo;
use super::spec::Spec;
use crate::api::budget::Budget;
use crate::api::view::{Plane, Volume};
use crate::error::{Error, ErrorKind, Result, cause};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{cast, span, span_mut};
use crate::numeric::simd::{Bytes, ForBytes, MAX_LANES};
use crate::numeric::vector::copy;
use crate::stereo::pipeline::cost::{OUTSIDE, cost, planes, slope};
use crate::stereo::pipeline::features::{EDGES, Pair, REACH, Sample};
use crate::stereo::pipeline::output::Outputs;

/// Writes a row's costs from the features of the left and right images.
struct WriteCosts(fn(&Spec, [&[u32]; 2], &mut [u8]));

impl ForBytes for WriteCosts {
    fn of<B: Bytes>() -> Self {
        Self(|spec, [left, right], out| {
            B::run(
                spec.chosen_instructions(),
                #[inline(always)]
                || {
                    for (x, (&feature, out)) in
                        left.iter().zip(out.chunks_exact_mut(spec.labels.max(1))).enumerate()
                    {
                        let left = feature.to_le_bytes().map(B::splat);
                        let mut column = x.wrapping_sub(spec.min_disparity as usize);
                        for out in out.chunks_mut(B::LANES) {
                            let mut features = [0; MAX_LANES];
                            for (lane, feature) in features.iter_mut().enumerate().take(B::LANES) {
                                *feature =
                                    right.get(column.wrapping_sub(lane)).map_or(OUTSIDE, |&found| found);
                            }
                            let features =
                                bytemuck::try_pod_read_unaligned(cast(span(&features, 0, B::LANES)));
                            copy(
                                out,
                                cost(&left, &planes(features.or_fault().unwrap_or([B::zeroed(); 4]))).lanes(),
                            );
                            column = column.wrapping_sub(B::LANES);
                        }
                    }
                },
            );
        })
    }
}

impl Stereo<'_> {
    /// Writes a frame's energy as a grid takes it: height x width x labels `costs` with no padding, and
    /// the weights of the edges to the `right` and `down`, which are 1, a half or a quarter. It drops any
    /// frame that was being pushed.
    pub fn write_energy<S: Sample>(
        &mut self,
        images: [Volume<S>; 2],
        costs: &mut [u8],
        mut weights: [Plane<&mut [f32]>; 2],
    ) -> Result<()> {
        let (spec, features) = (&self.spec, &mut self.matcher.features);
        let Spec { width, height, labels, .. } = *spec;
        let images = Pair::new(images, spec, height)?;
        Volume::packed(costs).strides(height, width, labels)?;
        let strides = [weights[0].stride(height, width)?, weights[1].stride(height, width)?];
        let WriteCosts(write_costs) = spec.chosen_instructions().for_bytes(MAX_LANES);
        for read in 0..height + REACH {
            if read < height {
                features.read(spec, &images, read, read);
            }
            let Some(y) = read.checked_sub(REACH) else { continue };
            features.compute(spec, y);
            let out = span_mut(costs, y * width * labels, width * labels);
            write_costs(spec, [features.row(0, y), features.row(1, y)], out);
            for ((weights, stride), place) in weights.iter_mut().zip(strides).zip(EDGES[1]) {
                for (out, feature) in
                    span_mut(weights.data, y * stride, width).iter_mut().zip(features.row(0, y))
                {
                    *out = slope(4, feature >> place & 3) as f32 / 4.0;
                }
            }
        }
        self.reset();
        self.set_up.check()
    }

    /// Like [`solve`](Self::solve), with `labels` that the caller chose, as a whole grid does. The matcher's
    /// own beliefs give them their sub-pixel values and their confidence, and find those with no match.
    pub fn refine<S: Sample>(
        &mut self,
        images: [Volume<S>; 2],
        labels: Plane<&[u16]>,
        outputs: Outputs,
    ) -> Result<()> {
        let Spec { width, height, labels: count, .. } = self.spec;
        let (images, stride) = (Pair::new(images, &self.spec, height)?, labels.stride(height, width)?);
        for y in 0..height {
            if let Some(x) =
                span(labels.data, y * stride, width).iter().position(|&label| usize::from(label) >= count)
            {
                return Err(Error::new(ErrorKind::Argument, cause!("a label is outside the search range"))
                    .at(y * stride + x));
            }
        }
        self.solve_frame(&images, Some((labels.data, stride)), Budget::new(), outputs).map(drop)
    }
}
