//! The problem. No solver changes it, apart from the labels that are left.
//!
//! | Files | Job |
//! | --- | --- |
//! | `spec`, `costs` | The capacities, and which numbers may be costs |
//! | `variables`, `member`, `tables` | The records |
//! | `domains` | The labels that each variable has left |
//! | `kind` | Factors, and the trait that each kind implements |
//! | `storage`, `index` | The whole model, and the order of its sweeps |
//! | `energy`, `statistics` | The cost of a labelling, and facts about all costs |

pub(crate) mod costs;
pub(crate) mod domains;
pub(crate) mod energy;
pub(crate) mod index;
pub(crate) mod kind;
pub(crate) mod member;
pub(crate) mod spec;
pub(crate) mod statistics;
pub(crate) mod storage;
pub(crate) mod tables;
pub(crate) mod variables;
