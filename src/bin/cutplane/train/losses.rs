//! `--loss` and its parameters, for linear and kernel models.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cutplane::formats::libsvm::Labels;
use cutplane::learn::Loss;

use crate::failure::misuse;
use crate::options::not_negative;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LossName {
    /// Classes: a support vector machine
    #[value(alias = "crammer-singer")]
    Hinge,
    /// Classes: the square of the hinge
    SquaredHinge,
    /// Classes: logistic regression
    #[value(alias = "softmax")]
    Logistic,
    /// Values: the error beyond --epsilon
    EpsilonInsensitive,
    /// Values: least squares
    Squared,
    /// Values: the --quantile of the target
    Quantile,
    /// Two classes: pairs out of order, within each qid: if there are any
    Ranking,
}

/// A parser of only these `names`.
pub fn only(names: &[LossName]) -> impl TypedValueParser<Value = LossName> + use<> {
    let names = names.iter().filter_map(ValueEnum::to_possible_value);
    PossibleValuesParser::new(names).try_map(|name| LossName::from_str(&name, false))
}

fn quantile(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&share| 0.0 < share && share < 1.0).ok_or("expected a number between 0 and 1")
}

#[derive(clap::Args)]
pub struct Losses {
    /// The objective is lambda * penalty + the mean of this loss
    #[arg(long, default_value = "hinge")]
    loss: LossName,
    /// The error that costs nothing under --loss epsilon-insensitive [default: 0.1]
    #[arg(long, value_parser = not_negative, allow_negative_numbers = true)]
    epsilon: Option<f64>,
    /// The share of targets that --loss quantile leaves below the prediction [default: 0.5]
    #[arg(long, value_parser = quantile, allow_negative_numbers = true)]
    quantile: Option<f64>,
}

impl Losses {
    pub fn loss(&self) -> Loss {
        match self.loss {
            name if self.epsilon.is_some() && name != LossName::EpsilonInsensitive => {
                misuse("--epsilon needs --loss epsilon-insensitive")
            }
            name if self.quantile.is_some() && name != LossName::Quantile => {
                misuse("--quantile needs a linear model with --loss quantile")
            }
            LossName::Hinge => Loss::Hinge,
            LossName::SquaredHinge => Loss::SquaredHinge,
            LossName::Logistic => Loss::Logistic,
            LossName::EpsilonInsensitive => Loss::EpsilonInsensitive { epsilon: self.epsilon.unwrap_or(0.1) },
            LossName::Squared => Loss::Squared,
            LossName::Quantile => Loss::Quantile { quantile: self.quantile.unwrap_or(0.5) },
            LossName::Ranking => Loss::Ranking,
        }
    }

    pub fn labels(&self) -> Labels {
        if self.loss().has_classes() { Labels::Class } else { Labels::Value }
    }
}
