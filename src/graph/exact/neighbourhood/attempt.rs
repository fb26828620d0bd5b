//! Improves the best labelling by solving a neighbourhood of variables exactly, with the rest held.
//!
//! Neighbourhoods grow while they are solved within their allowance of work, and shrink otherwise. Once they
//! stop helping, every other one is much larger, and is annealed instead.

use super::anneal::Margins;
use crate::graph::api::layout::Graph;
use crate::graph::exact::root::Spare;
use crate::graph::exact::search::tree::{Event, Search};
use crate::graph::exact::steps::{Halt, Partial, Steps};
use crate::graph::exact::subproblem::cost::add;
use crate::graph::exact::subproblem::extract::Source;
use crate::graph::exact::subproblem::layout::Level;
use crate::graph::exact::subproblem::scale::Scale;
use crate::graph::model::kind::View;
use crate::graph::model::member::role;
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NONE;
use crate::graph::progress::{Flow, Meter, Progress};
use crate::memory::arena::{ALIGNMENT, Arena};
use crate::memory::list::List;
use crate::memory::slices::Access;
use crate::numeric::random::mix;
use crate::numeric::real::Real;
use crate::numeric::sort::sort_by;

/// What a step of the search takes outside its loops.
const STEP_WORK: usize = 256;
const SIZES: [usize; 2] = [6, 1024];
/// The work that a search may take: this much, and this many passes over its level.
const ALLOWANCE: (u64, u64) = (1 << 16, 48);
/// No neighbourhood takes more than this.
const MAX_WORK: u64 = 1 << 22;

#[derive(Clone, Copy, Default)]
pub(crate) struct Neighbourhoods {
    tried: u64,
    size: usize,
    /// How many in a row have not helped.
    pub fruitless: u64,
    attempt: Option<Attempt>,
}

/// The neighbourhood that is under way.
#[derive(Clone, Copy, Default)]
struct Attempt {
    seed: u64,
    size: usize,
    is_annealed: bool,
    stage: Stage,
    /// How many variables are chosen, near, and passed over as roots.
    counts: [usize; 3],
    /// Where its level is, what the best labelling costs there, and the least gain that is of use.
    level: usize,
    cost: i64,
    least_gain: i64,
    allowance: u64,
    work: u64,
    /// The objective before it.
    before: f64,
    has_improved: bool,
    is_solved: bool,
}

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Extract,
    Anneal(Margins),
    Search(Search),
    Offer,
}

/// A variable near the neighbourhood, and how strongly it is tied to it.
type Tie = [u32; 2];

/// Adds a variable to `chosen`, which starts at a random one, and returns the work, unless it is complete.
/// `slots` is `NONE` for the variables that are neither chosen nor near.
fn choose<T: Real>(
    model: &Model<T>,
    kept: &[u8],
    slots: &mut [u32],
    (chosen, near): (&mut List<u32>, &mut List<Tie>),
    (seed, passed): (u64, &mut usize),
) -> Option<usize> {
    const SEEN: u32 = NONE - 1;
    if chosen.room() == 0 {
        return None;
    }
    let is_free = |variable: u32| {
        model.variable(variable as usize).of(kept).iter().filter(|&&kept| kept != 0).nth(1).is_some()
    };
    let count = slots.len();
    let start = mix(seed, 0) as usize % count.max(1);
    let mut roots =
        (start..count).chain(0..start).skip(*passed).inspect(|_| *passed += 1).map(|root| root as u32);
    let (mut work, noise) = (0, 8 << (mix(seed, 1) % 4));
    let strongest = (0..near.len()).max_by_key(|&place| near.at(place)[1]);
    let variable = match strongest.zip(near.last().copied()) {
        Some((place, last)) => {
            let [variable, _] = near.at(place);
            near.set(place, last);
            slots.set(last[0] as usize, place as u32);
            near.pop();
            variable
        }
        None => roots.find(|&root| slots.at(root as usize) == NONE && is_free(root))?,
    };
    chosen.push(variable);
    slots.set(variable as usize, SEEN);
    work += near.len();
    for (view, _) in model.members_at(variable as usize).filter_map(|(index, _)| model.view_from(index)) {
        for member in view.members {
            let (other, pull) =
                (member.variable, if member.is(role::HARD) && member.is(role::WHOLE) { 24 } else { 4 });
            match slots.at(other as usize) {
                SEEN => {}
                NONE if near.room() > 0 && is_free(other) => {
                    slots.set(other as usize, near.len() as u32);
                    near.push([other, pull + (mix(seed, u64::from(other) + 2) % noise) as u32]);
                }
                NONE => {}
                place => {
                    let tie = near.at(place as usize)[1];
                    near.set(place as usize, [other, tie.saturating_add(pull)]);
                }
            }
        }
        work += 4 * view.members.len();
    }
    Some(work)
}

impl<T: Real> Graph<'_, T> {
    /// Tries one neighbourhood, in the stack from `free` on. Returns the work. After a stop it must be
    /// called again.
    pub(crate) fn search_neighbourhood(&mut self, meter: &mut Meter, free: u64) -> Flow<u64> {
        let (count, state) = (self.variable_count(), &mut self.task.finish.neighbourhoods);
        if state.tried == 0 {
            state.size = 2 * SIZES[0];
        }
        let mut attempt = state.attempt.unwrap_or_else(|| {
            let (seed, is_annealed) =
                (mix(meter.seed, state.tried), state.fruitless >= 2 && state.tried.is_multiple_of(2));
            let size =
                if is_annealed { (32 + (state.size << (2 + seed % 3))).min(count) } else { state.size };
            let (work, before) = (count as u64 / 16 + 256, self.progress.objective);
            Attempt { seed, size, is_annealed, work, before, ..Attempt::default() }
        });
        let outcome = self.go_on_with(&mut attempt, meter, free);
        let state = &mut self.task.finish.neighbourhoods;
        state.attempt = outcome.is_err().then_some(attempt);
        outcome?;
        state.size = match attempt.is_solved {
            _ if attempt.is_annealed => state.size,
            true => (state.size + 1 + state.size / 8).min(SIZES[1]).min(count),
            false => (state.size - state.size / 6).saturating_sub(1).max(SIZES[0]),
        };
        state.fruitless = if self.progress.objective < attempt.before { 0 } else { state.fruitless + 1 };
        state.tried += 1;
        Ok(attempt.work)
    }

    fn go_on_with(&mut self, attempt: &mut Attempt, meter: &mut Meter, free: u64) -> Flow {
        if matches!(attempt.stage, Stage::Extract)
            && self.extract_neighbourhood(attempt, meter, free)?.is_none()
        {
            return Ok(());
        }
        let Self { model, trial, spare, progress, task, .. } = self;
        let mut steps = Steps::new(&mut task.finish.bookmark, meter, progress);
        let stack = Spare::carve(spare, model).stack.get_mut(attempt.level..).unwrap_or_default();
        match &mut attempt.stage {
            Stage::Anneal(margins) => {
                let Some(mut level) = Level::open(stack) else { return Ok(()) };
                let allowance = (2 * attempt.allowance).min(MAX_WORK);
                attempt.work +=
                    steps.run(|steps| level.anneal(attempt.seed, allowance, margins, steps))?.unwrap_or(0);
                attempt.has_improved = level.energy() <= attempt.cost - attempt.least_gain;
                level.write_labels(trial);
            }
            Stage::Search(search) => {
                attempt.is_solved = loop {
                    match search.step(stack, model.instructions, &mut steps)? {
                        Event::Found(cost) => {
                            Level::open(stack).into_iter().for_each(|level| level.write_labels(trial));
                            (search.limit, attempt.has_improved) = (cost - attempt.least_gain + 1, true);
                        }
                        Event::Finished => break true,
                        Event::OutOfMemory => break false,
                        _ if search.work > attempt.allowance => break false,
                        _ => {}
                    }
                    steps.pass_time(STEP_WORK)?;
                };
                attempt.work += search.work;
            }
            Stage::Extract | Stage::Offer => {}
        }
        attempt.stage = Stage::Offer;
        if attempt.has_improved {
            self.offer_trial(meter)?;
        }
        Ok(())
    }

    /// Chooses the variables and makes their level, if it fits.
    fn extract_neighbourhood(
        &mut self,
        attempt: &mut Attempt,
        meter: &mut Meter,
        free: u64,
    ) -> Flow<Option<()>> {
        let Self { model, dual, trial, best, spare, progress, task, .. } = self;
        let Spare { kept, slots, stack, .. } = Spare::carve(spare, model);
        let whole = stack.len();
        let mut arena = Arena::new(stack.get_mut(free as usize..).unwrap_or_default());
        let (mut chosen, mut near) =
            (List::new(arena.take(&[attempt.size])), List::new(arena.take(&[4 * attempt.size + 64])));
        if arena.finish().is_err() || progress.objective == f64::INFINITY {
            return Ok(None);
        }
        chosen.grow(attempt.counts[0]);
        near.grow(attempt.counts[1]);
        let stack = arena.rest();
        attempt.level = whole - stack.len();
        let most = (stack.len() / 32).min((MAX_WORK / 16) as usize);
        let stack = stack.get_mut(..stack.len() / ALIGNMENT * ALIGNMENT).unwrap_or_default();
        // The ceiling may be far under the best cost, which these levels must hold.
        let scale = Scale::new(&Progress { ceiling: f64::INFINITY, ..*progress });

        Steps::new(&mut task.finish.bookmark, meter, progress).run(|steps| {
            steps.each(model.variables.len(), |variable| {
                model.variable(variable).of_mut(kept).set(best.at(variable).into(), 1);
                slots.set(variable, NONE);
                trial.set(variable, best.at(variable));
                1
            })?;
            let choosing = steps.repeat(|_, _| {
                let work = choose(
                    model,
                    kept,
                    slots,
                    (&mut chosen, &mut near),
                    (attempt.seed, &mut attempt.counts[2]),
                );
                (attempt.counts[0], attempt.counts[1]) = (chosen.len(), near.len());
                Ok(work)
            })?;
            steps.act(|| {
                near.iter().for_each(|tie| slots.set(tie[0] as usize, NONE));
                sort_by(&mut chosen, |a, b| a < b);
                chosen.iter().zip(0..).for_each(|(&variable, slot)| slots.set(variable as usize, slot));
                attempt.work += choosing as u64;
            });
            let source = Source {
                model,
                messages: &dual.messages,
                scale,
                kept,
                slots,
                labels: trial,
                column: dual.belief,
            };
            attempt.extract(source, &chosen, (stack, most), steps)
        })
    }
}

impl Attempt {
    /// Makes the level of the `chosen` variables, of at most `most` entries, and moves on to solving it.
    fn extract<T: Real>(
        &mut self,
        mut source: Source<T>,
        chosen: &[u32],
        (stack, most): (&mut [u8], usize),
        steps: &mut Steps,
    ) -> Partial {
        let (model, slots) = (source.model, source.slots);
        let is_first_free = move |(view, position): &(View<T>, usize)| {
            view.members.iter().position(|member| slots.at(member.variable as usize) != NONE)
                == Some(*position)
        };
        let factors_at = move |&variable: &u32| {
            let members = model.members_at(variable as usize);
            let firsts =
                members.filter(move |&(index, _)| model.view_from(index).filter(is_first_free).is_some());
            firsts.map(|(_, member)| member.factor as usize)
        };
        steps.once(|| {
            source.begin(chosen.iter().copied(), chosen.iter().flat_map(factors_at), most, stack).map(|_| 0)
        })?;
        let mut level = Level::open(stack).ok_or(Halt::Full)?;
        steps.try_each(chosen.len(), |place| {
            let (variable, before) = (chosen.at(place), self.work);
            self.cost = add(self.cost, source.cost_of_variable(variable as usize));
            for view in factors_at(&variable).filter_map(|factor| model.view(factor)) {
                self.cost = add(self.cost, source.cost_of_factor(&view));
                self.work += source.add_factor(&view, &mut level)? as u64;
            }
            Some(4 * (self.work - before) as usize)
        })?;
        level.normalise(steps)?;

        // Gains too small to matter are not worth their proof.
        let grain = source.scale.grain();
        self.least_gain = grain.max((self.cost - level.head.constant) >> 20);
        self.allowance = (ALLOWANCE.0 + ALLOWANCE.1 * level.head.work() as u64).min(MAX_WORK);
        self.stage = if self.is_annealed {
            level.read_labels(source.labels);
            Stage::Anneal(Margins::default())
        } else {
            let mut search = Search { limit: self.cost - self.least_gain + 1, grain, ..Search::default() };
            search.begin(level.head, self.least_gain - 1);
            Stage::Search(search)
        };
        Ok(())
    }
}
