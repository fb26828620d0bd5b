//! Files of arrays and images. Each module is public under `formats`.
//!
//! | File | Holds |
//! | --- | --- |
//! | `npy`, `picture` | NumPy's arrays, and photographs |
//! | `cells`, `costs`, `disparity` | A grid's arrays, its costs, and the outputs of stereo |
//! | `images`, `grams` | The training data of grid models, and precomputed kernels |

pub mod cells;
pub mod costs;
pub mod disparity;
pub mod grams;
pub mod images;
pub mod npy;
pub mod picture;
