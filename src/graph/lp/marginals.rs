//! Reads out a point of the LP relaxation.

use super::convergence::Assessment;
use super::drive::Lp;
use super::memory::{Relaxation, Shape};
use super::state::State;
use super::terms::Term;
use super::tuples::Tuples;
use crate::error::Result;
use crate::graph::model::storage::Model;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, split_off};
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

impl<T: Real> Lp<T> {
    /// Writes the method's marginals, made feasible, once it has any. `factors` may be empty. Also returns
    /// the cost by which to compare them with a labelling.
    pub fn write_marginals(
        &self,
        model: &Model<T>,
        spare: &mut [u8],
        variables: &mut [T],
        mut factors: &mut [T],
    ) -> Result<Option<(Assessment, f64)>> {
        if !self.state.phase.has_marginals() {
            return Ok(None);
        }
        // A pass may be under way, with its own marginals and sums.
        let (state, mut place) = (&mut { self.state }, 0usize);
        state.assessment = Assessment::default();
        let relaxation = Relaxation::open(model, self.family, Shape::of(model)?, state, spare)?;
        let mut relaxation = Relaxation { marginals: variables, ..relaxation };
        for number in 0..model.variables.len() + model.factors.len() {
            let term = Term::numbered(model, number, place).or_fault()?;
            self.steps.estimate(&mut relaxation, &term);
            relaxation.assess(&term);
            place = place.wrapping_add(term.size);
            if term.factor.is_some() && !factors.is_empty() {
                copy(split_off(&mut factors, term.size), relaxation.table);
            }
        }
        // Marginals that miss a constraint may look cheaper than they are.
        let State { assessment, scale, .. } = *relaxation.state;
        let is_feasible = assessment.allowance < f64::INFINITY;
        Ok(Some((assessment, if is_feasible { assessment.objective } else { assessment.guess(scale) })))
    }
}

/// Writes the zeros and ones of a labelling. `factors` may be empty.
pub(crate) fn write_indicators<T: Real>(
    model: &Model<T>,
    labels: &[u16],
    variables: &mut [T],
    mut factors: &mut [T],
) {
    variables.fill(T::ZERO);
    factors.fill(T::ZERO);
    for (variable, &label) in model.variables.iter().zip(labels) {
        variable.of_mut(variables).set(label.into(), T::ONE);
    }
    if !factors.is_empty() {
        for tuples in model.views().map(Tuples::of) {
            let table = split_off(&mut factors, tuples.count);
            tuples.locate(labels).into_iter().for_each(|place| table.set(place, T::ONE));
        }
    }
}
