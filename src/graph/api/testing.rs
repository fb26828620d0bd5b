//! Small random graphs, and brute force over them, for the unit tests of every part.

use std::vec::Vec;

use super::layout::Graph;
use crate::api::budget::Budget;
use crate::graph::context::Context;
use crate::graph::meter::Meter;
use crate::graph::model::costs::weighted;
use crate::graph::model::kind::{Potential, View};
use crate::graph::model::member::Member;
use crate::graph::model::spec::Spec;
use crate::graph::model::variables::Choice;
use crate::numeric::random::mix;

pub(crate) const VARIABLES: usize = 6;
const MAX_LABELS: usize = 3;

/// Seeded draws.
pub(crate) struct Draws(pub u64, pub u64);

impl Draws {
    pub fn below(&mut self, limit: usize) -> usize {
        self.1 += 1;
        (mix(self.0, self.1) % limit as u64) as usize
    }

    /// Small integers, so that sums are exact. One in `hard` is forbidden, unless that is 0.
    pub fn costs(&mut self, count: usize, hard: usize) -> Vec<f64> {
        let cost =
            |_| if hard > 0 && self.below(hard) == 0 { f64::INFINITY } else { self.below(20) as f64 - 5.0 };
        (0..count).map(cost).collect()
    }

    /// Different variables, in any order.
    pub fn scope(&mut self, arity: usize) -> Vec<u32> {
        let mut left: Vec<_> = (0..VARIABLES as u32).collect();
        (0..arity).map(|_| left.swap_remove(self.below(left.len()))).collect()
    }
}

/// Every tuple of labels under `counts`.
pub(crate) fn labellings(counts: impl IntoIterator<Item = usize>) -> Vec<Vec<u16>> {
    counts.into_iter().fold(std::vec![Vec::new()], |all, count| {
        all.iter().flat_map(|start| (0..count as u16).map(|label| [start, &[label][..]].concat())).collect()
    })
}

impl Graph<'static, f64> {
    /// [`VARIABLES`] variables of 2 or 3 labels, room for any factors, and a megabyte to spare.
    pub(crate) fn without_factors(draws: &mut Draws) -> Self {
        let spec = Spec::new(VARIABLES, MAX_LABELS).factors(16, 4).choices(4, 4).tables(16, 81).label_ids();
        let spec = spec.sparse_tables(4, 4, 81);
        let memory = std::vec![0; Self::bytes(&spec).unwrap() + (1 << 20)].leak();
        let mut graph = Self::new(&spec, memory).unwrap();
        for _ in 0..VARIABLES {
            let labels = 2 + draws.below(2);
            graph.add_variable(&draws.costs(labels, 0)).unwrap();
        }
        graph
    }

    pub(crate) fn add_random_table(&mut self, scope: &[u32], hard: usize, draws: &mut Draws) {
        let size = scope.iter().map(|&variable| self.costs(variable).unwrap().len()).product();
        let table = self.add_table(&draws.costs(size, hard)).unwrap();
        self.add_factor(scope, Potential::table(table), 1.0).unwrap();
    }

    /// With cycles, and with hard tables and a factor over choices if `seed` is odd.
    pub(crate) fn random(seed: u64) -> Self {
        let draws = &mut Draws(seed, 0);
        let mut graph = Self::without_factors(draws);
        for arity in [2, 2, 2, 2, 2, 2, 2, 3, 3] {
            graph.add_random_table(&draws.scope(arity), seed as usize % 2 * 9, draws);
        }
        if seed % 2 == 1 {
            let choices: Vec<_> =
                draws.scope(3).into_iter().map(|variable| Choice { variable, label: 1 }).collect();
            if seed % 4 == 1 { graph.add_at_most_one(&choices) } else { graph.add_exactly_one(&choices) }
                .unwrap();
        }
        graph
    }

    pub(crate) fn random_tree(seed: u64) -> Self {
        let draws = &mut Draws(seed, 0);
        let mut graph = Self::without_factors(draws);
        let order = draws.scope(VARIABLES);
        for child in 1..VARIABLES {
            graph.add_random_table(&[order[child], order[draws.below(child)]], 0, draws);
        }
        graph
    }

    /// Every labelling, with its cost added up plainly.
    pub(crate) fn brute_force(&self) -> Vec<(Vec<u16>, f64)> {
        let cost = |labels: &[u16]| -> f64 {
            let own = self
                .model
                .variables
                .iter()
                .zip(labels)
                .map(|(it, &label)| it.of(&self.model.costs)[usize::from(label)]);
            own.chain(self.model.views().map(|view| weighted(view.factor.weight, view.entry(labels)))).sum()
        };
        let all = labellings(self.model.variables.iter().map(|variable| variable.labels.into()));
        all.into_iter().map(|labels| (labels.clone(), cost(&labels))).collect()
    }

    pub(crate) fn optimum(&self) -> f64 {
        self.brute_force().into_iter().map(|(_, cost)| cost).fold(f64::INFINITY, f64::min)
    }

    /// What a solver would borrow, and the spare memory. The meter never stops.
    pub(crate) fn context(&mut self) -> (Context<'_, 'static, f64>, &mut [u8]) {
        self.prepare_to_pass().unwrap();
        let Self { model, domains, dual, primal, progress, spare, .. } = self;
        (Context { model, domains, dual, primal, meter: Meter::unlimited(progress), seed: 0 }, spare)
    }

    /// The same, with a budget of its own.
    pub(crate) fn context_within<'c>(
        &'c mut self,
        budget: Budget<'c>,
    ) -> (Context<'c, 'static, f64>, &'c mut [u8]) {
        let Self { model, domains, dual, primal, progress, spare, .. } = self;
        let meter = Meter::new(budget, 0.0, u64::MAX, progress);
        (Context { model, domains, dual, primal, meter, seed: 0 }, spare)
    }
}

/// Feasible graphs with cycles.
pub(crate) fn feasible_graphs() -> impl Iterator<Item = Graph<'static, f64>> {
    (0..40).map(Graph::random).filter(|graph| graph.optimum() < f64::INFINITY)
}

/// Holds every method of a kind of factor to its `entry`. `add` gives a graph one factor of that kind, over
/// whole variables.
pub(crate) fn check_kind(add: impl Fn(&mut Graph<'static, f64>, &mut Draws)) {
    for seed in 0..30 {
        let draws = &mut Draws(seed, 0);
        let mut graph = Graph::without_factors(draws);
        add(&mut graph, draws);
        graph.prepare().unwrap();
        let Graph { model, dual, .. } = &mut graph;
        let (view, all) =
            (model.view(0).unwrap(), labellings(model.variables.iter().map(|it| it.labels.into())));
        let cost = |labels: &[u16]| weighted(view.factor.weight, view.entry(labels));
        // A forbidden label has a message of -inf.
        for (message, cost) in dual.messages.iter_mut().zip(draws.costs(4 * MAX_LABELS, 8)) {
            *message = -cost;
        }
        let summary = view.summary();
        for entry in all.iter().map(|labels| view.entry(labels)) {
            assert!(if entry == f64::INFINITY {
                summary.hard
            } else {
                summary.low <= entry && entry <= summary.high
            });
            assert!(!summary.whole || entry == entry.floor());
        }
        for (target, member) in view.members.iter().enumerate() {
            let label_of = |labels: &[u16], member: &Member| usize::from(labels[member.variable as usize]);
            let mut expected = std::vec![f64::INFINITY; member.length()];
            for labels in &all {
                let others = view.members.iter().filter(|other| other.variable != member.variable);
                let inputs: f64 = others.map(|other| other.of(&dual.messages)[label_of(labels, other)]).sum();
                let least = &mut expected[label_of(labels, member)];
                *least = least.min(cost(labels) - inputs);

                let mut column = std::vec![0.0; member.length()];
                view.kind().add_column(&view, target, &mut labels.clone(), &mut column);
                assert_eq!(column[label_of(labels, member)], cost(labels), "add_column, seed {seed}");
            }
            dual.min_marginal(model, target);
            assert_eq!(dual.scratch.buffers.out[..member.length()], expected, "min_marginal, seed {seed}");
        }
        check_automaton(&view, &all);
    }
}

pub(crate) fn check_automaton(view: &View<f64>, all: &[Vec<u16>]) {
    let Some(automaton) = view.kind().automaton() else { return };
    for labels in all {
        let read = |state, (position, member): (usize, &Member)| {
            Some(automaton.next(view, position, state, labels[member.variable as usize]))
                .filter(|&next| next < automaton.states(view))
        };
        let end = view.members.iter().enumerate().try_fold(0, read);
        assert_eq!(end.map_or(f64::INFINITY, |state| automaton.final_cost(view, state)), view.entry(labels));
    }
}
