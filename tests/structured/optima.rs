//! Every learner finds the optimum that enumeration gives, on every kind of model.

use cutplane::learn::structured::factors::{self, FeatureFactor, FeatureGraph};
use cutplane::learn::structured::multilabel::{self, Edges};
use cutplane::learn::structured::{Loss, Method, Part, Rule, Spec, Start, chain, grid, oracle};
use cutplane::learn::{ClassWeights, Rows, Trained};
use cutplane::{Budget, Report, Status};

use crate::listed::{Example, Listed};
use crate::samples::{Sample, VOID, flatten};

use Method::{Auto, Bcfw, Dlpw, NSlack, OneSlack, Pragam, Sgd};

const LAMBDA: f64 = 0.2;
const FREE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
const ALL: [Method; 7] = [Auto, Sgd, NSlack, OneSlack, Bcfw, Dlpw, Pragam];

type Train<'a> = &'a dyn Fn(&Spec, Budget) -> (Vec<f64>, Report);

/// The plain spec, and one with the mean loss, class weights and void labels.
fn specs() -> [(Spec<'static>, bool); 2] {
    let mut weighted = Spec::new(Loss::HammingMean, LAMBDA);
    (weighted.class_weights, weighted.void) = (ClassWeights::Listed(&[(1.0, 2.5)]), Some(VOID));
    [(Spec::new(Loss::Hamming, LAMBDA), false), (weighted, true)]
}

/// Returns the weights of each method.
#[track_caller]
fn agree(listed: &Listed, optimum: f64, spec: &Spec, methods: &[Method], train: Train) -> Vec<Vec<f64>> {
    let run = |&method: &Method| {
        let (mut spec, gap) = (*spec, if matches!(method, Auto | NSlack | OneSlack) { 1e-5 } else { 5e-3 });
        spec.method = method;
        let (weights, report) = train(&spec, Budget::new().gap(gap));
        let (status, within) =
            if method == Dlpw { (Status::Converged, 0.03) } else { (Status::Optimal, 1.01 * gap) };
        listed.check_report(method, &weights, &report, optimum, within);
        assert_eq!(report.status, status, "{method:?}: {report:?}");
        weights
    };
    methods.iter().map(run).collect()
}

fn train_chain(sample: &Sample, spec: &Spec, budget: Budget) -> (Vec<f64>, Report) {
    let Trained { model, report, .. } = chain::train(&sample.chains(), spec, budget).unwrap();
    (flatten(&model.costs, &model.transitions.concat()), report)
}

fn train_sets(sample: &Sample, edges: Edges, spec: &Spec, budget: Budget) -> (Vec<f64>, Report) {
    let Trained { model, report, .. } = multilabel::train(&sample.multilabel(), edges, spec, budget).unwrap();
    (flatten(&model.costs, &model.edge_costs), report)
}

#[test]
fn chains() {
    for (seed, (spec, voids)) in (1..).zip(specs()) {
        let sample = Sample::single(seed, 3, &[4, 1, 3, 4, 2, 1, 4, 3], voids);
        let listed = Listed::new(&sample.chain_examples(&spec), LAMBDA, false);
        let optimum = listed.free_optimum();
        agree(&listed, optimum, &spec, &ALL, &|spec, budget| train_chain(&sample, spec, budget));
        agree(&listed, optimum, &spec, &ALL[..5], &|spec, budget| {
            let trained = oracle::train(&listed, listed.examples(), listed.dimension, spec, budget).unwrap();
            (trained.model, trained.report)
        });
    }
}

#[test]
fn rules_hold_exactly_at_the_constrained_optimum() {
    let (sample, mut spec) = (Sample::single(3, 3, &[4, 1, 3, 4, 2, 4], false), specs()[0].0);
    let listed = Listed::new(&sample.chain_examples(&spec), LAMBDA, false);
    let start: Vec<f64> = (0..18).map(|place| 0.3 - 0.05 * f64::from(place)).collect();
    let changes = [10, 11, 12, 14, 15, 16];
    spec.start = Start::Weights(&start);
    spec.rules = &[
        Rule::Tied(Part::Listed(&[10, 11])),
        Rule::Tied(Part::Changes),
        Rule::Frozen(Part::Listed(&[1, 8])),
        Rule::NonNegative(Part::Stays),
        Rule::NonNegative(Part::Listed(&[2])),
        Rule::NonPositive(Part::Listed(&[0])),
    ];
    let ends = |place| match place {
        1 | 8 => [start[place]; 2],
        2 | 9 | 13 | 17 => [0.0, FREE[1]],
        0 => [FREE[0], 0.0],
        _ => FREE,
    };
    let optimum = listed.optimum(ends, &changes);
    assert!(optimum > 1.05 * listed.free_optimum());
    for weights in agree(&listed, optimum, &spec, &ALL, &|spec, budget| train_chain(&sample, spec, budget)) {
        assert!((0..18).all(|place| (ends(place)[0]..=ends(place)[1]).contains(&weights[place])));
        assert!(changes.iter().all(|&place| weights[place] == weights[10]));
    }
}

/// `(w1^2 + w2^2) / 2 + max(0, 1 - w1 + w2)` with `w >= 0`, where clipping would give 0.625.
#[test]
fn signs_are_not_clipped() {
    let variables = vec![vec![vec![0.0, 1.0], vec![1.0, 0.0]]];
    let listed = Listed::new(
        &[Example { truth: vec![Some(0)], loss_weights: vec![1.0], variables, edges: vec![] }],
        1.0,
        false,
    );
    let mut spec = Spec::new(Loss::Hamming, 1.0);
    spec.rules = &[Rule::NonNegative(Part::All)];
    let found = agree(&listed, 0.5, &spec, &ALL[..5], &|spec, budget| {
        let trained = oracle::train(&listed, 1, 2, spec, budget).unwrap();
        (trained.model, trained.report)
    });
    assert!(found.iter().all(|weights| (weights[0] - 1.0).abs() < 0.08 && weights[1] == 0.0), "{found:?}");
}

#[test]
fn sets_of_labels() {
    let full = [[0.0, 1.0], [0.0, 2.0], [1.0, 2.0]];
    for (seed, (spec, voids)) in (1..).zip(specs()) {
        let sample = Sample::sets(seed, 3, 16, voids);
        for (edges, pairs) in
            [(Edges::None, &full[..0]), (Edges::Listed(&full[1..]), &full[1..]), (Edges::Full, &full)]
        {
            let examples = sample.set_examples(&spec, pairs);
            let listed = Listed::new(&examples, LAMBDA, true);
            agree(&listed, listed.free_optimum(), &spec, &ALL[..6], &|spec, budget| {
                train_sets(&sample, edges, spec, budget)
            });
        }
    }
}

/// Here the relaxed optimum is above the exact one by a hundred times the narrower gap.
#[test]
fn loose_relaxations_as_sets_and_as_factor_graphs() {
    let (sample, spec) = (Sample::sets(7, 3, 12, false), Spec::new(Loss::Hamming, 0.05));
    let examples = sample.set_examples(&spec, &[[0.0, 1.0], [0.0, 2.0], [1.0, 2.0]]);
    let listed = Listed::new(&examples, spec.lambda, true);
    let optimum = listed.free_optimum();
    assert!(optimum > 1.001 * Listed::new(&examples, spec.lambda, false).free_optimum());
    agree(&listed, optimum, &spec, &ALL[..6], &|spec, budget| train_sets(&sample, Edges::Full, spec, budget));
    agree(&listed, optimum, &spec, &[Auto, NSlack, OneSlack, Dlpw], &|spec, budget| {
        train_factors(&examples, spec, budget)
    });
}

#[test]
fn factor_graphs_with_voids_and_class_weights() {
    let (sample, mut spec) = (Sample::single(4, 3, &[4, 1, 3, 4, 2], true), specs()[1].0);
    let examples = sample.chain_examples(&spec);
    let listed = Listed::new(&examples, LAMBDA, false);
    spec.void = Some(99.0);
    agree(&listed, listed.free_optimum(), &spec, &ALL[..6], &|spec, budget| {
        train_factors(&examples, spec, budget)
    });
}

fn train_factors(examples: &[Example], spec: &Spec, budget: Budget) -> (Vec<f64>, Report) {
    let dimension = examples[0].variables[0][0].len();
    let own = |example: &Example| {
        let unaries =
            (0..).zip(&example.variables).map(|(variable, states)| (vec![variable], states.concat()));
        let edges =
            example.edges.iter().map(|([a, b], states)| (vec![*a as u32, *b as u32], states.concat()));
        let counts: Vec<u16> = example.variables.iter().map(|states| states.len() as u16).collect();
        let truth: Vec<u16> = example.truth.iter().map(|label| label.unwrap_or(99) as u16).collect();
        (counts, truth, unaries.chain(edges).collect::<Vec<_>>())
    };
    let owned: Vec<_> = examples.iter().map(own).collect();
    let mut borrowed = vec![Vec::new(); owned.len()];
    for (factors, (.., tables)) in borrowed.iter_mut().zip(&owned) {
        for (scope, values) in tables {
            factors.push(FeatureFactor::new(
                scope,
                Rows::dense(&values[..], values.len() / dimension, dimension).unwrap(),
            ));
        }
    }
    let graphs: Vec<_> = owned
        .iter()
        .zip(&borrowed)
        .map(|(it, factors)| (FeatureGraph::new(&it.0, factors), &it.1[..]))
        .collect();
    let trained = factors::train(&graphs, dimension, spec, budget).unwrap();
    (trained.model, trained.report)
}

/// With two labels and no negative edge, the relaxation of a grid is tight.
#[test]
fn grids() {
    for (seed, (spec, voids)) in (1..).zip(specs()) {
        let (sample, shapes) =
            (Sample::single(seed, 2, &[6, 6, 3, 6], voids), [[2, 3], [2, 3], [1, 3], [2, 3]]);
        let (listed, edges) =
            (Listed::new(&sample.grid_examples(&spec, 3), LAMBDA, false), sample.edge_features());
        let optimum = listed.optimum(|place| if place < 6 { FREE } else { [0.0, FREE[1]] }, &[]);
        agree(&listed, optimum, &spec, &ALL[..6], &|spec, budget| {
            let trained =
                grid::train(&grid::Data::new(sample.images(&shapes, &edges), &sample.labels), spec, budget)
                    .unwrap();
            (flatten(&trained.model.costs, &trained.model.edge_weights), trained.report)
        });
    }
}

/// Single rows have a tight relaxation with any labels. Their number does not divide into equal blocks.
#[test]
fn grids_with_rules() {
    let (sample, mut spec) = (Sample::single(4, 3, &[3; 19], false), specs()[0].0);
    let (listed, edges) =
        (Listed::new(&sample.grid_examples(&spec, 3), LAMBDA, false), sample.edge_features());
    let start: Vec<f64> = (0..11).map(|place| 0.05 * f64::from(place) - 0.2).collect();
    spec.start = Start::Weights(&start);
    spec.rules = &[
        Rule::Tied(Part::Listed(&[3, 4, 9])),
        Rule::Frozen(Part::Listed(&[1, 8])),
        Rule::NonPositive(Part::Listed(&[0, 2, 10])),
    ];
    let ends = |place| match place {
        1 | 8 => [start[place]; 2],
        3 | 4 | 9 => [0.0, FREE[1]],
        0 | 2 => [FREE[0], 0.0],
        10 => [0.0; 2],
        _ => FREE,
    };
    let data = grid::Data::new(sample.images(&[[1, 3]; 19], &edges), &sample.labels);
    let train: Train = &|spec, budget| {
        let trained = grid::train(&data, spec, budget).unwrap();
        (flatten(&trained.model.costs, &trained.model.edge_weights), trained.report)
    };
    let found = agree(&listed, listed.optimum(ends, &[3, 4, 9]), &spec, &[Auto], train);
    assert!((0..11).all(|place| (ends(place)[0]..=ends(place)[1]).contains(&found[0][place])));
    assert!(found[0][3] == found[0][4] && found[0][4] == found[0][9]);

    spec.rules = &[Rule::Frozen(Part::All)];
    agree(&listed, listed.objective(&start), &spec, &[Auto], train);
}

#[test]
fn the_report_of_crank_is_for_its_tree() {
    let (sample, spec) = (Sample::sets(2, 4, 24, false), Spec::new(Loss::Hamming, 0.05));
    let Trained { model, report, .. } =
        multilabel::train(&sample.multilabel(), Edges::TREE, &spec, Budget::new()).unwrap();
    let listed = Listed::new(&sample.set_examples(&spec, &model.edges), spec.lambda, false);
    listed.check_report(
        "tree",
        &flatten(&model.costs, &model.edge_costs),
        &report,
        listed.free_optimum(),
        1.01e-3,
    );
    assert_eq!((report.status, model.edges.len()), (Status::Converged, 3));
    assert_eq!(model.heaviest_tree().unwrap(), model.edges);
}
