//! The master problems, which propose the next point and the weights of the cuts.
//!
//! | File | Job |
//! | --- | --- |
//! | `stabilised` | The highest cut plus a quadratic or the entropy, solved in the dual |
//! | `active_set`, `cholesky` | The quadratic program over the simplex that it calls |
//! | `metric` | The scales of the variables in that quadratic, given or estimated |
//! | `tableau` | The linear program of Kelley's method |
//! | `poll` | Stopping between two steps |

pub(super) mod active_set;
pub(super) mod cholesky;
pub(super) mod metric;
pub(super) mod poll;
pub(super) mod stabilised;
pub(super) mod tableau;
