//! Reads a graph back, and evaluates labellings.

use super::layout::Graph;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::numeric::real::Real;

impl<T: Real> Graph<'_, T> {
    /// How many variables there are.
    pub fn variable_count(&self) -> usize {
        self.model.variables.len()
    }

    /// How many labels all variables have together.
    pub fn label_count(&self) -> usize {
        self.model.costs.len()
    }

    /// How many factors there are.
    pub fn factor_count(&self) -> usize {
        self.model.factors.len()
    }

    /// The cost of each label of `variable`.
    ///
    /// # Errors
    /// There is no such variable.
    pub fn costs(&self, variable: u32) -> Result<&[T]> {
        Ok(self.model.variables.find(variable)?.of(&self.model.costs))
    }

    /// The total cost of a labelling, rounded up. It is `+inf` if the labelling is forbidden, breaks
    /// a clamp or reaches the ceiling.
    ///
    /// # Errors
    /// Too few labels, or one that its variable does not have, with its index.
    pub fn objective(&self, labels: &[u16]) -> Result<f64> {
        self.check_labelling(labels)?;
        let total = self.model.energy(labels).total;
        Ok(if total < self.model.ceiling { total } else { f64::INFINITY })
    }

    pub(super) fn check_length(&self, labels: &[u16]) -> Result<()> {
        let short = Error::new(ErrorKind::Buffer, cause!("there must be a label for each variable"));
        if labels.len() < self.variable_count() { Err(short.needing(self.variable_count())) } else { Ok(()) }
    }

    pub(super) fn check_labelling(&self, labels: &[u16]) -> Result<()> {
        self.check_length(labels)?;
        for (variable, &label) in labels.iter().enumerate().take(self.variable_count()) {
            self.model
                .variables
                .find_label(variable as u32, label.into())
                .map_err(|error| error.at(variable))?;
        }
        Ok(())
    }
}
