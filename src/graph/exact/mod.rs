//! x

pub(crate) mod elimination;
pub(crate) mod neighbourhood;
pub(crate) mod portfolio;
pub(crate) mod presolve;
pub(crate) mod root;
pub(crate) mod search;
pub(crate) mod steps;
pub(crate) mod subproblem;
pub(crate) mod tightening;
