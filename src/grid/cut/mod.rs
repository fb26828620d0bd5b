//! Two labels with submodular pairs, solved exactly as a minimum cut: Greig, Porteous and Seheult, "Exact maximum
//! a posteriori estimation for binary images" (1989), and Kolmogorov and Zabih, "What energy functions can be
//! minimized via graph cuts?" (2004). Label 1 is the source's side.
//!
//! | File | Job |
//! | --- | --- |
//! | `model` | The costs, cells and edge weights, in raster order |
//! | `capacities` | A pair's costs as two arcs and two unary terms |
//! | `network` | The flow, with no list of edges |
//! | `load` | Gives the network the model's costs, and keeps the flow that still fits |
//! | `diffusion` | Cancels excesses that lie close together, before the search |
//! | `labels` | The labellings and their costs |
//! | `state` | `Cut`, and the calls that change its problem |
//! | `stages` | Diffusion, planting and the search, a slice at a time |
//! | `solve` | The budget, the bound and the status |

mod capacities;
mod diffusion;
mod labels;
mod load;
mod model;
mod network;
mod solve;
mod stages;
mod state;

pub(super) use capacities::is_submodular;
pub(super) use state::{Arrays, Cut, Routines};
