//! The methods. Each adds a cut and chooses the next point, given the shared state and its own.
//! A new one is a file here, and a constant in `method`.
//!
//! | File | Job |
//! | --- | --- |
//! | `kelley`, `level`, `proximal`, `bmrm` | One method each |
//! | `method` | The table of their functions, and what each requires of a spec |

pub(super) mod bmrm;
pub(super) mod kelley;
pub(super) mod level;
pub(super) mod method;
pub(super) mod proximal;
