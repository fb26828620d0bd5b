//! Projection onto a box with one linear constraint.
