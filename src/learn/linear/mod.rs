//! Linear models for classes, values and ranks.

mod model;
mod spec;

pub use model::Model;
pub use spec::{Data, Loss, Method, Sign, Spec};
