//! The trained models. They lie below the trainers, since a `Spec` can start from one.
//!
//! | File | Holds |
//! | --- | --- |
//! | `label_costs` | The linear costs of the labels, which all three kinds have |
//! | `chain`, `multilabel`, `grid` | Each kind, and its predictions |
//! | `images`, `trees` | A grid model's input, and spanning trees of a multi-label model |

pub mod chain;
pub mod grid;
pub mod images;
pub mod label_costs;
pub mod multilabel;
pub mod trees;
