//! Brings a changed graph to where a solver can start.

use super::layout::{Graph, Stale};
use crate::error::Result;
use crate::graph::dual::messages::Sweep;
use crate::graph::dual::warm_start::WarmStart;
use crate::graph::meter::{Meter, Stop};
use crate::graph::progress::Progress;
use crate::graph::rows::BLOCK;
use crate::memory::fault::{Checkpoint, INTERNAL};
use crate::memory::slices::{cast_mut, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

impl<T: Real> Graph<'_, T> {
    /// A few passes over the model, which no budget cuts short, so that there is always an answer.
    pub(super) fn prepare(&mut self) -> Result<()> {
        self.check_faults(None)?;
        let Self { model, domains, dual, primal, progress, .. } = self;
        if self.stale == Stale::Nothing {
            return Ok(());
        }
        domains.forget_trail();
        if self.stale == Stale::Structure {
            model.index(cast_mut(domains.trail.unused()));
            // See `Scratch::clear`.
            for padding in [model.costs.unused(), dual.messages.unused()] {
                span_mut(padding, 0, BLOCK).fill(T::ZERO);
            }
            dual.scratch.clear();
            (self.stale, self.task.old_flow) = (Stale::Costs, None);
        }
        let costs = model.summarise()?;
        domains.reset(&model.variables, &model.costs);
        primal.repair(model, domains);
        primal.abandon();
        (dual.sweep, dual.is_fresh) = (Sweep::default(), false);

        let energy = model.energy(primal.best());
        self.warm_start = WarmStart::new(smaller(energy.total - costs.least, progress.magnitude));
        *progress = Progress::new(costs, model.ceiling);
        progress.lower(energy);
        progress.raise(if domains.failed { f64::INFINITY } else { costs.least });
        self.task.clear();
        self.stale = Stale::Nothing;
        Ok(())
    }

    /// Readies the graph for message passing with no budget and no method. False if it is infeasible.
    pub(super) fn prepare_to_pass(&mut self) -> Result<bool> {
        self.prepare()?;
        let Self { model, domains, dual, primal, progress, .. } = self;
        let started =
            self.warm_start.run(model, domains, dual, primal.best(), &mut Meter::unlimited(progress));
        self.task.abandon(model, domains, dual, primal);
        self.check_faults(started.err())?;
        Ok(self.progress.bound < f64::INFINITY)
    }

    /// Refuses if this `stop` or anything before it was a fault.
    pub(super) fn check_faults(&mut self, stop: Option<Stop>) -> Result<Checkpoint> {
        if stop == Some(Stop::Fault) || self.domains.has_lost_a_change {
            self.set_up = None;
        }
        let set_up = self.set_up.ok_or(INTERNAL)?;
        set_up.check().map(|()| set_up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Budget;
    use crate::graph::Method;

    #[test]
    fn after_a_fault_there_is_no_report_and_no_labelling() {
        let mut faults: std::vec::Vec<fn(&mut Graph<f64>)> =
            std::vec![|graph| graph.domains.has_lost_a_change = true, |graph| assert_eq!(
                graph.check_faults(Some(Stop::Fault)).err(),
                Some(INTERNAL)
            ),];
        #[cfg(feature = "std")]
        faults.push(|graph| graph.set_up = Some(Checkpoint::before_a_fault()));
        for fault in faults.drain(..) {
            let (mut graph, mut labels) = (Graph::random(0), [7; 6]);
            fault(&mut graph);
            graph.reset();
            assert_eq!(
                (graph.solve(Method::AUTO, Budget::new(), &mut labels), labels),
                (Err(INTERNAL), [7; 6])
            );
            assert_eq!(graph.beliefs(&mut [0.0; 18]), Err(INTERNAL));
        }
    }
}
