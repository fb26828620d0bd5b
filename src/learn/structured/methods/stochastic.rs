//! Stochastic subgradient steps, with averaging.
//!
//! - `sgd`: Shalev-Shwartz, Singer and Srebro, "Pegasos" (2007).
//! - `dlpw`: section 2.3 of Meshi, "Efficient methods for learning and inference in structured output
//!   prediction". The loss is replaced by its bound at the example's messages, which a few star
//!   updates lower before each step.
//!
//! Pegasos's iterate is minus the mean of the subgradients so far, over `lambda`. Kept in that form it
//! meets the rules exactly, and after each pass that mean proves a bound.

use std::vec::Vec;

use super::average::{Average, USUAL_POWER};
use super::mixture::Mixture;
use super::state::{INFERENCE_SHARE, State};
use crate::api::report::Status;
use crate::error::Result;
use crate::learn::run::shuffle::shuffle;
use crate::learn::structured::inference::structure::Effort;

/// The rounds of star updates before each step of `dlpw`.
pub(crate) const STAR_UPDATES: Effort = Effort::StarUpdates(2);

/// Plain Pegasos starts with a huge step. The start counts as so many examples that the first step is
/// one over this times the step that would undo the loss.
const START_WEIGHT: f64 = 0.1;

/// `stars` is the effort of `dlpw`, or `None` to solve each example.
pub(crate) fn descend(state: &mut State, stars: Option<Effort>) -> Result<()> {
    let (problem, start) = (state.problem, state.best.clone());
    let (mut weights, mut average) = (start.clone(), Average::new(&start, USUAL_POWER));
    let mut order: Vec<usize> = (0..problem.examples()).collect();
    let (mut mixture, mut total, mut inertia) = (Mixture::new(problem.dimension), 0.0, 0.0);
    let (mut due, mut last_test) = (1, (8, f64::INFINITY));
    'passes: while !state.is_over() {
        let solved = Effort::Within(INFERENCE_SHARE * state.record.tolerance());
        shuffle(&mut order, problem.seed, state.record.iterations);
        for batch in order.chunks(problem.examples_for_dense_step()) {
            let Some(answers) = state.step(batch, &weights, stars.unwrap_or(solved))? else {
                break 'passes;
            };
            for (&example, answer) in batch.iter().zip(answers) {
                mixture.add(problem, example, [(1.0, &answer.cut)].into_iter());
            }
            total += batch.len() as f64;
            if inertia == 0.0 {
                let square = crate::numeric::vector::dot(&mixture.slope, &mixture.slope);
                inertia = START_WEIGHT * square / (problem.lambda * total * state.record.objective);
            }
            for ((weight, start), slope) in weights.iter_mut().zip(&start).zip(&mixture.slope) {
                *weight = (inertia * start - slope / problem.lambda) / (inertia + total);
            }
            problem.constraints.project(&mut weights);
            average.add(&weights);
        }
        state.record.iterations += 1;
        let passes = state.record.iterations;
        if passes < due && !state.record.is_spent() {
            continue;
        }
        due = passes + 1 + passes / 4;
        let objective = state.evaluate(&average.weights, solved, &mut |_, _| ())?;
        match objective {
            _ if stars.is_none() => state.certify(&mixture, total),
            // The error falls as one over the passes, so doubling them gains about what is left.
            Some(objective) if passes >= 2 * last_test.0 => {
                if (last_test.1 - objective).abs() <= 0.5 * state.record.tolerance() {
                    state.status = Some(Status::Converged);
                }
                last_test = (passes, objective);
            }
            _ => {}
        }
    }
    state.evaluate_last(&average.weights, Effort::Within(INFERENCE_SHARE * state.record.tolerance()))
}
