//! Goes on from message passing to a proof.
//!
//! The root level is simplified as far as it goes without a choice, to the *base*, and the work on
//! that is shared out in turns. What does not fit the spare memory is done on the graph itself.

use super::interleave::Activity;
use crate::api::report::Status;
use crate::graph::api::layout::Graph;
use crate::graph::ascent::Step;
use crate::graph::exact::neighbourhood::attempt::Neighbourhoods;
use crate::graph::exact::root::{Root, Spare};
use crate::graph::exact::search::in_place::Branching;
use crate::graph::exact::search::tree::{Event, Search};
use crate::graph::exact::steps::{Bookmark, Steps};
use crate::graph::exact::subproblem::layout::head;
use crate::graph::exact::tightening::batches::Tightening;
use crate::graph::progress::{Flow, Meter};
use crate::numeric::real::Real;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Phase {
    #[default]
    Start,
    Simplify,
    /// The copy for cutting planes is being made.
    Copy,
    Work,
    /// The root does not fit, so messages and neighbourhoods try to rule out more labels.
    Pass,
    /// Neither does the search, so it runs on the graph itself.
    Branch,
    Done,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Finish {
    pub(crate) phase: Phase,
    pub(crate) bookmark: Bookmark,
    pub(crate) root: Root,
    pub(crate) tightening: Option<Tightening>,
    pub(crate) neighbourhoods: Neighbourhoods,
    pub(crate) branching: Branching,
    /// The cutoff when the root was made, and the most slack since.
    pub(crate) cutoff: f64,
    pub(crate) slack: f64,
    pub(crate) search: Option<Search>,
    /// The part of its work that the report has.
    counted: u64,
    /// Where the base starts and ends, and the first byte above it and the copy for cutting planes.
    pub(crate) base: u64,
    pub(crate) base_end: u64,
    pub(crate) above: u64,
    /// Each activity's work, divided by its share.
    pub(crate) charged: [u64; 4],
    /// How many orders have been tried, and the price and seed of the best.
    pub(crate) orders: u64,
    pub(crate) best_order: Option<(u64, u64)>,
    pub(crate) is_paying: bool,
    /// The price of an order that did not fit after all. Restarting for its like would never end.
    pub(crate) refused_price: Option<u64>,
    /// The gap when cutting planes, or message passing, were last judged, and the work then.
    pub(crate) judged: (f64, u64),
    /// Cutting planes are charged 2 to this power times their work.
    pub(crate) penalty: u32,
}

impl Finish {
    pub(crate) fn search_limit(&self) -> i64 {
        self.search.map_or(i64::MAX, |search| search.limit)
    }
}

impl<T: Real> Graph<'_, T> {
    pub(crate) fn finish(&mut self, meter: &mut Meter) -> Flow<Status> {
        loop {
            self.attend_to_trial(meter)?;
            meter.poll(&self.progress)?;
            if self.task.finish.phase == Phase::Done && !self.could_do_better(meter) {
                return Ok(self.unproved());
            }
            meter.allow_iteration(&self.progress)?;
            match self.task.finish.phase {
                Phase::Start | Phase::Done => self.start_over(meter)?,
                Phase::Simplify => {
                    self.step_search(meter)?;
                }
                Phase::Copy => self.begin_work(meter)?,
                Phase::Work => self.take_turn(meter)?,
                Phase::Pass => self.pass(meter)?,
                Phase::Branch => self.branch_in_place(meter)?,
            }
        }
    }

    /// A search that ends with the gap open was too coarse, or was asked for less.
    fn could_do_better(&self, meter: &Meter) -> bool {
        self.progress.cutoff() < self.task.finish.cutoff
            || meter.slack(&self.progress) < 0.9 * self.task.finish.slack
    }

    fn start_over(&mut self, meter: &mut Meter) -> Flow {
        self.task.finish.phase = Phase::Start;
        let (fits, slack) = (self.extract_root(meter)?, meter.slack(&self.progress));
        let limit = self.limit(meter);
        let Finish { root, neighbourhoods, .. } = self.task.finish;
        let judged = (self.progress.cutoff() - self.progress.bound, self.progress.work);
        let mut finish = Finish {
            phase: Phase::Pass,
            root,
            neighbourhoods,
            cutoff: self.progress.cutoff(),
            slack,
            judged,
            ..Finish::default()
        };
        let mut search =
            Search { limit, grain: root.scale.grain(), only_simplifies: true, ..Search::default() };
        if let Some(level) = head(Spare::carve(self.spare, &self.model).stack, 0).filter(|_| fits) {
            search.begin(level, root.scale.down(slack));
            (finish.phase, finish.search) = (Phase::Simplify, Some(search));
        }
        self.task.finish = finish;
        Ok(())
    }

    /// Returns the work. After a stop it must be called again.
    pub(crate) fn step_search(&mut self, meter: &mut Meter) -> Flow<u64> {
        let limit = self.limit(meter);
        let Finish { search: Some(search), bookmark, counted, .. } = &mut self.task.finish else {
            return Ok(0);
        };
        search.limit = search.limit.min(limit);
        let stack = Spare::carve(self.spare, &self.model).stack;
        let event =
            search.step(stack, self.model.instructions, &mut Steps::new(bookmark, meter, &self.progress))?;
        let work = search.work - core::mem::replace(counted, search.work);
        self.progress.work += work;
        self.progress.iterations += 1;
        self.take_event(event);
        Ok(work)
    }

    fn take_event(&mut self, event: Event) {
        let Some(search) = self.task.finish.search else { return };
        let finish = &mut self.task.finish;
        match event {
            Event::Nothing => {}
            Event::Bound(bound) => self.raise_to(bound.min(search.limit)),
            Event::Found(cost) => {
                finish.search = Some(Search { limit: cost - (search.grain - 1), ..search });
                self.offer_level(0);
            }
            Event::Finished => {
                finish.phase = Phase::Done;
                self.raise_to(search.limit);
            }
            Event::OutOfMemory if finish.phase == Phase::Work && finish.above > finish.base_end => {
                (finish.tightening, finish.above, self.progress.degraded) = (None, finish.base_end, true);
                self.restart_search(None);
            }
            Event::OutOfMemory => {
                (finish.phase, finish.search, finish.charged) = (Phase::Branch, None, [0; 4]);
                self.progress.degraded = true;
            }
            Event::Simplified => finish.phase = Phase::Copy,
        }
    }

    /// Takes the top level as the base.
    fn begin_work(&mut self, meter: &mut Meter) -> Flow {
        let (finish, stack) = (&mut self.task.finish, Spare::carve(self.spare, &self.model).stack);
        let Some(search) = &mut finish.search else { return Ok(()) };
        let (base, end) = (search.top, search.end(stack));
        let bytes = (stack.len() - end as usize) / 3;
        finish.tightening = Steps::new(&mut finish.bookmark, meter, &self.progress)
            .run(|steps| Tightening::new(stack, base, end, bytes, steps))?;
        search.only_simplifies = false;
        (finish.phase, finish.base, finish.base_end) = (Phase::Work, base, end);
        finish.above = finish.tightening.map_or(end, |copy| copy.end);
        (finish.orders, finish.best_order, finish.is_paying, finish.penalty) = (0, None, false, 0);
        (finish.charged, finish.judged) = ([0; 4], (self.progress.cutoff() - self.progress.bound, 0));
        self.restart_search(None);
        Ok(())
    }

    pub(crate) fn restart_search(&mut self, seed: Option<u64>) {
        if let Finish { search: Some(search), base, above, .. } = &mut self.task.finish {
            search.resume_from(*base, *above, seed);
        }
    }

    /// Passes messages and tries neighbourhoods, until the gap is a quarter, or the bound has settled or
    /// has had about as many iterations as a dive of the search would take.
    fn pass(&mut self, meter: &mut Meter) -> Flow {
        let finish = self.task.finish;
        if finish.charged[Activity::Improve as usize] < self.progress.work - finish.judged.1
            && self.is_between_iterations()
        {
            self.task.finish.charged[Activity::Improve as usize] +=
                2 * self.take_neighbourhood_turn(meter, 0)?;
        } else if (self.is_between_iterations() && self.task.ascent.taken > 64 + self.variable_count() as u64)
            || self.iterate(meter, &mut |graph, meter| graph.sweep_twice(meter).map(Step::Rising))?
        {
            (self.task.finish.phase, self.task.finish.charged, self.progress.degraded) =
                (Phase::Branch, [0; 4], true);
        } else if self.progress.cutoff() - self.progress.bound < finish.judged.0 / 4.0
            && self.is_between_iterations()
        {
            self.task.finish.phase = Phase::Start;
        }
        Ok(())
    }

    fn branch_in_place(&mut self, meter: &mut Meter) -> Flow {
        const MAX_FRUITLESS: u64 = 1000;
        let Finish { charged, neighbourhoods, .. } = self.task.finish;
        let is_due =
            charged[Activity::Improve as usize] < charged[Activity::Search as usize] && self.sweep.step == 0;
        if is_due || (!self.can_branch() && neighbourhoods.fruitless < MAX_FRUITLESS) {
            self.task.finish.charged[Activity::Improve as usize] += self.take_neighbourhood_turn(meter, 0)?;
            return Ok(());
        }
        let is_over = !self.can_branch() || self.branch(meter)?;
        self.progress.iterations += 1;
        let finish = &mut self.task.finish;
        finish.charged[Activity::Search as usize] += 4 * self.dual.messages.len() as u64 + 64;
        if is_over {
            (finish.phase, finish.cutoff, finish.slack) =
                (Phase::Done, self.progress.cutoff(), meter.slack(&self.progress));
        }
        Ok(())
    }
}
