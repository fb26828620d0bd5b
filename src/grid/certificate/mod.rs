//! The objective, the bound and the status, whichever method solves.
//!
//! | File | Job |
//! | --- | --- |
//! | `energy`, `sum` | The cost of a labelling, added up from the caller's own numbers |
//! | `trivial_bounds` | The bounds that need no solving |
//! | `progress` | The bound, and the tests that end a solve |

pub(super) mod energy;
pub(super) mod progress;
pub(super) mod sum;
pub(super) mod trivial_bounds;
