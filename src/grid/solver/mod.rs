//! [`Grid`](grid::Grid), which owns a model, a sweep and an incumbent, and drives them.
//!
//! | File | Job |
//! | --- | --- |
//! | `grid` | Its parts, and the calls between two frames |
//! | `setup`, `memory`, `routines` | Its size, its arrays, and the code for its types |
//! | `input` | The calls that give it costs, cells and edge weights |
//! | `solve` | The loop of sweeps and fusion moves |
//! | `trivial_bounds`, `progress` | The bound, and the tests that end a solve |
//! | `widening` | Starts again with wider messages |

pub(super) mod grid;
pub(super) mod input;
pub(super) mod memory;
pub(super) mod progress;
pub(super) mod routines;
pub(super) mod setup;
pub(super) mod solve;
pub(super) mod trivial_bounds;
#[cfg(feature = "std")]
pub(super) mod widening;
