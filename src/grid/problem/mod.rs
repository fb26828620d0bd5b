//! The energy as the caller states it, and its fixed-point form. Nothing here knows how cells are stored.
//!
//! | File | Job |
//! | --- | --- |
//! | `spec`, `neighbours`, `check` | The size, the options and the edges, and the checks on the caller's arrays |
//! | `cost`, `pair` | The types of unary costs, and the pairwise cost before any rounding |
//! | `message`, `format` | The integer types of messages, and the choice of their unit |
//! | `energy`, `sum` | The cost of a labelling, added up from the caller's own numbers |

pub(super) mod check;
pub(super) mod cost;
pub(super) mod energy;
pub(super) mod format;
pub(super) mod message;
pub(super) mod neighbours;
pub(super) mod pair;
pub(super) mod spec;
pub(super) mod sum;
