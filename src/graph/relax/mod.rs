//! Methods that reach the optimum of the LP relaxation, where coordinate ascent may stop short.
//!
//! ```text
//! minimise  sum_i <cost_i, p_i> + sum_f <cost_f, q_f>   over distributions that agree on each member
//! ```
//!
//! Each works on its own copy of the messages, in the spare memory, and hands the graph those that
//! beat the graph's own. The graph finds their bound, so no arithmetic here can falsify one.

mod admm;
mod assess;
mod drive;
mod gradient;
mod judge;
mod load;
mod marginals;
mod memory;
mod queue;
mod soft;
mod star;
mod subgradient;
mod terms;
mod tuples;

pub use marginals::Marginals;
pub use tuples::MAX_TUPLES;

use super::method::Method;
use crate::numeric::real::Real;
use admm::Admm;
use gradient::Gradient;
use star::Star;
use subgradient::Subgradient;

/// The order in which [`Method::smooth`] updates the variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// Each in turn.
    Cyclic,
    /// At random; see [`Method::seeded`].
    Stochastic,
    /// The one that disagrees most with a factor.
    Greedy,
}

/// Methods of one family keep the same arrays, and find marginals in the same way.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Admm,
    Soft,
    Greedy,
    Subgradient,
}

impl Family {
    /// From the number of a method.
    const fn of(number: u8) -> Option<Self> {
        match number {
            16 | 17 => Some(Self::Admm),
            18..=21 => Some(Self::Soft),
            22 => Some(Self::Greedy),
            23 => Some(Self::Subgradient),
            _ => None,
        }
    }
}

/// A method holds plain functions, so each needs its own pair.
macro_rules! method {
    ($number:literal, $solver:expr) => {{
        const FAMILY: Family = Family::of($number).unwrap();
        Method::new(
            $number,
            |graph| graph.check_relaxation(FAMILY),
            |graph, meter| graph.relax(meter, FAMILY, &$solver),
        )
    }};
}

/// These need spare memory ([`Graph::spare_bytes`](super::Graph::spare_bytes)), and refuse a lean
/// graph and a factor of more than [`MAX_TUPLES`] tuples. They end as `Converged` when the LP is
/// solved to the budget's gap, and as `Stalled` when they cannot show that.
impl<T: Real> Method<T> {
    /// The alternating direction method of multipliers on the dual: the first choice for the LP.
    pub const ADLP: Self = method!(16, Admm::Dual);

    /// The alternating direction method of multipliers on the primal.
    pub const APLP: Self = method!(17, Admm::Primal);

    /// Star updates on the smoothed dual, with the schedule that is fastest on most models.
    pub const SMOOTH: Self = Self::smooth(Schedule::Cyclic);

    /// Accelerated gradient ascent on the smoothed dual. It stores nothing for each tuple.
    pub const FISTA: Self = method!(18, Gradient::Accelerated);

    /// [`Self::FISTA`] without its momentum.
    pub const GRADIENT: Self = method!(19, Gradient::Plain);

    /// Subgradient ascent, which is slow to become accurate.
    pub const SUBGRADIENT: Self = method!(23, Subgradient);

    /// Star updates on the smoothed dual. They store nothing for each tuple.
    pub const fn smooth(schedule: Schedule) -> Self {
        match schedule {
            Schedule::Cyclic => method!(20, Star(Schedule::Cyclic)),
            Schedule::Stochastic => method!(21, Star(Schedule::Stochastic)),
            Schedule::Greedy => method!(22, Star(Schedule::Greedy)),
        }
    }
}
