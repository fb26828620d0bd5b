//! Brings a changed graph to where a solver can start.

use super::layout::Graph;
use super::solve::Task;
use crate::api::budget::Terms;
use crate::error::Result;
use crate::graph::dual::messages::Dual;
use crate::graph::model::costs::{Summary, is_whole};
use crate::graph::model::member::role;
use crate::graph::model::variables::NO_LABEL;
use crate::graph::progress::{Flow, Meter, Progress};
use crate::graph::rows::{BLOCK, Lowest};
use crate::memory::slices::{Access, cast_mut, span_mut};
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

/// What has changed since the last solve. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stale {
    Nothing,
    Costs,
    Structure,
}

/// Facts about the costs as a whole.
#[derive(Clone, Copy, Default)]
pub(crate) struct Survey {
    pub has_hard_factors: bool,
    /// Not above the sum of the factors that have no variables.
    pub constant: f64,
    /// How large an old message may be and still be of use.
    useful_message: f64,
}

/// The sums of the least and of the largest finite cost of each term.
#[derive(Default)]
struct Extremes {
    low: Accumulator<Enclosure>,
    high: Accumulator<Enclosure>,
    magnitude: Accumulator<f64>,
    has_fractions: bool,
}

impl Extremes {
    /// Returns the size of one of the term's costs, or their range if that is less. It is 0 only if all are.
    fn add<T: Real>(&mut self, summary: Summary<T>, weight: T) -> T {
        self.has_fractions |= !(summary.whole && is_whole(weight));
        if summary.low > summary.high {
            self.low.add(T::INFINITY);
            return T::ZERO;
        }
        let (low, high) =
            if weight < T::ZERO { (summary.high, summary.low) } else { (summary.low, summary.high) };
        for (sum, cost) in [(&mut self.low, low), (&mut self.high, high)] {
            if weight == T::ONE {
                sum.add(cost);
            } else if cost != T::ZERO {
                sum.add_product(weight, cost);
            }
        }
        if weight == T::ONE {
            self.magnitude.add(low.abs());
        } else if low != T::ZERO {
            // The exact methods take their unit from the magnitude, so it must not underflow in `f32`.
            self.magnitude.settled += (weight.wide() * low.wide()).abs();
        }
        let range = (high - low).abs();
        let size = if low == T::ZERO || (range > T::ZERO && range < low.abs()) { range } else { low };
        (weight * size).abs()
    }
}

impl<T: Real> Graph<'_, T> {
    /// A few passes over the model, which no budget cuts short, so that there is always an answer.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        if self.stale == Stale::Nothing {
            return Ok(());
        }
        self.domains.forget_trail();
        if self.stale == Stale::Structure {
            self.model.index(cast_mut(self.domains.trail.unused()));
            self.clear_padding();
            self.stale = Stale::Costs;
        }
        let (extremes, finest) = self.survey()?;
        let (least, most, magnitude) =
            (extremes.low.total().lower(), extremes.high.total().upper(), extremes.magnitude.total());
        self.domains.reset(&self.model);
        self.keep_best_labels();

        let (energy, old) = (self.model.energy(self.best), self.progress);
        let past_all = most + larger(most.abs(), 1.0) * 1e-3;
        let term_count = f64::from((self.variable_count() + self.factor_count()) as u32);
        self.progress = Progress {
            objective: f64::INFINITY,
            terms: Terms { least, rounding: 0.0 },
            term_count,
            finest: finest.wide(),
            most_for_fractions: term_count / T::EPSILON.wide(),
            magnitude,
            least_magnitude: magnitude,
            bound: f64::NEG_INFINITY,
            exact_bound: f64::NEG_INFINITY,
            ceiling: smaller(self.model.ceiling, past_all),
            whole: !extremes.has_fractions,
            ..Progress::default()
        };
        self.progress.lower(energy);
        self.progress.raise(if self.domains.failed { f64::INFINITY } else { least });
        self.survey.useful_message = smaller(energy.total - least, old.magnitude);
        (self.stale, self.root_cursor, self.task) = (Stale::Nothing, 0, Task::default());
        (self.sweep, self.fitted, self.dual.is_fresh) = (Default::default(), 0, false);
        Ok(())
    }

    /// Blocks of lanes read past the ends of rows. What they find there changes no result, but valgrind
    /// cannot tell that, and reports memory that was never written.
    fn clear_padding(&mut self) {
        let Dual { messages, copy, room, .. } = &mut self.dual;
        for unused in [self.model.costs.unused(), messages.unused()] {
            span_mut(unused, 0, BLOCK).fill(T::ZERO);
        }
        [&mut **copy, room.out, room.values].into_iter().for_each(|scratch| scratch.fill(T::ZERO));
    }

    /// Also returns the size of a small cost.
    fn survey(&mut self) -> Result<(Extremes, T)> {
        let (mut extremes, mut constant) = (Extremes::default(), Enclosure::ZERO);
        (self.survey, self.dual.roundings) = (Survey::default(), 0);
        let mut finest = T::ZERO;
        let mut refine = |size: T| {
            if size > T::ZERO && (finest == T::ZERO || size < finest) {
                finest = size;
            }
        };
        for variable in self.model.variables.iter() {
            let costs = variable.of(&self.model.costs);
            // A clamped variable's cost is a constant.
            let allowed = costs.get(usize::from(variable.clamp)).map_or(costs, core::slice::from_ref);
            refine(extremes.add(Summary::of(allowed), T::ONE));
        }
        for factor in 0..self.factor_count() {
            let Some(view) = self.model.view(factor) else { break };
            let (weight, first, length) =
                (view.factor.weight, view.factor.first as usize, view.members.len());
            let summary = if length == 0 { Summary::of(&[view.entry(&[])]) } else { view.summary() };
            summary.check_weight(weight).map_err(|error| error.at(factor))?;
            refine(extremes.add(summary, weight));
            if length == 0 && !summary.hard {
                constant += Enclosure::exact(weight.wide()) * summary.low.wide();
            }
            self.dual.roundings = self.dual.roundings.max(view.kind().roundings(&view));
            self.survey.has_hard_factors |= summary.hard;
            for member in span_mut(&mut self.model.members, first, length) {
                member.role = member.role & !role::HARD | if summary.hard { role::HARD } else { 0 };
            }
        }
        self.survey.constant = constant.lower();
        Ok((extremes, finest))
    }

    /// A variable whose best label is unknown or forbidden takes its cheapest.
    fn keep_best_labels(&mut self) {
        for (variable, best) in self.model.variables.iter().zip(self.best.iter_mut()) {
            if variable.clamp != NO_LABEL {
                *best = variable.clamp;
            } else if variable.of(self.domains.live).get(usize::from(*best)).is_none_or(|&live| live == 0) {
                *best = Lowest::of(variable.of(&self.model.costs).iter().copied()).label as u16;
            }
        }
    }

    /// Propagates, and fits the old messages to the new costs. It is resumed until it is done.
    pub(crate) fn start(&mut self, meter: &mut Meter) -> Flow {
        if self.domains.is_at_root {
            self.propagate_at_root(meter)?;
        }
        let useful = T::narrow(larger(self.survey.useful_message, 0.0));
        while let Some(view) = self.model.view(self.fitted) {
            // Offsets that cancel, and the traces of huge costs that are gone, would only cost precision.
            let mut work = 1;
            for &member in view.members {
                let message = member.of_mut(&mut self.dual.messages);
                let best = usize::from(self.best.at(member.variable as usize));
                let offset =
                    message.get(best).filter(|_| !member.is(role::CHOICE)).map_or(T::ZERO, |&offset| offset);
                if offset != T::ZERO && offset.is_finite() {
                    message.iter_mut().for_each(|value| *value -= offset);
                }
                work += message.len() + 4;
            }
            let clip = |value| larger(smaller(value, useful), -useful);
            self.dual.align_members(&self.model, view.members, &self.domains, clip);
            self.fitted += 1;
            meter.pass_time(&self.progress, work)?;
        }
        Ok(())
    }

    /// Readies the graph with no budget and no task under way. False if it is infeasible.
    pub(crate) fn settle(&mut self) -> Result<bool> {
        self.prepare()?;
        // A closed gap would stop propagation, which beliefs need all the same.
        let open = Progress { bound: f64::NEG_INFINITY, ..self.progress };
        let kept = core::mem::replace(&mut self.progress, open);
        let _ = self.start(&mut Meter::unlimited(&open));
        self.progress = kept;
        if self.domains.failed && self.domains.trail.is_empty() {
            self.progress.raise(f64::INFINITY);
        }
        self.take_up(0);
        Ok(self.progress.bound < f64::INFINITY)
    }
}
