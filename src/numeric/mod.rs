//! Arithmetic that the solvers share.
//!
//! | Files | Job |
//! | --- | --- |
//! | `real`, `scalar`, `vector` | The two precisions, and operations on numbers and dense vectors |
//! | `enclosure`, `accumulator` | Sums that carry their own rounding error |
//! | `simd`, `min_plus` | Vector instructions, and the min-plus product of a vector and a table |
//! | `sort`, `random` | Sorting and seeded random numbers, with no allocation |

pub(crate) mod accumulator;
pub(crate) mod enclosure;
pub(crate) mod min_plus;
pub(crate) mod random;
pub(crate) mod real;
pub(crate) mod scalar;
pub(crate) mod simd;
pub(crate) mod sort;
pub(crate) mod vector;
