//! The level of the whole graph: the labels that its bound leaves, copied into the spare memory.

use super::portfolio::phases::Finish;
use super::search::node::hand_down;
use super::steps::Steps;
use super::subproblem::cost::add;
use super::subproblem::extract::Source;
use super::subproblem::layout::Level;
use super::subproblem::scale::Scale;
use crate::graph::api::layout::Graph;
use crate::graph::ascent::Trial;
use crate::graph::dual::messages::Tally;
use crate::graph::dual::visit::Plan;
use crate::graph::model::member::role;
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NONE;
use crate::graph::progress::{Flow, Meter};
use crate::graph::rows::{least, minimum};
use crate::memory::arena::{ALIGNMENT, Arena};
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{copy, count};

/// A larger level would make the steps between polls too long.
const MAX_ENTRIES: usize = 1 << 24;

/// The spare memory, as the exact methods divide it.
pub(crate) struct Spare<'a> {
    /// For each label, whether a better labelling may have it.
    pub kept: &'a mut [u8],
    /// For each variable: its label if only one is kept; and its number in the level being made.
    pub held: &'a mut [u16],
    pub slots: &'a mut [u32],
    pub stack: &'a mut [u8],
}

impl<'a> Spare<'a> {
    /// If `bytes` are too few, the stack is empty.
    pub fn carve<T: Real>(bytes: &'a mut [u8], model: &Model<T>) -> Self {
        let (mut arena, variables) = (Arena::new(bytes), model.variables.len());
        let (kept, held, slots) =
            (arena.take(&[model.costs.len()]), arena.take(&[variables]), arena.take(&[variables]));
        let stack = arena.rest();
        let whole = stack.len() / ALIGNMENT * ALIGNMENT;
        Self { kept, held, slots, stack: span_mut(stack, 0, whole) }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Root {
    pub scale: Scale,
    /// Labellings of this cost or more may have been left out.
    pub threshold: f64,
    /// The next factor to copy, while that is under way.
    cursor: Option<usize>,
    /// While labels are being ruled out: the dual bound, and the variables that have stayed free.
    tally: Tally,
    free: u32,
}

impl<T: Real> Graph<'_, T> {
    /// Makes the root level at the bottom of the stack. False if it does not fit.
    pub(crate) fn extract_root(&mut self, meter: &mut Meter) -> Flow<bool> {
        if self.task.finish.root.cursor.is_none() {
            if !self.task.finish.bookmark.is_open {
                let (scale, threshold) = (Scale::new(&self.progress), meter.threshold(&self.progress));
                self.task.finish.root = Root { scale, threshold, ..Root::default() };
            }
            if Spare::carve(self.spare, &self.model).stack.is_empty() {
                return Ok(false);
            }
            self.rule_out(meter)?;
        }
        let Self { model, dual, trial, spare, progress, task, .. } = self;
        let (Spare { kept, held, slots, stack }, root) = (Spare::carve(spare, model), &mut task.finish.root);
        let mut source = Source {
            model,
            messages: &dual.messages,
            scale: root.scale,
            kept,
            slots,
            labels: trial,
            column: dual.belief,
        };
        if root.cursor.is_none() {
            copy(source.labels, held);
            let (free, most) = (
                (0..slots.len() as u32).filter(|&variable| slots.at(variable as usize) != NONE),
                stack.len() / 24,
            );
            let Some(level) = source.begin(free, 0..model.factors.len(), most.min(MAX_ENTRIES), stack) else {
                return Ok(false);
            };
            let held = (0..slots.len()).filter(|&variable| slots.at(variable) == NONE);
            level.head.constant = held.map(|variable| source.cost_of_variable(variable)).fold(0, add);
            root.cursor = Some(0);
            meter.poll(progress)?;
        }
        let Some(mut level) = Level::open(stack) else { return Ok(false) };
        while let Some((factor, view)) = root.cursor.and_then(|factor| Some((factor, model.view(factor)?))) {
            let work = source.add_factor(&view, &mut level);
            root.cursor = work.map(|_| factor + 1);
            let Some(work) = work else { return Ok(false) };
            meter.spend(progress, work)?;
            // Converting costs takes longer than reading them, above all where `f64` is in software.
            meter.pass_time(progress, 3 * work)?;
        }
        Steps::new(&mut task.finish.bookmark, meter, progress).run(|steps| level.normalise(steps))?;
        root.cursor = None;
        Ok(true)
    }

    /// Keeps the labels at which the dual bound is under the threshold.
    fn rule_out(&mut self, meter: &mut Meter) -> Flow {
        const PULL_ALL: Plan = Plan { pull: role::WHOLE, ..Plan::LOOK };
        let Self { model, dual, domains, spare, progress, task, survey, .. } = self;
        let Spare { kept, held, slots, stack } = Spare::carve(spare, model);
        let Root { threshold, tally, free, .. } = &mut task.finish.root;
        let mut arena = Arena::new(stack);
        let minima: &mut [T] = arena.take(&[model.factors.len()]);
        let has_dual = !model.spec.lean && arena.finish().is_ok();
        let work = Steps::new(&mut task.finish.bookmark, meter, progress).run(|steps| {
            let (factors, variables) = if has_dual { (minima.len(), slots.len()) } else { (0, 0) };
            let at_factors = steps.each(factors, |factor| {
                let Some(view) = model.view(factor).filter(|view| !view.members.is_empty()) else { return 1 };
                let (work, member) =
                    (dual.min_marginal(model, view.factor.first as usize), view.members.at(0));
                let (message, pulled) = (member.of(&dual.messages), span(dual.room.out, 0, member.length()));
                let lowest = match member.is(role::CHOICE) {
                    true => smaller(-message.at(0), -pulled.at(0)),
                    false => least(message, pulled, |message, pulled| pulled - message),
                };
                minima.set(factor, lowest - count::<T>(dual.roundings + 4) * T::EPSILON * lowest.abs());
                tally.add(minima.at(factor), T::ZERO);
                work + 8
            })?;
            let at_variables = steps
                .each(variables, |variable| dual.visit(model, domains.live, variable, &Plan::LOOK, tally))?;
            let at_labels = steps.each(slots.len(), |variable| {
                let record = model.variable(variable);
                let (kept, mut work) = (record.of_mut(kept), 8 * usize::from(record.labels));
                copy(kept, record.of(domains.live));
                if has_dual && domains.count(variable) > 1 {
                    // The bound without this variable and its tables, which each label then prices afresh.
                    let mut rest = *tally;
                    dual.visit(model, domains.live, variable, &Plan::LOOK, &mut Tally::default());
                    rest.add(-minimum(span(dual.belief, 0, kept.len())), T::ZERO);
                    for (_, member) in model.members_at(variable).filter(|(_, member)| member.is(role::WHOLE))
                    {
                        rest.add(-minima.at(member.factor as usize), T::ZERO);
                    }
                    work += 2 * dual.visit(model, domains.live, variable, &PULL_ALL, &mut Tally::default());
                    // Sums of infinite terms are NaN here, and rule nothing out.
                    let (rest, best) =
                        (rest.lower::<T>(survey.constant), minimum(span(dual.belief, 0, kept.len())));
                    for (kept, &belief) in kept.iter_mut().zip(&*dual.belief) {
                        *kept &=
                            u8::from(!(belief > best && (rest + belief.wide()).next_down() >= *threshold));
                    }
                }
                let mut labels = (0..=u16::MAX).zip(&*kept).filter(|&(_, &kept)| kept != 0);
                held.set(variable, labels.next().map_or(0, |(label, _)| label));
                let is_free = labels.next().is_some();
                slots.set(variable, if is_free { *free } else { NONE });
                *free += u32::from(is_free);
                work
            })?;
            Ok(at_factors as u64 + at_variables as u64 + at_labels as u64)
        })?;
        progress.work += work.unwrap_or(0);
        Ok(())
    }

    /// Takes note that the levels have no labelling under `units`.
    pub(crate) fn raise_to(&mut self, units: i64) {
        let Root { scale, threshold, .. } = self.task.finish.root;
        self.progress.raise(smaller(scale.back(units), threshold));
    }

    /// What the levels need no labelling to reach. It never rises, as they have lost what did.
    pub(crate) fn limit(&mut self, meter: &Meter) -> i64 {
        let Finish { root, slack, .. } = &mut self.task.finish;
        *slack = larger(meter.slack(&self.progress), *slack);
        root.threshold = smaller(meter.threshold(&self.progress), root.threshold);
        root.scale.up(root.threshold)
    }

    /// Offers the `chosen` labels of the level at `from`, which descends from the root.
    pub(crate) fn offer_level(&mut self, from: u64) {
        let Spare { held, stack, .. } = Spare::carve(self.spare, &self.model);
        if let Some(root) = hand_down(stack, from, 0).and_then(|()| Level::open(stack)) {
            copy(self.trial, held);
            root.write_labels(self.trial);
            self.task.ascent.trial = Trial::Improve;
        }
    }
}
