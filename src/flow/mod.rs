//! Maximum flow and minimum cut, for grids and graphs alike.
//!
//! | File | Job |
//! | --- | --- |
//! | `network` | What the algorithm asks of a network, however that is stored |
//! | `adjacency` | A network of any shape |
//! | `max_flow` | The algorithm |
//! | `frontier` | The nodes that a search has yet to scan |

mod adjacency;
mod frontier;
mod max_flow;
mod network;

pub(crate) use adjacency::Adjacency;
pub(crate) use max_flow::{MaxFlow, Place};
pub(crate) use network::Network;
