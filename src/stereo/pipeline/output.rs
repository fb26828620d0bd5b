//! Writes disparities, depths and points into the caller's arrays.

use super::check::ORIGIN;
use super::filter::Finished;
use crate::api::view::Plane;
use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{cast_mut, span_mut};
use crate::numeric::vector::copy;
use crate::stereo::spec::Spec;

/// The arrays that the caller wants filled, each with a value for every pixel of the left image.
#[derive(Debug, Default)]
#[must_use]
pub struct Outputs<'a> {
    disparity: Option<Plane<&'a mut [f32]>>,
    fixed_point: Option<Plane<&'a mut [i16]>>,
    labels: Option<Plane<&'a mut [u16]>>,
    confidence: Option<Plane<&'a mut [f32]>>,
    depth: Option<Plane<&'a mut [f32]>>,
    points: Option<Plane<&'a mut [f32]>>,
}

impl<'a> Outputs<'a> {
    /// None of them.
    pub fn new() -> Self {
        Self::default()
    }

    /// Disparities in pixels, to a sixteenth; `+inf` for no match.
    pub fn disparity(self, out: impl Into<Option<Plane<&'a mut [f32]>>>) -> Self {
        Self { disparity: out.into(), ..self }
    }

    /// Disparities as OpenCV has them: times 16, with `16 * (min_disparity - 1)` for no match.
    pub fn fixed_point(self, out: impl Into<Option<Plane<&'a mut [i16]>>>) -> Self {
        Self { fixed_point: out.into(), ..self }
    }

    /// The labels whose energy the report gives, before any check or filter. Label 0 is `min_disparity`.
    pub fn labels(self, out: impl Into<Option<Plane<&'a mut [u16]>>>) -> Self {
        Self { labels: out.into(), ..self }
    }

    /// By how much the best belief leads that of any label but its neighbours, from 1 to 255; 0 for no match.
    pub fn confidence(self, out: impl Into<Option<Plane<&'a mut [f32]>>>) -> Self {
        Self { confidence: out.into(), ..self }
    }

    /// Depths along the optical axis; NaN for no match, and `+inf` at or past infinity.
    pub fn depth(self, out: impl Into<Option<Plane<&'a mut [f32]>>>) -> Self {
        Self { depth: out.into(), ..self }
    }

    /// Three values for each pixel: right, down and forward of the left camera; NaN without a finite depth.
    pub fn points(self, out: impl Into<Option<Plane<&'a mut [f32]>>>) -> Self {
        Self { points: out.into(), ..self }
    }

    pub(crate) fn check(&self, spec: &Spec, rows: usize) -> Result<()> {
        fn check<T>(plane: &Option<Plane<&mut [T]>>, rows: usize, width: usize) -> Result<()> {
            plane.as_ref().map_or(Ok(()), |plane| plane.stride(rows, width).map(drop))
        }
        let has_camera = spec.camera.is_some() || (self.depth.is_none() && self.points.is_none());
        require(
            has_camera,
            ErrorKind::State,
            cause!("depths and points need the focal length and the baseline"),
        )?;
        for floats in [&self.disparity, &self.confidence, &self.depth] {
            check(floats, rows, spec.width)?;
        }
        check(&self.fixed_point, rows, spec.width)?;
        check(&self.labels, rows, spec.width)?;
        check(&self.points, rows, 3 * spec.width)
    }

    /// Writes row `y` of the frame into row `index` of the arrays, which have been checked.
    pub(crate) fn write(&mut self, spec: &Spec, index: usize, y: usize, found: Finished) {
        fn row<'b, T>(plane: &'b mut Option<Plane<&mut [T]>>, index: usize, width: usize) -> &'b mut [T] {
            let Some(plane) = plane else { return &mut [] };
            let stride = plane.stride(1, width).or_broken();
            span_mut(plane.data, index * stride, width)
        }
        spec.run(
            #[inline(always)]
            || {
                // Values from outside would be read again after each store, and no loop would vectorise.
                let (width, origin) = (spec.width, 16 * spec.min_disparity - i32::from(ORIGIN));
                let pixels = |kept: u16| {
                    if kept == 0 { f32::INFINITY } else { (i32::from(kept) + origin) as f32 / 16.0 }
                };
                for (out, &kept) in row(&mut self.disparity, index, width).iter_mut().zip(found.disparities) {
                    *out = pixels(kept);
                }
                for (out, &kept) in row(&mut self.fixed_point, index, width).iter_mut().zip(found.disparities)
                {
                    *out = (i32::from(kept) + origin) as i16;
                }
                copy(row(&mut self.labels, index, width), found.labels);
                let margins = found.margins.iter().zip(found.disparities);
                for (out, (&margin, &kept)) in row(&mut self.confidence, index, width).iter_mut().zip(margins)
                {
                    *out = if kept == 0 { 0 } else { margin.max(1) }.into();
                }
                let Some(camera) = spec.camera else { return };
                for (out, &kept) in row(&mut self.depth, index, width).iter_mut().zip(found.disparities) {
                    *out = camera.depth(pixels(kept));
                }
                let centre =
                    camera.centre.unwrap_or([(width - 1) as f32 / 2.0, (spec.height - 1) as f32 / 2.0]);
                let points: &mut [[f32; 3]] = cast_mut(row(&mut self.points, index, 3 * width));
                for (x, (out, &kept)) in (0u16..=u16::MAX).zip(points.iter_mut().zip(found.disparities)) {
                    let depth = camera.depth(pixels(kept));
                    let scale = depth / camera.focal_length;
                    let point = [(f32::from(x) - centre[0]) * scale, (y as f32 - centre[1]) * scale, depth];
                    *out = if depth.is_finite() { point } else { [f32::NAN; 3] };
                }
            },
        );
    }
}
