//! Runs the method that was asked for, or chooses and switches.
//!
//! Coordinate ascent is fastest while one row moves the weights little, but its passes grow as
//! `lambda` falls. Newton's steps are dearer and hardly grow. So the two take turns, each about as
//! long as Newton's method usually needs, and twice as long each time round.

use super::newton_system::direct_work;
use super::{coordinate, cutting_planes, newton, pragam};
use crate::bundle::LineSearch;
use crate::error::Result;
use crate::learn::linear::Method;
use crate::learn::linear::state::State;

/// About how many steps Newton's method takes on a smooth loss, and on a kinked one.
const NEWTON_STEPS: [u64; 2] = [6, 15];
/// The passes of a step, besides its equations.
const PASSES_A_STEP: u64 = 2;
/// The passes that conjugate gradients take.
const PASSES_OF_EQUATIONS: u64 = 20;
/// Newton's turn is this many times as long where it can factor its matrix, since it seldom fails there.
const TRUST: u64 = 8;
/// So it is where coordinate ascent would need so many passes that even conjugate gradients are better.
const HOPELESS_STIFFNESS: f64 = 1e4;

pub fn run(state: &mut State, method: Method) -> Result<()> {
    match method {
        Method::Auto if !state.problem.is_ranked => take_turns(state)?,
        Method::Auto | Method::Ocas => cutting_planes::run(state, LineSearch::Caller)?,
        Method::Bmrm => cutting_planes::run(state, LineSearch::None)?,
        Method::Pragam => pragam::run(state),
        Method::Coordinate => coordinate::run(state),
        Method::Newton => newton::run(state),
    }
    Ok(())
}

fn take_turns(state: &mut State) -> Result<()> {
    let problem = state.problem;
    let (pass, direct) = (problem.pass_work(), direct_work(&problem));
    let step = PASSES_A_STEP * pass + direct.unwrap_or(PASSES_OF_EQUATIONS * pass);
    let mut turn = NEWTON_STEPS[usize::from(problem.loss.is_kinked())] * step;
    // With more rows than weights, coordinate ascent needs passes in proportion to a row's stiffness.
    let ascent_passes = 5.0 + 2.0 * problem.stiffness();
    let is_tall = problem.rows.len() > problem.dimension() && problem.stiffness() > HOPELESS_STIFFNESS;
    let trusts_newton = direct.is_some() || is_tall;
    let mut skips_ascent = trusts_newton && ascent_passes * pass as f64 > turn as f64;
    // Newton's method takes no signs.
    let rival = if problem.signs.is_empty() { Method::Newton } else { Method::Ocas };

    while !state.record.is_over() {
        let has_stalled = !core::mem::take(&mut skips_ascent) && stalls(state, Method::Coordinate, turn)?;
        if state.record.is_over() {
            break;
        }
        // Halfway through its work, the rival's duals are no good to coordinate ascent.
        let duals = state.duals.clone();
        if stalls(state, rival, turn.saturating_mul(if trusts_newton { TRUST } else { 1 }))? && has_stalled {
            break;
        }
        (state.duals, turn) = (duals, turn.saturating_mul(2));
    }
    Ok(())
}

/// Gives `method` this much `work`, and says whether it gave up.
fn stalls(state: &mut State, method: Method, work: u64) -> Result<bool> {
    state.start_turn(work);
    run(state, method)?;
    Ok(state.record.work < state.turn_end)
}
