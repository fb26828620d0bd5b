//! Runs the method that was asked for.

use std::vec::Vec;

use super::dual::Dual;
use super::state::State;
use super::{frank_wolfe, one_slack, proximal, stochastic};
use crate::api::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::learn::structured::Method;
use crate::learn::structured::problem::Problem;
use crate::learn::{Pool, Trained};

/// Runs any method that needs only the `Structure`.
pub(crate) fn learn(
    problem: &Problem,
    method: Method,
    start: &[f64],
    budget: Budget,
) -> Result<Trained<Vec<f64>>> {
    if method == Method::Pragam {
        return Err(Error::new(ErrorKind::Argument, c"pragam trains only chains"));
    }
    let pool = Pool::new(budget.threads);
    let mut state = State::new(problem, &pool, start, budget)?;
    match method {
        Method::Auto if proximal::suits(problem) => proximal::run(&mut state),
        Method::Sgd => stochastic::descend(&mut state, None),
        Method::Dlpw => stochastic::descend(&mut state, Some(stochastic::STAR_UPDATES)),
        Method::NSlack => frank_wolfe::n_slack(&mut state),
        Method::OneSlack => one_slack::run(&mut state),
        Method::Bcfw => frank_wolfe::run(&mut state, &mut Dual::new(problem, 1), 0),
        Method::Auto | Method::Pragam => {
            let mut dual = Dual::new(problem, frank_wolfe::SOME_CUTS);
            frank_wolfe::run(&mut state, &mut dual, problem.structure.inference_cost())
        }
    }?;
    state.finish()
}
