//! The Gram matrices of the kernels on the training rows.
//!
//! | File | Holds |
//! | --- | --- |
//! | `cache` | Stores those that fit, and multiplies by any |
//! | `source`, `precomputed` | Computes one from the features, or checks and reads the caller's |
//! | `profile` | The scale and the rounding error of each |
//! | `tiles` | Their layout in memory, and the vector code |

pub mod cache;
pub mod precomputed;
pub mod profile;
pub mod source;
pub mod tiles;
