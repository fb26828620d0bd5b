//! Any factor graph whose costs are linear in the weights. Each example has its own graph, and where
//! that has a cycle the objective is that of its LP relaxation.

use std::vec;
use std::vec::Vec;

use super::inference::cut::{Answer, Extent};
use super::inference::factor_graph::AugmentedGraph;
use super::inference::structure::{Effort, Structure};
use super::loss::{Truth, VOID};
use super::methods::dispatch::learn;
use super::problem::Problem;
use super::setup::layout::Layout;
use super::setup::prepare::class_weights;
use super::spec::Spec;
use crate::api::budget::Budget;
use crate::api::report::Report;
use crate::error::{Error, ErrorKind, Result, require};
use crate::graph::{MAX_TUPLES, Method};
use crate::learn::data::rows::check_values;
use crate::learn::run::deadline::{self, Deadline};
use crate::learn::{MAX_CLASSES, Rows, Trained};

/// The spare memory with which [`FeatureGraph::predict`] tightens and searches: so many bytes, and so many
/// for each tuple.
const SPARE_BYTES: [usize; 2] = [1 << 20, 256];

/// Costs of some variables' labels. Factors may share their features.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FeatureFactor<'a> {
    /// The variables, each at most once.
    pub scope: &'a [u32],
    /// A row for each tuple of their labels, with the last varying fastest. Its product with the
    /// weights is the tuple's cost.
    pub features: Rows<'a>,
}

impl<'a> FeatureFactor<'a> {
    /// Joins the two.
    pub const fn new(scope: &'a [u32], features: Rows<'a>) -> Self {
        Self { scope, features }
    }
}

/// Variables and factors.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FeatureGraph<'a> {
    /// How many labels each variable has, from 1 to 4096.
    pub labels: &'a [u16],
    /// The factors.
    pub factors: &'a [FeatureFactor<'a>],
}

/// Learns `dimension` weights from graphs, each with the true label of every variable. A class is the
/// number of a label. The spec's bias and scaling are not used. An error has the index of the example.
pub fn train(
    examples: &[(FeatureGraph, &[u16])],
    dimension: usize,
    spec: &Spec,
    budget: Budget,
) -> Result<Trained<Vec<f64>>> {
    let factors = examples.iter().flat_map(|example| example.0.factors);
    let pass = factors.map(|it| it.features.entries() as f64 + 500.0 * it.features.len() as f64).sum::<f64>();
    deadline::run(budget, pass + dimension as f64, |budget, deadline| {
        solve(examples, dimension, spec, budget, deadline)
    })
}

fn solve(
    examples: &[(FeatureGraph, &[u16])],
    dimension: usize,
    spec: &Spec,
    budget: Budget,
    deadline: Deadline,
) -> Result<Trained<Vec<f64>>> {
    let classes: Vec<_> = (0..MAX_CLASSES as u16).map(f64::from).collect();
    let labels = examples.iter().flat_map(|example| example.1).map(|&label| label.into());
    let weights = class_weights(&classes, labels, spec)?;
    let mut graphs =
        Graphs { examples, truth: Truth::default(), firsts: vec![0], extents: Vec::new(), deadline };
    for (index, (graph, labels)) in examples.iter().enumerate() {
        graph.check(dimension).map_err(|error| error.at(index))?;
        let labels = labels.iter().map(|&label| (Some(label.into()) != spec.void).then_some(label));
        let is_inside =
            labels.clone().zip(graph.labels).all(|(label, &count)| label.is_none_or(|it| it < count));
        let cause = c"each variable needs one true label, which it has or which is void";
        require(is_inside && labels.len() == graph.labels.len(), ErrorKind::Argument, cause)
            .map_err(|error| error.at(index))?;
        graphs.truth.push(spec.loss, labels.map(|label| label.unwrap_or(VOID)), |_, label| {
            weights[usize::from(label)]
        });
        graphs.extents.push(graph.extent(graphs.truth.loss_weights[graphs.firsts[index]..].iter().sum()));
        graphs.firsts.push(graphs.truth.labels.len());
    }
    let layout = Layout { dimension, ..Layout::default() };
    let start = layout.start(spec)?;
    learn(&Problem::new(&graphs, &layout, spec, &start, deadline)?, spec.method, &start, budget)
}

impl<'a> FeatureGraph<'a> {
    /// Joins the two.
    pub const fn new(labels: &'a [u16], factors: &'a [FeatureFactor<'a>]) -> Self {
        Self { labels, factors }
    }

    /// Writes the cheapest `labels` under `weights`, by the core's [`Method::AUTO`].
    pub fn predict(&self, weights: &[f64], budget: Budget, labels: &mut [u16]) -> Result<Report> {
        self.check(weights.len())?;
        check_values(weights, weights.len())?;
        let tuples: usize = self.factors.iter().map(|factor| factor.features.len()).sum();
        let (truth, loss_weights) = (vec![0; self.labels.len()], vec![0.0; self.labels.len()]);
        let augmented = self.augmented(weights, (&truth, &loss_weights));
        let spare = SPARE_BYTES[0] + SPARE_BYTES[1] * tuples;
        augmented.with_graph(spare, &mut Vec::new(), |graph| graph.solve(Method::AUTO, budget, labels))
    }

    fn check(&self, dimension: usize) -> Result<()> {
        let is_allowed = |count: &u16| (1..=MAX_CLASSES).contains(&usize::from(*count));
        let cause = c"a graph needs variables, each with 1 to 4096 labels";
        require(!self.labels.is_empty() && self.labels.iter().all(is_allowed), ErrorKind::Size, cause)?;
        for (index, FeatureFactor { scope, features }) in self.factors.iter().enumerate() {
            let count = |(place, &variable): (usize, &u32)| {
                self.labels.get(variable as usize).filter(|_| !scope[..place].contains(&variable))
            };
            let tuples = scope
                .iter()
                .enumerate()
                .try_fold(1usize, |tuples, it| Some(tuples.saturating_mul((*count(it)?).into())));
            let cause = match tuples {
                None => c"a factor names a variable twice, or one that is not there",
                Some(tuples) if tuples > MAX_TUPLES => c"a factor has more than 4194304 tuples",
                Some(tuples) if tuples != features.len() => {
                    c"a factor needs one row of features for each tuple"
                }
                _ if features.features() > dimension => c"a factor has more features than there are weights",
                _ => continue,
            };
            return Err(Error::new(ErrorKind::Argument, cause).at(index));
        }
        Ok(())
    }

    fn extent(&self, loss: f64) -> Extent {
        let mut extent = Extent {
            feature_norm: 0.0,
            loss,
            roundings: self.labels.iter().map(|&it| usize::from(it)).sum(),
        };
        for FeatureFactor { features, .. } in self.factors {
            extent.feature_norm +=
                features.iter().map(|row| row.squared_norm()).fold(f64::MIN_POSITIVE, f64::max).sqrt();
            extent.roundings +=
                2 * features.len() + features.iter().map(|row| row.entries()).max().unwrap_or(0);
        }
        extent
    }

    fn augmented<'t>(&self, weights: &[f64], truth: (&'t [u16], &'t [f64])) -> AugmentedGraph<'t> {
        let counts = self.labels.iter().map(|&count| usize::from(count));
        let mut augmented = AugmentedGraph::new(counts.clone(), vec![0.0; counts.sum()], truth);
        for (index, factor) in self.factors.iter().enumerate() {
            augmented.tables.push(factor.features.iter().map(|row| row.dot(weights)).collect());
            augmented.add(factor.scope, index, 1.0, index);
        }
        augmented
    }
}

struct Graphs<'a> {
    examples: &'a [(FeatureGraph<'a>, &'a [u16])],
    truth: Truth,
    /// The first variable of each example in the truth, and then their number.
    firsts: Vec<usize>,
    extents: Vec<Extent>,
    deadline: Deadline<'a>,
}

impl Structure for Graphs<'_> {
    fn examples(&self) -> usize {
        self.examples.len()
    }

    fn infer(
        &self,
        example: usize,
        weights: &[f64],
        effort: Effort,
        messages: &mut Vec<f64>,
    ) -> Result<Answer> {
        let (graph, truth) =
            (&self.examples[example].0, self.truth.of(self.firsts[example]..self.firsts[example + 1]));
        let mut augmented = graph.augmented(weights, truth);
        augmented.deadline = self.deadline;
        let (found, mut entries) = (augmented.infer(effort, messages)?, Vec::new());
        for &(factor, tuple, mass) in &found.tuples {
            graph.factors[factor]
                .features
                .row(tuple)
                .for_each(|place, value| entries.push((place, mass * value)));
        }
        Ok(Answer::new(entries, found.loss, found.hinge_bound, self.extents[example], found.violation))
    }

    fn messages(&self, _: Effort) -> f64 {
        let of = |graph: &FeatureGraph| -> f64 {
            let members = graph.factors.iter().flat_map(|factor| factor.scope);
            members.map(|&variable| f64::from(graph.labels[variable as usize])).sum()
        };
        self.examples.iter().map(|(graph, _)| of(graph)).sum()
    }

    fn inference_cost(&self) -> usize {
        20
    }
}
