//! Small problems with every output listed, which share no code with the learners' inference.

use cutplane::bundle::{self, Bundle, Domain, Penalty};
use cutplane::learn::structured::oracle::{Inferred, JointFeatures, Oracle};
use cutplane::{Budget, Report, Status};

/// Dense features for each state of a variable or an edge.
pub type States = Vec<Vec<f64>>;

#[derive(Clone, Default)]
pub struct Example {
    /// `None` is void.
    pub truth: Vec<Option<usize>>,
    /// What it loses to get each variable wrong.
    pub loss_weights: Vec<f64>,
    pub variables: Vec<States>,
    pub edges: Vec<([usize; 2], States)>,
}

/// A loss, and the features of the truth less those of the output.
type Output = (f64, Vec<f64>);

impl Example {
    /// All labellings. If `relaxed`, the variables have two labels, and it adds the LP's other vertices:
    /// a variable may be half of each, and an edge between two such takes either diagonal.
    fn outputs(&self, dimension: usize, relaxed: bool) -> Vec<Output> {
        let states = |variable: &States| variable.len() + usize::from(relaxed);
        let mut outputs = Vec::new();
        for mut code in 0..self.variables.iter().map(states).product() {
            let mut masses: Vec<Vec<f64>> = Vec::new();
            for variable in &self.variables {
                let (state, count) = (code % states(variable), variable.len());
                masses.push(
                    (0..count).map(|it| if state == count { 0.5 } else { f64::from(it == state) }).collect(),
                );
                code /= states(variable);
            }
            let is_open =
                |(ends, _): &&([usize; 2], States)| ends.iter().all(|&end| masses[end].contains(&0.5));
            let diagonals = 0..1 << self.edges.iter().filter(is_open).count();
            outputs.extend(diagonals.map(|diagonals| self.output(dimension, &masses, diagonals)));
        }
        outputs
    }

    fn output(&self, dimension: usize, masses: &[Vec<f64>], mut diagonals: usize) -> Output {
        let (mut loss, mut slope) = (0.0, vec![0.0; dimension]);
        let mut add = |features: &[f64], mass: f64| {
            slope.iter_mut().zip(features).for_each(|(to, it)| *to += mass * it)
        };
        for (variable, states) in self.variables.iter().enumerate() {
            let Some(truth) = self.truth[variable] else { continue };
            loss += self.loss_weights[variable] * (1.0 - masses[variable][truth]);
            add(&states[truth], 1.0);
            states.iter().zip(&masses[variable]).for_each(|(features, mass)| add(features, -mass));
        }
        for ([a, b], states) in &self.edges {
            let (Some(first), Some(second)) = (self.truth[*a], self.truth[*b]) else { continue };
            let (count, is_open) = (masses[*b].len(), masses[*a][0] == 0.5 && masses[*b][0] == 0.5);
            add(&states[first * count + second], 1.0);
            for (state, features) in states.iter().enumerate() {
                let (first, second) = (state / count, state % count);
                let on_diagonal = 0.5 * f64::from((first + second + diagonals).is_multiple_of(2));
                add(features, -if is_open { on_diagonal } else { masses[*a][first] * masses[*b][second] });
            }
            diagonals >>= usize::from(is_open);
        }
        (loss, slope)
    }
}

pub struct Listed {
    pub dimension: usize,
    pub lambda: f64,
    outputs: Vec<Vec<Output>>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Listed {
    pub fn new(examples: &[Example], lambda: f64, relaxed: bool) -> Self {
        let dimension = examples[0].variables[0][0].len();
        Self {
            dimension,
            lambda,
            outputs: examples.iter().map(|it| it.outputs(dimension, relaxed)).collect(),
        }
    }

    pub fn examples(&self) -> usize {
        self.outputs.len()
    }

    fn worst(&self, example: usize, weights: &[f64]) -> (f64, &Output) {
        let values = self.outputs[example].iter().map(|output| (output.0 + dot(&output.1, weights), output));
        values.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    }

    pub fn objective(&self, weights: &[f64]) -> f64 {
        let loss: f64 = (0..self.examples()).map(|example| self.worst(example, weights).0).sum();
        0.5 * self.lambda * dot(weights, weights) + loss / self.examples() as f64
    }

    /// The optimum, to 1e-7 of itself, over weights between `ends`, where the `tied` ones are equal.
    pub fn optimum(&self, ends: impl Fn(usize) -> [f64; 2], tied: &[usize]) -> f64 {
        // One variable stands for the tied weights, scaled so that its square is the sum of theirs.
        let source = |place: usize| {
            if tied.contains(&place) { (tied[0], (tied.len() as f64).sqrt()) } else { (place, 1.0) }
        };
        let places = 0..self.dimension;
        let [lower, upper]: [Vec<f64>; 2] =
            [0, 1].map(|end| places.clone().map(|it| ends(it)[end]).collect());
        let spec = bundle::Spec::new(self.dimension, self.dimension + 10)
            .within(Domain::Box { lower: &lower, upper: &upper })
            .penalty(Penalty::SquaredNorm, self.lambda);
        let mut memory = vec![0; Bundle::bytes(&spec).unwrap()];
        let mut loss = |point: &[f64], slope: &mut [f64]| {
            let weights: Vec<f64> =
                places.clone().map(source).map(|(from, scale)| point[from] / scale).collect();
            let (mut mean, count) = (0.0, self.examples() as f64);
            for example in 0..self.examples() {
                let (value, (_, own)) = self.worst(example, &weights);
                mean += value / count;
                places
                    .clone()
                    .map(source)
                    .zip(own)
                    .for_each(|((from, scale), own)| slope[from] += own / scale / count);
            }
            mean
        };
        let mut bundle = Bundle::new(bundle::Method::BMRM, &spec, &mut memory).unwrap();
        let report = bundle.solve(&mut loss, Budget::new().gap(1e-7)).unwrap();
        assert_eq!(report.status, Status::Optimal);
        report.objective
    }

    pub fn free_optimum(&self) -> f64 {
        self.optimum(|_| [f64::NEG_INFINITY, f64::INFINITY], &[])
    }

    /// The report brackets the `optimum`, does not understate its weights' objective, and comes `within`
    /// this share of the optimum.
    #[track_caller]
    pub fn check_report(
        &self,
        name: impl std::fmt::Debug,
        weights: &[f64],
        report: &Report,
        optimum: f64,
        within: f64,
    ) {
        let own = self.objective(weights);
        assert!(report.bound <= optimum && own <= report.objective, "{name:?}: {own} {optimum} {report:?}");
        assert!(optimum * (1.0 - 2e-7) <= own, "{name:?}: {own} is below {optimum}");
        assert!(report.objective <= optimum * (1.0 + within), "{name:?}: {optimum} {report:?}");
    }
}

/// The truth has no features, and every other output has the difference.
impl Oracle for Listed {
    fn truth(&self, _: usize, _: &mut JointFeatures) -> bool {
        true
    }

    fn infer(
        &self,
        example: usize,
        weights: &[f64],
        _: f64,
        features: &mut JointFeatures,
    ) -> Option<Inferred> {
        let (_, (loss, slope)) = self.worst(example, weights);
        slope.iter().enumerate().for_each(|(index, value)| features.add(index, -value));
        Some(Inferred::exact(*loss))
    }
}
