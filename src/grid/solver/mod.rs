//! [`Grid`](grid::Grid), which checks what the caller gives, and hands it to max-flow or to message passing.
//!
//! | File | Job |
//! | --- | --- |
//! | `grid` | Its parts, the solve, and the calls between two frames |
//! | `setup` | Its size, and the choice of method |
//! | `costs`, `cells`, `edges` | The calls that give it costs, cells and labels, and edge weights |
//! | `widening` | Starts again with wider messages |

pub(super) mod cells;
pub(super) mod costs;
pub(super) mod edges;
pub(super) mod grid;
pub(super) mod setup;
#[cfg(feature = "std")]
pub(super) mod widening;
