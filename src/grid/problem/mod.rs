//! The energy as the caller states it, and its fixed-point form. Nothing here knows how cells are stored.
//!
//! | File | Job |
//! | --- | --- |
//! | `spec`, `check` | The size and the options, and the checks on the caller's arrays |
//! | `neighbours`, `lattice` | Which cells are joined, in raster order |
//! | `cost`, `score` | The types of unary costs, and of a network's scores |
//! | `pair`, `guide` | The pairwise cost before any rounding, and edge weights from an image |
//! | `message`, `format` | The integer types of messages and flows, and the choice of their unit |

pub(super) mod check;
pub(super) mod cost;
pub(super) mod format;
pub(super) mod guide;
pub(super) mod lattice;
pub(super) mod message;
pub(super) mod neighbours;
pub(super) mod pair;
pub(super) mod score;
pub(super) mod spec;
