//! Neighbourhoods grow while they are solved within their allowance of work, and shrink otherwise. Once they
//! stop helping, every other one is much larger, and is annealed instead.

use super::attempt::{Attempt, Way};
use crate::graph::context::Context;
use crate::graph::exact::spare::Spare;
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::numeric::random::mix;
use crate::numeric::real::Real;

#[derive(Clone, Copy, Default)]
pub(crate) struct Neighbourhoods {
    tried: u64,
    size: usize,
    /// How many in a row have not helped.
    pub failures: u64,
    /// The one that is under way, and the objective before it.
    attempt: Option<Attempt>,
    before: f64,
}

impl Neighbourhoods {
    /// Tries one, in the stack from `free` on. Returns its work, charged by how well they have done lately.
    /// After a stop it must be called again.
    pub fn try_one<T: Real>(&mut self, context: &mut Context<T>, spare: &mut Spare, free: u64) -> Flow<u64> {
        let variables = context.model.variables.len();
        if self.tried == 0 {
            self.size = 2 * tuning::MIN_NEIGHBOURHOOD;
        }
        let attempt = self.attempt.get_or_insert_with(|| {
            self.before = context.meter.progress.objective;
            let seed = mix(context.seed, self.tried);
            if self.failures >= tuning::FAILURES_BEFORE_ANNEALING && self.tried.is_multiple_of(2) {
                Attempt::new(seed, (32 + (self.size << (2 + seed % 3))).min(variables), Way::Anneal)
            } else {
                Attempt::new(seed, self.size, Way::Search)
            }
        });
        attempt.run(context, spare, free)?;
        let (work, progress) = (attempt.work + variables as u64 / 16 + 256, &mut *context.meter.progress);
        self.size = match (attempt.way, attempt.is_solved) {
            (Way::Anneal, _) => self.size,
            (Way::Search, true) => (self.size + 1 + self.size / tuning::NEIGHBOURHOOD_GROWTH_PARTS)
                .min(tuning::MAX_NEIGHBOURHOOD)
                .min(variables),
            (Way::Search, false) => (self.size - self.size / tuning::NEIGHBOURHOOD_SHRINK_PARTS)
                .saturating_sub(1)
                .max(tuning::MIN_NEIGHBOURHOOD),
        };
        self.failures = if progress.objective < self.before { 0 } else { self.failures + 1 };
        (self.attempt, self.tried) = (None, self.tried + 1);
        progress.work += work;
        let most = match progress.is_feasible() {
            true => tuning::MAX_NEIGHBOURHOOD_CHARGE,
            false => tuning::MAX_NEIGHBOURHOOD_CHARGE_IF_INFEASIBLE,
        };
        Ok(work * (tuning::SEARCH_CHARGE + self.failures / 2).min(most))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;
    use crate::graph::exact::spare::Root;
    use crate::graph::exact::steps::Bookmark;

    #[test]
    fn one_that_holds_every_variable_finds_the_optimum_and_later_ones_fail() {
        for mut graph in (0..20).step_by(2).map(Graph::random) {
            let (optimum, (mut context, bytes)) = (graph.optimum(), graph.context());
            let (root, bookmark, mut neighbourhoods) =
                (&mut Root::default(), &mut Bookmark::default(), Neighbourhoods::default());
            let spare = &mut Spare::carve(bytes, context.model, root, bookmark);
            spare.kept.fill(1);
            for _ in 0..6 {
                neighbourhoods.try_one(&mut context, spare, 0).unwrap();
                assert_eq!(context.model.energy(context.primal.best()).total, optimum);
            }
            assert!(neighbourhoods.failures >= 5);
        }
    }
}
