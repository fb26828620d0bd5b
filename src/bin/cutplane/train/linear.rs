//! `cutplane train linear`

use std::path::PathBuf;

use cutplane::formats::FileError;
use cutplane::formats::libsvm::{Dataset, Labels, read_weights};
use cutplane::formats::model::{Model, ModelFile};
use cutplane::learn::Row;
use cutplane::learn::linear::{self, Data, Loss, Method, Spec, Trial};
use serde_json::json;

use super::Training;
use super::weighting::Weighting;
use crate::Fallible;
use crate::monitor::Extra;
use crate::options::{misuse, not_negative};

const DEFAULT_FOLDS: usize = 5;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum LossName {
    /// Classes: a support vector machine; crammer-singer for more than two
    #[value(alias = "crammer-singer")]
    Hinge,
    /// Classes: each against the rest, for more than two
    SquaredHinge,
    /// Classes: logistic regression; softmax for more than two
    #[value(alias = "softmax")]
    Logistic,
    /// Values: the error beyond --epsilon
    EpsilonInsensitive,
    /// Values: ridge regression
    Squared,
    /// Values: the --quantile of the target
    Quantile,
    /// Two classes: pairs out of order, for the area under the ROC curve
    Ranking,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// Chooses among the others, and switches when one is slow
    Auto,
    /// Cutting planes
    Bmrm,
    /// Cutting planes with a line search
    Ocas,
    /// Nesterov's excessive gap method
    Pragam,
    /// Dual coordinate ascent with shrinking
    Coordinate,
    /// Newton's method, for few features
    Newton,
}

#[derive(Clone, Copy, PartialEq)]
enum Lambda {
    Auto,
    Given(f64),
}

fn lambda(text: &str) -> Result<Lambda, String> {
    match text {
        "auto" => Ok(Lambda::Auto),
        _ => super::lambda(text)
            .map(Lambda::Given)
            .map_err(|cause| cause.replace("expected", "expected auto, or")),
    }
}

fn quantile(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&share| 0.0 < share && share < 1.0).ok_or("expected a number between 0 and 1")
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The objective is lambda |w|^2 / 2 + the mean of this loss
    #[arg(long, default_value = "hinge")]
    loss: LossName,
    /// The weight of the penalty, or auto to cross-validate it [default: 1 / rows, which is liblinear's C = 1]
    #[arg(long, value_name = "L|auto", value_parser = lambda, allow_negative_numbers = true)]
    lambda: Option<Lambda>,
    /// The folds of --lambda auto [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// The error that costs nothing under --loss epsilon-insensitive [default: 0.1]
    #[arg(long, value_parser = not_negative, allow_negative_numbers = true)]
    epsilon: Option<f64>,
    /// The share of targets that --loss quantile leaves below the prediction [default: 0.5]
    #[arg(long, value_parser = quantile, allow_negative_numbers = true)]
    quantile: Option<f64>,
    /// Start from this model, which -o may replace
    #[arg(long, value_name = "MODEL.json")]
    start: Option<PathBuf>,
    /// How to solve
    #[arg(long, default_value = "auto", help_heading = "Solving")]
    method: MethodName,
    #[command(flatten)]
    weighting: Weighting,
    #[command(flatten)]
    training: Training,
}

impl Arguments {
    fn loss(&self) -> Loss {
        match (self.loss, self.epsilon, self.quantile) {
            (LossName::EpsilonInsensitive, epsilon, None) => {
                Loss::EpsilonInsensitive { epsilon: epsilon.unwrap_or(0.1) }
            }
            (LossName::Quantile, None, quantile) => Loss::Quantile { quantile: quantile.unwrap_or(0.5) },
            (_, Some(_), None) => misuse("--epsilon needs --loss epsilon-insensitive"),
            (_, None, Some(_)) => misuse("--quantile needs --loss quantile"),
            (_, Some(_), Some(_)) => misuse("--epsilon and --quantile belong to different losses"),
            (LossName::Hinge, ..) => Loss::Hinge,
            (LossName::SquaredHinge, ..) => Loss::SquaredHinge,
            (LossName::Logistic, ..) => Loss::Logistic,
            (LossName::Squared, ..) => Loss::Squared,
            (LossName::Ranking, ..) => Loss::Ranking,
        }
    }

    fn method(&self) -> Method {
        match self.method {
            MethodName::Auto => Method::Auto,
            MethodName::Bmrm => Method::Bmrm,
            MethodName::Ocas => Method::Ocas,
            MethodName::Pragam => Method::Pragam,
            MethodName::Coordinate => Method::Coordinate,
            MethodName::Newton => Method::Newton,
        }
    }
}

pub fn run(arguments: &Arguments) -> Fallible {
    let (Arguments { training, weighting, .. }, loss) = (arguments, arguments.loss());
    if arguments.folds.is_some() && arguments.lambda != Some(Lambda::Auto) {
        misuse("--folds needs --lambda auto");
    }
    if !weighting.class_weights.is_empty() && !loss.has_classes() {
        misuse("--class-weights needs a loss for classes");
    }
    let inputs = weighting.row_weights.as_deref();
    let (mut run, start) = training.open_from(arguments.start.as_deref(), "linear", inputs.as_slice())?;

    let mut reading = training.reading(if loss.has_classes() { Labels::Class } else { Labels::Value });
    reading.first_index = reading.first_index.or(start.as_ref().map(|start| start.legend.first_index));
    let file = Dataset::read(&training.data, &reading)?;
    if loss == Loss::Ranking && file.sequences.len() > 2 {
        eprintln!("cutplane: ranking ignores qid:, and compares the rows of the whole file");
    }
    let mut data = Data::new(file.table.rows(), &file.targets.values);
    if arguments.lambda.is_none() && !training.standardize && data.rows.iter().all(is_small) {
        eprintln!(
            "cutplane: features this small hardly count at the default lambda; try --standardize or --lambda auto"
        );
    }
    let weights =
        weighting.row_weights.as_deref().map(|path| read_weights(path, data.rows.len())).transpose()?;
    data.weights = weights.as_deref().unwrap_or_default();
    let about_data = |cause| FileError::new(&training.data, cause);
    let class_weights = weighting.class_weights(&file, data.weights).map_err(about_data)?;
    let signs = weighting.signs(&file).map_err(about_data)?;

    let mut spec = Spec::new(loss, 1.0 / data.rows.len() as f64);
    if let Some(Lambda::Given(lambda)) = arguments.lambda {
        spec.lambda = lambda;
    }
    (spec.bias, spec.standardize) = (!training.no_bias, training.standardize);
    (spec.class_weights, spec.signs) = (&class_weights, &signs);
    if let Some(ModelFile { model: Model::Linear(model), .. }) = &start {
        spec.start = Some(model);
    }
    spec.method = arguments.method();
    (spec.seed, spec.memory) = (training.options.seed, training.memory());
    let (trained, trials) = if arguments.lambda == Some(Lambda::Auto) {
        let folds = arguments.folds.map_or(DEFAULT_FOLDS, |folds| folds as usize);
        let path = run.train(|budget| linear::cross_validate(&data, &spec, folds, budget))?;
        (path.trained, Some(describe(&path.trials)))
    } else {
        (run.train(|budget| linear::train(&data, &spec, budget))?, None)
    };

    let (rows, features, lambda) = (data.rows.len(), data.rows.features(), trained.model.lambda);
    let mut extras = vec![
        ("rows", json!(rows), format!("rows        {rows}")),
        ("features", json!(features), format!("features    {features}")),
        ("lambda", json!(lambda), format!("lambda      {lambda:e}")),
    ];
    extras.extend(trials);
    run.finish(ModelFile::new(file.legend, trained.model), &trained.report, extras)
}

fn is_small(row: Row) -> bool {
    let mut square = 0.0;
    row.for_each(|_, value| square += value * value);
    square < 1e-2
}

fn describe(trials: &[Trial]) -> Extra {
    let fields = trials.iter().map(|Trial { lambda, error, .. }| json!({"lambda": lambda, "error": error}));
    let lines =
        trials.iter().map(|Trial { lambda, error, .. }| format!("\n  {lambda:<9.0e} {}", *error as f32));
    (
        "trials",
        fields.collect(),
        format!("trials      lambda, and the held-out error{}", lines.collect::<String>()),
    )
}
