//! The way to a maximum flow: diffusion while it pays, a pass that plants the forests, and the search.

use super::capacities::Capacities;
use super::labels::with_label;
use super::load::surplus;
use super::model::LATEST;
use super::network::Residual;
use super::state::{Cut, Stage};
use crate::flow::Network;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::Format;
use crate::grid::problem::lattice::{Lattice, RUN};
use crate::grid::problem::message::Message;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{cast, cast_mut, range_mut, span_mut};

/// A cell is one unit of work in a sweep of diffusion, and this many when the search visits it.
const VISIT_WORK: u64 = 4;
/// Diffusion ends after so many sweeps, or when there are fewer bridges than one for so many cells. A bridge is an
/// edge that joins opposite signs and has capacity left; the search would take a path for each.
const MAX_SWEEPS: u32 = 24;
const CELLS_FOR_A_BRIDGE: u64 = 16;
/// The search keeps its forests if at most one excess in so many has changed.
const CELLS_FOR_A_CHANGE: usize = 16;
/// Each change raises the forests' top levels, to which orphans climb a level at a time. So the forests are planted
/// again once warm starts have taken this much work for each cell, which is about what planting takes.
const WARM_WORK: u64 = 4;

fn diffusion_pays(lattice: &Lattice, bridges: u64) -> bool {
    bridges * CELLS_FOR_A_BRIDGE > lattice.cells() as u64
}

/// Brings the flow and the excesses up to date with the model, in this `format`.
pub(super) fn load<C: Cost, M: Message>(cut: &mut Cut, format: Format) {
    let Cut { model, flow, search, stage, supply, .. } = cut;
    let (lattice, change) = (model.lattice, format.exponent - model.format.exponent);
    let capacities = Capacities::new(&format, &model.requirements(0.0));
    let must_fit = core::mem::take(&mut cut.flow_may_not_fit) || change != 0 || capacities != flow.capacities;
    (model.format, flow.capacities, *supply) = (format, capacities, 0);
    // Diffusion goes on from where it is, so that frames with less work than a sweep still reach every cell.
    let restarted = if let Stage::Diffusing { .. } = stage { *stage } else { Stage::start(&lattice) };
    let is_worn = cut.warm_work > Some(WARM_WORK * lattice.cells() as u64);
    if must_fit || is_worn || matches!(stage, Stage::Planting { .. }) {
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
pub(super) fn advance<M: Message>(cut: &mut Cut, work: u64) -> u64 {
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
                            cut.warm_work = None;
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
pub(super) fn read_flow<M: Message>(cut: &mut Cut) -> i128 {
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
