//! Checks a job, shares out its memory, and runs its method.

use std::collections::BTreeSet;
use std::vec::Vec;

use super::Similarity;
use super::gram::cache::GramCache;
use super::gram::source::Source;
use super::gram::tiles::SIDE;
use super::kernel::{Kernel, check_count};

use super::methods::{cutting_planes, spicy};
use super::model::{Chosen, Model};
use super::penalty::WeightedPenalty;
use super::spec::{Data, Method, Spec};
use super::state::{Solution, State};
use crate::api::budget::Budget;
use crate::api::report::Status;
use crate::bundle::Bundle;
use crate::error::{ErrorKind, Result, require};
use crate::learn::data::rows::check_values;
use crate::learn::run::deadline::{self, Deadline};
use crate::learn::run::memory::{require_memory, store_limit};
use crate::learn::run::record::TrainingRecord;
use crate::learn::{Pool, Trained};

/// With more rows than these, in all and for each kernel, factorisations cost more than cuts.
const ROWS_FOR_CUTS: usize = 500;
const ROWS_A_KERNEL: usize = 20;
/// SVMs crawl on ill-conditioned kernels. So `Auto` turns to Newton's method once they have taken the square of
/// the rows over this many steps, which cost about as much as that method would.
const SVM_STEP_DIVISOR: u64 = 4;

/// Chooses among the kernels, and trains a model on those that it keeps.
///
/// An iteration is a proximal step or a cut, and a unit of work is one reading of a Gram matrix. If an
/// error is about a kernel, its index is that kernel's.
pub fn train(data: &Data, spec: &Spec, budget: Budget) -> Result<Trained<Model>> {
    let [rows, features] = [data.rows.len(), data.rows.features()].map(|size| size as f64);
    let kernels = (spec.kernels.len() + data.grams.len()) as f64;
    let operations = rows * rows * (kernels * (4.0 + features / 8.0) + rows / 32.0);
    deadline::run(budget, operations, |budget, deadline| solve(data, spec, budget, deadline))
}

fn solve(data: &Data, spec: &Spec, budget: Budget, deadline: Deadline) -> Result<Trained<Model>> {
    let pool = Pool::new(budget.threads);
    let record = TrainingRecord::new(budget, (spec.kernels.len() + data.grams.len()) as u64)?;
    let loss = spec.loss.for_kernels()?;
    spec.check()?;
    let (rows, kernels) = (data.rows.len(), spec.kernels.len() + data.grams.len());
    require(rows > 0, ErrorKind::Size, c"there are no rows to train on")?;
    check_count(kernels)?;
    for (index, kernel) in spec.kernels.iter().enumerate() {
        kernel.check(data.rows.features()).map_err(|cause| cause.at(index))?;
    }
    let (classes, targets) = encode_targets(data, spec)?;
    let method = match spec.method {
        Method::Auto if spec.is_svm() && rows > ROWS_FOR_CUTS.max(ROWS_A_KERNEL * kernels) => Method::Level,
        Method::Auto => Method::Spicy,
        method => method,
    };

    let capacity = grams_that_fit(data, spec, method)?;
    let source = Source::new(data, spec, 1 + capacity / 2, &pool, deadline)?;
    let mut state = State {
        cache: GramCache::new(source, capacity, pool, deadline),
        loss,
        kind: spec.loss,
        penalty: WeightedPenalty::new(spec.penalty, spec.lambda * rows as f64),
        has_bias: spec.bias,
        targets,
        record,
        best: Solution::default(),
    };
    state.begin();
    if !state.is_over() {
        state.cache.store(&state.cache.all());
    }
    let is_auto = spec.method == Method::Auto;
    if method != Method::Spicy && !state.is_over() {
        cutting_planes::solve(
            &mut state,
            method,
            if is_auto { (rows as u64).pow(2) / SVM_STEP_DIVISOR } else { u64::MAX },
        )?;
    }
    if (method == Method::Spicy || is_auto) && !state.is_over() {
        spicy::solve(&mut state);
    }
    state.record.note_deadline(deadline);
    state.record.work = state.cache.reads();
    let model = build_model(spec, classes, &state.cache.source, &state.best);
    Ok(Trained { model, report: state.record.final_report(Status::Stalled)? })
}

/// The sorted classes, if the loss has any, and the targets as the loss takes them.
fn encode_targets(data: &Data, spec: &Spec) -> Result<(Vec<f64>, Vec<f64>)> {
    check_values(data.targets, data.rows.len())?;
    let classes = spec.loss.classes(data.targets)?;
    let cause = c"the rows have more than two classes; train one against the rest";
    require(classes.len() <= 2, ErrorKind::Argument, cause)?;
    let sign = |target, greater: &f64| if target == *greater { 1.0 } else { -1.0 };
    let encode = |&target: &f64| classes.last().map_or(target, |greater| sign(target, greater));
    let targets = data.targets.iter().map(encode).collect();
    Ok((classes, targets))
}

/// How many Gram matrices fit beside what the method cannot do without. Refuses a job where that does not.
fn grams_that_fit(data: &Data, spec: &Spec, method: Method) -> Result<usize> {
    let kernels = spec.kernels.len() + data.grams.len();
    let side = data.rows.len().next_multiple_of(SIDE) as f64;
    let master = match method {
        Method::Spicy => 0,
        _ => Bundle::bytes(&cutting_planes::bundle_spec(method, kernels))? / 8,
    };
    // The square matrix, the features and the model's copy of them, two vectors for each kernel, and the
    // vectors, panels and strips of the methods.
    let vectors = side + 2.0 * (data.rows.features() + kernels) as f64 + 256.0;
    let needed = side * vectors + (master + 32 * kernels) as f64;
    require_memory(needed, spec.memory)?;
    let gram = side * (side + SIDE as f64) / 2.0;
    let store = store_limit(spec.memory - (8.0 * needed) as usize, 8.0 * gram * kernels as f64, needed);
    Ok(kernels.min((store as f64 / (8.0 * gram)) as usize))
}

/// The model that keeps only the kernels, the rows and the features that `solution` needs.
fn build_model(spec: &Spec, classes: Vec<f64>, source: &Source, solution: &Solution) -> Model {
    let support: Vec<_> = (0..source.rows).filter(|&row| solution.coefficients[row] != 0.0).collect();
    let computed = solution.kernels.iter().filter_map(|&index| spec.kernels.get(index));
    let columns: BTreeSet<_> = computed.flat_map(|kernel| kernel.reads(source.features)).collect();
    let choose = |(&index, &weight): (&usize, &f64)| {
        let kernel = spec.kernels.get(index).cloned().unwrap_or_else(|| {
            let first = source.features + (index - spec.kernels.len()) * source.rows;
            Kernel::new(Similarity::Precomputed).on(support.iter().map(|row| (first + row) as u32))
        });
        Chosen { index, weight, scale: source.profiles[index].scale, kernel }
    };
    let values = |&row: &usize| columns.iter().map(|&feature| source.column(feature)[row]).collect();
    Model {
        loss: spec.loss,
        penalty: spec.penalty,
        lambda: spec.lambda,
        classes,
        features: source.features,
        training_rows: source.rows,
        grams: source.profiles.len() - spec.kernels.len(),
        scaling: source.scaling.clone(),
        kernels: solution.kernels.iter().zip(&solution.weights).map(choose).collect(),
        bias: [solution.bias].into(),
        coefficients: support.iter().map(|&row| solution.coefficients[row]).collect(),
        columns: columns.iter().map(|&feature| feature as u32).collect(),
        rows: support.iter().map(values).collect(),
        support,
    }
}
