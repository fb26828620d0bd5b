//! Branch and bound on the graph itself, for when its level does not fit the spare memory. It is
//! slower, but takes no memory and any kind of factor.

use crate::graph::api::layout::Graph;
use crate::graph::progress::{Flow, Meter};
use crate::graph::rows::Lowest;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

#[derive(Clone, Copy, Default)]
pub(crate) struct Branching {
    /// The least bound of the nodes that are closed, once there is one.
    proved: Option<f64>,
    /// The bound after this node's last iteration, if its messages have been fitted to its labels.
    bound: Option<f64>,
    /// Once the iterations are over: the next variable to look at, and the one most in doubt so far.
    choosing: Option<(usize, Option<Doubt>)>,
}

#[derive(Clone, Copy)]
struct Doubt {
    margin: f64,
    variable: usize,
    label: usize,
}

impl<T: Real> Graph<'_, T> {
    /// Whether the trail can hold the removal of every label.
    pub(crate) fn can_branch(&self) -> bool {
        self.domains.trail.capacity() >= self.domains.assigned.len() + self.label_count()
    }

    /// One iteration at the current node. True when the search is over.
    pub(crate) fn branch(&mut self, meter: &mut Meter) -> Flow<bool> {
        if self.task.finish.branching.choosing.is_some() {
            return self.choose_branch(meter);
        }
        self.propagate(meter)?;
        if self.domains.failed {
            return Ok(self.close_node(f64::INFINITY));
        }
        let before = *self.task.finish.branching.bound.get_or_insert_with(|| {
            self.dual.align(&self.model, &self.domains, |value| value);
            f64::NEG_INFINITY
        });
        let (bound, threshold) = (self.sweep_twice(meter)?, meter.threshold(&self.progress));
        if bound >= threshold {
            return Ok(self.close_node(bound));
        } else if bound - before > 0.2 * (threshold - bound) {
            self.task.finish.branching.bound = Some(bound);
            return Ok(false);
        }
        self.choose_branch(meter)
    }

    /// Branches on the variable that is most in doubt, or closes a node that has none.
    fn choose_branch(&mut self, meter: &mut Meter) -> Flow<bool> {
        let (first, mut doubtful) = *self.task.finish.branching.choosing.get_or_insert((0, None));
        for variable in first..self.variable_count() {
            let mut work = 1;
            let record = self.model.variable(variable);
            self.trial.set(
                variable,
                record.of(self.domains.live).iter().position(|&live| live != 0).unwrap_or(0) as u16,
            );
            if self.domains.count(variable) > 1 {
                work += self.score(variable);
                let lowest = Lowest::of(span(self.dual.belief, 0, record.labels.into()).iter().copied());
                let label =
                    if lowest.best < T::INFINITY { lowest.label } else { self.trial.at(variable).into() };
                let margin = smaller(lowest.second - lowest.best, T::INFINITY).wide();
                doubtful = doubtful.filter(|least| least.margin <= margin).or(Some(Doubt {
                    margin,
                    variable,
                    label,
                }));
            }
            self.task.finish.branching.choosing = Some((variable + 1, doubtful));
            meter.spend(&mut self.progress, work)?;
        }
        let Some(Doubt { variable, label, .. }) = doubtful else {
            let cost = self.offer_trial(meter)?.at_least;
            return Ok(self.close_node(cost));
        };
        self.domains.decide(&self.model, variable, label);
        (self.task.finish.branching.bound, self.task.finish.branching.choosing) = (None, None);
        Ok(false)
    }

    fn close_node(&mut self, bound: f64) -> bool {
        let proved = smaller(self.task.finish.branching.proved.unwrap_or(f64::INFINITY), bound);
        self.task.finish.branching = Branching { proved: Some(proved), ..Branching::default() };
        let Some(undone) = self.domains.undo_assignment(&self.model, 0) else {
            self.dual.align(&self.model, &self.domains, |value| value);
            self.progress.raise(proved);
            return true;
        };
        self.domains.remove(&self.model, undone.variable as usize, undone.label.into());
        false
    }
}
