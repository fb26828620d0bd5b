//! How dual variables become a bound that holds under rounding.
//!
//! | File | Holds |
//! | --- | --- |
//! | `balance` | Makes them meet the bias's equality constraint |
//! | `aggregate` | Sums them with the rows, and gives their dual objective |

pub mod aggregate;
pub mod balance;
