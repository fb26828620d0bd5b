//! Structured SVMs: learns the costs of a graphical model from labelled examples. It minimises
//!
//! ```text
//! lambda |w|^2 / 2  +  mean over examples of  max_y (loss(truth, y) + cost(truth) - cost(y))
//! ```
//!
//! where `cost(y) = w . features(y)`, and prediction takes the cheapest `y`. On a loopy graph, `y`
//! ranges over the LP relaxation. The objective in a report comes from the bound of inference, so it is
//! never too low. An iteration is a pass of inference over the examples, and a unit of work is
//! inference on one.
//!
//! ```
//! use cutplane::learn::Rows;
//! use cutplane::learn::structured::{Loss, Spec, chain};
//! use cutplane::{Budget, Status};
//!
//! // Two sequences of three tokens. The middle ones show nothing, so they have to follow their neighbours.
//! let rows = Rows::dense(&[1.0, 0.0, 1.0, -1.0, 0.0, -1.0][..], 6, 1)?;
//! let data = chain::Data::new(rows, &[7.0, 7.0, 7.0, 2.0, 2.0, 2.0], &[0, 3, 6]);
//! let trained = chain::train(&data, &Spec::new(Loss::Hamming, 0.01), Budget::new())?;
//! assert_eq!(trained.report.status, Status::Optimal);
//! assert_eq!(trained.model.predict(&rows, data.sequence_starts)?, data.targets);
//! # Ok::<(), cutplane::Error>(())
//! ```

// The models.
pub mod chain;
pub mod factors;
pub mod grid;
pub mod multilabel;
pub mod oracle;

// What they share.
mod capped;
mod cut;
mod frame;
mod label_costs;
mod layout;
mod limits;
mod net;
mod problem;
mod spec;
mod unaries;

// The learners, and what they share.
mod ascent;
mod dual;
mod mixture;
mod one_slack;
mod point;
mod session;
mod stochastic;
mod working_set;

pub use label_costs::LabelCosts;
pub use spec::{DEFAULT_LAMBDA, Loss, Method, Part, Rule, Spec, Start};

use std::vec::Vec;

use super::{Team, Trained};
use crate::api::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use dual::Dual;
use problem::Problem;
use session::Session;

/// Runs any method that needs only the [`Structure`](problem::Structure).
fn learn(problem: &Problem, method: Method, start: &[f64], budget: Budget) -> Result<Trained<Vec<f64>>> {
    if method == Method::Pragam {
        return Err(Error::new(ErrorKind::Argument, c"pragam trains only chains"));
    }
    let team = Team::new(budget.threads);
    let mut session = Session::new(problem, &team, start, budget)?;
    match method {
        Method::Sgd => stochastic::descend(&mut session, None),
        Method::Dlpw => stochastic::descend(&mut session, Some(stochastic::STARS)),
        Method::NSlack => ascent::n_slack(&mut session),
        Method::OneSlack => one_slack::one_slack(&mut session),
        Method::Bcfw => ascent::frank_wolfe(&mut session, &mut Dual::new(problem, 1), 0),
        Method::Auto | Method::Pragam => {
            let mut dual = Dual::new(problem, ascent::SOME_CUTS);
            ascent::frank_wolfe(&mut session, &mut dual, problem.structure.dearness())
        }
    }?;
    session.finish()
}
