//! From the data and the spec to what a `Problem` is made of.
//!
//! | File | Holds |
//! | --- | --- |
//! | `rescale` | Where training on rows starts: it sets the deadline, and scales huge features down |
//! | `prepare` | The classes, the scaling and the true labels |
//! | `layout`, `constraints` | How the weights are numbered, and the rules on them |

pub mod constraints;
pub mod layout;
pub mod prepare;
pub mod rescale;
