//! Training on factor graphs whose costs are linear in the weights.

use std::vec::Vec;

use super::oracle::{WEIGHTS, train_weights};
use super::spec::cutplane_structured_spec;
use crate::api::budget::Budget;
use crate::error::{Error, Result};
use crate::ffi::array::{LABELS, list, list_mut};
use crate::ffi::boundary::{borrow, cutplane_error};
use crate::ffi::learn::host::guarded;
use crate::ffi::learn::rows::{self, cutplane_rows};
use crate::ffi::solve::{cutplane_budget, cutplane_report, solve_within};
use crate::learn::structured::Spec;
use crate::learn::structured::factors::{self, FeatureFactor, FeatureGraph};

/// A factor whose costs are linear in the weights.
#[repr(C)]
pub struct cutplane_feature_factor {
    /// The `arity` variables, each at most once.
    pub scope: *const u32,
    pub arity: usize,
    /// A row for each tuple of their labels, with the last varying fastest. Its product with the weights
    /// is the tuple's cost. Factors may share it.
    pub features: *const cutplane_rows,
}

/// One example's factor graph.
#[repr(C)]
pub struct cutplane_feature_graph {
    pub variables: usize,
    /// How many labels each variable has, from 1 to 4096.
    pub labels: *const u16,
    /// The true label of each variable. Prediction does not read it.
    pub truth: *const u16,
    pub factors: *const cutplane_feature_factor,
    pub factor_count: usize,
}

/// The numbers of labels, and the factors.
unsafe fn read_graph<'a>(graph: &cutplane_feature_graph) -> Result<(&'a [u16], Vec<FeatureFactor<'a>>)> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let factor = |it: &cutplane_feature_factor| {
            Ok(FeatureFactor::new(list(it.scope, it.arity, c"a scope is null")?, rows::rows(it.features)?))
        };
        let factors = list(graph.factors, graph.factor_count, c"the factors are null")?;
        Ok((list(graph.labels, graph.variables, LABELS)?, factors.iter().map(factor).collect::<Result<_>>()?))
    }
}

/// Learns `dimension` weights from `count` factor graphs, on their LP relaxations. A class is the number
/// of a label. The spec's bias and scaling are not used. An error has the index of the graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_train_factors(
    graphs: *const cutplane_feature_graph,
    count: usize,
    spec: *const cutplane_structured_spec,
    budget: *const cutplane_budget,
    weights: *mut f64,
    dimension: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guarded(error, || {
            let read = |it: &cutplane_feature_graph| {
                Ok((read_graph(it)?, list(it.truth, it.variables, c"the truth is null")?))
            };
            let graphs = list(graphs, count, c"the graphs are null")?.iter().enumerate();
            let graphs = graphs.map(|(index, it)| read(it).map_err(|error: Error| error.at(index)));
            let graphs = graphs.collect::<Result<Vec<_>>>()?;
            let examples: Vec<_> = graphs
                .iter()
                .map(|((labels, factors), truth)| (FeatureGraph::new(labels, factors), *truth))
                .collect();
            let train = |spec: &Spec, budget: Budget| factors::train(&examples, dimension, spec, budget);
            train_weights((weights, dimension), spec, budget, report, train)
        })
    }
}

/// Writes the cheapest labels of one such graph under `weights`, by the graph solver's auto method.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_predict_factors(
    weights: *const f64,
    dimension: usize,
    graph: *const cutplane_feature_graph,
    budget: *const cutplane_budget,
    labels: *mut u16,
    labels_length: usize,
    report: *mut cutplane_report,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guarded(error, || {
            let (counts, factors) = read_graph(borrow(graph, c"the graph is null")?)?;
            let (weights, labels) =
                (list(weights, dimension, WEIGHTS)?, list_mut(labels, labels_length, LABELS)?);
            solve_within(budget, report, |budget| {
                FeatureGraph::new(counts, &factors).predict(weights, budget, labels)
            })
        })
    }
}
