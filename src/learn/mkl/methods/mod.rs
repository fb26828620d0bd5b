//! The methods. Each proposes models and dual variables to the `State`, which alone turns them into an objective
//! and a bound.
//!
//! | File | Holds |
//! | --- | --- |
//! | `spicy`, `newton` | SpicyMKL's proximal steps, and Newton's method within each |
//! | `cutting_planes`, `smo` | SILP and the level method over the kernel weights, and the SVM that gives each cut |

pub mod cutting_planes;
pub mod newton;
pub mod smo;
pub mod spicy;
