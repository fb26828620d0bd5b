//! At most one, or exactly one, of a list of choices is taken.
//!
//! A member's message is added to its label alone, so the factor takes one number for each
//! choice, and a message reads each once.

use crate::error::Result;
use crate::graph::api::layout::Graph;
use crate::graph::model::costs::Summary;
use crate::graph::model::domains::Domains;
use crate::graph::model::kind::{Automaton, Buffers, Inputs, Kind, Potential, View};
use crate::graph::model::member::Member;
use crate::graph::model::tables::Tables;
use crate::graph::model::variables::Choice;
use crate::graph::rows::least;
use crate::memory::slices::{Access, range, span};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

/// Its truncation is the cost of taking none: 0 or `+inf`.
struct One;

impl<T: Real> Graph<'_, T> {
    /// Forbids taking more than one of `choices`, and returns the factor's number.
    ///
    /// # Errors
    /// A choice that does not exist or is there twice, with its index; or no room.
    pub fn add_at_most_one(&mut self, choices: &[Choice]) -> Result<u32> {
        self.add_choices(choices, one(T::ZERO))
    }

    /// Forbids taking none of `choices`, or more than one, and returns the factor's number.
    ///
    /// # Errors
    /// A choice that does not exist or is there twice, with its index; or no room.
    pub fn add_exactly_one(&mut self, choices: &[Choice]) -> Result<u32> {
        self.add_choices(choices, one(T::INFINITY))
    }
}

const fn one<T: Real>(none_taken: T) -> Potential<T> {
    Potential { truncate: none_taken, ..Potential::of(const { &(&One as &dyn Kind<T>) }) }
}

fn is_taken(member: &Member, labels: &[u16]) -> bool {
    labels.at(member.variable as usize) == member.extent
}

fn cost<T: Real>(view: &View<T>, taken: usize) -> T {
    match taken {
        0 => view.factor.truncate,
        1 => T::ZERO,
        _ => T::INFINITY,
    }
}

impl<T: Real> Kind<T> for One {
    fn summary(&self, _: &Tables<T>, _: &Potential<T>, _: usize) -> Summary<T> {
        Summary { hard: true, ..Summary::up_to(T::ZERO) }
    }

    fn entry(&self, view: &View<T>, labels: &[u16]) -> T {
        cost(view, view.members.iter().filter(|member| is_taken(member, labels)).count())
    }

    /// Where a variable has several choices in the factor, each adds the whole column. That does no
    /// harm, as every cost is 0 or infinite.
    fn add_column(&self, view: &View<T>, target: usize, labels: &mut [u16], out: &mut [T]) {
        let variable = view.members.at(target).variable;
        let own = || view.members.iter().filter(move |member| member.variable == variable);
        let taken = view
            .members
            .iter()
            .filter(|member| member.variable != variable && is_taken(member, labels))
            .count();
        if cost(view, taken) == T::ZERO {
            own().for_each(|member| {
                out.set(member.first_label(), out.at(member.first_label()) + cost(view, taken + 1))
            });
            return;
        }
        for (label, out) in out.iter_mut().enumerate() {
            *out += cost(view, taken + usize::from(own().any(|member| member.first_label() == label)));
        }
    }

    fn roundings(&self, _: &View<T>) -> usize {
        0
    }

    /// The one result is what taking the target's choice costs above leaving it. Taking it costs 0,
    /// so the result is also minus the factor's minimum once it is the target's message.
    fn min_marginal(
        &self,
        view: &View<T>,
        target: usize,
        inputs: Inputs<T>,
        buffers: &mut Buffers<T>,
    ) -> usize {
        let start = view.members.first().map_or(0, |first| (first.message - inputs.base) as usize);
        let messages = span(inputs.values, start, view.members.len());
        let least = |messages: &[T]| least(messages, messages, |message, _| -message);
        let (before, after) = (range(messages, 0..target), range(messages, target + 1..messages.len()));
        let others = smaller(least(before), least(after));
        let left = smaller(others, view.factor.truncate);
        // If it cannot be left, propagation has removed the variable's other labels.
        buffers.out.set(0, if left < T::INFINITY { -left } else { T::ZERO });
        messages.len()
    }

    fn revise(
        &self,
        view: &View<T>,
        changed: usize,
        domains: &mut Domains,
        _: &mut [T],
        _: &mut Buffers<T>,
    ) -> usize {
        let (variables, needs_one) = (view.variables, view.factor.truncate > T::ZERO);
        let is_open =
            |member: &&Member| domains.allowed(variables, member.variable as usize)(member.first_label());
        // A choice that is neither taken nor needed changes nothing for the others.
        let is_idle = |member: &Member| match is_open(&member) {
            true => domains.count(member.variable as usize) > 1,
            false => !needs_one,
        };
        if view.members.get(changed).is_some_and(is_idle) {
            return 0;
        }
        let mut open = view.members.iter().filter(is_open);
        if let Some(taken) = open.clone().find(|member| domains.count(member.variable as usize) == 1) {
            for member in view.members.iter().filter(|member| member.variable != taken.variable) {
                domains.remove(variables, member.variable as usize, member.first_label());
            }
        } else if needs_one {
            match open.next().map(|first| first.variable) {
                None => domains.failed = true,
                Some(variable) if open.all(|member| member.variable == variable) => {
                    for label in 0..variables.at(variable as usize).labels {
                        if !view
                            .members
                            .iter()
                            .any(|member| (member.variable, member.extent) == (variable, label))
                        {
                            domains.remove(variables, variable as usize, label.into());
                        }
                    }
                }
                Some(_) => {}
            }
        }
        2 * view.members.len()
    }

    fn automaton(&self) -> Option<&dyn Automaton<T>> {
        Some(self)
    }
}

/// The state is how many choices are taken.
impl<T: Real> Automaton<T> for One {
    fn states(&self, _: &View<T>) -> usize {
        2
    }

    fn next(&self, view: &View<T>, position: usize, taken: usize, label: u16) -> usize {
        taken + usize::from(label == view.members.at(position).extent)
    }

    fn final_cost(&self, view: &View<T>, taken: usize) -> T {
        cost(view, taken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::api::testing::check_automaton;

    #[test]
    fn the_automaton_counts_the_choices_taken() {
        for seed in [1, 3] {
            let mut graph = Graph::random(seed);
            let all: std::vec::Vec<_> = graph.brute_force().into_iter().map(|(labels, _)| labels).collect();
            let view = graph.context().0.model.views().last().unwrap();
            assert_eq!(view.cost_of_none(), if seed == 1 { 0.0 } else { f64::INFINITY });
            check_automaton(&view, &all);
        }
    }
}
