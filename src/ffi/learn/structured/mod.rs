//! Structured training: its `spec`, the `models` that have files, any graph of `factors`, and a bare `oracle`.

mod factors;
mod models;
mod oracle;
mod spec;
