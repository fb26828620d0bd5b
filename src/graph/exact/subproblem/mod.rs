//! A copy of what is left of the graph, in dense tables of integers, and the ways to make one.
//!
//! | Files | Job |
//! | --- | --- |
//! | `layout`, `header`, `scope`, `stack` | A subproblem in bytes, and the stack of them |
//! | `cost`, `scale` | Integer costs, and their unit |
//! | `extract` | Making one from the graph |
//! | `restrict`, `components`, `substitute` | Making one from another |
//! | `sweep`, `pairs` | Reparameterising one in place, and rounding |

pub(crate) mod components;
pub(crate) mod cost;
pub(crate) mod extract;
pub(crate) mod header;
pub(crate) mod layout;
pub(crate) mod pairs;
pub(crate) mod restrict;
pub(crate) mod scale;
pub(crate) mod scope;
pub(crate) mod stack;
pub(crate) mod substitute;
pub(crate) mod sweep;
#[cfg(test)]
pub(crate) mod testing;
