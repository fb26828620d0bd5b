//! Runs the method that was asked for.

use std::vec::Vec;

use super::dual::Dual;
use super::state::Session;
use super::{frank_wolfe, one_slack, stochastic};
use crate::api::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::learn::structured::Method;
use crate::learn::structured::problem::Problem;
use crate::learn::{Team, Trained};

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
    let team = Team::new(budget.threads);
    let mut session = Session::new(problem, &team, start, budget)?;
    match method {
        Method::Sgd => stochastic::descend(&mut session, None),
        Method::Dlpw => stochastic::descend(&mut session, Some(stochastic::STARS)),
        Method::NSlack => frank_wolfe::n_slack(&mut session),
        Method::OneSlack => one_slack::run(&mut session),
        Method::Bcfw => frank_wolfe::run(&mut session, &mut Dual::new(problem, 1), 0),
        Method::Auto | Method::Pragam => {
            let mut dual = Dual::new(problem, frank_wolfe::SOME_CUTS);
            frank_wolfe::run(&mut session, &mut dual, problem.structure.dearness())
        }
    }?;
    session.finish()
}
