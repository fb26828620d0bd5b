//! How well predictions match the labels of a file.

use std::vec;
use std::vec::Vec;

use super::file::{Model, ModelFile};
use super::kind::Predictions;
use crate::formats::libsvm::{Dataset, Labels};
use crate::learn::Loss;

/// The true and the predicted labels of a row.
type Pair<'a> = (&'a [f64], &'a [f64]);

impl ModelFile {
    /// Named measures of `predictions` for `data`, over its rows with labels; none if it has no labels.
    /// Shares lie from 0 to 1.
    pub fn assess(&self, data: &Dataset, predictions: &Predictions) -> Vec<(&'static str, f64)> {
        if data.targets.values.is_empty() {
            return Vec::new();
        }
        let kind = self.model.kind();
        let all: Vec<Pair> = data.targets.iter().zip(predictions.targets.iter()).collect();
        let labelled = || all.iter().filter(|(truth, _)| !truth.is_empty());
        let accuracy = ("accuracy", share(labelled().map(|(truth, found)| truth == found)));
        let mut measures = match kind.labels() {
            Labels::Value => {
                let errors =
                    || labelled().flat_map(|(truth, found)| found.iter().map(|found| found - truth[0]));
                let squared = mean(errors().map(|error| error * error));
                vec![
                    ("root mean squared error", squared.sqrt()),
                    ("mean absolute error", mean(errors().map(f64::abs))),
                ]
            }
            Labels::Class => {
                let ranks = matches!(&self.model, Model::Linear(model) if model.loss == Loss::Ranking);
                let queries = if ranks { &data.queries[..] } else { &[] };
                let area = roc_area(data, queries, &predictions.scores, kind.classes());
                [accuracy].into_iter().chain(area.map(|area| ("ROC area", area))).collect()
            }
            Labels::List => {
                let agreements = all.iter().flat_map(|(truth, found)| {
                    kind.classes().iter().map(|class| truth.contains(class) == found.contains(class))
                });
                let exact = share(all.iter().map(|(truth, found)| truth == found));
                vec![("Hamming accuracy", share(agreements)), ("exact matches", exact)]
            }
            Labels::Sequence => {
                let sequences = data.sequences.windows(2).filter_map(|span| all.get(span[0]..span[1]));
                let labelled = sequences.filter(|rows| rows.iter().all(|(truth, _)| !truth.is_empty()));
                let whole = share(labelled.map(|rows| rows.iter().all(|(truth, found)| truth == found)));
                [accuracy]
                    .into_iter()
                    .chain(whole.is_finite().then_some(("exact sequences", whole)))
                    .collect()
            }
        };
        let is_unknown =
            |label: &f64| kind.classes().binary_search_by(|class| (class + 0.0).total_cmp(label)).is_err();
        let unknown = share(data.targets.values.iter().map(is_unknown));
        if kind.labels() != Labels::Value && unknown > 0.0 {
            measures.push(("labels that the model does not know", unknown));
        }
        measures
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn share(outcomes: impl Iterator<Item = bool>) -> f64 {
    mean(outcomes.map(f64::from))
}

/// The share of pairs from the two classes, and of one of the `queries` if there are any, that one score puts
/// in order. A tie counts as a half.
fn roc_area(data: &Dataset, queries: &[i64], scores: &[f64], classes: &[f64]) -> Option<f64> {
    if classes.len() != 2 || scores.len() != data.targets.iter().len() {
        return None;
    }
    let [mut low, high] = [classes[0], classes[1]].map(|class| {
        let rows = (0..scores.len()).filter(|&row| data.targets.of(row) == [class]);
        rows.map(|row| (queries.get(row), scores[row] + 0.0)).collect::<Vec<_>>()
    });
    low.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut beaten, mut pairs) = (0, 0);
    for (query, score) in high {
        let rivals = &low[low.partition_point(|it| it.0 < query)..low.partition_point(|it| it.0 <= query)];
        beaten +=
            (rivals.partition_point(|it| it.1 < score) + rivals.partition_point(|it| it.1 <= score)) as u64;
        pairs += 2 * rivals.len() as u64;
    }
    (pairs > 0).then(|| beaten as f64 / pairs as f64)
}
