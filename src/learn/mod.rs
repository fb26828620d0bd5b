//! Trains the models that the core runs. Every learner minimises `lambda * penalty + mean loss`
//! within a [`Budget`](crate::Budget), and its [`Report`](crate::Report) brackets the optimum.
//!
//! Each kind of model has a `train(data, spec, budget)`. Its `Data` borrows [`Rows`] and their `targets`.
//! The same data, spec and seed give the same bits at any thread count.

mod classes;
mod dense;
mod lend;
pub mod linear;
mod loss;
mod memory;
pub mod mkl;
mod record;
mod rounding;
mod row;
mod rows;
mod scaling;
mod shuffle;
pub mod structured;
mod table;
mod team;
mod watch;

pub use classes::{ClassWeights, MAX_CLASSES};
pub use loss::Loss;
pub(crate) use memory::is_available;
pub use record::{DEFAULT_GAP, Trained};
pub(crate) use rounding::Affine;
pub use row::{Row, Values};
pub use rows::{MAX_FEATURES, MAX_VALUE, Rows};
pub use scaling::Scaling;
pub(crate) use table::Stored;
pub use table::Table;
pub(crate) use team::Team;

use self::memory::require_memory;
use self::watch::Watch;
use crate::error::{ErrorKind, Result, require};

/// The memory that training may use beyond the data, unless it is told otherwise.
pub const DEFAULT_MEMORY: usize = 1 << 30;
/// The least weight of a penalty.
pub const MIN_LAMBDA: f64 = 1e-30;
/// The largest weight of a penalty.
pub const MAX_LAMBDA: f64 = 1e30;

fn check_lambda(lambda: f64) -> Result<()> {
    require(
        (MIN_LAMBDA..=MAX_LAMBDA).contains(&lambda),
        ErrorKind::Argument,
        c"lambda must lie from 1e-30 to 1e30",
    )
}

/// Safely above the norm of the optimal weights under `lambda |w|^2 / 2`, since their penalty alone is at
/// most the `objective` of any model.
fn radius(objective: f64, lambda: f64) -> f64 {
    1.001 * (2.0 * objective / lambda).sqrt()
}
