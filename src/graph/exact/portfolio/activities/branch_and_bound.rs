//! Branch and bound from the base.

use crate::graph::context::Context;
use crate::graph::exact::portfolio::activity::{Activity, Base, Ending, Slice};
use crate::graph::exact::search::tree::{Event, Search};
use crate::graph::exact::spare::Spare;
use crate::graph::exact::steps::Steps;
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::graph::progress::Progress;
use crate::numeric::real::Real;

#[derive(Default)]
pub(crate) struct BranchAndBound;

impl<T: Real> Activity<T> for BranchAndBound {
    fn is_ready(&self, _: &Base, _: &Progress) -> bool {
        true
    }

    fn run(
        &mut self,
        context: &mut Context<T>,
        spare: &mut Spare,
        Slice { base, .. }: Slice,
    ) -> Flow<Ending> {
        let (event, work) = advance_search(&mut base.search, context, spare)?;
        match event {
            Event::Exhausted => return Ok(Ending::Exhausted),
            Event::OutOfMemory if base.nodes == base.end => return Ok(Ending::OutOfMemory),
            // The search takes the memory of the cutting planes, and starts again.
            Event::OutOfMemory => {
                (base.tightening, base.nodes, context.meter.progress.degraded) = (None, base.end, true);
                base.restart_search(None);
            }
            Event::Nothing | Event::Bound(_) | Event::Found(_) | Event::Presolved => {}
        }
        Ok(Ending::Charge(tuning::SEARCH_CHARGE * work))
    }
}

/// Takes a step of a search from the root, and gives the graph any bound or labelling. Also returns the work.
pub(crate) fn advance_search<T: Real>(
    search: &mut Search,
    context: &mut Context<T>,
    spare: &mut Spare,
) -> Flow<(Event, u64)> {
    search.limit = search.limit.min(spare.root.limit(&context.meter));
    let event = search.step(
        spare.stack,
        context.model.instructions,
        &mut Steps::new(spare.bookmark, &mut context.meter),
    )?;
    let (work, progress) = (search.take_work(), &mut *context.meter.progress);
    progress.work += work;
    progress.iterations += 1;
    match event {
        Event::Bound(bound) => spare.root.raise_bound(bound.min(search.limit), progress),
        Event::Exhausted => spare.root.raise_bound(search.limit, progress),
        Event::Found(cost) => {
            search.limit = cost - (search.granularity - 1);
            spare.offer(0, context.primal)?;
        }
        Event::Nothing | Event::Presolved | Event::OutOfMemory => {}
    }
    Ok((event, work))
}
