//! The LP methods: `admm`, `subgradient`, and `gradient` and `star` on the smoothed dual of `soft`.
//! `queue` serves the greedy schedule.

pub(crate) mod admm;
pub(crate) mod gradient;
pub(crate) mod queue;
pub(crate) mod soft;
pub(crate) mod star;
pub(crate) mod subgradient;
