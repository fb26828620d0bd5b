//! Runs the method that was asked for, or a portfolio of two.
//!
//! Coordinate ascent is fastest while one row moves the weights little, but its passes grow as `lambda` falls.
//! Newton's steps cost more, and their number hardly grows. So the two alternate in time slices. The first is about
//! as long as Newton's method usually needs, and each round doubles it.

use super::newton_system::direct_work;
use super::{coordinate, cutting_planes, newton, pragam};
use crate::bundle::LineSearch;
use crate::error::Result;
use crate::learn::linear::Method;
use crate::learn::linear::state::State;

/// About how many steps Newton's method takes on a smooth loss, and on a piecewise-linear one.
const NEWTON_STEPS: [u64; 2] = [6, 15];
/// The passes of a step, besides its equations.
const PASSES_A_STEP: u64 = 2;
/// The passes that conjugate gradients take.
const PASSES_OF_EQUATIONS: u64 = 20;
/// Newton's slice is this many times as long where it can factor its matrix, since it seldom fails there.
const NEWTON_SLICES: u64 = 8;
/// So it is where coordinate ascent would need so many passes that even conjugate gradients are better.
const HOPELESS_CONDITION: f64 = 1e4;

pub fn run(state: &mut State, method: Method) -> Result<()> {
    match method {
        Method::Auto if !state.problem.is_ranked => alternate(state)?,
        Method::Auto | Method::Ocas => cutting_planes::run(state, LineSearch::Caller)?,
        Method::Bmrm => cutting_planes::run(state, LineSearch::None)?,
        Method::Pragam => pragam::run(state),
        Method::Coordinate => coordinate::run(state),
        Method::Newton => newton::run(state),
    }
    Ok(())
}

fn alternate(state: &mut State) -> Result<()> {
    let problem = state.problem;
    let (pass, direct) = (problem.pass_work(), direct_work(&problem));
    let step = PASSES_A_STEP * pass + direct.unwrap_or(PASSES_OF_EQUATIONS * pass);
    let mut slice = NEWTON_STEPS[usize::from(problem.loss.is_piecewise_linear())] * step;
    // With more rows than weights, coordinate ascent needs passes in proportion to the condition number.
    let ascent_passes = 5.0 + 2.0 * problem.condition();
    let is_tall = problem.rows.len() > problem.dimension() && problem.condition() > HOPELESS_CONDITION;
    let trusts_newton = direct.is_some() || is_tall;
    let mut skips_ascent = trusts_newton && ascent_passes * pass as f64 > slice as f64;
    // Newton's method takes no signs.
    let second = if problem.signs.is_empty() { Method::Newton } else { Method::Ocas };

    while !state.record.is_over() {
        let has_stalled = !core::mem::take(&mut skips_ascent) && stalls(state, Method::Coordinate, slice)?;
        if state.record.is_over() {
            break;
        }
        // Halfway through its work, the second method's duals are no good to coordinate ascent.
        let duals = state.duals.clone();
        if stalls(state, second, slice.saturating_mul(if trusts_newton { NEWTON_SLICES } else { 1 }))?
            && has_stalled
        {
            break;
        }
        (state.duals, slice) = (duals, slice.saturating_mul(2));
    }
    Ok(())
}

/// Gives `method` this much `work`, and says whether it gave up.
fn stalls(state: &mut State, method: Method, work: u64) -> Result<bool> {
    state.start_slice(work);
    run(state, method)?;
    Ok(state.record.work < state.slice_end)
}
