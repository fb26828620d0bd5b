//! Methods that reach the optimum of the LP relaxation, where coordinate ascent may stop short.
//!
//! ```text
//! minimise  sum_i <cost_i, p_i> + sum_f <cost_f, q_f>   over distributions that agree on each member
//! ```
//!
//! Each works on its own copy of the messages, in the spare memory, and hands the graph those that
//! beat the graph's own. The graph finds their bound, so no arithmetic here can falsify one.
//!
//! | Files | Job |
//! | --- | --- |
//! | `drive`, `state`, `convergence` | The loop that the methods share, and when it ends |
//! | `steps`, `methods/` | What a method provides, and the methods |
//! | `memory`, `load` | Their arrays, and the start from the graph's messages |
//! | `terms`, `tuples` | Passes over the variables and factors, each as a table |
//! | `assess`, `repair`, `marginals` | Feasible marginals, and their cost |

pub(crate) mod assess;
pub(crate) mod convergence;
pub(crate) mod drive;
pub(crate) mod load;
pub(crate) mod marginals;
pub(crate) mod memory;
pub(crate) mod methods;
pub(crate) mod repair;
pub(crate) mod state;
pub(crate) mod steps;
pub(crate) mod terms;
pub(crate) mod tuples;
