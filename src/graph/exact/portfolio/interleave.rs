//! Four activities take turns, each with a share of the work that follows how well it does: search from
//! the base, cutting planes on a copy of it, tries at a better order of elimination, and neighbourhoods.

use super::phases::Phase;
use crate::graph::api::layout::Graph;
use crate::graph::exact::root::Spare;
use crate::graph::exact::search::expand::room_for_tables;
use crate::graph::exact::search::node::open_below;
use crate::graph::exact::steps::{Halt, Steps};
use crate::graph::exact::tightening::batches::Tightening;
use crate::graph::progress::{Flow, Meter};
use crate::numeric::real::Real;

/// With less than this share of a level's entries left, out of 256, a smaller copy is worth a new start.
const WORTH_A_RESTART: usize = 64;

#[derive(Clone, Copy)]
pub(crate) enum Activity {
    Search,
    Tighten,
    Reorder,
    Improve,
}

impl<T: Real> Graph<'_, T> {
    pub(crate) fn take_turn(&mut self, meter: &mut Meter) -> Flow {
        // A turn that is stopped changes nothing that the choice depends on, so it is the next too.
        let finish = &self.task.finish;
        let free = finish.search.map_or(0, |search| search.end(Spare::carve(self.spare, &self.model).stack));
        let is_open = |activity: &Activity| match activity {
            Activity::Search => true,
            _ if finish.search.is_some_and(|search| search.child.is_some()) => false,
            Activity::Tighten => finish.tightening.is_some() && !finish.is_paying,
            Activity::Reorder => !finish.is_paying,
            Activity::Improve => {
                self.progress.objective < f64::INFINITY
                    && (!finish.is_paying || finish.neighbourhoods.fruitless < 16)
            }
        };
        let all = [Activity::Reorder, Activity::Search, Activity::Tighten, Activity::Improve];
        let activity = all
            .into_iter()
            .filter(is_open)
            .min_by_key(|&activity| finish.charged[activity as usize])
            .unwrap_or(Activity::Search);
        let charge = match (activity, finish.tightening) {
            (Activity::Tighten, Some(tightening)) => self.take_tightening_turn(meter, tightening, free)?,
            (Activity::Reorder, _) => (8 + 2 * finish.orders).min(64) * self.reorder(meter, free)?,
            (Activity::Improve, _) => self.take_neighbourhood_turn(meter, free)?,
            _ => self.step_search(meter)? * 2,
        };
        self.task.finish.charged[activity as usize] += charge;

        // Eliminating the base costs no more than a few times what has been spent without a proof.
        let (finish, stack) = (&mut self.task.finish, Spare::carve(self.spare, &self.model).stack);
        if finish.is_paying && !finish.search.is_some_and(|search| search.is_paying(stack)) {
            finish.refused_price = finish.best_order.take().map(|(price, _)| price);
            (finish.is_paying, finish.charged) = (false, [finish.charged[Activity::Search as usize]; 4]);
        }
        if let Some((price, seed)) =
            finish.best_order.filter(|_| !finish.is_paying && finish.phase == Phase::Work)
            && price <= 4 * self.progress.work
        {
            finish.is_paying = true;
            self.restart_search(Some(seed));
        }
        Ok(())
    }

    pub(crate) fn take_neighbourhood_turn(&mut self, meter: &mut Meter, free: u64) -> Flow<u64> {
        let work = self.search_neighbourhood(meter, free)?;
        self.progress.work += work;
        let dearest = if self.progress.is_feasible() { 16 } else { 4 };
        Ok(work * (2 + self.task.finish.neighbourhoods.fruitless / 2).min(dearest))
    }

    fn take_tightening_turn(&mut self, meter: &mut Meter, tightening: Tightening, free: u64) -> Flow<u64> {
        let (work, has_ended_batch) = self.step_tightening(meter, tightening, free)?;
        let (finish, gap) = (&mut self.task.finish, self.progress.cutoff() - self.progress.bound);
        finish.judged.1 += work;
        if has_ended_batch {
            // It keeps its share while each doubling of its work takes a good part off the gap.
            if 2 * (finish.judged.1 << finish.penalty) >= finish.charged[Activity::Tighten as usize] {
                finish.penalty = if gap < 0.75 * finish.judged.0 {
                    finish.penalty.saturating_sub(1)
                } else {
                    (finish.penalty + 1).min(4)
                };
                finish.judged = (gap, 0);
            }
            let left = tightening.hand_back(Spare::carve(self.spare, &self.model).stack, finish.base);
            if let Some(search) =
                finish.search.as_mut().filter(|_| left.is_some_and(|left| left < WORTH_A_RESTART))
            {
                search.only_simplifies = true;
                (finish.phase, finish.above, finish.tightening) = (Phase::Simplify, finish.base_end, None);
                self.restart_search(None);
            }
        }
        Ok(work << self.task.finish.penalty)
    }

    /// Tries one more order for the base. Returns the work.
    fn reorder(&mut self, meter: &mut Meter, free: u64) -> Flow<u64> {
        let finish = &mut self.task.finish;
        let stack = Spare::carve(self.spare, &self.model).stack;
        let room = room_for_tables(stack.get(finish.above as usize..).unwrap_or_default());
        let planned = Steps::new(&mut finish.bookmark, meter, &self.progress).run(|steps| {
            let (mut base, scratch) = open_below(stack, finish.base, free).ok_or(Halt::Full)?;
            Ok((
                base.plan(finish.orders, room.saturating_sub(base.head.bytes()), scratch, steps)?,
                base.head.work(),
            ))
        })?;
        let Some((order, pass)) = planned else { return Ok(1 << 20) };
        let to_beat = finish.best_order.map(|(best, _)| best).or(finish.refused_price.map(|price| price / 2));
        if let Some(price) = order.price.filter(|&price| to_beat.is_none_or(|to_beat| price < to_beat)) {
            finish.best_order = Some((price, finish.orders));
        }
        finish.orders += 1;
        self.progress.work += order.work as u64;
        Ok((order.work + pass) as u64)
    }
}
