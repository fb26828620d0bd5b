//! A proximal bundle method for few weights and large examples, which `auto` is for grids. Each step minimises
//!
//! ```text
//! lambda |w|^2 / 2  +  sum over blocks of examples of the highest cut  +  stiffness (w - centre)' M (w - centre) / 2
//! ```
//!
//! where `M` is the structure's curvature, so that neither the units of the features nor their correlation matters.
//! A sum over many pixels is so steep beside the penalty that the bound needs cuts from all sides of the optimum.
//! A step therefore goes far enough to promise a set decrease, as in de Oliveira and Solodov, "A doubly stabilized
//! bundle method for nonsmooth convex optimization" (2016). Where no step can, the multipliers prove the bound.
//!
//! `cuts` has the model, and `master` minimises it.

mod cuts;
mod master;

use std::vec::Vec;

use self::cuts::Cuts;
use super::state::State;
use crate::error::Result;
use crate::learn::structured::inference::structure::Effort;
use crate::learn::structured::problem::Problem;

/// The iterations of inference at a trial point: at first, and the most after cuts have been too shallow for their
/// step, or for the gap. Rough cuts serve far from the optimum, but the bound needs deep ones.
const FIRST_ITERATIONS: u64 = 12;
const STEP_ITERATIONS: u64 = 40;
const GAP_ITERATIONS: u64 = 250;
/// Inference at a trial point may leave this share of the promised decrease open.
const TRIAL_SHARE: f64 = 0.2;
/// The shares of the promised decrease that move the centre, and that also lengthen the steps.
const SERIOUS: f64 = 0.1;
const GOOD: f64 = 0.5;
/// A smaller gap is approached in stages, from this share of the objective, so that a stop finds a bound.
const FIRST_GOAL: f64 = 0.01;
/// A step promises at least this share of the gap that is aimed at.
const LEVEL: f64 = 0.6;
/// The stiffness falls by this factor until it does, and at most so many times for one step.
const SOFTENING: f64 = 4.0;
const MAX_SOFTENINGS: usize = 24;
/// Once inexact inference accounts for this share of the gap, it is repeated at the centre, to within the second.
const UNPROVED: f64 = 0.67;
const PROOF_SHARE: f64 = 0.15;

/// Whether the master problem, whose work grows with the cube of the weights, fits and is cheap beside inference.
pub(crate) fn suits(problem: &Problem) -> bool {
    let dimension = problem.dimension as f64;
    let is_cheap = |labels: usize| dimension.powi(3) <= 1e6 + 500.0 * labels as f64;
    problem.structure.curved().is_some_and(|it| is_cheap(it.labels()))
        && Cuts::bytes(problem) <= problem.memory as f64
}

pub(crate) fn run(state: &mut State) -> Result<()> {
    let problem = state.problem;
    let (Some(curved), false) = (problem.structure.curved(), state.is_over()) else { return Ok(()) };
    let mut cuts = Cuts::new(problem, &curved.curvature(problem.dimension));
    let mut search =
        Search { centre: state.best.clone(), stiffness: 1.0, softened: 1.0, iterations: FIRST_ITERATIONS };
    infer(state, &mut cuts, &search.centre, state.effort())?;
    let mut due = 0;
    loop {
        if state.record.iterations >= due || state.record.is_spent() {
            due = state.record.iterations + 1 + state.record.iterations / 4;
            search.minimise(state, &mut cuts, 0.0);
        }
        if state.is_over() {
            return Ok(());
        }
        if cuts.value(&search.centre) > state.record.objective {
            search.centre.clone_from(&state.best);
        }
        let unproved = state.record.objective - cuts.value(&search.centre);
        if unproved > UNPROVED * state.record.gap() {
            search.infer_longer(GAP_ITERATIONS);
            infer(state, &mut cuts, &search.centre, Effort::Within(PROOF_SHARE * state.record.gap()))?;
        } else {
            search.step(state, &mut cuts)?;
        }
    }
}

struct Search {
    centre: Vec<f64>,
    /// As the success of the steps has set it.
    stiffness: f64,
    /// As the last step had it.
    softened: f64,
    /// The most iterations of inference at a trial point.
    iterations: u64,
}

impl Search {
    fn step(&mut self, state: &mut State, cuts: &mut Cuts) -> Result<()> {
        let (value, least_promise) = (cuts.value(&self.centre), LEVEL * goal(state));
        let (mut trial, mut promise) = (Vec::new(), 0.0);
        self.softened = SOFTENING * self.stiffness.min(2.0 * self.softened);
        for _ in 0..MAX_SOFTENINGS {
            self.softened = (self.softened / SOFTENING).max(f64::MIN_POSITIVE);
            trial = self.minimise(state, cuts, self.softened);
            promise = value - cuts.value(&trial);
            if state.record.is_over() {
                return Ok(());
            }
            if promise >= least_promise.min(0.5 * (value - state.record.bound)) {
                break;
            }
        }
        let tolerance = TRIAL_SHARE * promise.max(0.0).min(state.record.gap());
        let objective =
            infer(state, cuts, &trial, Effort::Limited { tolerance, iterations: self.iterations })?;
        let decrease = cuts.value(&self.centre) - cuts.value(&trial);
        if decrease > -promise && objective - cuts.value(&trial) > promise.max(goal(state)) {
            self.infer_longer(STEP_ITERATIONS);
        }
        // A step that was lengthened says nothing about the stiffness.
        if self.softened == self.stiffness {
            if decrease > GOOD * promise {
                self.stiffness *= 0.5;
            } else if decrease < -promise {
                self.stiffness *= 1.5;
            }
        }
        if decrease > SERIOUS * promise.max(0.0) {
            self.centre = trial;
        }
        Ok(())
    }

    fn infer_longer(&mut self, most: u64) {
        self.iterations = (self.iterations * 5 / 4).min(most).max(self.iterations);
    }

    /// The minimiser of the master problem. Its multipliers give a bound, whatever the stiffness.
    fn minimise(&self, state: &mut State, cuts: &mut Cuts, stiffness: f64) -> Vec<f64> {
        let weights = cuts.minimise(&self.centre, stiffness, state.record.objective, 0.01 * goal(state));
        state.certify(&cuts.mixture(), state.problem.examples() as f64);
        weights
    }
}

/// The gap to reach next.
fn goal(state: &State) -> f64 {
    (FIRST_GOAL * state.record.objective).min(0.5 * state.record.gap()).max(state.record.tolerance())
}

/// Makes a pass of inference, keeps its cuts and returns its objective, unless the deadline ends it.
fn infer(state: &mut State, cuts: &mut Cuts, weights: &[f64], effort: Effort) -> Result<f64> {
    let mut fresh = cuts.fresh();
    let objective = state.evaluate(weights, effort, &mut |example, cut| fresh.add(example, cut))?;
    if objective.is_some() {
        cuts.keep(fresh);
        state.record.iterations += 1;
    }
    state.record.note_deadline(state.problem.deadline);
    Ok(objective.unwrap_or(f64::INFINITY))
}
