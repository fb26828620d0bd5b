//! Bare message passing, for a learner that keeps the messages of many graphs and lends them to one.

use super::layout::Graph;
use crate::error::Result;
use crate::graph::dual::coordinate::STAR;
use crate::graph::progress::Meter;
use crate::numeric::vector::copy;

impl Graph<'_, f64> {
    /// One for each label of each member of each factor, in the order in which they were added. A
    /// variable's cost gains them, and its factor's loses them.
    pub(crate) fn messages(&self) -> &[f64] {
        &self.dual.messages
    }

    /// Starts from the [`messages`](Self::messages) of a graph of the same shape with no infinite cost.
    pub(crate) fn start_from(&mut self, messages: &[f64]) -> Result<()> {
        self.settle()?;
        copy(&mut self.dual.messages, messages);
        Ok(())
    }

    /// An iteration of `trws` with no rounding, after [`start_from`](Self::start_from). Returns its bound.
    pub(crate) fn pass_chains(&mut self) -> f64 {
        let mut meter = Meter::unlimited(&self.progress);
        // A closed gap would stop the sweep.
        let objective = core::mem::replace(&mut self.progress.objective, f64::INFINITY);
        let bound = self.sweep_twice(&mut meter).unwrap_or(f64::NEG_INFINITY);
        self.progress.objective = objective;
        bound
    }

    /// A star update of each variable, after [`start_from`](Self::start_from).
    pub(crate) fn pass_stars(&mut self) {
        self.dual.is_fresh = false;
        for variable in 0..self.variable_count() {
            self.dual.visit(&self.model, self.domains.live, variable, &STAR, &mut Default::default());
        }
    }
}
