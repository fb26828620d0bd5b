//! Runs the stages within a budget, and reads the bound and the labels from the flow.

use super::labels::{repair, with_label};
use super::load::trivial_bounds;
use super::model::{BEST, LATEST};
use super::stages::{advance, load, read_flow};
use super::state::{Cut, Routines, Stage};
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::grid::certificate::progress::{POLL_WORK, Progress, USUAL_SWEEPS};
use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::Format;
use crate::grid::problem::message::Message;
use crate::grid::problem::spec::MessageWidth;

/// The work of an iteration, for each cell. It takes about as long as an iteration of message passing would.
const ITERATION_WORK: u64 = 8;

impl Routines {
    const fn of<C: Cost, M: Message>() -> Self {
        Self {
            solve,
            trivial_bounds: trivial_bounds::<C>,
            load: load::<C, M>,
            advance: advance::<M>,
            read_flow: read_flow::<M>,
            repair: repair::<C>,
        }
    }

    pub const fn of_width<C: Cost>(width: MessageWidth) -> Self {
        match width {
            MessageWidth::I16 => Self::of::<C, i16>(),
            MessageWidth::I32 => Self::of::<C, i32>(),
            MessageWidth::I64 => Self::of::<C, i64>(),
        }
    }
}

impl Cut<'_> {
    /// If the problem has changed, `restart` is a value that no allowed cost is above.
    pub fn solve(&mut self, restart: Option<f32>, budget: Budget) -> Report {
        (self.routines.solve)(self, restart, budget)
    }

    pub fn usual_work(&self) -> u64 {
        USUAL_SWEEPS * 2 * self.model.lattice.cells() as u64
    }

    fn is_maximal(&self) -> bool {
        matches!(self.stage, Stage::Searching) && self.search.is_maximal()
    }

    /// The format that suits the best labelling so far.
    fn format(&self) -> Format {
        Format::new(self.model.format.width, &self.model.requirements(self.progress.excess()))
    }

    fn raise_bound(&mut self, surplus: i128) {
        let model = &self.model;
        let is_integral = model.requirements(0.0).is_integral(model.cost_type);
        self.progress.raise_bound(self.supply - surplus, &model.format, is_integral);
    }

    /// Takes the bound and the labels that the flow gives, unless the best labels are better.
    fn review(&mut self) {
        let surplus = (self.routines.read_flow)(self);
        self.raise_bound(surplus);
        let latest = (self.routines.repair)(&mut self.model, LATEST).upper();
        // Rounding can let an early stop beat the maximum flow, but must not make the end depend on the stops.
        let best = match self.progress.record.objective {
            _ if self.is_maximal() && !self.has_start => f64::INFINITY,
            f64::INFINITY => (self.routines.repair)(&mut self.model, BEST).upper(),
            known => known,
        };
        if latest <= best {
            self.model
                .states
                .iter_mut()
                .for_each(|state| *state = with_label(*state, BEST, *state & LATEST != 0));
        }
        self.progress.record.objective = if latest <= best { latest } else { best };
    }
}

fn solve(cut: &mut Cut, restart: Option<f32>, mut budget: Budget) -> Report {
    if let Some(highest_cost) = restart {
        cut.warm_work = Some(cut.warm_work.map_or(0, |work| work + cut.progress.record.work));
        cut.progress = Progress::new((cut.routines.trivial_bounds)(&cut.model, highest_cost));
        if cut.progress.trivial.infeasible {
            (cut.routines.repair)(&mut cut.model, BEST);
        } else {
            (cut.routines.load)(cut, cut.format());
        }
    }
    let iteration = ITERATION_WORK * cut.model.lattice.cells() as u64;
    let last_iteration = cut.progress.record.iterations.saturating_add(budget.iterations);
    let last_work = cut.progress.record.work.saturating_add(budget.work_or(cut.usual_work()));
    let last_work = last_work.min(last_iteration.saturating_mul(iteration));
    // A stop whose labels were within the gap must not keep the next call from the optimum.
    let is_done = cut.is_maximal() || cut.progress.trivial.infeasible;
    let mut outcome = cut.progress.proof(&budget, cut.progress.record.objective).filter(|_| is_done);
    while outcome.is_none() {
        while !cut.is_maximal() && cut.progress.record.work < last_work {
            if budget.stop.is_some() && budget.interrupted(&cut.progress.record.report(Status::Limit)) {
                break;
            }
            let left = last_work - cut.progress.record.work;
            let done = (cut.routines.advance)(
                cut,
                if budget.stop.is_some() { left.min(POLL_WORK as u64) } else { left },
            );
            let record = &mut cut.progress.record;
            record.work += done;
            while record.iterations < last_iteration && record.iterations * iteration < record.work {
                record.iterations += 1;
            }
            if let Stage::Searching = cut.stage {
                cut.raise_bound(cut.search.surplus());
            }
        }
        cut.review();
        outcome = cut.progress.proof(&budget, cut.progress.record.objective);
        if outcome.is_some() || !cut.is_maximal() {
            break;
        }
        // A good labelling can show that huge pair costs may be clipped, which frees bits for the rest.
        let finer = cut.format();
        if finer.exponent > cut.model.format.exponent {
            (cut.routines.load)(cut, finer);
        } else {
            outcome = Some(Status::Stalled);
        }
    }
    cut.progress.record.report(outcome.unwrap_or(Status::Limit))
}
