//! TRW-S: sweeps that pass messages, and so raise the bound.
//!
//! | File | Job |
//! | --- | --- |
//! | `kernel` | Splits beliefs between rows and columns, which is why the bound holds |
//! | `send` | The message across an edge, for each kind of pair cost |
//! | `quadratic`, `parabolas`, `table` | The kinds that take more than a pass or two over the labels |
//! | `strip` | The inner loop, along one strip |
//! | `further` | Its share for diagonal neighbours and those in other slices |
//! | `momentum` | Moves messages on in the direction of their last change |
//! | `wavefront` | What that loop carries from step to step |
//! | `state` | The messages, and a sweep that can stop and resume |
//! | `threads` | Several bands at once |

pub(super) mod further;
pub(super) mod kernel;
pub(super) mod momentum;
pub(super) mod parabolas;
pub(super) mod quadratic;
pub(super) mod send;
pub(super) mod state;
pub(super) mod strip;
pub(super) mod table;
#[cfg(feature = "std")]
pub(super) mod threads;
pub(super) mod wavefront;
