//! Dual cutting planes: raises the bound past that of the LP by adding clusters of zero cost.
//!
//! Algorithm 1.7 of Franc, Sonnenburg and Werner, "Cutting-plane methods in machine learning". A
//! cluster is a triangle, coupled to its three edges. A longer cycle is cut into triangles, with
//! chords of zero cost. A table over more variables is coupled to the pairs that it shares.
//!
//! It works on a copy of a subproblem, and hands back a bound, labellings and the labels it rules out.
//!
//! | Files | Job |
//! | --- | --- |
//! | `pool`, `passing` | The clusters, and message passing over them |
//! | `candidates`, `cycles` | Separation: short cycles, and long frustrated ones |
//! | `batches` | The loop of sweeps and new clusters |
//! | `alone` | The solver that `Method::tightened` runs |

pub(crate) mod alone;
pub(crate) mod batches;
pub(crate) mod candidates;
pub(crate) mod cycles;
pub(crate) mod passing;
pub(crate) mod pool;
