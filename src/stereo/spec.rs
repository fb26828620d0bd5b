//! What is fixed when a matcher is set up.

use super::camera::Camera;
use crate::error::{ErrorKind, Result, cause, require};
use crate::grid::{BYTE_RANGE, MAX_CELLS, Smoothness};
use crate::numeric::simd::{HAS_VECTORS, Instructions, padded_rows};

/// The most disparities that can be searched.
pub(crate) const MAX_LABELS: usize = 2000;
/// No disparity is further than this from 0, so that `i16` holds it with four fraction bits.
pub(crate) const MAX_DISPARITY: i32 = 2046;
/// The widest image.
pub(crate) const MAX_WIDTH: usize = 32768;
const MAX_SPECKLE_SIZE: usize = 10_000;

/// The size of the images, the search range and the options. The defaults suit every scene.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec {
    /// Pixels in a row, at most 32,768.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// 1 or 2 for grey, 3 or 4 for colour in either order; 1 by default. A second or fourth is not read.
    pub channels: usize,
    /// How many disparities are searched, at most 2,000 and the width.
    pub labels: usize,
    /// The first of them; 0 by default. Left (x, y) at disparity `d` matches right (x - d, y).
    pub min_disparity: i32,
    /// The rows of the window; 32 by default. Fewer take less memory, and err a little more.
    pub window: usize,
    /// The cost of a step of one disparity where the image has no contrast; 20 by default. Across contrast
    /// it is a half or a quarter of that, rounded down.
    pub weight: u32,
    /// The step past which that cost stops rising; 3 by default. `weight * truncate` is at most 63.
    pub truncate: u32,
    /// A pixel has no match unless its best belief leads that of any label but its neighbours by this many
    /// percent of what its cost is above a good match's; 150 by default. 0 turns the test off.
    pub uniqueness: u32,
    /// Patches of at most this many pixels that stand apart have no match; 100 by default, and at most
    /// 10,000. 0 turns the filter off.
    pub speckle_size: usize,
    /// Needed for depths and points.
    pub camera: Option<Camera>,
    /// The vector instructions; `None` takes the fastest.
    pub instructions: Option<Instructions>,
}

impl Spec {
    /// Grey images, searched over the disparities 0 to `labels - 1`.
    pub const fn new(width: usize, height: usize, labels: usize) -> Self {
        Self {
            width,
            height,
            channels: 1,
            labels,
            min_disparity: 0,
            window: 32,
            weight: 20,
            truncate: 3,
            uniqueness: 150,
            speckle_size: 100,
            camera: None,
            instructions: None,
        }
    }

    /// The same with a window of so many rows.
    #[must_use]
    pub const fn window(self, window: usize) -> Self {
        Self { window, ..self }
    }

    /// The same with the largest of its own window, 16 rows and 4 for which [`Stereo::max_bytes`](super::Stereo::max_bytes) is within
    /// `bytes`. Other windows pad to the size of a larger one. If none fits, it has the smallest.
    #[must_use]
    pub fn fitting(self, bytes: usize) -> Self {
        let [own, middle, smallest] = [usize::MAX, 16, 4].map(|rows| self.window(rows.min(self.window)));
        [own, middle].into_iter().find(|spec| spec.max_bytes() <= bytes).unwrap_or(smallest)
    }

    /// The same with these pair costs, if they are whole, Potts or linear, and at most 63.
    pub fn smooth(self, smoothness: Smoothness, weight: f64) -> Option<Self> {
        let truncate = match smoothness {
            Smoothness::Potts => 1.0,
            Smoothness::Linear { truncate } => truncate,
            _ => return None,
        };
        let smooth = Self { weight: weight as u32, truncate: truncate as u32, ..self };
        (f64::from(smooth.weight) == weight && f64::from(smooth.truncate) == truncate && smooth.fits_bytes())
            .then_some(smooth)
    }

    fn fits_bytes(&self) -> bool {
        self.weight.max(1).saturating_mul(self.truncate.max(1)) <= BYTE_RANGE.into()
    }

    /// The same with its window cut to the image, and its instructions chosen.
    pub(super) fn checked(&self) -> Result<Self> {
        let Self { width, height, labels, min_disparity, .. } = *self;
        let (size, argument) = (ErrorKind::Size, ErrorKind::Argument);
        require(width > 0 && height > 0, size, cause!("the width and height must be at least 1"))?;
        let fits = width <= MAX_WIDTH && width.saturating_mul(height) <= MAX_CELLS;
        require(fits, size, cause!("an image has at most 32768 columns and 2^30 pixels"))?;
        require((1..=4).contains(&self.channels), size, cause!("an image has 1 to 4 channels"))?;
        require((1..=MAX_LABELS).contains(&labels), size, cause!("a search has 1 to 2000 disparities"))?;
        let reach =
            min_disparity.unsigned_abs().max(min_disparity.saturating_add(labels as i32 - 1).unsigned_abs());
        require(labels <= width, size, cause!("the range of disparities is wider than the image"))?;
        require(
            (reach as usize) < width,
            size,
            cause!("the range of disparities reaches past the image's width"),
        )?;
        require(reach <= MAX_DISPARITY as u32, size, cause!("disparities lie within -2046 to 2046"))?;
        require(self.window > 0, size, cause!("a window has at least 1 row"))?;
        require(self.fits_bytes(), argument, cause!("weight times truncate is at most 63"))?;
        require(self.uniqueness <= 10_000, argument, cause!("the uniqueness is at most 10000 percent"))?;
        require(self.speckle_size <= MAX_SPECKLE_SIZE, size, cause!("a speckle has at most 10000 pixels"))?;
        if let Some(camera) = &self.camera {
            camera.check()?;
        }
        let instructions = Some(self.instructions.unwrap_or_else(Instructions::detect));
        Ok(Self { window: self.window.min(height), instructions, ..*self })
    }

    /// Runs a kernel with the instructions that [`Self::checked`] chose.
    #[inline(always)]
    pub(super) fn run<R>(&self, kernel: impl FnOnce() -> R) -> R {
        self.chosen_instructions().run(kernel)
    }

    #[inline(always)]
    pub(super) fn chosen_instructions(&self) -> Instructions {
        self.instructions.unwrap_or(Instructions::BASELINE)
    }

    /// See [`Stereo::max_bytes`](super::Stereo::max_bytes).
    pub(super) const fn max_bytes(&self) -> usize {
        // The sum cannot overflow in 128 bits, and a spec past the address space gets all of it.
        let (width, labels) = (self.width as u32 as u128, self.labels as u32 as u128);
        let rows = padded_rows(if self.window < MAX_CELLS { self.window } else { MAX_CELLS }) as u128;
        let skew = if HAS_VECTORS && rows > 4 { 40 } else { 12 };
        let bytes = rows * (width + skew) * (3 * labels + 36)
            + width * (2 * labels + 176)
            + 4 * self.speckle_size as u128
            + 3696;
        if bytes < usize::MAX as u128 { bytes as usize } else { usize::MAX }
    }
}
