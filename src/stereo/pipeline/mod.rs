//! The stages of the matcher, in the order that a row passes through them.
//!
//! | File | Job |
//! | --- | --- |
//! | `features` | The census, the gradient and the edge contrast of each pixel |
//! | `cost` | The matching cost, and the features in the window's layout |
//! | `matcher` | Sweeps a window, and keeps the beliefs around each pixel's best label |
//! | `check` | The energy, sub-pixel values, and the tests that find no match |
//! | `filter` | The median and speckle filters |
//! | `output` | Disparities, depths and points in the caller's arrays |

pub(super) mod check;
pub(super) mod cost;
pub(super) mod features;
pub(super) mod filter;
pub(super) mod matcher;
pub(super) mod output;
