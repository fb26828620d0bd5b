//! The problem in the skewed layout, which puts independent cells in the lanes of a vector.
//!
//! | File | Job |
//! | --- | --- |
//! | `geometry` | Where a cell and its neighbours are stored |
//! | `order` | The order of the cells, which is the same with any number of lanes |
//! | `model`, `edges` | The costs, cells and edges, as the methods read them |
//! | `load`, `difference` | Fill the model from the caller's arrays, or from a stereo pair |
//! | `shift` | Moves a warm start with the scene |

pub(super) mod difference;
pub(super) mod edges;
pub(super) mod geometry;
pub(super) mod load;
pub(super) mod model;
pub(super) mod order;
pub(super) mod shift;
