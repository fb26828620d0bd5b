//! The options that tie, freeze or sign the weights of a structured model.

use cutplane::Error;
use cutplane::formats::parse_range;
use cutplane::learn::SpecList;
use cutplane::learn::structured::{Part, Rule};

/// A list may name so many weights, which keeps a mistyped range from filling the memory.
const MAX_LISTED: usize = 1 << 24;

#[derive(Clone)]
struct Weights {
    text: String,
    /// `None` for a list.
    named: Option<Part<'static>>,
    listed: Vec<usize>,
}

fn weights(text: &str) -> Result<Weights, &'static str> {
    let named = match text {
        "all" => Part::All,
        "features" => Part::Features,
        "biases" => Part::Biases,
        "transitions" | "edges" => Part::Pairs,
        "stays" => Part::Stays,
        "changes" => Part::Changes,
        _ => return list(text).map(|listed| Weights { text: text.into(), named: None, listed }),
    };
    Ok(Weights { text: text.into(), named: Some(named), listed: Vec::new() })
}

fn list(text: &str) -> Result<Vec<usize>, &'static str> {
    let mut places = Vec::new();
    for range in text.split(',') {
        match parse_range::<usize>(range) {
            Some(range) if range.end() - range.start() < MAX_LISTED - places.len() => places.extend(range),
            _ => {
                return Err("expected all, features, biases, transitions, stays, changes, edges, \
                            or up to 2^24 numbers such as 0,4-9");
            }
        }
    }
    Ok(places)
}

#[derive(clap::Args)]
pub struct Rules {
    /// Keep these equal: all, features, biases, transitions, stays, changes, edges, or numbers such as
    /// 0,4-9. Weights count from 0: feature * classes + class, then the biases, then the transitions or edges.
    /// Each rule may be repeated
    #[arg(long, value_name = "WEIGHTS", value_parser = weights)]
    tie: Vec<Weights>,
    /// Keep these at their values in --start, or at 0
    #[arg(long, value_name = "WEIGHTS", value_parser = weights)]
    freeze: Vec<Weights>,
    /// Keep these at 0 or above. Weights are costs
    #[arg(long, value_name = "WEIGHTS", value_parser = weights)]
    non_negative: Vec<Weights>,
    /// Keep these at 0 or below
    #[arg(long, value_name = "WEIGHTS", value_parser = weights)]
    non_positive: Vec<Weights>,
}

impl Rules {
    pub fn list(&self) -> Vec<Rule<'_>> {
        let rules = parts(&self.tie).map(Rule::Tied).chain(parts(&self.freeze).map(Rule::Frozen));
        let signs = parts(&self.non_negative).map(Rule::NonNegative);
        rules.chain(signs).chain(parts(&self.non_positive).map(Rule::NonPositive)).collect()
    }

    pub fn name(&self, part: Part) -> bool {
        let lists = [&self.tie, &self.freeze, &self.non_negative, &self.non_positive];
        lists.into_iter().flatten().any(|weights| weights.named == Some(part))
    }

    /// The option that a refusal is about, if it is about one of the [`list`](Self::list).
    pub fn blame(&self, refusal: &Error) -> Option<String> {
        let index = refusal.index.filter(|_| refusal.list == Some(SpecList::Rules))?;
        let lists = [&self.tie, &self.freeze, &self.non_negative, &self.non_positive];
        let options = ["tie", "freeze", "non-negative", "non-positive"].into_iter().zip(lists);
        options.flat_map(|(name, list)| list.iter().map(move |it| format!("--{name} {}", it.text))).nth(index)
    }
}

fn parts(weights: &[Weights]) -> impl Iterator<Item = Part<'_>> {
    weights.iter().map(|weights| weights.named.unwrap_or(Part::Listed(&weights.listed)))
}
