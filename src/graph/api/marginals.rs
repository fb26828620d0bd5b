//! Reads out what the messages say of each label: beliefs, and a point of the LP relaxation.

use super::layout::{Graph, Stale};
use super::task::Solver;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::graph::dual::trws::{trws, write_beliefs};
use crate::graph::exact::tuning::ITERATIONS_BEFORE_PORTFOLIO;
use crate::graph::lp::marginals::write_indicators;
use crate::graph::lp::memory::Shape;
use crate::graph::meter::Meter;
use crate::graph::progress::Progress;
use crate::memory::fault::OrBroken;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::HAS_VECTORS;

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
    /// Writes, for every label, how much more the best labelling with that label costs than the best
    /// of all. On a forest these are the min-marginals, rounded. Otherwise they are estimates from the
    /// messages, so call it after a solve. The labels of each variable follow those of the one before.
    /// Each variable's least is 0, unless all are `+inf` because propagation finds no labelling.
    ///
    /// It takes one iteration of `trws`, or six after a minimum cut, which passes no messages. A search that
    /// was cut short starts over afterwards.
    ///
    /// # Errors
    /// `beliefs` is too short, or a weight times a cost is too large.
    pub fn beliefs(&mut self, beliefs: &mut [T]) -> Result<()> {
        let short = Error::new(ErrorKind::Buffer, cause!("there must be room for a belief for each label"));
        let beliefs = beliefs.get_mut(..self.label_count()).ok_or(short.needing(self.label_count()))?;
        if self.prepare_to_pass()? {
            let iterations =
                if HAS_VECTORS && self.task.old_flow.is_some() { ITERATIONS_BEFORE_PORTFOLIO } else { 0 };
            for _ in 0..iterations {
                trws(
                    &mut self.dual,
                    &self.model,
                    &self.domains,
                    &mut Meter::unlimited(&mut Progress::default()),
                )
                .or_fault()?;
            }
            write_beliefs(&mut self.dual, &self.model, &self.domains, beliefs);
        } else {
            beliefs.fill(T::INFINITY);
        }
        self.check_faults(None).map(drop)
    }

    /// How many tuples all factors have together. A factor of choices has one for each choice and one
    /// more, and any other has the product of its variables' label counts.
    ///
    /// # Errors
    /// A factor has more than 2^22 tuples, with its index.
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
        let relaxed = match &self.task.solver {
            Solver::Lp(lp) => lp.write_marginals(&self.model, self.spare, variables, factors)?,
            _ => None,
        };
        let upper_bound = relaxed.map_or(objective, |(it, _)| smaller(it.upper_bound(), objective));
        let (objective, violation) = match relaxed {
            Some((assessment, cost)) if cost < objective => (assessment.objective, assessment.violation),
            _ => {
                write_indicators(&self.model, self.primal.best(), variables, factors);
                (objective, if objective < f64::INFINITY { 0.0 } else { 1.0 })
            }
        };
        self.check_faults(None)?;
        Ok(Marginals { objective, violation, lower_bound, upper_bound })
    }
}

#[cfg(test)]
mod tests {
    use crate::Budget;
    use crate::graph::Method;
    use crate::graph::api::testing::feasible_graphs;

    #[test]
    fn reading_beliefs_keeps_the_marginals_of_the_last_solve() {
        let mut fractional = 0;
        for mut graph in feasible_graphs() {
            graph.solve(Method::ADLP, Budget::new().iterations(60), &mut [0; 6]).unwrap();
            let (mut before, mut after) = ([0.0; 18], [0.0; 18]);
            let found = graph.marginals(&mut before, &mut []).unwrap();
            graph.beliefs(&mut [0.0; 18]).unwrap();
            assert_eq!((graph.marginals(&mut after, &mut []).unwrap(), after), (found, before));
            fractional += usize::from(before.iter().any(|&share| 0.1 < share && share < 0.9));
        }
        assert!(fractional > 0);
    }
}
