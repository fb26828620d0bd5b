//! Cutting planes alone, with rounding and no search.

use super::batches::{Outcome, Tightening};
use crate::api::report::Status;
use crate::graph::context::Context;
use crate::graph::exact::presolve::root::Extraction;
use crate::graph::exact::spare::{Root, Spare};
use crate::graph::exact::steps::{Bookmark, Steps};
use crate::graph::exact::subproblem::stack::header;
use crate::graph::exact::tuning;
use crate::graph::meter::{Flow, Meter};
use crate::memory::list::Full;
use crate::numeric::real::Real;

#[derive(Default)]
pub(crate) struct CuttingPlanes {
    phase: Phase,
    root: Root,
    bookmark: Bookmark,
}

enum Phase {
    Extract(Extraction),
    /// Making the copy of the root that takes the clusters.
    Copy,
    Tighten(Tightening),
    Done,
}

impl Default for Phase {
    fn default() -> Self {
        Self::Extract(Extraction::Begin)
    }
}

impl CuttingPlanes {
    pub fn run<T: Real>(&mut self, context: &mut Context<T>, spare: &mut [u8]) -> Flow<Status> {
        let spare = &mut Spare::carve(spare, context.model, &mut self.root, &mut self.bookmark);
        loop {
            context.process_trial()?;
            context.meter.poll()?;
            self.phase = match &mut self.phase {
                Phase::Extract(extraction) => match extraction.run(context, spare)? {
                    Ok(()) => Phase::Copy,
                    Err(Full) => return Ok(give_up(&mut self.phase, &mut context.meter, spare)),
                },
                Phase::Copy => {
                    let start = header(spare.stack, 0)?.bytes();
                    // The last quarter is for separation.
                    let bytes = (spare.stack.len() - start) / 4 * 3;
                    let copy = Steps::new(spare.bookmark, &mut context.meter)
                        .run(|steps| Tightening::new(spare.stack, 0, start as u64, bytes, steps))?;
                    let Ok(tightening) = copy else {
                        return Ok(give_up(&mut self.phase, &mut context.meter, spare));
                    };
                    spare.root.stamp(&context.meter);
                    Phase::Tighten(tightening)
                }
                Phase::Tighten(tightening) => {
                    context.meter.allow_iteration()?;
                    match tightening.advance(context, spare, tightening.end, i64::MAX)? {
                        (Outcome::Converged, _) => Phase::Done,
                        _ => continue,
                    }
                }
                Phase::Done if is_outdated(spare.root, &context.meter) => Phase::default(),
                Phase::Done => return Ok(context.meter.progress.unproved()),
            };
        }
    }
}

/// Ends for want of memory.
fn give_up(phase: &mut Phase, meter: &mut Meter, spare: &mut Spare) -> Status {
    spare.root.stamp(meter);
    (*phase, meter.progress.degraded) = (Phase::Done, true);
    meter.progress.unproved()
}

fn is_outdated(root: &Root, meter: &Meter) -> bool {
    meter.progress.gap() < tuning::OUTDATED_GAP_ALONE * (root.cutoff - meter.progress.bound)
        || meter.slack() < tuning::OUTDATED_SLACK_ALONE * root.slack
}
