//! What a chain is before any frame.

use super::costs::{START, check_costs, check_length, least_marked};
use super::step::{Layout, Step};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// The most labels that a chain can have.
pub(crate) const MAX_LABELS: usize = 1 << 15;

/// The most frames that [`decode`](super::decode) takes. A [`Stream`](super::Stream) has no limit.
pub(crate) const MAX_FRAMES: usize = 1 << 26;

/// A chain without its frames' costs. The arrays are borrowed, so they can stay in flash.
///
/// Any cost may be `+inf`, which forbids. A finite one is at most 1e30 in size, or 1e290 in `f64`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec<'a, T> {
    /// The most labels that a frame has, from 1 to 32,768.
    pub labels: usize,
    /// The costs of one label followed by another: one table, or one for each step, end to end.
    pub transitions: &'a [T],
    /// A further cost for each label in the first frame. There are `labels` of them.
    pub start: Option<&'a [T]>,
    /// How a table of transitions is stored.
    pub layout: Layout<'a>,
    /// Whether each step from a frame to the next has its own table. A stream or a filter then gets
    /// that with the frame, and reads only `labels` and `start` here.
    pub per_step: bool,
    /// The number of labels in each frame, if that varies. It needs `per_step`.
    pub candidates: Option<&'a [u16]>,
    /// The number of pairs in each step, if the tables are sparse and `per_step`.
    pub entries: &'a [u32],
}

impl<'a, T> Spec<'a, T> {
    /// A chain whose steps share one dense table, and that may start with any label.
    pub const fn new(labels: usize, transitions: &'a [T]) -> Self {
        let layout = Layout::Dense;
        Self { labels, transitions, start: None, layout, per_step: false, candidates: None, entries: &[] }
    }

    /// A chain with a table for each step.
    pub const fn per_step(labels: usize, transitions: &'a [T]) -> Self {
        Self { per_step: true, ..Self::new(labels, transitions) }
    }

    /// The same chain with these costs for its first label.
    #[must_use]
    pub const fn start(self, start: &'a [T]) -> Self {
        Self { start: Some(start), ..self }
    }

    /// The same chain with its tables stored thus.
    #[must_use]
    pub const fn layout(self, layout: Layout<'a>) -> Self {
        Self { layout, ..self }
    }

    /// The same chain with so many labels in each frame.
    #[must_use]
    pub const fn candidates(self, candidates: &'a [u16]) -> Self {
        Self { candidates: Some(candidates), ..self }
    }

    /// The same chain with so many pairs in each step.
    #[must_use]
    pub const fn entries(self, entries: &'a [u32]) -> Self {
        Self { entries, ..self }
    }
}

pub(super) const NOT_A_FRAME: &core::ffi::CStr = cause!("each label needs one cost");
pub(super) const TOO_MANY_LABELS: Error =
    Error::new(ErrorKind::Size, cause!("a frame has more labels than the spec"));
/// Callers tell this from the other `Argument` errors of a push by its lack of an index.
pub(super) const UNREACHABLE: Error = Error::new(ErrorKind::Argument, cause!("no path reaches this frame"));

impl<'a, T: Real> Spec<'a, T> {
    pub(super) fn check_size(&self) -> Result<()> {
        require(
            (1..=MAX_LABELS).contains(&self.labels),
            ErrorKind::Size,
            cause!("a chain has 1 to 32768 labels"),
        )
    }

    /// Checks what all frames share, and returns the least of the shared transitions.
    pub(super) fn check(&self) -> Result<T> {
        self.check_size()?;
        if let Some(start) = self.start {
            check_length(start.len(), self.labels, NOT_A_FRAME)?;
            check_costs(start, START)?;
        }
        if self.per_step {
            return Ok(T::ZERO);
        }
        require(self.candidates.is_none(), ErrorKind::Argument, cause!("candidates need per_step"))?;
        self.shared().check()
    }

    /// The table of every step, unless the chain is `per_step`.
    #[inline(always)]
    pub(super) fn shared(&self) -> Step<'a, T> {
        Step::new(self.labels, self.labels, self.transitions, self.layout)
    }

    /// The step to a frame that is pushed with the shared table.
    pub(super) fn shared_step(&self, costs: &[T]) -> Result<Step<'a, T>> {
        require(!self.per_step, ErrorKind::State, cause!("the spec is per_step, so call push_step"))?;
        check_length(costs.len(), self.labels, NOT_A_FRAME).map(|()| self.shared())
    }

    /// Checks the step to a frame that is pushed with its own table, and returns the table's least cost.
    /// A step with no rows leads to the first frame, and its table is not read.
    #[inline(always)]
    pub(super) fn check_own_step(&self, step: &Step<T>) -> Result<T> {
        require(self.per_step, ErrorKind::State, cause!("the spec is not per_step, so call push"))?;
        if step.columns > self.labels {
            return Err(TOO_MANY_LABELS);
        }
        if step.rows == 0 { Ok(T::ZERO) } else { step.check() }
    }

    #[inline(always)]
    pub(super) fn start_cost(&self, label: u16) -> T {
        self.start.map_or(T::ZERO, |start| start.at(label.into()))
    }

    /// What to take off the start, given the first frame's `costs`: the start of the cheapest label, unless it is
    /// no larger than `small`. The least of the start might belong to a label that the frame rules out.
    #[inline(never)]
    pub(super) fn start_offset(&self, costs: &[T], small: T) -> T {
        let (shared, mut least, mut offset) = (least_marked(costs), T::INFINITY, T::ZERO);
        for (&start, &cost) in self.start.unwrap_or_default().iter().zip(costs) {
            if start + (cost - shared) < least {
                (least, offset) = (start + (cost - shared), start);
            }
        }
        if offset.abs() > small { offset } else { T::ZERO }
    }

    /// Writes what each label costs before the first frame, less `offset`.
    #[inline(never)]
    pub(super) fn open(&self, offset: T, scores: &mut [T]) {
        scores.fill(T::ZERO);
        for (score, &start) in scores.iter_mut().zip(self.start.unwrap_or_default()) {
            *score = start - offset;
        }
    }
}

/// The first `length` elements of the caller's array for labels.
pub(super) fn output(labels: &mut [u16], length: usize) -> Result<&mut [u16]> {
    labels
        .get_mut(..length)
        .ok_or(Error::new(ErrorKind::Buffer, cause!("the labels are too short")).needing(length))
}
