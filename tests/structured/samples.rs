//! Random data for each kind of model, in the learners' form and written out as factor graphs.

use cutplane::learn::structured::{LabelCosts, Loss, Spec, chain, grid, multilabel};
use cutplane::learn::{ClassWeights, Rows};

use crate::listed::{Example, States};
use crate::random::Random;

pub const VOID: f64 = -1.0;

/// Rows of two features, with labels from 0 that depend on them a little.
pub struct Sample {
    pub classes: usize,
    pub values: Vec<f64>,
    pub labels: Vec<f64>,
    /// Of sequences, of images or of each row's labels.
    pub starts: Vec<usize>,
}

fn unit(dimension: usize, place: usize, value: f64) -> Vec<f64> {
    (0..dimension).map(|it| if it == place { value } else { 0.0 }).collect()
}

/// The weights in the order that rules number them.
pub fn flatten(costs: &LabelCosts, pairs: &[f64]) -> Vec<f64> {
    let features =
        (0..costs.features()).flat_map(|feature| costs.weights.iter().map(move |row| row[feature]));
    features.chain(costs.bias.iter().chain(pairs).copied()).collect()
}

impl Sample {
    /// One label for each row, in examples of these `lengths`. With `voids`, some labels are void.
    pub fn single(seed: u64, classes: usize, lengths: &[usize], voids: bool) -> Self {
        let (mut random, mut starts) = (Random(seed), vec![0]);
        lengths.iter().for_each(|length| starts.push(starts.last().unwrap() + length));
        let (mut values, mut labels, mut label) = (Vec::new(), Vec::new(), 0);
        for row in 0..starts[lengths.len()] {
            label = if row < classes {
                row
            } else if random.chance(0.6) {
                label
            } else {
                random.below(classes)
            };
            values.extend([label as f64 - 1.5 * random.unit(), random.unit()]);
            labels.push(if voids && row >= classes && row % 5 == 0 { VOID } else { label as f64 });
        }
        Self { classes, values, labels, starts }
    }

    /// Sets of labels that mostly exclude each other, which makes the relaxation loose.
    pub fn sets(seed: u64, classes: usize, rows: usize, voids: bool) -> Self {
        let (mut random, mut sample) = (Random(seed), Self::single(seed, classes, &[rows], false));
        sample.starts = vec![0];
        for (row, first) in std::mem::take(&mut sample.labels).into_iter().enumerate() {
            let is_given = |&label: &f64| (label == first && row != classes) || random.chance(0.1);
            sample.labels.extend((voids && row % 4 == 3).then_some(VOID));
            sample.labels.extend((0..classes).map(|label| label as f64).filter(is_given));
            sample.starts.push(sample.labels.len());
        }
        sample
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows::dense(&self.values[..], self.values.len() / 2, 2).unwrap()
    }

    pub fn chains(&self) -> chain::Data<'_> {
        chain::Data::new(self.rows(), &self.labels, &self.starts)
    }

    pub fn multilabel(&self) -> multilabel::Data<'_> {
        multilabel::Data::new(self.rows(), &self.labels, &self.starts)
    }

    /// The edge features are the second features of the pixels, taken twice.
    pub fn edge_features(&self) -> Vec<f64> {
        self.values.chunks(2).flat_map(|row| [row[1], 1.0 - row[1]]).collect()
    }

    pub fn images<'a>(&'a self, shapes: &'a [[usize; 2]], edges: &'a [f64]) -> grid::Images<'a> {
        grid::Images::new(shapes, self.rows(), Some(Rows::dense(edges, edges.len(), 1).unwrap()))
    }

    fn features(&self, dimension: usize, row: usize, class: usize) -> Vec<f64> {
        let mut features = unit(dimension, 2 * self.classes + class, 1.0);
        (0..2).for_each(|feature| features[feature * self.classes + class] = self.values[2 * row + feature]);
        features
    }

    fn examples(
        &self,
        spec: &Spec,
        pairs: usize,
        edges: impl Fn(usize, usize) -> Vec<([usize; 2], States)>,
    ) -> Vec<Example> {
        let dimension = 3 * self.classes + pairs;
        let example = |span: &[usize]| {
            let truth: Vec<_> =
                self.labels[span[0]..span[1]].iter().map(|&it| (it != VOID).then_some(it as usize)).collect();
            let states = |row| (0..self.classes).map(|class| self.features(dimension, row, class)).collect();
            let loss_weights = loss_weights(spec, &truth, |_, label| weight(spec, label));
            Example {
                truth,
                loss_weights,
                variables: (span[0]..span[1]).map(states).collect(),
                edges: edges(span[0], span[1]),
            }
        };
        self.starts.windows(2).map(example).collect()
    }

    pub fn chain_examples(&self, spec: &Spec) -> Vec<Example> {
        let (first, pairs) = (3 * self.classes, self.classes * self.classes);
        let states: States = (0..pairs).map(|pair| unit(first + pairs, first + pair, 1.0)).collect();
        self.examples(spec, pairs, |start, end| {
            (1..end - start).map(|it| ([it - 1, it], states.clone())).collect()
        })
    }

    pub fn grid_examples(&self, spec: &Spec, width: usize) -> Vec<Example> {
        let (count, features) = (self.classes, self.edge_features());
        let potts = |edge: usize| -> States {
            let differ = |pair: usize| f64::from(pair / count != pair % count);
            (0..count * count)
                .map(|it| [vec![0.0; 3 * count], vec![differ(it), differ(it) * features[edge]]].concat())
                .collect()
        };
        self.examples(spec, 2, |start, end| {
            let right = (0..end - start)
                .filter(|it| it % width + 1 < width)
                .map(|it| ([it, it + 1], potts(2 * (start + it))));
            right
                .chain((0..end - start - width).map(|it| ([it, it + width], potts(2 * (start + it) + 1))))
                .collect()
        })
    }

    pub fn set_examples(&self, spec: &Spec, edges: &[[f64; 2]]) -> Vec<Example> {
        let dimension = 3 * self.classes + edges.len();
        let zeros = vec![0.0; dimension];
        let edge = |(index, edge): (usize, &[f64; 2])| {
            let both = unit(dimension, 3 * self.classes + index, 1.0);
            (edge.map(|label| label as usize), vec![zeros.clone(), zeros.clone(), zeros.clone(), both])
        };
        let example = |(row, span): (usize, &[usize])| {
            let has = |label: f64| self.labels[span[0]..span[1]].contains(&label);
            let truth: Vec<_> = (0..self.classes)
                .map(|it| has(it as f64))
                .map(|it| (it || !has(VOID)).then_some(it.into()))
                .collect();
            let loss_weights =
                loss_weights(spec, &truth, |class, label| if label == 1 { weight(spec, class) } else { 1.0 });
            let variables =
                (0..self.classes).map(|class| vec![zeros.clone(), self.features(dimension, row, class)]);
            Example {
                truth,
                loss_weights,
                variables: variables.collect(),
                edges: edges.iter().enumerate().map(edge).collect(),
            }
        };
        self.starts.windows(2).enumerate().map(example).collect()
    }
}

fn weight(spec: &Spec, class: usize) -> f64 {
    let ClassWeights::Listed(pairs) = spec.class_weights else { return 1.0 };
    pairs.iter().find(|it| it.0 == class as f64).map_or(1.0, |it| it.1)
}

fn loss_weights(spec: &Spec, truth: &[Option<usize>], weight: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let divisor = if spec.loss == Loss::Hamming { 1.0 } else { truth.iter().flatten().count() as f64 };
    truth
        .iter()
        .enumerate()
        .map(|(variable, label)| label.map_or(0.0, |it| weight(variable, it) / divisor))
        .collect()
}
