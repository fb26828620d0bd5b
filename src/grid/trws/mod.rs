//! Any labels and pairs, by message passing: [`Trws`] owns a model, a sweep and an incumbent, and drives them.
//!
//! | File | Job |
//! | --- | --- |
//! | `state` | Its parts, and the calls that change its problem |
//! | `memory`, `routines` | Its arrays, and the code for its types |
//! | `trivial_bounds` | The first bound, from one pass over the cells |
//! | `solve` | The loop of sweeps and fusion moves |

mod memory;
mod routines;
mod solve;
mod state;
mod trivial_bounds;

pub(super) use memory::Arrays;
pub(super) use routines::Routines;
pub(super) use state::Trws;
