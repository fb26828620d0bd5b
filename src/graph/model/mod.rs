//! x

pub(crate) mod costs;
pub(crate) mod domains;
pub(crate) mod index;
pub(crate) mod kind;
pub(crate) mod member;
pub(crate) mod spec;
pub(crate) mod storage;
pub(crate) mod tables;
pub(crate) mod variables;
