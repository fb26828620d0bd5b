//! Simulated annealing on a subproblem (Kirkpatrick, Gelatt and Vecchi, 1983). It finds good labellings where
//! the relaxation is too loose to guide rounding or search.

use crate::graph::exact::steps::{Partial, Steps};
use crate::graph::exact::subproblem::cost::{FORBIDDEN, argmin};
use crate::graph::exact::subproblem::layout::Subproblem;
use crate::graph::exact::subproblem::sweep::penalise;
use crate::graph::exact::tuning;
use crate::graph::model::variables::NONE;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::random::mix;
use crate::numeric::scalar::smaller;
use crate::numeric::vector::copy;

/// What it costs to move the variables that can be moved, and how many they are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Margins {
    total: i64,
    movable: i64,
}

impl Subproblem<'_> {
    /// Heats the `chosen` labels and cools them, in about `allowance` of work. Returns the work.
    pub fn anneal(
        &mut self,
        seed: u64,
        allowance: u64,
        margins: &mut Margins,
        steps: &mut Steps,
    ) -> Partial<u64> {
        // Temperatures are in units of 256, as the noise is in 256ths.
        let count = self.count();
        let pass = 1 + steps.each(count, |variable| {
            let work = self.score_labels(variable);
            let scores = span(self.rows[0], 0, self.labels(variable as u32));
            let best = argmin(scores);
            let others = scores.iter().enumerate().filter(|&(label, _)| label != best);
            let margin = others.map(|(_, &score)| score - scores.at(best)).fold(FORBIDDEN, smaller);
            if margin < FORBIDDEN >> 5 {
                *margins = Margins { total: margins.total + (margin >> 8), movable: margins.movable + 1 };
            }
            self.preferred.set(variable, self.chosen.at(variable));
            work
        })? as u64;
        let sweeps = allowance.checked_div(pass).unwrap_or(0).max(1) as usize;
        let mean = margins.total.checked_div(margins.movable + 1).unwrap_or(0);
        let cooling = (mean * tuning::TEMPERATURES.at(seed as usize % tuning::TEMPERATURES.len()) / 32)
            .checked_div(sweeps as i64)
            .unwrap_or(0);

        steps.each(sweeps * count, |step| {
            let (sweep, variable) = (
                (step as u32 / (count as u32).max(1)) as usize,
                (step as u32 % (count as u32).max(1)) as usize,
            );
            let (temperature, work) = (cooling * (sweeps - 1 - sweep) as i64, self.score_labels(variable));
            let record = self.variables.at(variable);
            let scores = span_mut(self.rows[0], 0, record.labels as usize);
            let first_draw = sweep as u64 * u64::from(self.header.used.labels) + u64::from(record.start);
            for (score, draw) in scores.iter_mut().zip(first_draw..) {
                *score -= temperature * exponential(mix(seed, draw));
            }
            self.chosen.set(variable, argmin(scores) as u16);
            work
        })?;
        self.undo_losses();
        Ok(pass * (sweeps as u64 + 2))
    }

    /// Patches of changed labels share no table, so each that costs more can go back to the `preferred`.
    fn undo_losses(&mut self) {
        self.groups.fill(NONE);
        for root in 0..self.count() {
            let mut size = 0;
            self.join_patch(root, &mut size);
            let (mut place, mut gain) = (0, 0i64);
            while place < size {
                let variable = self.order.at(place) as usize;
                for link in self.links(variable) {
                    let table = self.link(link).1;
                    for member in 0..table.arity as usize {
                        self.join_patch(table.scope(self.scopes).at(member) as usize, &mut size);
                    }
                }
                self.score_labels(variable);
                let [new, old] = [self.chosen.at(variable), self.preferred.at(variable)];
                gain = gain.saturating_add(self.rows[0].at(old.into()) - self.rows[0].at(new.into()));
                self.chosen.set(variable, old);
                self.preferred.set(variable, new);
                place += 1;
            }
            for &variable in span(self.order, 0, size).iter().filter(|_| gain >= 0) {
                self.chosen.set(variable as usize, self.preferred.at(variable as usize));
            }
        }
    }

    fn join_patch(&mut self, variable: usize, size: &mut usize) {
        if self.groups.at(variable) == NONE && self.chosen.at(variable) != self.preferred.at(variable) {
            self.groups.set(variable, 0);
            self.order.set(*size, variable as u32);
            *size += 1;
        }
    }

    /// Writes to the first row the cost of each label, given the other `chosen` ones. Returns the work.
    fn score_labels(&mut self, variable: usize) -> usize {
        let record = self.variables.at(variable);
        let (labels, links) = (record.labels as usize, self.links(variable));
        copy(self.rows[0], record.of(self.costs));
        for link in links.clone() {
            let (_, table, stride) = self.link(link);
            let start = self.locate(table, variable as u32).0;
            for (label, score) in span_mut(self.rows[0], 0, labels).iter_mut().enumerate() {
                *score = penalise(*score, table.of(self.entries).at(start + label * stride));
            }
        }
        (links.len() + 2) * (labels + 4)
    }
}

/// About `-log2` of a uniform number, in 256ths, and under 16.
fn exponential(bits: u64) -> i64 {
    i64::from((bits | 1 << 48).leading_zeros()) * 256 + (bits & 255) as i64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::exact::subproblem::testing::{random_stack, unlimited};

    #[test]
    fn it_never_ends_above_its_start_and_mostly_at_the_optimum() {
        let mut optimal = 0;
        for seed in 0..30 {
            let mut root = Subproblem::open(random_stack(seed, 12, 0)).unwrap();
            let (optimum, start, margins) = (root.optimum(), root.cost_of(&[1; 7]), &mut Margins::default());
            unlimited(|steps| root.anneal(seed, 100_000, margins, steps));
            assert!(root.energy() <= start);
            optimal += usize::from(root.energy() == optimum);
        }
        assert!(optimal > 15, "{optimal}");
    }
}
