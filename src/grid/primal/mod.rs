//! Finds labellings, and keeps the best.
//!
//! | File | Job |
//! | --- | --- |
//! | `decode` | Rounds the beliefs to labels during a sweep |
//! | `fuse` | Fusion moves between two labellings |
//! | `repair` | Completes a labelling after an early stop |
//! | `evaluate` | The cost of a labelling |
//! | `incumbent` | The best labelling so far |

pub(super) mod decode;
pub(super) mod evaluate;
pub(super) mod fuse;
pub(super) mod incumbent;
pub(super) mod repair;
