//! Large-neighbourhood search: improves the best labelling by solving for some variables, with the rest held.
//!
//! | Files | Job |
//! | --- | --- |
//! | `adapt` | The size of the next neighbourhood, and whether to anneal it |
//! | `select` | Its variables |
//! | `attempt`, `anneal` | Solving it, by branch and bound or by simulated annealing |

pub(crate) mod adapt;
pub(crate) mod anneal;
pub(crate) mod attempt;
pub(crate) mod select;
