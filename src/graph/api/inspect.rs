//! Reads a graph back, and prices labellings.

use super::layout::Graph;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NO_LABEL;
use crate::memory::slices::Access;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;

/// The cost of a labelling.
#[derive(Clone, Copy)]
pub(crate) struct Energy {
    /// Rounded up; the ceiling is not applied.
    pub total: f64,
    /// Rounded down.
    pub at_least: f64,
    /// The sum of the sizes of its terms.
    pub magnitude: f64,
}

/// How far the pricing of a labelling has come: through the variables, and then the factors.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pricing {
    next: usize,
    total: Accumulator<Enclosure>,
    magnitude: Accumulator<f64>,
}

impl Pricing {
    pub fn energy(&self) -> Energy {
        let total = self.total.total();
        Energy { total: total.upper(), at_least: total.lower(), magnitude: self.magnitude.total() }
    }
}

impl<T: Real> Model<'_, T> {
    pub fn energy(&self, labels: &[u16]) -> Energy {
        let mut pricing = Pricing::default();
        self.price(labels, &mut pricing, usize::MAX);
        pricing.energy()
    }

    /// Adds terms for about `allowance` of work, and returns the work, which is less once all are in.
    #[inline(never)]
    pub fn price(&self, labels: &[u16], pricing: &mut Pricing, allowance: usize) -> usize {
        let (Pricing { mut next, mut total, mut magnitude }, mut work) = (*pricing, 0);
        while let Some((variable, &label)) =
            self.variables.get(next).zip(labels.get(next)).filter(|_| work < allowance)
        {
            let is_allowed = variable.clamp == NO_LABEL || variable.clamp == label;
            let cost = if is_allowed { variable.of(&self.costs).at(label.into()) } else { T::INFINITY };
            total.add(cost);
            magnitude.add(cost.abs());
            (next, work) = (next + 1, work + 4);
        }
        while work < allowance
            && let Some(view) = self.view(next - self.variables.len())
        {
            let (weight, entry) = (view.factor.weight, view.entry(labels));
            if entry == T::INFINITY {
                (total.settled, magnitude.settled) = (f64::INFINITY.into(), f64::INFINITY);
                break;
            } else if entry != T::ZERO {
                total.add_product(weight, entry);
                magnitude.add((weight * entry).abs());
            }
            (next, work) = (next + 1, work + 4 * view.members.len());
        }
        *pricing = Pricing { next, total, magnitude };
        work
    }
}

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
        Ok(self.checked_variable(variable)?.of(&self.model.costs))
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

    pub(crate) fn check_length(&self, labels: &[u16]) -> Result<()> {
        let short = Error::new(ErrorKind::Buffer, cause!("there must be a label for each variable"));
        if labels.len() < self.variable_count() { Err(short.needing(self.variable_count())) } else { Ok(()) }
    }

    fn check_labelling(&self, labels: &[u16]) -> Result<()> {
        self.check_length(labels)?;
        for (variable, &label) in labels.iter().enumerate().take(self.variable_count()) {
            self.checked_label(variable as u32, label.into()).map_err(|error| error.at(variable))?;
        }
        Ok(())
    }
}
