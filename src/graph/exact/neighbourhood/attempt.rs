//! Solves one neighbourhood, as a subproblem of its own, and offers the graph any better labelling.

use super::anneal::Margins;
use super::select::{Counts, Selection};
use crate::graph::context::Context;
use crate::graph::exact::search::tree::{Event, Search};
use crate::graph::exact::spare::Spare;
use crate::graph::exact::steps::{Partial, Steps};
use crate::graph::exact::subproblem::cost::add;
use crate::graph::exact::subproblem::extract::Source;
use crate::graph::exact::subproblem::layout::Subproblem;
use crate::graph::exact::subproblem::scale::Scale;
use crate::graph::exact::subproblem::stack::above;
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::graph::model::kind::View;
use crate::graph::model::variables::NONE;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::Full;
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// What a step of the search takes outside its loops.
const STEP_WORK: usize = 256;

/// How a neighbourhood is solved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Search,
    Anneal,
}

#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    seed: u64,
    size: usize,
    pub way: Way,
    stage: Stage,
    goal: Goal,
    /// Where its subproblem is.
    at: u64,
    pub work: u64,
    has_improved: bool,
    /// Whether search has shown that it holds nothing better.
    pub is_solved: bool,
}

#[derive(Clone, Copy)]
enum Stage {
    Extract(Counts),
    Anneal(Margins),
    Search(Search),
    Offer,
}

#[derive(Clone, Copy, Default)]
struct Goal {
    /// What the best labelling costs in the subproblem, and the least gain that is of use.
    cost: i64,
    least_gain: i64,
    /// The work that it may take.
    allowance: u64,
}

impl Attempt {
    pub fn new(seed: u64, size: usize, way: Way) -> Self {
        let (stage, goal) = (Stage::Extract(Counts::default()), Goal::default());
        Self { seed, size, way, stage, goal, at: 0, work: 0, has_improved: false, is_solved: false }
    }

    /// Works in the stack from `free` on, and does nothing if that is too little. After a stop it must be
    /// called again.
    pub fn run<T: Real>(&mut self, context: &mut Context<T>, spare: &mut Spare, free: u64) -> Flow {
        if let Stage::Extract(mut counts) = self.stage {
            if context.meter.progress.objective == f64::INFINITY {
                return Ok(());
            }
            let stage = self.extract(context, spare, free, &mut counts);
            self.stage = Stage::Extract(counts);
            let Ok(stage) = stage? else { return Ok(()) };
            self.stage = stage;
        }
        let Context { model, primal, meter, .. } = context;
        let (mut steps, stack) = (Steps::new(spare.bookmark, meter), above(spare.stack, self.at)?);
        let Goal { cost, least_gain, allowance } = self.goal;
        match &mut self.stage {
            Stage::Anneal(margins) => {
                let mut subproblem = Subproblem::open(stack)?;
                let allowance = (2 * allowance).min(tuning::MAX_NEIGHBOURHOOD_WORK);
                self.work +=
                    steps.complete(|steps| subproblem.anneal(self.seed, allowance, margins, steps))?;
                self.has_improved = subproblem.energy() <= cost - least_gain;
                subproblem.write_labels(primal.trial());
            }
            Stage::Search(search) => {
                self.is_solved = loop {
                    match search.step(stack, model.instructions, &mut steps)? {
                        Event::Found(cost) => {
                            Subproblem::open(stack)?.write_labels(primal.trial());
                            (search.limit, self.has_improved) = (cost - least_gain + 1, true);
                        }
                        Event::Exhausted => break true,
                        Event::OutOfMemory => break false,
                        _ if search.work > allowance => break false,
                        _ => {}
                    }
                    steps.pass_time(STEP_WORK)?;
                };
                self.work += search.work;
            }
            Stage::Extract(_) | Stage::Offer => {}
        }
        self.stage = Stage::Offer;
        if self.has_improved {
            primal.offer(model, meter)?;
        }
        Ok(())
    }

    /// Chooses the variables and makes their subproblem. Returns the stage that solves it.
    fn extract<T: Real>(
        &mut self,
        context: &mut Context<T>,
        spare: &mut Spare,
        free: u64,
        counts: &mut Counts,
    ) -> Flow<Result<Stage, Full>> {
        let Context { model, dual, primal, meter, .. } = context;
        let Spare { kept, slots, stack, bookmark, .. } = spare;
        // The ceiling may be far under the best cost, which this subproblem must hold.
        let scale = Scale::new(meter.progress, meter.progress.objective);
        Steps::new(bookmark, meter).run(|steps| {
            let whole = stack.len();
            let mut arena = Arena::new(above(stack, free)?);
            let mut selection = Selection::carve(&mut arena, self.size, counts)?;
            let stack = arena.rest();
            self.at = (whole - stack.len()) as u64;
            let (best, trial) = primal.best_and_trial();
            steps.each(model.variables.len(), |variable| {
                model.variable(variable).of_mut(kept).set(best.at(variable).into(), 1);
                slots.set(variable, NONE);
                trial.set(variable, best.at(variable));
                1
            })?;
            let work = steps.repeat(|_, _| Ok(selection.grow(model, kept, slots, self.seed)))?;
            steps.act(|| {
                selection.number(slots);
                self.work += work as u64;
            });
            let (messages, column) = (&*dual.messages, &mut *dual.scratch.belief);
            let source = Source { model, messages, scale, kept, slots, labels: trial, column };
            self.copy(source, &selection.chosen, stack, steps)
        })
    }

    fn copy<T: Real>(
        &mut self,
        mut source: Source<T>,
        chosen: &[u32],
        stack: &mut [u8],
        steps: &mut Steps,
    ) -> Partial<Stage> {
        let (model, slots, goal) = (source.model, source.slots, &mut self.goal);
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
        let most = (stack.len() / 32).min((tuning::MAX_NEIGHBOURHOOD_WORK / 16) as usize);
        steps.once(|| {
            Ok(source
                .begin(chosen.iter().copied(), chosen.iter().flat_map(factors_at), most, stack)
                .map(|_| 0)?)
        })?;
        let mut subproblem = Subproblem::open(stack)?;
        steps.try_each(chosen.len(), |place| {
            let (variable, before) = (chosen.at(place), self.work);
            goal.cost = add(goal.cost, source.cost_of_variable(variable as usize));
            for factor in factors_at(&variable) {
                let view = model.view(factor).or_fault()?;
                goal.cost = add(goal.cost, source.cost_of_factor(&view));
                self.work += source.add_factor(&view, &mut subproblem)? as u64;
            }
            Ok(4 * (self.work - before) as usize)
        })?;
        subproblem.normalise(steps)?;

        let granularity = source.scale.granularity();
        goal.least_gain =
            granularity.max((goal.cost - subproblem.header.constant) >> tuning::NEIGHBOURHOOD_GAIN_BITS);
        let passes = tuning::NEIGHBOURHOOD_PASSES * subproblem.header.work() as u64;
        goal.allowance = (tuning::NEIGHBOURHOOD_WORK + passes).min(tuning::MAX_NEIGHBOURHOOD_WORK);
        let slack = goal.least_gain - 1;
        Ok(match self.way {
            Way::Anneal => {
                subproblem.read_labels(source.labels);
                Stage::Anneal(Margins::default())
            }
            Way::Search => {
                Stage::Search(Search::new(subproblem.header, goal.cost - slack, granularity, slack)?)
            }
        })
    }
}
