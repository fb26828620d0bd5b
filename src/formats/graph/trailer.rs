//! What a dump has behind its tables: `CHOICES n`, then `CEILING cost`, each optional.
//!
//! The last `n` chains stand for factors of choices. They are checked and turned back into those
//! factors, so that an association is still solved as one.

use std::vec::Vec;

use super::lexer::words::Words;
use super::model::{Choices, GraphFile, Table};
use crate::formats::error::Outcome;
use crate::graph::Choice;
use crate::numeric::real::Real;

pub(super) fn read<T: Real>(words: &mut Words, model: &mut GraphFile<T>) -> Outcome {
    let mut has_more = words.advance()?;
    if has_more && words.is("CHOICES") {
        let count = words.next_count("the number of chains")?;
        let cause =
            "the last tables are not that many chains of choices; remove this line to read them as tables";
        model.fold_chains(count).ok_or_else(|| words.fault(cause))?;
        has_more = words.advance()?;
    }
    if has_more && words.is("CEILING") {
        words.expect("the ceiling")?;
        model.ceiling = words.number().ok_or_else(|| words.unexpected("the ceiling"))?;
        has_more = words.advance()?;
    }
    if has_more { Err(words.unexpected("the end of the file after the last table")) } else { Ok(()) }
}

impl<T: Real> GraphFile<T> {
    fn fold_chains(&mut self, count: usize) -> Option<()> {
        self.choices = (0..count).map(|_| self.pop_chain()).collect::<Option<_>>()?;
        self.choices.reverse();
        let chosen = self.choices.iter().flat_map(|factor| &factor.list).map(|choice| &choice.variable);
        self.members
            .iter()
            .chain(chosen)
            .all(|&variable| (variable as usize) < self.sizes.len())
            .then_some(())
    }

    fn pop_chain(&mut self) -> Option<Choices> {
        let needs_one = match self.last_factor()? {
            (&[state], &[none, one]) if state as usize + 1 == self.sizes.len() && one == T::ZERO => {
                (none == T::ZERO || none == T::INFINITY).then_some(none == T::INFINITY)?
            }
            _ => return None,
        };
        let mut list = Vec::new();
        loop {
            self.members.truncate(self.factors.pop()?.members.start);
            match self.sizes.pop()? {
                1 => break,
                2 => list.push(self.last_step()?),
                _ => return None,
            }
        }
        list.reverse();
        let mut sorted: Vec<_> = list.iter().map(|choice| (choice.variable, choice.label)).collect();
        sorted.sort_unstable();
        sorted.is_sorted_by(|a, b| a < b).then_some(Choices { list, needs_one })
    }

    /// The choice that the last factor counts, from the last variable to the one just removed.
    fn last_step(&self) -> Option<Choice> {
        let (&[before, variable, after], costs) = self.last_factor()? else { return None };
        let labels = usize::from(*self.sizes.get(variable as usize)?);
        let label = costs.chunks(2).take(labels).position(|row| row[0] != T::ZERO)?;
        let is_step = costs.iter().enumerate().all(|(index, &cost)| {
            let (state, given, next) = (index / 2 / labels, index / 2 % labels, index % 2);
            cost == if next == state + usize::from(given == label) { T::ZERO } else { T::INFINITY }
        });
        let is_linked = after == before + 1 && after as usize == self.sizes.len();
        (is_step && is_linked).then_some(Choice { variable, label: label as u32 })
    }

    fn last_factor(&self) -> Option<(&[u32], &[T])> {
        let factor = self.factors.last()?;
        let Table::Dense(costs) = &self.tables[factor.table] else { return None };
        Some((self.scope(factor), &self.costs[costs.clone()]))
    }
}
