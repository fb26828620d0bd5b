//! `--class-weights`

use cutplane::Error;
use cutplane::learn::{ClassWeights, SpecList};

use crate::failure::misuse;

pub fn number(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

/// `None` is `balanced`.
#[derive(Clone, Copy)]
struct Pair(Option<(f64, f64)>);

fn pair(text: &str) -> Result<Pair, &'static str> {
    match text.split_once([':', '=']).map(|(label, weight)| (number(label), number(weight))) {
        None if text == "balanced" => Ok(Pair(None)),
        Some((Ok(label), Ok(weight))) if weight >= 0.0 => Ok(Pair(Some((label, weight)))),
        _ => Err("expected balanced, or a label and a weight of 0 or more, such as -1:2.5"),
    }
}

#[derive(clap::Args)]
pub struct Weighting {
    /// Factors on the loss of each class, such as 1:5,-1:0.5; balanced makes all classes weigh the same
    #[arg(long, value_name = "LABEL:W,...", value_parser = pair, value_delimiter = ',', allow_hyphen_values = true)]
    class_weights: Vec<Pair>,
}

impl Weighting {
    /// `pairs` holds the list, if there is one.
    pub fn class_weights<'a>(&self, pairs: &'a mut Vec<(f64, f64)>) -> ClassWeights<'a> {
        pairs.extend(self.class_weights.iter().filter_map(|pair| pair.0));
        match (self.class_weights.len(), pairs.len()) {
            (0, _) => ClassWeights::None,
            (1, 0) => ClassWeights::Balanced,
            (given, listed) if given == listed => ClassWeights::Listed(pairs),
            _ => misuse("--class-weights balanced stands alone"),
        }
    }

    /// The pair that a refusal is about, if it is about one.
    pub fn blame(&self, refusal: &Error) -> Option<String> {
        let index = refusal.index.filter(|_| refusal.list == Some(SpecList::ClassWeights))?;
        let (label, weight) = self.class_weights.get(index)?.0?;
        Some(format!("--class-weights {label}:{weight}"))
    }
}
