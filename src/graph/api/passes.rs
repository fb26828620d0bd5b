//! Bare message passing, for a learner that keeps the messages of many graphs and lends them to one.

use super::layout::Graph;
use crate::error::Result;
use crate::graph::dual::trws::trws;
use crate::graph::meter::Meter;
use crate::memory::fault::OrBroken;
use crate::numeric::vector::copy;

impl Graph<'_, f64> {
    /// One for each label of each member of each factor, in the order in which they were added. A
    /// variable's cost gains them, and its factor's loses them.
    pub(crate) fn messages(&self) -> &[f64] {
        &self.dual.messages
    }

    /// Starts from the [`messages`](Self::messages) of a graph of the same shape with no infinite cost.
    pub(crate) fn start_from(&mut self, messages: &[f64]) -> Result<()> {
        self.prepare_to_pass()?;
        copy(&mut self.dual.messages, messages);
        Ok(())
    }

    /// An iteration of `trws` with no rounding, after [`start_from`](Self::start_from). Returns its bound.
    pub(crate) fn pass_chains(&mut self) -> f64 {
        let meter = &mut Meter::unlimited(&mut self.progress);
        trws(&mut self.dual, &self.model, &self.domains, meter).or_fault().unwrap_or(f64::NEG_INFINITY)
    }

    /// A star update of each variable, after [`start_from`](Self::start_from).
    pub(crate) fn pass_stars(&mut self) {
        for variable in 0..self.variable_count() {
            self.dual.update_star(&self.model, self.domains.live, variable);
        }
    }
}
