//! Depth from a rectified stereo pair. Over whole disparities `d`, it minimises
//!
//! ```text
//! sum over pixels p of cost(p, d_p)  +  sum over edges pq of w_pq * min(|d_p - d_q|, truncate)
//! ```
//!
//! in a window of rows that moves down the image, with one iteration of TRW-S in 8-bit messages. The
//! cost compares census transforms (Zabih and Woodfill, "Non-parametric local transforms for computing
//! visual correspondence", 1994) and horizontal gradients, and `w_pq` is lower across contrast in the left
//! image. The beliefs then give sub-pixel values, and decide which pixels have no match.
//!
//! ```
//! use cutplane::stereo::{Outputs, Spec, Stereo};
//! use cutplane::{Budget, Plane, Volume};
//!
//! // The right camera sees a texture 5 pixels further left.
//! let texture = |x: usize, y: usize| ((x * x * 31 + y * y * 17 + x * y * 7) % 251) as u8;
//! let left: [u8; 64 * 24] = core::array::from_fn(|i| texture(i % 64, i / 64));
//! let right: [u8; 64 * 24] = core::array::from_fn(|i| texture(i % 64 + 5, i / 64));
//!
//! const SPEC: Spec = Spec::new(64, 24, 16);
//! let mut memory = vec![0; Stereo::bytes(&SPEC)?];
//! let mut stereo = Stereo::new(&SPEC, &mut memory)?;
//!
//! let mut disparity = [0.0; 64 * 24];
//! let outputs = Outputs::new().disparity(Plane::packed_mut(&mut disparity));
//! let report = stereo.solve([Volume::packed(&left), Volume::packed(&right)], Budget::new(), outputs)?;
//! assert!((disparity[12 * 64 + 32] - 5.0).abs() < 0.25 && report.bound <= report.objective);
//! # Ok::<(), cutplane::Error>(())
//! ```

// In the order that a row passes through them:
//
// | `features` | Census, gradient and edge contrast of each pixel                       |
// | `cost`     | The matching cost, and the features in the window's layout             |
// | `matcher`  | Sweeps a window, and keeps the beliefs around each pixel's best label  |
// | `check`    | The energy, sub-pixel values, and the tests that find no match         |
// | `filter`   | The median and speckle filters                                         |
// | `output`   | Disparities, depths and points in the caller's arrays                  |
//
// `frame` drives them over whole images, `threads` on several threads, and `energy` serves a whole grid.
mod check;
mod cost;
mod energy;
mod features;
mod filter;
mod frame;
mod matcher;
mod output;
#[cfg(feature = "std")]
mod scene;
mod score;
mod spec;
#[cfg(feature = "std")]
mod threads;

pub use features::Sample;
pub use output::{Camera, Outputs};
#[cfg(feature = "std")]
pub use scene::Scene;
pub use score::Score;
pub use spec::{MAX_DISPARITY, MAX_LABELS, MAX_WIDTH, Spec};

use crate::api::report::Report;
use crate::api::view::Volume;
use crate::error::{Result, cause};
use crate::grid::window::{self, Block};
use crate::memory::arena::Arena;
use features::REACH;
use filter::Filter;
use matcher::Matcher;

/// A stereo matcher in the caller's memory, which does not grow with the height of the images.
pub struct Stereo<'a> {
    spec: Spec,
    matcher: Matcher<'a>,
    /// The messages from the last committed row.
    seam: &'a mut [u8],
    filter: Filter<'a>,
    progress: Progress,
}

/// How far the frame has come.
#[derive(Clone, Copy, Default)]
struct Progress {
    pushed: usize,
    popped: usize,
    /// The last block that was solved.
    block: Block,
    /// For the committed rows, and so for the frame, since no term is below 0.
    bound: i64,
    objective: u64,
    work: u64,
}

impl Progress {
    fn add(&mut self, spec: &Spec, block: Block, bound: i64) {
        self.work += ((block.rows + block.committing) * spec.width) as u64 * spec.labels as u64;
        (self.block, self.bound) = (block, self.bound + bound);
    }

    fn report(&self, height: usize) -> Report {
        let objective = (self.popped == height).then_some(self.objective as f64);
        window::report(objective, self.bound as f64, 1, self.work)
    }
}

impl<'a> Stereo<'a> {
    /// The bytes of memory that `spec` needs, at any alignment.
    pub fn bytes(spec: &Spec) -> Result<usize> {
        let mut arena = Arena::measuring();
        Stereo::carve(spec, &mut arena)?;
        arena.needed()
    }

    /// Sets a matcher up in `memory`, whose content does not matter.
    pub fn new(spec: &Spec, memory: &'a mut [u8]) -> Result<Self> {
        let (bytes, mut arena) = (memory.len(), Arena::new(memory));
        let stereo = Self::carve(spec, &mut arena);
        if stereo.is_ok() {
            arena.require_room(bytes, cause!("the workspace is too small for this window"))?;
        }
        stereo
    }

    #[inline(never)]
    fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Result<Self> {
        let spec = spec.checked()?;
        let matcher = Matcher::carve(arena, &spec);
        let seam = matcher.shape().seam(arena);
        Ok(Self { spec, matcher, seam, filter: Filter::carve(arena, &spec), progress: Progress::default() })
    }

    /// Takes the next row of the left and right images, each 1 x width x channels. Once [`lag`](Self::lag)
    /// more rows have come, or the last has, a row is ready, and it must be popped before the next push.
    /// Some calls solve a window, and take much longer than the others.
    pub fn push<S: Sample>(&mut self, rows: [Volume<S>; 2]) -> Result<()> {
        window::require_room(self.progress.pushed, self.spec.height, self.is_ready())?;
        let rows = features::Pair::new(rows, &self.spec, 1)?;
        self.advance(&rows, 0, None, &mut |_| false);
        Ok(())
    }

    /// Writes the next row into `outputs`, which hold one row each, and returns its index, if it is ready.
    pub fn pop(&mut self, mut outputs: Outputs) -> Result<Option<usize>> {
        outputs.check(&self.spec, 1)?;
        if !self.is_ready() {
            return Ok(None);
        }
        let y = self.progress.popped;
        outputs.write(&self.spec, 0, y, self.filter.finished(y));
        self.progress.popped += 1;
        Ok(Some(y))
    }

    /// The rows between a row's push and its pop.
    pub fn lag(&self) -> usize {
        REACH + self.spec.window - 1 + self.filter.lag()
    }

    /// The energy of the labels, and a bound on the least energy. Until the last row is popped, the
    /// objective is infinite and the status is [`Limit`](crate::Status::Limit).
    pub fn report(&self) -> Report {
        self.progress.report(self.spec.height)
    }

    /// Starts another frame, for [`push`](Self::push).
    pub fn reset(&mut self) {
        self.progress = Progress::default();
    }

    fn is_ready(&self) -> bool {
        window::is_ready(self.progress.pushed, self.progress.popped, self.lag(), self.spec.height)
    }
}
