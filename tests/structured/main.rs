//! Structured SVMs, against objectives that are written out by enumeration.
#![cfg(feature = "std")]

#[cfg(feature = "cli")]
mod command;
#[cfg(feature = "cli")]
#[path = "../support/folder.rs"]
mod folder;
mod input;
mod learning;
mod listed;
mod optima;
mod predicting;
#[allow(dead_code)]
#[path = "../support/random.rs"]
mod random;
mod runs;
mod samples;
