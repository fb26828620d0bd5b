//! What every solver shows its caller: the budget that it takes, the report that it gives, and views
//! of the caller's images.

pub(crate) mod budget;
pub(crate) mod record;
pub(crate) mod report;
#[cfg(feature = "std")]
pub(crate) mod threads;
pub(crate) mod values;
pub(crate) mod view;
