//! What follows message passing: cutting planes, elimination, branch and bound, and neighbourhoods.
//!
//! All work in the spare memory, on *levels*: copies of what is left of the graph, in integers, so
//! that they add no rounding to the bound. Levels lie on a stack, each made from one below it.

mod anneal;
mod branch;
mod clusters;
mod cost;
mod dominance;
mod eliminate;
mod extract;
mod finish;
mod level;
mod merge;
mod moves;
mod neighbourhood;
mod node;
mod order;
mod pairs;
mod root;
mod scale;
mod search;
mod shrink;
mod steps;
mod sweep;
mod tighten;
mod turns;

pub(super) use finish::Finish;
