//! What the kinds of model share for loss-augmented inference.
//!
//! | File | Holds |
//! | --- | --- |
//! | `structure` | The trait that each kind implements |
//! | `cut` | What inference returns |
//! | `unaries` | The costs of the labels, from the weights and the features |
//! | `factor_graph`, `marginals` | One example as a graph for the core's solvers, and its LP relaxation |

pub mod cut;
pub mod factor_graph;
pub mod marginals;
pub mod structure;
pub mod unaries;
