//! Projections beside a sort-based method.

fn main() {}
