//! Runs diffusion and then the search, within a budget.

use super::capacities::Capacities;
use super::labels::{repair, with_label};
use super::load::{surplus, trivial_bounds};
use super::model::{BEST, LATEST, Model};
use super::network::Residual;
use super::state::Cut;
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::flow::Network;
use crate::grid::certificate::progress::{POLL_WORK, Progress, USUAL_SWEEPS};
use crate::grid::certificate::trivial_bounds::TrivialBounds;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::Format;
use crate::grid::problem::lattice::{Lattice, RUN, Run};
use crate::grid::problem::message::Message;
use crate::grid::problem::spec::MessageWidth;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{cast, cast_mut, range_mut, span_mut};
use crate::numeric::enclosure::Enclosure;

/// A cell is one unit of work in a sweep of diffusion, and this many when the search visits it.
const VISIT_WORK: u64 = 4;
/// The work of an iteration, for each cell. It takes about as long as an iteration of message passing would.
const ITERATION_WORK: u64 = 8;
/// Diffusion ends after so many sweeps, or when there are fewer bridges than one for so many cells. A bridge is an
/// edge that joins opposite signs and has capacity left; the search would take a path for each.
const MAX_SWEEPS: u32 = 24;
const CELLS_FOR_A_BRIDGE: u64 = 16;
/// The search keeps its forests if at most one excess in so many has changed.
const CELLS_FOR_A_CHANGE: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Diffusing { next: Run, sweeps: u32, bridges: u64 },
    Planting { next: Run },
    Searching,
}

impl Stage {
    pub fn start(lattice: &Lattice) -> Self {
        Self::Diffusing { next: lattice.first_run(), sweeps: 0, bridges: 0 }
    }
}

fn diffusion_pays(lattice: &Lattice, bridges: u64) -> bool {
    bridges * CELLS_FOR_A_BRIDGE > lattice.cells() as u64
}

/// The code for the types of the costs and the flow. A program that never makes one links none of it.
#[derive(Clone, Copy)]
pub(crate) struct Routines {
    solve: fn(&mut Cut, Option<f32>, Budget) -> Report,
    trivial_bounds: fn(&Model, f32) -> TrivialBounds,
    load: fn(&mut Cut, Format),
    advance: fn(&mut Cut, u64) -> u64,
    read_flow: fn(&mut Cut) -> i128,
    repair: fn(&mut Model, u8) -> Enclosure,
}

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
    let mut outcome = cut.progress.proof(&budget, cut.progress.record.objective);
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

/// Brings the flow and the excesses up to date with the model, in this `format`.
fn load<C: Cost, M: Message>(cut: &mut Cut, format: Format) {
    let Cut { model, flow, search, stage, supply, .. } = cut;
    let (lattice, change) = (model.lattice, format.exponent - model.format.exponent);
    let capacities = Capacities::new(&format, &model.requirements(0.0));
    let must_fit = core::mem::take(&mut cut.flow_may_not_fit) || change != 0 || capacities != flow.capacities;
    (model.format, flow.capacities, *supply) = (format, capacities, 0);
    // Diffusion goes on from where it is, so that frames with less work than a sweep still reach every cell.
    let restarted = if let Stage::Diffusing { .. } = stage { *stage } else { Stage::start(&lattice) };
    if must_fit || matches!(stage, Stage::Planting { .. }) {
        *stage = restarted;
    }
    let (mut excesses, mut changes, mut opposed) = ([M::ZERO; RUN], 0, 0);
    model.instructions.run(
        #[inline(always)]
        || {
            if must_fit {
                flow.fit::<M>(model, change);
            }
            for run in lattice.runs() {
                let excesses = span_mut(&mut excesses, 0, run.length);
                *supply += flow.excesses::<C, M>(model, run, excesses);
                let is_opposed = |(&a, &b): (&M, &M)| u32::from((a.min(b) < M::ZERO) & (a.max(b) > M::ZERO));
                opposed += u64::from(
                    excesses.iter().zip(excesses.get(1..).or_broken()).map(is_opposed).sum::<u32>(),
                );
                let stored = range_mut(cast_mut::<_, M>(flow.excesses), lattice.cells_of(run));
                let changed =
                    stored.iter().zip(&*excesses).map(|(old, new)| u32::from(old != new)).sum::<u32>();
                changes += changed as usize;
                if changes > lattice.cells() / CELLS_FOR_A_CHANGE {
                    *stage = restarted;
                }
                if !matches!(stage, Stage::Searching) {
                    stored.iter_mut().zip(&*excesses).for_each(|(old, &new)| *old = new);
                } else if changed > 0 {
                    let mut network = Residual::<M>::new(flow, model);
                    for (cell, &excess) in lattice.cells_of(run).zip(&*excesses) {
                        let amount = excess.into() - network.excess(cell);
                        if amount != 0 {
                            search.add_excess(&mut network, cell, amount);
                        }
                    }
                }
            }
        },
    );
    // The rows stand for all sides.
    if !matches!(stage, Stage::Searching)
        && !diffusion_pays(&lattice, opposed * lattice.neighbours.sides() as u64)
    {
        *stage = Stage::Planting { next: lattice.first_run() };
    }
}

/// Does about so much `work` of the present stage, and returns how much.
fn advance<M: Message>(cut: &mut Cut, work: u64) -> u64 {
    let Cut { model, flow, search, stage, .. } = cut;
    let (lattice, mut done) = (model.lattice, 0);
    if let Stage::Searching = stage {
        return VISIT_WORK * search.run(&mut Residual::<M>::new(flow, model), work.div_ceil(VISIT_WORK));
    }
    model.instructions.run(
        #[inline(always)]
        || {
            while done < work {
                *stage = match *stage {
                    Stage::Diffusing { next, sweeps, bridges } => {
                        done += next.length as u64;
                        let bridges = bridges + u64::from(flow.diffuse::<M>(model, next));
                        let pays = sweeps + 1 < MAX_SWEEPS && diffusion_pays(&lattice, bridges);
                        match lattice.run_after(next) {
                            Some(next) => Stage::Diffusing { next, sweeps, bridges },
                            None if pays => {
                                Stage::Diffusing { next: lattice.first_run(), sweeps: sweeps + 1, bridges: 0 }
                            }
                            None => Stage::Planting { next: lattice.first_run() },
                        }
                    }
                    Stage::Planting { next } => {
                        done += next.length as u64;
                        if next.row + next.column == 0 {
                            search.clear();
                        }
                        flow.plant::<M>(model, search, next);
                        lattice.run_after(next).map_or(Stage::Searching, |next| Stage::Planting { next })
                    }
                    Stage::Searching => break,
                };
            }
        },
    );
    done
}

/// Writes the latest labels, and returns the surplus.
fn read_flow<M: Message>(cut: &mut Cut) -> i128 {
    let (states, excesses) = (cut.model.states.iter_mut(), cast::<_, M>(cut.flow.excesses));
    cut.model.instructions.run(
        #[inline(always)]
        || {
            if let Stage::Searching = cut.stage {
                states
                    .zip(cut.search.levels())
                    .for_each(|(state, &level)| *state = with_label(*state, LATEST, level > 0));
            } else {
                states
                    .zip(excesses)
                    .for_each(|(state, &excess)| *state = with_label(*state, LATEST, excess > M::ZERO));
            }
            let mut sum = 0;
            for excesses in excesses.chunks(RUN) {
                sum += surplus(excesses);
            }
            sum
        },
    )
}
