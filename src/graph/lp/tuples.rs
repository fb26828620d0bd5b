//! A factor of any kind as a table, with the last variable fastest.
//!
//! A factor of choices has a tuple for each choice being the one taken, and a last for none.

use core::ops::Range;

use crate::graph::model::costs::weighted;
use crate::graph::model::kind::View;
use crate::graph::model::member::Member;
use crate::graph::rows::update;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, range, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::copy;

/// The most tuples that a factor may have for the methods that solve the LP.
pub(crate) const MAX_TUPLES: usize = 1 << 22;

#[derive(Clone, Copy)]
pub(crate) struct Tuples<'m, 'a, T: Real> {
    pub view: View<'m, 'a, T>,
    /// It saturates.
    pub count: usize,
}

/// One member's direction in a table.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub member: Member,
    /// Where its message starts among those of the factor.
    offset: usize,
    /// How many tuples in a row have the same label.
    run: usize,
}

impl<'m, 'a, T: Real> Tuples<'m, 'a, T> {
    pub fn of(view: View<'m, 'a, T>) -> Self {
        let count = if view.is_over_choices() { view.members.len() + 1 } else { view.scope_size() };
        Self { view, count }
    }

    pub fn are_choices(&self) -> bool {
        self.view.is_over_choices()
    }

    /// How many messages each tuple's cost loses.
    pub fn arity(&self) -> usize {
        if self.are_choices() { 1 } else { self.view.members.len() }
    }

    /// Where the factor's messages are.
    pub fn messages(&self) -> Range<usize> {
        let ends = self.view.members.first().zip(self.view.members.last());
        ends.map_or(0..0, |(first, last)| first.message as usize..last.message as usize + last.length())
    }

    /// From the last member to the first.
    pub fn axes(&self) -> impl Iterator<Item = Axis> + use<'m, T> {
        let (base, mut next) = (self.messages().start, 1);
        self.view.members.iter().rev().map(move |&member| {
            let run = next;
            next *= member.length();
            Axis { member, offset: member.message as usize - base, run }
        })
    }

    /// The place of the tuple that `labels` select, unless they take two choices.
    pub fn locate(&self, labels: &[u16]) -> Option<usize> {
        let (members, label) = (self.view.members, |member: &Member| labels.at(member.variable as usize));
        if !self.are_choices() {
            return Some(members.iter().fold(0, |place, it| place * it.length() + usize::from(label(it))));
        }
        let mut taken = members.iter().enumerate().filter(|(_, member)| label(member) == member.extent);
        let place = taken.next().map_or(members.len(), |(place, _)| place);
        taken.next().is_none().then_some(place)
    }

    /// Writes the weighted costs. `labels` is room for a label for each variable.
    pub fn write_costs(&self, mut table: &mut [T], labels: &mut [u16]) {
        let view = &self.view;
        let Some((last, leading)) = view.members.split_last() else {
            return table.fill(weighted(view.factor.weight, view.entry(&[])));
        };
        if let Some(costs) = view.kind().dense(view) {
            let weight = view.factor.weight;
            return update(table, costs, |_, cost| weighted(weight, cost));
        }
        table.fill(T::ZERO);
        if self.are_choices() {
            return table.set(view.members.len(), view.cost_of_none());
        }
        view.members.iter().for_each(|member| labels.set(member.variable as usize, 0));
        while let Some(row) = table.split_off_mut(..last.length().max(1)) {
            view.kind().add_column(view, leading.len(), labels, row);
            for member in leading.iter().rev() {
                let next = labels.at(member.variable as usize) + 1;
                labels.set(member.variable as usize, if next < member.extent { next } else { 0 });
                if next < member.extent {
                    break;
                }
            }
        }
    }

    /// Takes the messages off a table of costs. A tuple with a label that is gone gets `+inf`.
    pub fn subtract(&self, table: &mut [T], messages: &[T]) {
        if self.are_choices() {
            update(table, range(messages, self.messages()), |cost, message| cost - message);
        } else {
            self.axes().for_each(|axis| axis.subtract(table, messages));
        }
    }

    /// Sums a table onto each member. `sums` is laid out as the factor's messages are.
    pub fn marginalise(&self, table: &[T], sums: &mut [T]) {
        if self.are_choices() {
            copy(sums, span(table, 0, self.view.members.len()));
        } else {
            self.axes().for_each(|axis| axis.sum(table, axis.of_mut(sums)));
        }
    }
}

impl Axis {
    /// Its part of an array that is laid out as the factor's messages are.
    pub fn of<T>(self, array: &[T]) -> &[T] {
        span(array, self.offset, self.member.length())
    }

    pub fn of_mut<T>(self, array: &mut [T]) -> &mut [T] {
        span_mut(array, self.offset, self.member.length())
    }

    pub fn subtract<T: Real>(self, table: &mut [T], messages: &[T]) {
        self.spread(table, self.member.of(messages), |cost, message| cost - message);
    }

    pub fn multiply<T: Real>(self, table: &mut [T], values: &[T]) {
        self.spread(table, values, |entry, value| entry * value);
    }

    pub fn sum<T: Real>(self, table: &[T], out: &mut [T]) {
        self.gather(table, out, T::ZERO, |sum, entry| sum + entry);
    }

    /// Combines each entry with the value of its label.
    #[inline]
    pub fn spread<T: Real>(self, mut table: &mut [T], values: &[T], with: impl Fn(T, T) -> T) {
        while let Some(mut block) = table.split_off_mut(..(self.run * values.len()).max(1)) {
            if self.run == 1 {
                update(block, values, &with);
                continue;
            }
            for &value in values {
                let run = block.split_off_mut(..self.run).or_broken();
                run.iter_mut().for_each(|entry| *entry = with(*entry, value));
            }
        }
    }

    /// Folds the entries of each label.
    #[inline]
    pub fn gather<T: Real>(self, mut table: &[T], out: &mut [T], neutral: T, with: impl Fn(T, T) -> T) {
        out.fill(neutral);
        while let Some(mut block) = table.split_off(..(self.run * out.len()).max(1)) {
            if self.run == 1 {
                update(out, block, &with);
                continue;
            }
            for out in out.iter_mut() {
                let (fours, rest) = block.split_off(..self.run).or_broken().as_chunks::<4>();
                *out = rest.iter().copied().fold(*out, &with);
                if !fours.is_empty() {
                    let [a, b, c, d] = fours.iter().fold([neutral; 4], |[a, b, c, d], &[e, f, g, h]| {
                        [with(a, e), with(b, f), with(c, g), with(d, h)]
                    });
                    *out = with(*out, with(with(a, c), with(b, d)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;
    use crate::graph::api::testing::Draws;

    #[test]
    fn a_table_has_each_labellings_cost_less_its_messages() {
        for mut graph in (0..8).map(Graph::random) {
            let (all, model) = (graph.brute_force(), graph.context().0.model);
            let messages = Draws(1, 0).costs(model.spec.messages, 0);
            for tuples in model.views().map(Tuples::of) {
                let mut table = std::vec![0.0; tuples.count];
                tuples.write_costs(&mut table, &mut [0; 6]);
                tuples.subtract(&mut table, &messages);
                for (labels, _) in &all {
                    let message = |it: &Member| {
                        it.of(&messages)
                            .get(usize::from(labels[it.variable as usize]).wrapping_sub(it.first_label()))
                    };
                    let expected = tuples.view.entry(labels)
                        - tuples.view.members.iter().filter_map(message).sum::<f64>();
                    assert_eq!(tuples.locate(labels).map_or(f64::INFINITY, |place| table[place]), expected);
                }
            }
        }
    }
}
