//! What a bundle problem is before any cut: its size, its domain and its penalty.

/// The most cuts that a store can hold.
pub(crate) const MAX_CAPACITY: usize = 1 << 15;

/// Where the point may lie.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Domain<'a, T> {
    /// Anywhere.
    Unconstrained,
    /// Between bounds, which may be infinite or equal. They are copied.
    Box {
        /// The lower bounds.
        lower: &'a [T],
        /// The upper bounds.
        upper: &'a [T],
    },
    /// Not negative, with a sum of 1.
    Simplex,
}

/// What BMRM adds, times `lambda`, to the oracle's function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Penalty {
    /// `|x|^2 / 2`
    SquaredNorm,
    /// `sum of x ln x`, on the simplex.
    Entropy,
}

/// How BMRM moves from its best point toward the minimiser of its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineSearch {
    /// All the way: plain BMRM.
    None,
    /// As far as a few calls to the oracle show to be good. Each of them adds its cut.
    Oracle,
    /// As far as the caller's exact search says; see [`Question::Search`](super::Question::Search).
    Caller,
}

/// Everything about a bundle that is fixed at set-up.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec<'a, T> {
    /// The number of variables.
    pub dimension: usize,
    /// The most cuts to keep, from 2 to 32,768. Kelley's method needs `dimension + 2`.
    pub capacity: usize,
    /// Where the point may lie. Kelley's and the level method need a simplex or a finite box.
    pub domain: Domain<'a, T>,
    /// The first point, which is moved into the domain. `None` is 0, or the middle of the simplex.
    pub start: Option<&'a [T]>,
    /// For BMRM, the penalty.
    pub penalty: Penalty,
    /// For BMRM, the positive weight of the penalty.
    pub lambda: f64,
    /// For BMRM with the squared norm, the line search.
    pub line_search: LineSearch,
    /// Takes replies that contradict earlier ones, which are otherwise refused.
    pub inexact_oracle: bool,
    /// The positive size of a typical change in each variable. Only their ratios matter, and `None` has them
    /// estimated. The proximal and the level method use them, except on the simplex.
    pub scales: Option<&'a [T]>,
    /// How many numbers follow the subgradient in each reply, for [`recover`](super::Bundle::recover).
    pub payload: usize,
}

impl<'a, T> Spec<'a, T> {
    /// An unconstrained problem, started from 0, whose cuts are checked.
    pub const fn new(dimension: usize, capacity: usize) -> Self {
        Self {
            dimension,
            capacity,
            domain: Domain::Unconstrained,
            start: None,
            penalty: Penalty::SquaredNorm,
            lambda: 1.0,
            line_search: LineSearch::None,
            inexact_oracle: false,
            scales: None,
            payload: 0,
        }
    }

    /// The same problem over `domain`.
    #[must_use]
    pub const fn within(self, domain: Domain<'a, T>) -> Self {
        Self { domain, ..self }
    }

    /// The same problem, started from `start`.
    #[must_use]
    pub const fn start(self, start: &'a [T]) -> Self {
        Self { start: Some(start), ..self }
    }

    /// The same problem, whose variables have these `scales`.
    #[must_use]
    pub const fn scales(self, scales: &'a [T]) -> Self {
        Self { scales: Some(scales), ..self }
    }

    /// The same problem, each of whose cuts carries `payload` numbers.
    #[must_use]
    pub const fn payload(self, payload: usize) -> Self {
        Self { payload, ..self }
    }

    /// The same problem with this penalty and weight.
    #[must_use]
    pub const fn penalty(self, penalty: Penalty, lambda: f64) -> Self {
        Self { penalty, lambda, ..self }
    }
}
