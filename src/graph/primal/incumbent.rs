//! The best labelling so far, and the trial labelling that may replace it.

use super::local::LocalSearch;
use crate::graph::dual::scratch::Scratch;
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::domains::Domains;
use crate::graph::model::energy::{Energy, Evaluation};
use crate::graph::model::spec::Spec;
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NO_LABEL;
use crate::graph::rows::Lowest;
use crate::memory::arena::Arena;
use crate::memory::slices::range_mut;
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

/// Local search stops after this many passes, or after one that closes less than this share of the gap.
const MAX_PASSES: usize = 8;
const WORTHWHILE_GAIN: f64 = 0.1;
/// The work of evaluation between two chances to poll.
const EVALUATION_STEP: usize = 512;

pub(crate) struct Primal<'a, T> {
    best: &'a mut [u16],
    trial: &'a mut [u16],
    local: LocalSearch<'a, T>,
    pending: Pending,
    evaluation: Evaluation,
    /// The cost of the last labelling that local search started from.
    last_improved: f64,
}

/// What is to be done next with the trial labelling.
#[derive(Clone, Copy, PartialEq)]
enum Pending {
    Nothing,
    Offer,
    /// Offer it, and improve it by local search unless it was the last one too.
    Improve,
    /// A pass of local search, from a labelling that cost `before`.
    Pass {
        pass: usize,
        before: f64,
    },
    /// The offer that follows that pass.
    Passed {
        pass: usize,
        before: f64,
    },
}

impl<'a, T: Real> Primal<'a, T> {
    #[inline(always)]
    pub fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        Self {
            local: LocalSearch::carve(spec, arena),
            best: arena.take(&[spec.variables]),
            trial: arena.take(&[spec.variables]),
            pending: Pending::Nothing,
            evaluation: Evaluation::default(),
            last_improved: 0.0,
        }
    }

    pub fn best(&self) -> &[u16] {
        self.best
    }

    /// The best labelling, and the trial one for a solver to write and then offer. This drops an
    /// evaluation that was stopped halfway, which would otherwise add up terms of two labellings.
    pub fn best_and_trial(&mut self) -> (&[u16], &mut [u16]) {
        self.evaluation = Evaluation::default();
        (self.best, self.trial)
    }

    pub fn trial(&mut self) -> &mut [u16] {
        self.best_and_trial().1
    }

    /// Forgets the best labels of some variables, which [`Self::repair`] then chooses.
    pub fn forget(&mut self, variables: core::ops::Range<usize>) {
        range_mut(self.best, variables).fill(NO_LABEL);
    }

    /// Takes the caller's labels for the best, which [`Self::repair`] then checks.
    pub fn replace(&mut self, labels: &[u16]) {
        copy(self.best, labels);
    }

    /// After a change, a variable whose best label is unknown or forbidden takes its cheapest.
    pub fn repair(&mut self, model: &Model<T>, domains: &Domains) {
        for (variable, best) in model.variables.iter().zip(self.best.iter_mut()) {
            if variable.clamp != NO_LABEL {
                *best = variable.clamp;
            } else if variable.of(domains.live).get(usize::from(*best)).is_none_or(|&live| live == 0) {
                *best = Lowest::of(variable.of(&model.costs).iter().copied()).label as u16;
            }
        }
    }

    /// Drops whatever is pending.
    pub fn abandon(&mut self) {
        (self.pending, self.evaluation, self.last_improved) = (Pending::Nothing, Evaluation::default(), 0.0);
        self.local.abandon();
    }

    pub fn is_idle(&self) -> bool {
        self.pending == Pending::Nothing
    }

    /// Has [`Self::process`] offer the trial labelling.
    pub fn queue_offer(&mut self) {
        self.pending = Pending::Offer;
    }

    /// Has [`Self::process`] offer the trial labelling, and improve it by local search.
    pub fn queue_improvement(&mut self) {
        self.pending = Pending::Improve;
    }

    /// Does what is queued. After a stop it must be called again, before the trial labelling is written.
    pub fn process(
        &mut self,
        model: &Model<T>,
        domains: &Domains,
        scratch: &mut Scratch<T>,
        meter: &mut Meter,
    ) -> Flow {
        loop {
            self.pending = match self.pending {
                Pending::Nothing => return Ok(()),
                Pending::Offer => self.offer(model, meter).map(|_| Pending::Nothing)?,
                Pending::Improve => {
                    let cost = self.offer(model, meter)?.total;
                    let is_new = core::mem::replace(&mut self.last_improved, cost) != cost;
                    if is_new { Pending::Pass { pass: 0, before: cost } } else { Pending::Nothing }
                }
                Pending::Pass { pass, before } => {
                    meter.poll()?;
                    self.local.pass(model, domains, scratch, (self.trial, pass), meter)?;
                    if pass == 0 {
                        Pending::Pass { pass: 1, before }
                    } else {
                        Pending::Passed { pass, before }
                    }
                }
                Pending::Passed { pass, before } => {
                    let cost = self.offer(model, meter)?.total;
                    let is_worthwhile =
                        pass < MAX_PASSES && before - cost > WORTHWHILE_GAIN * (cost - meter.progress.bound);
                    if is_worthwhile {
                        Pending::Pass { pass: pass + 1, before: cost }
                    } else {
                        Pending::Nothing
                    }
                }
            };
        }
    }

    /// Keeps the trial labelling if it is the best so far, and returns its cost. After a stop it must be
    /// called again before the trial is written, or it starts over.
    pub fn offer(&mut self, model: &Model<T>, meter: &mut Meter) -> Flow<Energy> {
        loop {
            let work = model.evaluate(self.trial, &mut self.evaluation, EVALUATION_STEP);
            if work < EVALUATION_STEP {
                meter.progress.work += work as u64;
                break;
            }
            meter.spend(work)?;
        }
        let energy = core::mem::take(&mut self.evaluation).energy();
        if meter.progress.lower(energy) {
            copy(self.best, self.trial);
        }
        Ok(energy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Budget;
    use crate::graph::meter::Stop;
    use crate::graph::progress::Progress;
    use crate::graph::{Graph, Spec};

    #[test]
    fn a_trial_that_is_written_after_a_stop_is_evaluated_from_its_start() {
        let spec = Spec::new(1000, 3);
        let mut graph =
            Graph::<f64>::new(&spec, std::vec![0; Graph::<f64>::bytes(&spec).unwrap()].leak()).unwrap();
        graph.add_variables(1000, 3, &[5.0, 1.0, 9.0].repeat(1000)).unwrap();
        let (mut stopped, _) = graph.context_within(Budget::new().work(1));
        stopped.primal.trial().fill(1);
        assert_eq!(stopped.primal.offer(stopped.model, &mut stopped.meter).err(), Some(Stop::Budget));

        let (resumed, _) = graph.context_within(Budget::new());
        resumed.primal.trial().fill(2);
        let progress = &mut Progress::default();
        let energy = resumed.primal.offer(resumed.model, &mut Meter::unlimited(progress)).unwrap();
        assert_eq!(energy.total, 9000.0);
    }
}
