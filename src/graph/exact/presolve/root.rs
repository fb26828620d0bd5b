//! Makes the root subproblem, of the labels that the graph's bound leaves, at the bottom of the stack.

use super::fixing::Fixing;
use crate::graph::context::Context;
use crate::graph::exact::spare::Spare;
use crate::graph::exact::steps::{Halt, Partial, Steps};
use crate::graph::exact::subproblem::cost::add;
use crate::graph::exact::subproblem::extract::Source;
use crate::graph::exact::subproblem::layout::Subproblem;
use crate::graph::exact::subproblem::scale::Scale;
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::graph::model::variables::NONE;
use crate::memory::list::Full;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

#[derive(Clone, Copy, Default)]
pub(crate) enum Extraction {
    #[default]
    Begin,
    Fix(Fixing),
    /// The factors from this one on have yet to be copied.
    Copy(usize),
}

impl Extraction {
    /// After a stop it must be called again.
    pub fn run<T: Real>(&mut self, context: &mut Context<T>, spare: &mut Spare) -> Flow<Result<(), Full>> {
        match self.extract(context, spare) {
            Ok(()) => Ok(Ok(())),
            Err(Halt::Full) => Ok(Err(Full)),
            Err(Halt::Stop(stop)) => Err(stop),
        }
    }

    fn extract<T: Real>(&mut self, context: &mut Context<T>, spare: &mut Spare) -> Partial {
        if let Self::Begin = self {
            let progress = &*context.meter.progress;
            (spare.root.scale, spare.root.threshold) =
                (Scale::new(progress, progress.cutoff()), context.meter.threshold());
            if spare.stack.is_empty() {
                return Err(Halt::Full);
            }
            *self = Self::Fix(Fixing::default());
        }
        if let Self::Fix(fixing) = self {
            fixing.run(context, spare)?;
        }
        let Context { model, dual, primal, meter, .. } = context;
        let Spare { kept, held, slots, stack, root, bookmark } = spare;
        let (messages, column) = (&*dual.messages, &mut *dual.scratch.belief);
        let mut source =
            Source { model, messages, scale: root.scale, kept, slots, labels: primal.trial, column };
        if let Self::Fix(_) = self {
            copy(source.labels, held);
            let free = (0..slots.len() as u32).filter(|&variable| slots.at(variable as usize) != NONE);
            let most = (stack.len() / tuning::STACK_BYTES_AN_ENTRY).min(tuning::MAX_ROOT_ENTRIES);
            let subproblem = source.begin(free, 0..model.factors.len(), most, stack)?;
            let held = (0..slots.len()).filter(|&variable| slots.at(variable) == NONE);
            subproblem.header.constant = held.map(|variable| source.cost_of_variable(variable)).fold(0, add);
            *self = Self::Copy(0);
            meter.poll()?;
        }
        let mut subproblem = Subproblem::open(stack)?;
        while let Self::Copy(factor) = self
            && let Some(view) = model.view(*factor)
        {
            let work = source.add_factor(&view, &mut subproblem)?;
            *factor += 1;
            meter.spend(work)?;
            // Converting costs takes longer than reading them, above all where `f64` is in software.
            meter.pass_time(3 * work)?;
        }
        Ok(Steps::new(bookmark, meter).complete(|steps| subproblem.normalise(steps))?)
    }
}
