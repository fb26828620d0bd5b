//! Minimum cuts, which choose between two labels for each variable of a graph of edges. They work in the
//! spare memory, in the integers of the exact methods.
//!
//! | File | Job |
//! | --- | --- |
//! | `terms` | An edge's four costs, as capacities |
//! | `cut` | Making the network, finding its cut, and reading the labels |
//! | `binary` | The optimum of a submodular graph with two labels |
//! | `moves`, `margins` | Fusion and expansion, for more labels; and the labels that are worth a move |

pub(crate) mod binary;
mod cut;
mod margins;
pub(crate) mod moves;
mod terms;
