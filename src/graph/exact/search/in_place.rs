//! Branch and bound on the graph itself, for when its root subproblem does not fit the spare memory. It
//! is slower, but takes no memory and any kind of factor. The trail of the domains is its stack.

use crate::graph::context::Context;
use crate::graph::dual::propagate::propagate;
use crate::graph::dual::trws::trws;
use crate::graph::exact::tuning;
use crate::graph::meter::{Flow, Stop};
use crate::graph::primal::rounding::conditional_belief;
use crate::memory::fault::{OrBroken, broken};
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

#[derive(Clone, Copy, Default)]
pub(crate) struct InPlaceSearch {
    /// The least bound of the nodes that are closed, once there is one.
    proved: Option<f64>,
    stage: Stage,
}

#[derive(Clone, Copy, Default)]
enum Stage {
    /// The node is new, and its messages have yet to be fitted to its labels.
    #[default]
    Enter,
    /// It passes messages, and had this bound after its last iteration.
    Pass(f64),
    /// It looks for a variable to branch on, from `next` on.
    Choose { next: usize, best: Option<Decision> },
}

#[derive(Clone, Copy)]
struct Decision {
    /// How much more the variable's second best label costs.
    margin: f64,
    variable: usize,
    label: usize,
}

impl InPlaceSearch {
    /// Whether the trail can hold the removal of every label.
    pub fn fits<T: Real>(context: &Context<T>) -> bool {
        context.domains.trail.capacity() >= context.domains.assigned.len() + context.model.costs.len()
    }

    /// One iteration at the current node. True when the search is over.
    pub fn step<T: Real>(&mut self, context: &mut Context<T>) -> Flow<bool> {
        if let Stage::Enter = self.stage {
            propagate(context.model, context.domains, &mut context.dual.scratch, &mut context.meter)?;
            if context.domains.failed {
                return Ok(self.close_node(context, f64::INFINITY));
            }
            context.dual.align(context.model, context.domains, |value| value);
            self.stage = Stage::Pass(f64::NEG_INFINITY);
        }
        if let Stage::Pass(before) = self.stage {
            let (bound, threshold) = (context.pass(trws)?, context.meter.threshold());
            if bound >= threshold {
                return Ok(self.close_node(context, bound));
            } else if bound - before > tuning::IN_PLACE_GAIN * (threshold - bound) {
                self.stage = Stage::Pass(bound);
                return Ok(false);
            }
            self.stage = Stage::Choose { next: 0, best: None };
        }
        self.branch(context)
    }

    /// Branches on the variable of least margin, or closes a node that has one labelling left.
    fn branch<T: Real>(&mut self, context: &mut Context<T>) -> Flow<bool> {
        let Context { model, domains, dual, primal, meter, .. } = context;
        let Stage::Choose { next, best } = &mut self.stage else { return Err(broken(Stop::Fault)) };
        for variable in *next..model.variables.len() {
            let first =
                model.variable(variable).of(domains.live).iter().position(|&live| live != 0).or_fault()?;
            primal.trial().set(variable, first as u16);
            let mut work = 0;
            if domains.count(variable) > 1 {
                let lowest;
                (lowest, work) = conditional_belief(model, domains, dual, variable);
                let label = if lowest.best < T::INFINITY { lowest.label } else { first };
                let margin = smaller(lowest.second - lowest.best, T::INFINITY).wide();
                *best =
                    best.filter(|best| best.margin <= margin).or(Some(Decision { margin, variable, label }));
            }
            *next += 1;
            meter.spend(1 + work)?;
        }
        let Some(Decision { variable, label, .. }) = *best else {
            let cost = primal.offer(model, meter)?.at_least;
            return Ok(self.close_node(context, cost));
        };
        domains.decide(&model.variables, variable, label);
        self.stage = Stage::Enter;
        Ok(false)
    }

    fn close_node<T: Real>(&mut self, context: &mut Context<T>, bound: f64) -> bool {
        let Context { model, domains, dual, meter, .. } = context;
        let proved = smaller(self.proved.unwrap_or(f64::INFINITY), bound);
        *self = Self { proved: Some(proved), stage: Stage::Enter };
        let Some(undone) = domains.undo_assignment(&model.variables, 0) else {
            dual.align(model, domains, |value| value);
            meter.progress.raise(proved);
            return true;
        };
        domains.remove(&model.variables, undone.variable as usize, undone.label.into());
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::api::testing::feasible_graphs;

    #[test]
    fn it_proves_the_optimum_and_restores_the_labels() {
        for mut graph in feasible_graphs() {
            let (optimum, (mut context, _)) = (graph.optimum(), graph.context());
            let (mut search, live) = (InPlaceSearch::default(), context.domains.live.to_vec());
            while !search.step(&mut context).unwrap() {}
            assert_eq!((context.meter.progress.objective, context.meter.progress.bound), (optimum, optimum));
            assert_eq!(context.domains.live, live);
        }
    }
}
