//! x

pub(crate) mod cost;
pub(crate) mod extract;
pub(crate) mod layout;
pub(crate) mod pairs;
pub(crate) mod restrict;
pub(crate) mod scale;
pub(crate) mod substitute;
pub(crate) mod sweep;
