//! The dual of the LP relaxation.
//!
//! ```text
//! maximise  sum_i min (cost_i + sum_f message_fi)  +  sum_f min (cost_f - sum_i message_fi)
//! ```
//!
//! Any messages give a bound. They are finite on the labels that are left, and `-inf` on the rest.
//!
//! | Files | Job |
//! | --- | --- |
//! | `messages`, `scratch` | The state, and working rows |
//! | `visit`, `plan`, `choices`, `bound` | The step at one variable, which every bound comes from |
//! | `trws`, `coordinate` | The orders of those steps: TRW-S, diffusion, star updates and MPLP |
//! | `propagate`, `warm_start` | Arc consistency, and the start after a change |

pub(crate) mod bound;
pub(crate) mod choices;
pub(crate) mod coordinate;
pub(crate) mod messages;
pub(crate) mod plan;
pub(crate) mod propagate;
pub(crate) mod scratch;
pub(crate) mod trws;
pub(crate) mod visit;
pub(crate) mod warm_start;
