//! Changes a graph in place. The next solve drops its bound and starts from its old messages.

use super::layout::{Graph, Stale};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::graph::model::costs::check_costs;
use crate::graph::model::variables::{NO_LABEL, Variable};
use crate::memory::slices::{Access, cast_mut, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

pub(crate) const NO_SUCH_FACTOR: Error = Error::new(ErrorKind::Argument, cause!("there is no such factor"));

impl<T: Real> Graph<'_, T> {
    /// Overwrites the costs of `variable`, and of as many variables after it as `costs` covers.
    ///
    /// # Errors
    /// A bad cost, with its index, or costs that do not end with a variable's last label.
    pub fn set_costs(&mut self, variable: u32, costs: &[T]) -> Result<()> {
        let first = self.model.variables.find(variable)?;
        let (start, variables) = (first.start as usize, &self.model.variables);
        let ends_well =
            variables.binary_search_by_key(&costs.len().saturating_add(start), |next| next.range().end);
        if costs.is_empty() || ends_well.is_err() {
            let refusal =
                Error::new(ErrorKind::Buffer, cause!("the costs must cover one or more whole variables"));
            return Err(refusal.needing(first.labels.into()));
        }
        check_costs(costs)?;
        copy(span_mut(&mut self.model.costs, start, costs.len()), costs);
        self.touch();
        Ok(())
    }

    /// Overwrites the weight of `factor`, and of one factor after it for each further weight.
    ///
    /// # Errors
    /// A bad weight or a factor that does not exist, with the index of the weight.
    pub fn set_weights(&mut self, factor: u32, weights: &[T]) -> Result<()> {
        for (index, &weight) in weights.iter().enumerate() {
            let view =
                self.model.view(index.saturating_add(factor as usize)).ok_or(NO_SUCH_FACTOR.at(index))?;
            view.summary().check_weight(weight).map_err(|error| error.at(index))?;
        }
        let factors = self.model.factors.iter_mut().skip(factor as usize);
        factors.zip(weights).for_each(|(factor, &weight)| factor.weight = weight);
        self.touch();
        Ok(())
    }

    /// Gives each label of `variable` a global id, in any order. Until then a label is its own id.
    ///
    /// # Errors
    /// An id that is there twice, with its index; another length; or a spec without label ids.
    pub fn set_label_ids(&mut self, variable: u32, ids: &[u32]) -> Result<()> {
        self.model.variables.set_ids(variable, ids, cast_mut(self.dual.scratch.buffers.out))?;
        self.touch();
        Ok(())
    }

    /// Holds `variable` at `label` until it is released or clamped again. Its costs still count.
    ///
    /// # Errors
    /// There is no such variable or label.
    pub fn clamp(&mut self, variable: u32, label: u32) -> Result<()> {
        let record = self.model.variables.find_label(variable, label)?;
        self.model.variables.set(variable as usize, Variable { clamp: label as u16, ..record });
        self.touch();
        Ok(())
    }

    /// Ends a clamp, if there is one.
    ///
    /// # Errors
    /// There is no such variable.
    pub fn release(&mut self, variable: u32) -> Result<()> {
        let record = self.model.variables.find(variable)?;
        self.model.variables.set(variable as usize, Variable { clamp: NO_LABEL, ..record });
        self.touch();
        Ok(())
    }

    /// Forbids every labelling whose total cost is `ceiling` or more. It is `+inf` at first.
    ///
    /// # Errors
    /// NaN.
    pub fn set_ceiling(&mut self, ceiling: f64) -> Result<()> {
        require(!ceiling.is_nan(), ErrorKind::NotANumber, cause!("the ceiling is NaN"))?;
        self.model.ceiling = ceiling;
        self.touch();
        Ok(())
    }

    /// Gives the next solve a labelling to start from, in place of the best so far. Its answer costs no more.
    /// A label that is forbidden or breaks a clamp is replaced.
    ///
    /// # Errors
    /// Too few labels, or one that its variable does not have, with its index.
    pub fn set_start(&mut self, labels: &[u16]) -> Result<()> {
        self.check_labelling(labels)?;
        self.primal.replace(span(labels, 0, self.variable_count()));
        self.touch();
        Ok(())
    }

    /// Drops the messages, the flow and the best labels, so that the next solve starts cold.
    pub fn reset(&mut self) {
        self.dual.messages.fill(T::ZERO);
        self.task.old_flow = None;
        self.primal.forget(0..self.variable_count());
        self.touch();
    }

    /// Removes every variable, factor and table, and the ceiling. The capacities stay.
    pub fn clear(&mut self) {
        self.model.clear();
        self.dual.messages.clear();
        self.stale = Stale::Structure;
    }

    pub(super) fn touch(&mut self) {
        self.stale = self.stale.max(Stale::Costs);
    }
}
