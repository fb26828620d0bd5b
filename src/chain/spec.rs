//! What a chain is before any frame, and the checks on its costs.

use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

/// The most labels that a chain can have.
pub(crate) const MAX_LABELS: usize = 1 << 15;

/// The most frames that [`decode`](super::decode) takes. A [`Stream`](super::Stream) has no limit.
pub(crate) const MAX_FRAMES: usize = 1 << 26;

/// The costs that all frames share. They are borrowed, so they can stay in flash.
///
/// Any cost may be `+inf`, which forbids. A finite one is at most 1e30 in size, or 1e290 in `f64`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec<'a, T> {
    /// The number of labels, from 1 to 32,768.
    pub labels: usize,
    /// `transitions[a * labels + b]` is the cost of label `a` followed by label `b`.
    pub transitions: &'a [T],
    /// A further cost for each label in the first frame.
    pub start: Option<&'a [T]>,
}

impl<'a, T> Spec<'a, T> {
    /// A chain that may start with any label.
    pub const fn new(labels: usize, transitions: &'a [T]) -> Self {
        Self { labels, transitions, start: None }
    }

    /// The same chain with these costs for its first label.
    #[must_use]
    pub const fn start(self, start: &'a [T]) -> Self {
        Self { start: Some(start), ..self }
    }
}

impl<T: Real> Spec<'_, T> {
    pub(super) fn check_size(&self) -> Result<()> {
        require(
            (1..=MAX_LABELS).contains(&self.labels),
            ErrorKind::Size,
            cause!("a chain has 1 to 32768 labels"),
        )
    }

    pub(super) fn check(&self) -> Result<()> {
        self.check_size()?;
        check_costs(
            self.transitions,
            self.labels * self.labels,
            cause!("the transitions are not labels x labels"),
        )?;
        self.start.map_or(Ok(()), |start| check_costs(start, self.labels, NOT_A_FRAME))
    }

    /// Writes what each label costs before the first frame.
    pub(super) fn open(&self, scores: &mut [T]) {
        scores.fill(T::ZERO);
        copy(scores, self.start.unwrap_or_default());
    }

    pub(super) fn transition(&self, from: u16, to: u16) -> T {
        let index = usize::from(from) * self.labels + usize::from(to);
        self.transitions.at(index)
    }
}

pub(super) const NOT_A_FRAME: &core::ffi::CStr = cause!("each label needs one cost");

/// Refuses an array that does not have `length` valid costs.
#[inline(never)]
pub(super) fn check_costs<T: Real>(
    costs: &[T],
    length: usize,
    miscounted: &'static core::ffi::CStr,
) -> Result<()> {
    if costs.len() != length {
        return Err(Error::new(ErrorKind::Buffer, miscounted).needing(length));
    }
    match costs.iter().enumerate().find(|&(_, &cost)| !(cost.abs() <= T::MAX_COST || cost == T::INFINITY)) {
        None => Ok(()),
        Some((index, cost)) if cost.is_nan() => {
            Err(Error::new(ErrorKind::NotANumber, cause!("a cost is NaN")).at(index))
        }
        Some((index, _)) => {
            Err(Error::new(ErrorKind::Argument, cause!("a cost is -inf or too large; +inf forbids"))
                .at(index))
        }
    }
}

/// The first `length` elements of the caller's array for labels.
pub(super) fn output(labels: &mut [u16], length: usize) -> Result<&mut [u16]> {
    labels
        .get_mut(..length)
        .ok_or(Error::new(ErrorKind::Buffer, cause!("the labels are too short")).needing(length))
}
