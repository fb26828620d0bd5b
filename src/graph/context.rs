//! What a solver borrows from its graph for one call. Its own state is apart from this.

use super::dual::messages::Dual;
use super::meter::{Flow, Meter};
use super::model::domains::Domains;
use super::model::storage::Model;
use super::primal::incumbent::Primal;
use crate::numeric::real::Real;

pub(crate) struct Context<'c, 'a, T: Real> {
    pub model: &'c Model<'a, T>,
    pub domains: &'c mut Domains<'a>,
    pub dual: &'c mut Dual<'a, T>,
    pub primal: &'c mut Primal<'a, T>,
    pub meter: Meter<'c>,
    pub seed: u64,
}

impl<T: Real> Context<'_, '_, T> {
    /// An iteration of `update`. Returns the bound of the messages, without recording it.
    #[inline(always)]
    pub fn pass(&mut self, update: Update<T>) -> Flow<f64> {
        update(self.dual, self.model, self.domains, &mut self.meter)
    }

    /// Records the bound that the messages give now, and returns it.
    pub fn raise_bound(&mut self) -> Flow<f64> {
        let bound = self.dual.bound(self.model, self.domains, &mut self.meter)?;
        self.meter.progress.raise(bound);
        Ok(bound)
    }

    /// Evaluates or improves the trial labelling, if that is pending.
    pub fn process_trial(&mut self) -> Flow {
        self.primal.process(self.model, self.domains, &mut self.dual.scratch, &mut self.meter)
    }
}

/// One iteration of a kind of message passing, such as [`trws`](super::dual::trws::trws).
pub(crate) type Update<T> = fn(&mut Dual<T>, &Model<T>, &Domains, &mut Meter) -> Flow<f64>;
