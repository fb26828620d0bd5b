//! Runs the method that was asked for, or chooses and switches.
//!
//! Coordinate ascent is fastest while one row moves the weights little, but its passes grow as
//! `lambda` falls. Newton's steps are dearer and hardly grow. So the first gets as much work as the
//! second would need, which at worst doubles the better one's time.

use super::direction::direct_work;
use super::state::State;
use super::{Method, coordinate, cutting, newton, pragam};
use crate::bundle::LineSearch;
use crate::error::Result;

/// About how many steps Newton's method takes on a smooth loss, and on a kinked one.
const NEWTON_STEPS: [u64; 2] = [6, 15];
/// The passes of a step, besides its equations.
const PASSES_A_STEP: u64 = 2;
/// The passes that conjugate gradients take.
const PASSES_OF_EQUATIONS: u64 = 20;

pub fn run(state: &mut State, method: Method) -> Result<()> {
    match method {
        Method::Auto if !state.problem.is_ranked => return switch(state),
        Method::Auto | Method::Ocas => cutting::run(state, LineSearch::Caller)?,
        Method::Bmrm => cutting::run(state, LineSearch::None)?,
        Method::Pragam => pragam::run(state),
        Method::Coordinate => coordinate::run(state, u64::MAX),
        Method::Newton => newton::run(state),
    }
    Ok(())
}

fn switch(state: &mut State) -> Result<()> {
    let problem = state.problem;
    let (pass, direct) = (problem.pass_work(), direct_work(&problem));
    let step = PASSES_A_STEP * pass + direct.unwrap_or(PASSES_OF_EQUATIONS * pass);
    let patience = NEWTON_STEPS[usize::from(problem.loss.is_kinked())] * step;
    // With more rows than weights, coordinate ascent needs passes in proportion to a row's stiffness.
    let mut stiffness = problem.sizes.mean_square / (problem.lambda * problem.rows.len() as f64);
    if problem.loss.is_kinked() {
        stiffness /= problem.sizes.spread;
    }
    let is_hopeless = direct.is_some()
        && (5.0 + crate::learn::linear::tune("H", 2.0) * stiffness) * pass as f64 > patience as f64;
    if !is_hopeless {
        coordinate::run(state, patience);
    }
    for method in [if problem.signs.is_empty() { Method::Newton } else { Method::Ocas }, Method::Coordinate] {
        if !state.record.is_over() {
            state.forget_stall();
            run(state, method)?;
        }
    }
    Ok(())
}
