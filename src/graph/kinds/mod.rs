//! x

mod choice;
mod dense;
mod distance;
mod id_potts;
mod potts;
mod sparse;
