//! Threads, budgets, memory, starts and inexact inference.

use cutplane::learn::Rows;
use cutplane::learn::structured::multilabel::{self, Edges};
use cutplane::learn::structured::oracle::{self, Inferred, JointFeatures, Oracle};
use cutplane::learn::structured::{Loss, Method, Spec, Start, chain, grid};
use cutplane::{Budget, ErrorKind, Report, Status};

use crate::listed::Listed;
use crate::samples::{Sample, flatten};

use Method::{Auto, Bcfw, Dlpw, NSlack, OneSlack, Pragam, Sgd};

const ALL: [Method; 7] = [Auto, Sgd, NSlack, OneSlack, Bcfw, Dlpw, Pragam];

fn spec(method: Method) -> Spec<'static> {
    let mut spec = Spec::new(Loss::Hamming, 0.05);
    spec.method = method;
    spec
}

#[test]
fn threads_change_no_bit() {
    let (tokens, sets, pixels) = (
        Sample::single(1, 3, &[3; 48], false),
        Sample::sets(1, 4, 48, false),
        Sample::single(1, 3, &[6; 24], false),
    );
    // Small batches stay on one thread, so these have many edges.
    let (edges, wide) = (pixels.edge_features(), Sample::sets(1, 8, 48, false));
    for method in ALL {
        let outcomes = [1, 3].map(|threads| {
            let budget = |iterations| Budget::new().iterations(iterations).threads(threads);
            let mut text = format!("{:?}", chain::train(&tokens.chains(), &spec(method), budget(4)).unwrap());
            text += &format!(
                "{:?}",
                multilabel::train(&wide.multilabel(), Edges::Full, &spec(method), budget(4))
            );
            text += &format!(
                "{:?}",
                grid::train(
                    &grid::Data::new(pixels.images(&[[2, 3]; 24], &edges), &pixels.labels),
                    &spec(method),
                    budget(3)
                )
            );
            if method == Auto {
                text += &format!(
                    "{:?}",
                    multilabel::train(&sets.multilabel(), Edges::TREE, &spec(method), budget(u64::MAX))
                        .unwrap()
                );
            }
            text
        });
        assert_eq!(outcomes[0], outcomes[1], "{method:?}");
    }
}

#[test]
fn every_stop_has_a_model_and_its_true_objective() {
    let sample = Sample::single(2, 3, &[4, 1, 3, 4, 2, 1, 4, 3], false);
    let listed = Listed::new(&sample.chain_examples(&spec(Auto)), 0.05, false);
    let optimum = listed.free_optimum();
    for (method, limit) in ALL.into_iter().flat_map(|method| [0, 1, 3, 17].map(|limit| (method, limit))) {
        let mut polls = 0;
        let mut stop = |_: &_| (polls += 1, polls > limit).1;
        for budget in
            [Budget::new().iterations(limit), Budget::new().work(8 * limit), Budget::new().stop(&mut stop)]
        {
            let trained = chain::train(&sample.chains(), &spec(method), budget.gap(1e-12)).unwrap();
            let weights = flatten(&trained.model.costs, &trained.model.transitions.concat());
            listed.check_report((method, limit), &weights, &trained.report, optimum, f64::INFINITY);
            assert!(
                trained.report.status == Status::Limit && trained.report.iterations <= limit,
                "{method:?}"
            );
        }
    }
}

#[test]
fn crank_has_a_tree_wherever_it_stops() {
    let sample = Sample::sets(2, 4, 24, false);
    for limit in [0, 1, 30, 300] {
        let mut polls = 0;
        let mut stop = |_: &_| (polls += 1, polls > limit).1;
        let trained =
            multilabel::train(&sample.multilabel(), Edges::TREE, &spec(Auto), Budget::new().stop(&mut stop))
                .unwrap();
        let (model, listed) = (
            &trained.model,
            Listed::new(&sample.set_examples(&spec(Auto), &trained.model.edges), 0.05, false),
        );
        listed.check_report(
            limit,
            &flatten(&model.costs, &model.edge_costs),
            &trained.report,
            listed.free_optimum(),
            f64::INFINITY,
        );
        assert_eq!((trained.report.status, &model.heaviest_tree().unwrap()), (Status::Limit, &model.edges));
    }
}

#[test]
fn a_start_is_never_made_worse_and_keeps_its_scaling() {
    let (sample, mut first) = (Sample::single(3, 3, &[4, 3, 4, 2, 4, 3], false), spec(Auto));
    first.standardize = true;
    let best = chain::train(&sample.chains(), &first, Budget::new().gap(1e-6)).unwrap();
    for method in ALL {
        let mut again = spec(method);
        again.start = Start::Chain(&best.model);
        let trained = chain::train(&sample.chains(), &again, Budget::new().iterations(2)).unwrap();
        assert!(
            trained.report.objective <= best.report.objective
                && trained.report.objective >= best.report.bound
        );
        assert_eq!(trained.model.costs.scaling, best.model.costs.scaling);
    }
}

/// On noise, at these lambdas, the first steps go so far that hundreds of passes show no progress.
#[test]
fn a_long_run_up_is_not_a_stall() {
    let rows = Rows::dense(&[1.0, 1.1, 1.2, 0.9, 1.0, 0.8][..], 6, 1).unwrap();
    let data = chain::Data::new(rows, &[1.0, 2.0, 1.0, 2.0, 1.0, 2.0], &[0, 1, 2, 3, 4, 5, 6]);
    for lambda in [1e-4, 3e-5] {
        let mut spec = spec(Sgd);
        spec.lambda = lambda;
        let report = chain::train(&data, &spec, Budget::new().iterations(5000)).unwrap().report;
        assert!(report.status == Status::Limit && report.gap < 0.5, "{report:?}");

        // From a start that is hard to beat, and with no bound, nothing shows progress at all.
        spec.method = Auto;
        let start = chain::train(&data, &spec, Budget::new()).unwrap().model;
        (spec.method, spec.start) = (Dlpw, Start::Chain(&start));
        let report = chain::train(&data, &spec, Budget::new().iterations(300)).unwrap().report;
        assert_eq!(report.status, Status::Limit, "{report:?}");
    }
}

/// A dense copy of the weights for each example would take 160 MB.
#[test]
fn examples_keep_sparse_cuts() {
    let sample = Sample::single(4, 2, &[2; 500], false);
    let starts: Vec<usize> = (0..=1000).collect();
    let indices: Vec<u32> = (0..1000).map(|row| 20 * row).collect();
    let rows = Rows::sparse(&starts, &indices, &sample.values[..1000], 20_000).unwrap();
    let mut spec = spec(Bcfw);
    spec.memory = 4 << 20;
    let report =
        chain::train(&chain::Data::new(rows, &sample.labels, &sample.starts), &spec, Budget::new().gap(0.05))
            .unwrap()
            .report;
    assert!(report.status == Status::Optimal && !report.degraded, "{report:?}");
}

#[test]
fn little_memory_degrades_and_less_is_refused() {
    let (sample, mut spec) = (Sample::single(2, 3, &[4, 1, 3, 4, 2, 1, 4, 3], false), spec(Auto));
    let listed = Listed::new(&sample.chain_examples(&spec), 0.05, false);
    spec.memory = 2000;
    let refusal = chain::train(&sample.chains(), &spec, Budget::new()).unwrap_err();
    assert_eq!(refusal.kind, ErrorKind::Memory);
    spec.memory = refusal.needed.unwrap();
    let trained = chain::train(&sample.chains(), &spec, Budget::new().gap(0.01)).unwrap();
    let weights = flatten(&trained.model.costs, &trained.model.transitions.concat());
    listed.check_report("merged", &weights, &trained.report, listed.free_optimum(), 0.0102);
    assert!(trained.report.degraded);
}

#[test]
fn following_the_refusals_leads_to_enough_memory() {
    let (sample, mut spec) = (Sample::single(2, 3, &[4, 1, 3, 4, 2, 1, 4, 3], false), spec(OneSlack));
    (spec.standardize, spec.memory) = (true, 0);
    while let Err(refusal) = chain::train(&sample.chains(), &spec, Budget::new().iterations(1)) {
        assert!(refusal.kind == ErrorKind::Memory && refusal.needed > Some(spec.memory), "{refusal}");
        spec.memory = refusal.needed.unwrap();
    }
    assert!(spec.memory > 0);
}

/// Infers at other weights than it was asked about, and admits the `slack` that this may cost.
struct Sloppy<'a> {
    listed: &'a Listed,
    slack: f64,
}

impl Oracle for Sloppy<'_> {
    fn truth(&self, example: usize, features: &mut JointFeatures) -> bool {
        self.listed.truth(example, features)
    }

    fn infer(
        &self,
        example: usize,
        weights: &[f64],
        _: f64,
        features: &mut JointFeatures,
    ) -> Option<Inferred> {
        let mut shifted = weights.to_vec();
        // Outputs differ by at most 4 in this bias, so the best is missed by at most 0.4.
        shifted[6] += 0.1;
        Some(Inferred::within(self.listed.infer(example, &shifted, 0.0, features)?.loss, self.slack))
    }
}

#[test]
fn inexact_inference_cannot_understate_the_objective() {
    let sample = Sample::single(2, 3, &[4, 3, 4, 2, 4, 3], false);
    let listed = Listed::new(&sample.chain_examples(&spec(Auto)), 0.05, false);
    let optimum = listed.free_optimum();
    for method in &ALL[..5] {
        let train = |slack| {
            oracle::train(
                &Sloppy { listed: &listed, slack },
                6,
                18,
                &spec(*method),
                Budget::new().iterations(2000),
            )
        };
        let trained = train(0.4).unwrap();
        listed.check_report(method, &trained.model, &trained.report, optimum, 0.45 / optimum);
        assert_ne!(trained.report.status, Status::Optimal);
    }
}

#[test]
fn a_stop_keeps_the_passes_before_it() {
    let sample = Sample::single(5, 3, &[4; 40], false);
    for (method, passes) in [Auto, Bcfw, Sgd].into_iter().flat_map(|method| [(method, 3), (method, 16)]) {
        let mut stop = |progress: &Report| progress.iterations >= passes;
        let [stopped, limited] = [Budget::new().stop(&mut stop), Budget::new().iterations(passes)]
            .map(|budget| chain::train(&sample.chains(), &spec(method), budget.gap(0.0)).unwrap());
        assert_eq!(stopped.model, limited.model, "{method:?} after {passes}");
    }
}

/// It is long enough to run on a thread of its own, and to have inference dropped by a stop.
#[test]
fn a_long_job_reports_truly_wherever_it_stops() {
    let sample = Sample::single(6, 3, &[900; 3], false);
    let edges = sample.edge_features();
    let data = grid::Data::new(sample.images(&[[30, 30]; 3], &edges), &sample.labels);
    for polls in [0, 10, 40] {
        let mut left = (0..polls).fuse();
        let mut stop = |_: &Report| left.next().is_none();
        let trained = grid::train(&data, &spec(Auto), Budget::new().gap(0.0).stop(&mut stop)).unwrap();
        let mut again = spec(Auto);
        again.start = Start::Grid(&trained.model);
        let evaluated = grid::train(&data, &again, Budget::new().iterations(0)).unwrap().report.objective;
        let Report { status, bound, objective, .. } = trained.report;
        assert!(status == Status::Limit && bound <= evaluated && evaluated <= 1.0001 * objective);
    }
}

#[test]
fn a_timestamp_does_not_keep_a_chain_from_learning() {
    let plain = Sample::single(7, 3, &[4, 3, 4, 2, 4, 3, 4, 4], false);
    let mut timed = Sample::single(7, 3, &[4, 3, 4, 2, 4, 3, 4, 4], false);
    timed.values.iter_mut().skip(1).step_by(2).for_each(|value| *value *= 1e12);
    let best = chain::train(&plain.chains(), &spec(Auto), Budget::new()).unwrap().report.objective;
    let trained = chain::train(&timed.chains(), &spec(Auto), Budget::new()).unwrap();
    let weights = flatten(&trained.model.costs, &trained.model.transitions.concat());
    let found = Listed::new(&timed.chain_examples(&spec(Auto)), 0.05, false).objective(&weights);
    // The larger unit only lightens the penalty, so the optimum is no higher than the plain one.
    assert!(
        found <= trained.report.objective && trained.report.objective <= 1.02 * best,
        "{}",
        trained.report
    );
}
