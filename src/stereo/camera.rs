//! The geometry that turns a disparity into a depth.

use crate::error::{ErrorKind, Result, cause, require};

/// The geometry of a rectified pair. A disparity `d` is at a depth of
/// `focal_length * baseline / (d + disparity_offset)`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Camera {
    /// In pixels.
    pub focal_length: f32,
    /// The distance between the cameras, in the unit that depths and points are to have.
    pub baseline: f32,
    /// The left camera's principal point, in pixels; `None` is the middle of the image.
    pub centre: Option<[f32; 2]>,
    /// The column of the right camera's principal point, less that of the left one's.
    pub disparity_offset: f32,
}

impl Camera {
    /// Two cameras whose principal points are in the middle of their images.
    pub const fn new(focal_length: f32, baseline: f32) -> Self {
        Self { focal_length, baseline, centre: None, disparity_offset: 0.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { focal_length, baseline, centre, disparity_offset } = *self;
        let is_positive = focal_length > 0.0 && baseline > 0.0 && (focal_length * baseline).is_normal();
        require(
            is_positive,
            ErrorKind::Argument,
            cause!("the focal length and the baseline must be finite and above 0"),
        )?;
        let [x, y] = centre.unwrap_or_default();
        require(
            (x + y + disparity_offset).is_finite(),
            ErrorKind::Argument,
            cause!("a principal point is not finite"),
        )
    }

    #[inline(always)]
    pub(super) fn depth(&self, disparity: f32) -> f32 {
        match disparity + self.disparity_offset {
            f32::INFINITY => f32::NAN,
            parallax if parallax > 0.0 => self.focal_length * self.baseline / parallax,
            _ => f32::INFINITY,
        }
    }
}
