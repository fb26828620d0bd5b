//! The portfolio's phases, and the ways from one to another.

use super::activities::Activities;
use super::activities::branch_and_bound::advance_search;
use super::activity::{Base, Ending};
use super::fallback::{Branching, Passed, Passing};
use super::interleave::Interleaving;
use crate::api::report::Status;
use crate::graph::ascent::Ascent;
use crate::graph::context::Context;
use crate::graph::exact::presolve::root::Extraction;
use crate::graph::exact::search::tree::{Event, Search};
use crate::graph::exact::spare::{Root, Spare};
use crate::graph::exact::steps::Bookmark;
use crate::graph::exact::subproblem::stack::header;
use crate::graph::exact::tuning;
use crate::graph::meter::{Flow, Meter};
use crate::graph::progress::Progress;
use crate::memory::list::Full;
use crate::numeric::real::Real;

#[derive(Default)]
pub(crate) struct Portfolio {
    phase: Phase,
    root: Root,
    bookmark: Bookmark,
    /// These two outlast the phases, since what they have learnt is about the graph.
    activities: Activities,
    ascent: Ascent,
}

#[expect(clippy::large_enum_variant, reason = "the core has no heap")]
enum Phase {
    /// Copying what is left of the graph, as the root.
    Extract(Extraction),
    /// Simplifying that as far as it goes without a choice.
    Presolve(Search),
    /// Copying the result for cutting planes.
    Copy(Search),
    Interleave(Interleaving),
    /// The root does not fit.
    Pass(Passing),
    /// It never will, or the search does not.
    Branch(Branching),
    Done,
}

impl Default for Phase {
    fn default() -> Self {
        Self::Extract(Extraction::Begin)
    }
}

impl Portfolio {
    pub fn run<T: Real>(&mut self, context: &mut Context<T>, spare: &mut [u8]) -> Flow<Status> {
        let Self { phase, root, bookmark, activities, ascent } = self;
        let spare = &mut Spare::carve(spare, context.model, root, bookmark);
        loop {
            context.process_trial()?;
            context.meter.poll()?;
            if let Phase::Done = phase {
                if !is_outdated(spare.root, &context.meter) {
                    return Ok(context.meter.progress.unproved());
                }
                *phase = Phase::default();
            }
            context.meter.allow_iteration()?;
            *phase = match phase {
                Phase::Extract(extraction) => match extraction.run(context, spare)? {
                    Ok(()) => Phase::Presolve(begin_search(&context.meter, spare)?),
                    Err(Full) => {
                        spare.root.stamp(&context.meter);
                        Phase::Pass(Passing::new(context.meter.progress))
                    }
                },
                Phase::Presolve(search) => match advance_search(search, context, spare)?.0 {
                    Event::Presolved => Phase::Copy(*search),
                    Event::Exhausted => Phase::Done,
                    Event::OutOfMemory => branch_in_place(context.meter.progress),
                    Event::Nothing | Event::Bound(_) | Event::Found(_) => continue,
                },
                Phase::Copy(search) => {
                    Phase::Interleave(Interleaving::new(*search, activities, context, spare)?)
                }
                Phase::Interleave(interleaving) => match interleaving.step(activities, context, spare)? {
                    Ending::Charge(_) => continue,
                    Ending::Exhausted => Phase::Done,
                    Ending::OutOfMemory => branch_in_place(context.meter.progress),
                    Ending::Shrunk => {
                        let Base { mut search, at, end, .. } = interleaving.base;
                        search.is_presolving = true;
                        search.restart(at, end, None);
                        Phase::Presolve(search)
                    }
                },
                Phase::Pass(passing) => {
                    match passing.step(ascent, &mut activities.neighbourhoods, context, spare)? {
                        Passed::GoingOn => continue,
                        Passed::Narrowed => Phase::default(),
                        Passed::Converged => branch_in_place(context.meter.progress),
                    }
                }
                Phase::Branch(branching) => {
                    if !branching.step(&mut activities.neighbourhoods, context, spare)? {
                        continue;
                    }
                    spare.root.stamp(&context.meter);
                    Phase::Done
                }
                Phase::Done => continue,
            };
        }
    }
}

fn begin_search(meter: &Meter, spare: &mut Spare) -> Flow<Search> {
    spare.root.stamp(meter);
    let (limit, Root { scale, slack, .. }) = (spare.root.limit(meter), *spare.root);
    let mut search = Search::new(header(spare.stack, 0)?, limit, scale.granularity(), scale.down(slack))?;
    search.is_presolving = true;
    Ok(search)
}

fn branch_in_place(progress: &mut Progress) -> Phase {
    progress.degraded = true;
    Phase::Branch(Branching::default())
}

/// A search that ends with the gap open was too coarse, or was asked for less.
fn is_outdated(root: &Root, meter: &Meter) -> bool {
    meter.progress.cutoff() < root.cutoff || meter.slack() < tuning::OUTDATED_SLACK * root.slack
}
