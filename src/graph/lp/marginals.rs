//! Reads out a point of the LP relaxation.

use super::assess::Assessment;
use super::drive::phase;
use super::family::Family;
use super::memory::{Relaxation, Shape};
use super::terms::Term;
use super::tuples::Tuples;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::graph::api::layout::Graph;
use crate::graph::api::prepare::Stale;
use crate::memory::arena::Arena;
use crate::memory::slices::{Access, split_off};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::vector::copy;

/// What is known of the marginals that [`Graph::marginals`] wrote, and of the LP optimum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marginals {
    /// The cost of the marginals.
    pub objective: f64,
    /// The most by which they miss any constraint. It is mere rounding, unless a factor forbids some
    /// tuple of labels that are in use.
    pub violation: f64,
    /// Not above the LP optimum, unless tightening or search has raised it. It is the report's bound,
    /// but not rounded up where all costs are integers.
    pub lower_bound: f64,
    /// Not below the LP optimum, rounding included. It is just above `objective` where costs are
    /// finite and not huge. Elsewhere it may be only the cost of the best labelling, or `+inf`.
    pub upper_bound: f64,
}

impl<T: Real> Graph<'_, T> {
    /// How many tuples all factors have together. A factor of choices has one for each choice and one
    /// more, and any other has the product of its variables' label counts.
    ///
    /// # Errors
    /// A factor has more than [`MAX_TUPLES`](super::MAX_TUPLES), with its index.
    pub fn tuple_count(&self) -> Result<usize> {
        Ok(Shape::of(&self.model)?.tuples)
    }

    /// Writes marginals that agree with each other: those of the last solve, if its method solves the
    /// LP and they are cheaper than the best labelling, or else the zeros and ones of that labelling.
    ///
    /// `variables` gets a number for each label, variable after variable. `factors` may be empty, or
    /// gets one for each tuple, factor after factor, with the last variable of a scope fastest. The
    /// tuples of a factor of choices are that each is the one taken, and last that none is.
    ///
    /// It takes a few passes over the tuples, and a solve resumes afterwards as if it had not been called.
    ///
    /// # Errors
    /// The graph has changed since its last solve; an array is too short; or `factors` is not empty,
    /// and a factor has too many tuples.
    pub fn marginals(&mut self, variables: &mut [T], factors: &mut [T]) -> Result<Marginals> {
        require(
            self.stale == Stale::Nothing,
            ErrorKind::State,
            cause!("marginals need a solve after the last change"),
        )?;
        let short = Error::new(ErrorKind::Buffer, cause!("there must be room for a marginal for each label"));
        let variables = variables.get_mut(..self.label_count()).ok_or(short.needing(self.label_count()))?;
        let tuples = if factors.is_empty() { 0 } else { self.tuple_count()? };
        let short = Error::new(ErrorKind::Buffer, cause!("there must be room for a marginal for each tuple"));
        let factors = factors.get_mut(..tuples).ok_or(short.needing(tuples))?;

        let (objective, lower_bound) = (self.progress.objective, self.progress.exact_bound);
        let relaxed = self.write_relaxed(variables, factors);
        let upper_bound = relaxed.map_or(objective, |(it, _)| smaller(it.upper_bound(), objective));
        if let Some((Assessment { objective, violation, .. }, _)) =
            relaxed.filter(|&(_, worth)| worth < objective)
        {
            return Ok(Marginals { objective, violation, lower_bound, upper_bound });
        }
        let violation = self.write_labelling(variables, factors);
        Ok(Marginals { objective, violation, lower_bound, upper_bound })
    }

    /// Also returns the cost by which to compare them with a labelling.
    fn write_relaxed(&mut self, variables: &mut [T], mut factors: &mut [T]) -> Option<(Assessment, f64)> {
        let family = Family::of(self.task.method).filter(|_| self.task.holds_spare)?;
        let (model, shape) = (&self.model, Shape::of(&self.model).ok()?);
        let relaxation = Relaxation::carve(model, family, shape, &mut Arena::new(self.spare))?;
        if relaxation.state.phase <= phase::BEGIN {
            return None;
        }
        // A pass may be under way, with its own marginals and sums.
        let (state, mut place) = (&mut { *relaxation.state }, 0usize);
        state.assessment = Assessment::default();
        let mut relaxation = Relaxation { state, marginals: variables, ..relaxation };
        for number in 0..model.variables.len() + model.factors.len() {
            let term = Term::numbered(model, number, place)?;
            relaxation.assess(&term);
            place = place.wrapping_add(term.size);
            if term.factor.is_some() && !factors.is_empty() {
                copy(split_off(&mut factors, term.size), relaxation.table);
            }
        }
        // Marginals that miss a constraint may look cheaper than they are.
        let assessment = relaxation.state.assessment;
        let is_feasible = assessment.allowance < f64::INFINITY;
        Some((
            assessment,
            if is_feasible { assessment.objective } else { assessment.guess(relaxation.state.scale) },
        ))
    }

    /// Returns the violation.
    fn write_labelling(&self, variables: &mut [T], mut factors: &mut [T]) -> f64 {
        variables.fill(T::ZERO);
        factors.fill(T::ZERO);
        for (variable, &label) in self.model.variables.iter().zip(&*self.best) {
            variable.of_mut(variables).set(label.into(), T::ONE);
        }
        if !factors.is_empty() {
            for tuples in self.model.views().map(Tuples::of) {
                let table = split_off(&mut factors, tuples.count);
                tuples.locate(self.best).into_iter().for_each(|place| table.set(place, T::ONE));
            }
        }
        if self.progress.objective < f64::INFINITY { 0.0 } else { 1.0 }
    }
}
