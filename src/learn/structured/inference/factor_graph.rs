//! One example as a factor graph, for loss-augmented inference by the core's solvers.

use core::ops::Range;
use std::borrow::Cow;
use std::vec;
use std::vec::Vec;

use crate::error::Result;
use crate::graph::{self, Graph, Potential};
use crate::learn::run::deadline::Deadline;
use crate::learn::run::memory::require_available;
use crate::learn::structured::loss::{VOID, augment};

pub(super) struct Factor {
    members: Range<usize>,
    pub(super) table: usize,
    pub(super) weight: f64,
    /// The structure's own number for it.
    tag: usize,
}

pub(crate) struct AugmentedGraph<'a> {
    /// Where each variable's costs start, and then their number.
    pub(super) firsts: Vec<usize>,
    /// Less the loss.
    pub costs: Vec<f64>,
    pub(super) truth: &'a [u16],
    loss_weights: &'a [f64],
    pub tables: Vec<Cow<'a, [f64]>>,
    pub(super) factors: Vec<Factor>,
    members: Vec<u32>,
    pub deadline: Deadline<'a>,
}

/// The marginals of the truth less those of an answer. A place may come twice.
#[derive(Default)]
pub(crate) struct Difference {
    /// Places among the costs of the variables.
    pub labels: Vec<(usize, f64)>,
    /// The tags of factors, and places in their tables.
    pub tuples: Vec<(usize, usize, f64)>,
    pub loss: f64,
    /// The cost of the truth less the bound of inference.
    pub hinge_bound: f64,
    /// The share of their mass by which the answer's marginals may be off feasible ones.
    pub violation: f64,
}

impl<'a> AugmentedGraph<'a> {
    /// Variables with these numbers of labels, and all their `costs`.
    pub fn new(
        counts: impl Iterator<Item = usize>,
        mut costs: Vec<f64>,
        (truth, loss_weights): (&'a [u16], &'a [f64]),
    ) -> Self {
        let mut firsts = vec![0];
        for (variable, count) in counts.enumerate() {
            augment(&mut costs[firsts[variable]..][..count], truth[variable], loss_weights[variable]);
            firsts.push(firsts[variable] + count);
        }
        Self {
            firsts,
            costs,
            truth,
            loss_weights,
            tables: Vec::new(),
            factors: Vec::new(),
            members: Vec::new(),
            deadline: Deadline::NONE,
        }
    }

    /// Adds a factor, unless one of its variables is void.
    pub fn add(&mut self, scope: &[u32], table: usize, weight: f64, tag: usize) {
        if scope.iter().all(|&variable| self.truth[variable as usize] != VOID) {
            let members = self.members.len()..self.members.len() + scope.len();
            self.factors.push(Factor { members, table, weight, tag });
            self.members.extend(scope);
        }
    }

    /// Builds the core's graph with `spare` bytes, and starts it from the `messages`.
    pub fn with_graph<R>(
        &self,
        spare: usize,
        messages: &mut Vec<f64>,
        solve: impl FnOnce(&mut Graph<f64>) -> Result<R>,
    ) -> Result<R> {
        let spec = self.spec();
        let bytes = Graph::<f64>::bytes(&spec)? + spare;
        require_available(bytes)?;
        let mut memory = vec![0; bytes];
        let mut graph = Graph::new(&spec, &mut memory)?;
        for span in self.firsts.windows(2) {
            graph.add_variable(&self.costs[span[0]..span[1]])?;
        }
        for table in &self.tables {
            graph.borrow_table(table)?;
        }
        for factor in &self.factors {
            self.deadline.check()?;
            graph.add_factor(self.scope(factor), Potential::table(factor.table as u32), factor.weight)?;
        }
        graph.start_from(messages)?;
        let outcome = solve(&mut graph);
        messages.clear();
        messages.extend(graph.messages());
        outcome
    }

    /// The cost less the loss.
    pub fn cost(&self, labels: &[u16]) -> f64 {
        let known = labels.iter().zip(&self.firsts).filter(|(label, _)| **label != VOID);
        let pairs = self.factors.iter().map(|it| it.weight * self.tables[it.table][self.tuple(it, labels)]);
        known.map(|(&label, first)| self.costs[first + usize::from(label)]).chain(pairs).sum()
    }

    /// Notes that the answer has `mass` on `label`, where the truth has it on its own.
    pub(super) fn move_label(&self, difference: &mut Difference, variable: usize, label: usize, mass: f64) {
        let (first, truth) = (self.firsts[variable], self.truth[variable]);
        if mass != 0.0 && truth != VOID && label != usize::from(truth) {
            difference.labels.extend([(first + usize::from(truth), mass), (first + label, -mass)]);
            difference.loss += mass * self.loss_weights[variable];
        }
    }

    pub(super) fn move_tuple(&self, difference: &mut Difference, factor: &Factor, tuple: usize, mass: f64) {
        let truth = if mass == 0.0 { tuple } else { self.tuple(factor, self.truth) };
        if tuple != truth {
            difference.tuples.extend([(factor.tag, truth, mass), (factor.tag, tuple, -mass)]);
        }
    }

    pub(super) fn spec(&self) -> graph::Spec {
        let max_labels = self.firsts.windows(2).map(|span| span[1] - span[0]).max().unwrap_or(1);
        let mut spec = graph::Spec::new(self.truth.len(), max_labels).tables(self.tables.len(), 0);
        (spec.labels, spec.factors, spec.members) =
            (self.costs.len(), self.factors.len(), self.members.len());
        spec.arity = self.factors.iter().map(|factor| factor.members.len()).fold(2, usize::max);
        spec.messages = self.members.iter().map(|&variable| self.count(variable)).sum();
        spec
    }

    pub(super) fn scope(&self, factor: &Factor) -> &[u32] {
        &self.members[factor.members.clone()]
    }

    pub(super) fn count(&self, variable: u32) -> usize {
        self.firsts[variable as usize + 1] - self.firsts[variable as usize]
    }

    fn tuple(&self, factor: &Factor, labels: &[u16]) -> usize {
        self.scope(factor)
            .iter()
            .fold(0, |tuple, &it| tuple * self.count(it) + usize::from(labels[it as usize]))
    }
}
