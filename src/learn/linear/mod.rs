//! Linear models for classes, values and ranks: minimises `lambda |w|^2 / 2 + mean loss(w . x + b)`,
//! and proves how near the optimum the answer is.
//!
//! ```
//! use cutplane::learn::linear::{self, Data, Spec};
//! use cutplane::learn::{Loss, Rows};
//! use cutplane::{Budget, Status};
//!
//! let features = [2.0, 1.0, -1.0, 0.5, 1.0, -1.0, -2.0, -1.0];
//! let data = Data::new(Rows::dense(&features[..], 4, 2)?, &[1.0, -1.0, 1.0, -1.0]);
//! let trained = linear::train(&data, &Spec::new(Loss::Hinge, 0.25), Budget::new())?;
//! assert_eq!(trained.report.status, Status::Optimal);
//! assert!(trained.model.weights[0][0] > 0.0);
//! # Ok::<(), cutplane::Error>(())
//! ```

mod aggregate;
mod auto;
mod balance;
mod bias;
mod coordinate;
mod cutting;
mod descent;
mod direction;
mod loss;
mod model;
mod newton;
mod pragam;
mod prepare;
mod problem;
mod search;
mod space;
mod spec;
mod state;
mod stiff;
mod sweep;
mod validation;

pub use model::Model;
pub use spec::{Data, Method, Sign, Spec, default_lambda};
pub use validation::{DEFAULT_FOLDS, Trial, Validation, cross_validate};

use self::prepare::Prepared;
use self::problem::Problem;
use self::state::{Start, State};
use super::{Trained, Watch, check_lambda};
use crate::api::budget::Budget;
use crate::api::report::Status;
use crate::error::Result;

/// The share of the objective that rounding the biases may cost.
const BIAS_ROUNDING: f64 = 1e-6;

/// Trains a model until the gap, 1e-3 by default, is closed or the budget ends.
///
/// An iteration is a sweep over the active rows, a cut or a step. A unit of work is about one
/// multiplication. To go on after [`Status::Limit`], pass the model as [`Spec::start`].
pub fn train(data: &Data, spec: &Spec, budget: Budget) -> Result<Trained<Model>> {
    check_lambda(spec.lambda)?;
    prepare::run(data, spec, budget, |prepared, budget| {
        let problem = prepared.problem(&prepared.shares, spec.lambda);
        let weights = spec.start.map(|model| prepared.space.weights(model, &problem, &prepared.classes));
        let start = Start { weights: weights.transpose()?.unwrap_or_default(), ..Start::default() };
        finish(prepared, State::new(problem, budget, start)?)
    })
}

fn finish(Prepared { spec, space, classes, .. }: &Prepared, mut state: State) -> Result<Trained<Model>> {
    stiff::solve(&mut state, spec.method)?;
    let (problem, mut best) = (Problem { watch: Watch::NONE, ..state.problem }, state.best.clone());
    let [mut scaling, accurate] = space.scalings();
    if !problem.is_ranked {
        // The bias takes the centres back, unless it then lacks the digits to fit the rows.
        let (found, was_closed) = (state.record.objective, state.record.is_closed());
        let mut is_good = |scaling| {
            let rounded = space.rounded(&best, scaling);
            if rounded != state.best {
                state.record.objective = f64::INFINITY;
                state.offer_whole(&rounded);
            }
            state.record.objective <= (1.0 + BIAS_ROUNDING) * found && state.record.is_closed() >= was_closed
        };
        if !is_good(scaling) {
            scaling = accurate;
            is_good(scaling);
        }
    } else if spec.bias {
        // No bias changes a ranking, so it is set to tell the classes apart.
        problem.score(&best, &mut state.scores);
        best[problem.rows.features()] -=
            loss::ranking::threshold(problem.block(0..state.scores.len()), &state.scores);
    }
    let model = space.model(&best, scaling, &Spec { lambda: problem.lambda, ..*spec }, classes.clone());
    Ok(Trained { model, report: state.record.report(Status::Stalled) })
}
