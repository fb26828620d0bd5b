//! CRANK learns which tree a multi-label model has: section 2.4 of Meshi, "Efficient methods for
//! learning and inference in structured output prediction". To the objective over all edges it adds
//!
//! ```text
//! beta (sum over all edges of |w_e|  -  sum over the heaviest spanning tree of |w_e|)
//! ```
//!
//! The convex-concave procedure fixes the tree and its signs, which leaves a convex penalty, and takes
//! some passes on that. Then it finds the heaviest tree again, and raises `beta`, until only a tree is
//! left. Each tree that a search ends on is trained on its own, and the lowest objective wins.

use std::vec;
use std::vec::Vec;

use super::inference::LabelSets;
use super::search::Search;
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::{ErrorKind, Result, require};
use crate::learn::DEFAULT_GAP;
use crate::learn::run::record::TrainingRecord;
use crate::learn::structured::Method;
use crate::learn::structured::inference::structure::{Effort, Structure};
use crate::learn::structured::methods::dispatch::learn;
use crate::learn::structured::methods::dual::Dual;
use crate::learn::structured::methods::frank_wolfe::{self, SOME_CUTS};
use crate::learn::structured::methods::state::State;
use crate::learn::structured::model::trees::heaviest_tree;
use crate::learn::structured::problem::Problem;
use crate::learn::{Pool, Trained};
use crate::numeric::random::mix;

/// The gap to which the model with all edges is trained, before the searches.
const ROUGH_GAP: f64 = 0.02;
/// Trees differ by little, so they are compared at this gap or a narrower one.
const FINE_GAP: f64 = 2e-3;
/// The first `beta` takes this share of the heaviest edge off the others.
const FIRST_SHARE: f64 = 0.1;
/// A search from a random tree starts at so many times that, or it would fall straight back to the first.
const RANDOM_START: f64 = 4.0;
/// Passes over the old cuts after each pass of inference.
const REVISITS: usize = 4;
const MAX_STEPS: usize = 100;

/// The weights of the best tree, with 0 on every other edge.
pub(super) fn learn_tree(
    problem: &Problem,
    sets: &LabelSets,
    method: Method,
    restarts: usize,
    start: &[f64],
    budget: Budget,
) -> Result<Trained<Vec<f64>>> {
    require((1..=1000).contains(&restarts), ErrorKind::Argument, c"CRANK takes 1 to 1000 restarts")?;
    require(method != Method::Pragam, ErrorKind::Argument, c"pragam trains only chains")?;
    let first_edge = sets.unaries.biases().end;
    let groups = (first_edge..problem.dimension).filter_map(|place| problem.constraints.group(place));
    let mut groups = groups.map(|group| &problem.constraints.groups[group]);
    let cause = c"the edges of a tree that is learned cannot be tied or frozen";
    require(
        groups.all(|group| group.frozen.is_none() && group.members.len() == 1),
        ErrorKind::Argument,
        cause,
    )?;
    let copies = restarts as f64 * (sets.messages(Effort::Within(0.0)) + 2.0 * problem.dimension as f64);
    problem.require_memory(copies)?;
    let mut problem =
        Problem { memory: (problem.memory - 8 * copies as usize) / (restarts + 1), ..problem.clone() };
    // In a group, an edge's sum is kept apart from its weight, so its penalty can change.
    (first_edge..problem.dimension).for_each(|place| _ = problem.constraints.claim(place, problem.dimension));
    let problem = &problem;

    let (pool, mut record) =
        (Pool::new(budget.threads), TrainingRecord::new(budget, problem.examples() as u64)?);
    let mut dual = Dual::new(problem, SOME_CUTS);
    let mut messages = Vec::new();
    let full = record.within(ROUGH_GAP, |budget| {
        let mut state = State::new(problem, &pool, start, budget)?;
        frank_wolfe::run(&mut state, &mut dual, sets.inference_cost())?;
        messages = core::mem::take(&mut state.messages);
        state.finish()
    })?;
    let edges = &full.model[first_edge..];
    let mut trees = vec![heaviest_tree(sets.unaries.classes, &sets.edges, edges)];
    let mut best = train_tree(problem, sets, method, &trees[0], &full.model, &mut record)?;

    if record.was_interrupted() {
        return Ok(conclude(best, &record, Status::Limit));
    }

    let strength = FIRST_SHARE * edges.iter().fold(0.0, |most: f64, cost| most.max(cost.abs()));
    let search = |restart| {
        let draw = |edge| mix(mix(problem.seed, restart), edge) as i64 as f64;
        let anchor = if restart == 0 { edges.to_vec() } else { (0..edges.len() as u64).map(draw).collect() };
        let problem = Problem { seed: mix(problem.seed, restart), ..problem.clone() };
        let strength = if restart == 0 { strength } else { strength * RANDOM_START };
        Search {
            problem,
            dual: dual.clone(),
            messages: messages.clone(),
            anchor,
            strength,
            order: Vec::new(),
        }
    };
    let mut searches: Vec<Search> = (0..restarts as u64).map(search).collect();
    let effort = Effort::Within(0.1 * ROUGH_GAP * full.report.objective);
    for step in 1..=MAX_STEPS {
        searches.iter_mut().for_each(|search| search.linearise(problem, sets));
        for pass in 0..=REVISITS {
            searches.iter_mut().for_each(|search| search.order = search.dual.order(&search.problem));
            for first in (0..problem.examples()).step_by(16 * problem.batch()) {
                if record.is_over() {
                    return Ok(conclude(best, &record, Status::Limit));
                }
                let visit = |search: &mut Search| search.visit(first, (pass == 0).then_some(effort));
                let visits = pool.map(&mut searches, visit).into_iter().collect::<Result<()>>();
                if problem.deadline.has_passed() {
                    return Ok(conclude(best, &record, Status::Limit));
                }
                visits?;
            }
        }
        record.iterations += 1;
        record.work += (searches.len() * problem.examples()) as u64;
        for mut search in core::mem::take(&mut searches) {
            let (tree, weights) = (search.advance(sets), &search.dual.point.weights);
            let has_cycle =
                tree.iter().zip(&weights[first_edge..]).any(|(is_kept, cost)| !is_kept && *cost != 0.0);
            if has_cycle && step < MAX_STEPS {
                searches.push(search);
            } else if !trees.contains(&tree) {
                let trained = train_tree(problem, sets, method, &tree, weights, &mut record)?;
                best = if trained.report.objective < best.report.objective { trained } else { best };
                trees.push(tree);
            }
        }
        if searches.is_empty() {
            break;
        }
    }
    let status = record.final_report(best.report.status)?.status;
    Ok(conclude(best, &record, if status == Status::Optimal { Status::Converged } else { status }))
}

fn conclude(best: Trained<Vec<f64>>, record: &TrainingRecord, status: Status) -> Trained<Vec<f64>> {
    Trained {
        report: Report { status, iterations: record.iterations, work: record.work, ..best.report },
        ..best
    }
}

/// Trains with only the edges of `tree`, from the weights of all edges, and in their layout.
fn train_tree(
    problem: &Problem,
    sets: &LabelSets,
    method: Method,
    tree: &[bool],
    start: &[f64],
    record: &mut TrainingRecord,
) -> Result<Trained<Vec<f64>>> {
    let first_edge = sets.unaries.biases().end;
    let edges = (0..tree.len()).filter(|&edge| tree[edge]);
    let places: Vec<usize> = (0..first_edge).chain(edges.clone().map(|edge| first_edge + edge)).collect();
    let structure = LabelSets::new(sets.unaries, sets.truth, edges.map(|edge| sets.edges[edge]).collect());
    let constraints = problem.constraints.keep(&places);
    // A stop before the first tree leaves only its evaluation, which is quick, and which the answer needs.
    let is_last = record.was_interrupted() && record.objective.is_infinite();
    let deadline = if is_last { problem.deadline.lifted() } else { problem.deadline };
    let narrow =
        Problem { structure: &structure, constraints, dimension: places.len(), deadline, ..*problem };
    let first: Vec<f64> = places.iter().map(|&place| start[place]).collect();
    let gap = record.budget.gap.unwrap_or(DEFAULT_GAP).min(FINE_GAP);
    let trained = record.within(gap, |budget| learn(&narrow, method, &first, budget))?;
    record.lower_objective(trained.report.objective);
    let mut model = vec![0.0; problem.dimension];
    places.into_iter().zip(trained.model).for_each(|(place, weight)| model[place] = weight);
    Ok(Trained { model, report: trained.report })
}
