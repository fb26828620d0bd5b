//! Projection onto a box with one linear constraint, in linear time and with no workspace.
//!
//! ```text
//! minimise 1/2 sum w_i (x_i - m_i)^2   with   l <= x <= u   and   low <= sum s_i x_i <= high
//! ```
//!
//! The answer is `x_i = clamp(m_i + multiplier * s_i / w_i, l_i, u_i)`, and `sum s_i x_i` rises with
//! the multiplier, piecewise linearly: see appendix B of "Lower bounds for BMRM and faster rates for
//! training SVMs". Newton's method finds the multiplier, and bisection stands behind it. [`simplex`],
//! [`l1_ball`] and [`trim`] are the same search on a cheaper sum.
//!
//! ```
//! use cutplane::Status;
//! use cutplane::project::{Options, Problem};
//!
//! let problem = Problem::equal_to(1.0).lower(0.0).upper(&[1.0, 0.25, 1.0]);
//! let mut answer = [0.0; 3];
//! let outcome = problem.project(&[0.5, 2.0, -1.0], &mut answer, Options::new())?;
//! assert_eq!((outcome.status, answer), (Status::Optimal, [0.75, 0.25, 0.0]));
//! # Ok::<(), cutplane::Error>(())
//! ```

// | `problem`, `check`   | The general problem, and the checks on it                     |
// | `search`, `bracket`  | The safeguarded Newton search for the multiplier              |
// | `sum`                | One pass over the entries, with a bounded rounding error      |
// | `entry`, `entries`   | The terms of the general problem, and the passes over them    |
// | `general`            | Solves the general problem                                    |
// | `threshold`, `short` | The simplex, the l1 ball and trimming, for many values or few |
mod bracket;
mod check;
mod entries;
mod entry;
mod general;
mod problem;
mod search;
mod short;
mod sum;
mod threshold;

pub use problem::{Active, Problem, Values};
pub use threshold::{l1_ball, simplex, trim};

use crate::api::report::Status;
use crate::error::{ErrorKind, Result, cause, require};
use crate::numeric::real::Real;
use crate::numeric::simd::Instructions;

/// How to search. No option changes the answer by more than rounding.
#[derive(Clone, Copy, Debug)]
pub struct Options<T> {
    start: Option<T>,
    newton_steps: u32,
    instructions: Instructions,
}

impl<T: Real> Options<T> {
    pub(crate) const NEWTON_STEPS: u32 = 32;

    /// A cold start, with the fastest instructions.
    pub fn new() -> Self {
        Self { start: None, newton_steps: Self::NEWTON_STEPS, instructions: Instructions::detect() }
    }

    /// Starts from the [`Outcome::multiplier`] of a similar problem. An infinite one is ignored.
    #[must_use]
    pub fn start(self, multiplier: T) -> Self {
        Self { start: Some(multiplier), ..self }
    }

    /// Turns to bisection after this many Newton steps; 32 by default.
    #[must_use]
    pub fn newton_steps(self, newton_steps: u32) -> Self {
        Self { newton_steps, ..self }
    }

    /// Runs with these instructions. The bits are the same.
    #[must_use]
    pub fn instructions(self, instructions: Instructions) -> Self {
        Self { instructions, ..self }
    }

    fn warm_start(&self) -> Result<Option<T>> {
        require(!self.start.is_some_and(T::is_nan), ErrorKind::NotANumber, cause!("the warm start is NaN"))?;
        Ok(self.start.filter(|start| start.is_finite()))
    }
}

impl<T: Real> Default for Options<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// How a projection ended. With any status, the answer is exactly inside the box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// - `Optimal`: the constraint holds to within `20 * EPSILON * sum |s_i x_i|`.
    /// - `Infeasible`: it is proved that the box misses the constraint. The answer is the corner
    ///   that comes nearest.
    /// - `Stalled`: the multiplier or the sum leaves the range of `T`. Rescale the problem.
    pub status: Status,
    /// The multiplier of the constraint, infinite if it cannot be met. For [`simplex`], [`l1_ball`]
    /// and [`trim`] it is the threshold, which is the same with the sign changed.
    pub multiplier: T,
    /// How many times the search read the whole input, not counting the write.
    pub passes: u32,
}
