//! Takes up the graph's labels and messages, and finds the scale of its costs.

use super::memory::Relaxation;
use super::terms::Term;
use crate::graph::progress::Progress;
use crate::graph::rows::{combine, minimum};
use crate::memory::slices::{Access, range, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{copy, count};

impl<T: Real> Relaxation<'_, '_, T> {
    /// Copies what a term needs from the graph, and samples its costs.
    pub fn load(&mut self, term: &Term<T>, live: &[u8], messages: &[T]) -> usize {
        let table = term.within(self.table);
        if let Some(tuples) = term.factor {
            let given = range(messages, tuples.messages());
            copy(span_mut(self.messages, tuples.messages().start, given.len()), given);
            copy(span_mut(self.offer, tuples.messages().start, given.len()), given);
            tuples.write_costs(table, self.labels);
        } else {
            let record = self.model.variable(term.index);
            table.fill(T::ZERO);
            for (_, member) in self.model.members_at(term.index) {
                span_mut(table, member.first_label(), member.length())
                    .iter_mut()
                    .for_each(|degree| *degree += T::ONE);
            }
            // A variable in no factor takes long steps, but finite ones.
            self.degrees.set(term.index, table.iter().copied().fold(1e-3.into(), larger));
            self.widths.set(term.index, count(record.of(live).iter().filter(|&&live| live != 0).count()));
            let keep_live = |_, cost, live| if live != 0 { cost } else { T::INFINITY };
            combine(table, record.of(&self.model.costs), record.of(live), keep_live);
            copy(term.of(self.costs), table);
        }
        let (lowest, start) = (minimum(table), self.state.draw(term.size));
        let mut excesses = table.iter().skip(start).chain(&*table).map(|&cost| cost - lowest);
        if let Some(excess) = excesses.find(|&excess| T::ZERO < excess && excess < T::INFINITY) {
            let seen = self.state.sampled;
            let slot = if seen < self.samples.len() { seen } else { self.state.draw(seen + 1) };
            self.samples.get_mut(slot).into_iter().for_each(|sample| *sample = excess);
            self.state.sampled += 1;
        }
        term.work(self.model)
    }

    /// A median cost, which a few huge ones do not move. Where most are huge, the gap limits it.
    pub fn find_scale(&self, progress: &Progress) -> f64 {
        let samples = self.samples.iter().copied().take(self.state.sampled);
        let rank = |sample: T| samples.clone().filter(|&other| other <= sample).count();
        let upper_half = samples.clone().filter(|&sample| 2 * rank(sample) >= samples.len());
        let median = upper_half.reduce(smaller).map_or(1.0, T::wide);
        smaller(self.scale_of_gap(progress), median)
    }

    pub fn scale_of_gap(&self, progress: &Progress) -> f64 {
        let gap = larger(progress.objective - self.state.convergence.best, 0.0);
        gap / count::<T>(self.model.variables.len().max(1)).sqrt().wide()
    }
}
