//! Tries random orders of elimination for the base, and has the search eliminate it once one is cheap enough.

use crate::graph::context::Context;
use crate::graph::exact::elimination::order::room_for_tables;
use crate::graph::exact::portfolio::activity::{Activity, Base, Ending, Slice};
use crate::graph::exact::spare::Spare;
use crate::graph::exact::steps::Steps;
use crate::graph::exact::subproblem::stack::{above, open_below};
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::graph::progress::Progress;
use crate::numeric::real::Real;

#[derive(Default)]
pub(crate) struct Ordering {
    /// How many orders have been tried, which is also the seed of the next.
    tried: u64,
    best: Option<Found>,
    /// The work of an order that did not fit after all. Restarting for its like would never end.
    refused: Option<u64>,
}

#[derive(Clone, Copy)]
struct Found {
    work: u64,
    seed: u64,
}

impl<T: Real> Activity<T> for Ordering {
    fn restart(&mut self, _: &Progress) {
        *self = Self::default();
    }

    fn is_ready(&self, base: &Base, _: &Progress) -> bool {
        !base.is_eliminating
    }

    fn run(
        &mut self,
        context: &mut Context<T>,
        spare: &mut Spare,
        Slice { base, free, .. }: Slice,
    ) -> Flow<Ending> {
        let room = room_for_tables(above(spare.stack, base.nodes)?);
        let (mut subproblem, scratch) = open_below(spare.stack, base.at, free)?;
        let room = room.saturating_sub(subproblem.header.bytes());
        let order = Steps::new(spare.bookmark, &mut context.meter)
            .complete(|steps| subproblem.find_order(self.tried, room, scratch, steps))?;
        let to_beat = self.best.map(|best| best.work).or(self.refused.map(|work| work / 2));
        if let Some(work) =
            order.elimination_work.filter(|&work| to_beat.is_none_or(|to_beat| work < to_beat))
        {
            self.best = Some(Found { work, seed: self.tried });
        }
        let charge = tuning::FIRST_ORDERING_CHARGE + tuning::ORDERING_CHARGE_GROWTH * self.tried;
        self.tried += 1;
        context.meter.progress.work += order.work as u64;
        Ok(Ending::Charge(
            charge.min(tuning::MAX_ORDERING_CHARGE) * (order.work + subproblem.header.work()) as u64,
        ))
    }

    fn review(&mut self, base: &mut Base, stack: &mut [u8], progress: &Progress) -> Flow {
        if base.is_eliminating {
            if base.search.is_branching(stack)? {
                (self.refused, base.is_eliminating) = (self.best.take().map(|best| best.work), false);
            }
        } else if let Some(best) =
            self.best.filter(|best| best.work <= tuning::ELIMINATION_TO_WORK_SO_FAR * progress.work)
        {
            base.is_eliminating = true;
            base.restart_search(Some(best.seed));
        }
        Ok(())
    }
}
