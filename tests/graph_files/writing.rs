//! Written files, read back and evaluated beside an oracle that knows nothing of them.

use cutplane::formats::graph::{write_lg, write_result, write_uai};
use cutplane::graph::{Graph, Method, Potential, Spec};
use cutplane::{Budget, ErrorKind, Real, Status};

use crate::problem::{Factor, INFINITY, Kind, Problem, Style, distinct, labellings};
use crate::random::Random;
use crate::{assert_near, energies, read, with_graph};

fn dump<T: Real>(problem: &Problem, lean: bool) -> String {
    let mut text = Vec::new();
    write_lg(&mut text, &mut problem.build::<T>(&mut Vec::new(), lean, 0)).unwrap();
    String::from_utf8(text).unwrap()
}

/// The file as another program sees it.
fn without_choices(text: &str) -> String {
    text.replace("CHOICES", "#")
}

#[track_caller]
fn assert_same(problem: &Problem, found: &[f64]) {
    assert_eq!(found.len(), problem.sizes().iter().product::<usize>());
    for (labels, &found) in labellings(&problem.sizes()).zip(found) {
        let (energy, size) = problem.energy(&labels);
        let is_near = energy.is_finite() && (found - energy).abs() <= 4e-15 * size;
        assert!(found == energy || is_near, "{found}, not {energy}, at {labels:?} in {problem:?}");
    }
}

#[test]
fn every_kind_survives_an_lg_file() {
    for seed in 0..400 {
        let problem = Problem::random(&mut Random(seed));
        let text = dump::<f32>(&problem, seed % 2 == 0);
        assert_eq!(text, dump::<f64>(&problem, false));
        assert_same(&problem, &energies(&read::<f64>("a.LG", text).unwrap()));
    }
}

#[test]
fn every_kind_survives_a_uai_file_unless_its_costs_are_too_large() {
    let mut refusals = 0;
    for seed in 0..200 {
        let (problem, mut text) =
            (Problem { ceiling: None, ..Problem::random(&mut Random(seed)) }, Vec::new());
        if let Err(cause) = write_uai(&mut text, &mut problem.build::<f64>(&mut Vec::new(), false, 0)) {
            assert!(cause.to_string().contains("write an .LG file"));
            refusals += 1;
            continue;
        }
        let expected: Vec<_> = labellings(&problem.sizes()).map(|labels| problem.energy(&labels).0).collect();
        assert_near(&energies(&read::<f64>("a.uai", text).unwrap()), &expected, 1e-11);
    }
    assert!((10..100).contains(&refusals), "{refusals}");
}

#[test]
fn costs_read_back_to_the_bit() {
    let random = &mut Random(1);
    let mut costs = vec![5e-324, f64::MIN_POSITIVE, -1e290, 1e290, 0.1, 1e21, INFINITY];
    costs.extend((0..3000).map(|_| (random.unit() - 0.5) * 10f64.powi(random.below(600) as i32 - 320)));
    let ids = vec![(0..costs.len() as u32).collect()];
    let problem = Problem { costs: vec![costs.clone()], ids, ..Problem::default() };
    let model = read::<f64>("a.LG", dump::<f64>(&problem, false)).unwrap();
    with_graph(&model, |graph| assert!(graph.costs(0).unwrap() == costs));
}

#[test]
fn a_chain_of_choices_extends_each_labelling_in_one_way() {
    for seed in 0..100 {
        let random = &mut Random(seed);
        let mut problem = Problem::variables(random, Style::PLAIN, 3, 3);
        for _ in 0..2 {
            let members = random.below(4);
            let scope = distinct(random, members, 3);
            problem.add_factor(random, Style::PLAIN, 6, scope);
        }
        let all = energies(&read::<f64>("a.LG", without_choices(&dump::<f64>(&problem, false))).unwrap());
        let extensions = all.chunks(all.len() / problem.sizes().iter().product::<usize>());
        assert!(extensions.clone().all(|costs| costs.iter().filter(|cost| cost.is_finite()).count() <= 1));
        let least = extensions.map(|costs| costs.iter().copied().fold(INFINITY, f64::min));
        assert_same(&problem, &least.collect::<Vec<_>>());
    }
}

#[test]
fn a_wide_sparse_table_keeps_its_costs() {
    for seed in 0..40 {
        let (random, count) = (&mut Random(seed), 40);
        let mut problem = Problem::variables(random, Style::PLAIN, count, 3);
        let (scope, sizes) = (distinct(random, count, count), problem.sizes());
        let mut draw = |_| -> Vec<u16> {
            let label = |&size: &usize| if random.chance(0.9) { 0 } else { random.below(size) as u16 };
            sizes.iter().map(label).collect()
        };
        let mut tried: Vec<_> = (0..12).map(&mut draw).collect();
        tried.sort();
        tried.dedup();
        let in_scope = |labels: &Vec<u16>| scope.iter().map(|&variable| labels[variable as usize]).collect();
        let tuples: Vec<_> = tried.iter().take(seed as usize % 10).map(in_scope).collect();
        let style = Style { forbidden: 0.2, ..Style::PLAIN };
        let kind =
            Kind::Sparse { costs: style.costs(random, tuples.len()), tuples, default: style.cost(random) };
        problem.factors.push(Factor { scope, kind, weight: -1.5 });

        with_graph(&read::<f64>("a.LG", dump::<f32>(&problem, false)).unwrap(), |graph| {
            assert_eq!(graph.variable_count(), 2 * count + 1);
            for labels in &tried {
                (0..count)
                    .for_each(|variable| graph.clamp(variable as u32, labels[variable].into()).unwrap());
                let report = graph.solve(Method::TRWS, Budget::new(), &mut [0; 81]).unwrap();
                assert_near(&[report.objective], &[problem.energy(labels).0], 1e-12);
            }
        });
    }
}

#[test]
fn an_association_replays_as_one() {
    let (random, count) = (&mut Random(1), 50);
    let costs = (0..count).map(|_| Style::PLAIN.costs(random, count + 1)).collect();
    let detection = |label| Factor {
        scope: (0..count as u32).collect(),
        kind: Kind::Choices { labels: vec![label; count], exactly: label % 7 == 0 },
        weight: 1.0,
    };
    let (ids, factors) =
        (vec![(0..=count as u32).collect(); count], (0..count as u16).map(detection).collect());
    let problem = Problem { costs, ids, factors, clamps: vec![(3, 4)], ceiling: None };
    let solve = |graph: &mut Graph<f64>| {
        let mut labels = vec![0; graph.variable_count()];
        let report = graph.solve(Method::ASSIGNMENT, Budget::new(), &mut labels).unwrap();
        (report.status, report.objective, labels)
    };
    let replayed = with_graph(&read("a.LG", dump::<f32>(&problem, false)).unwrap(), solve);
    assert_eq!(replayed, solve(&mut problem.build(&mut Vec::new(), false, 0)));
    assert_eq!(replayed.0, Status::Optimal);
}

#[test]
fn a_dump_leaves_a_solve_under_way_alone() {
    for seed in 0..40 {
        let problem = Problem::frustrated(&mut Random(seed));
        let run = |dumps: bool| {
            let (mut memory, mut labels) = (Vec::new(), [0; 8]);
            let mut graph = problem.build::<f32>(&mut memory, false, 0);
            let step = |step: usize| {
                let mut pieces = 0..step % 5;
                let _ = dumps.then(|| graph.dump(&mut |_| pieces.next().is_some()));
                (graph.solve(Method::TRWS, Budget::new().work(20), &mut labels).unwrap(), labels)
            };
            (0..200).map(step).collect::<Vec<_>>()
        };
        assert_eq!(run(true), run(false));
    }
}

#[test]
fn a_huge_dump_is_refused_before_any_text() {
    let spec = Spec::new(2, 20_000).edges(3);
    let mut memory = vec![0; Graph::<f32>::bytes(&spec).unwrap()];
    let mut graph = Graph::new(&spec, &mut memory).unwrap();
    graph.add_variables(2, 20_000, &[]).unwrap();
    graph.add_edges(&[[0, 1]; 3], Potential::potts(), &[1.0f32]).unwrap();
    let refusal = graph.dump(&mut |_| panic!("there is text")).unwrap_err();
    assert_eq!((refusal.kind, refusal.index), (ErrorKind::Size, Some(1)));
}

#[test]
fn a_full_disk_is_reported_as_such() {
    let problem = Problem::random(&mut Random(1));
    let written = write_lg(&mut &mut [0u8; 9][..], &mut problem.build::<f64>(&mut Vec::new(), false, 0));
    assert_eq!(written.unwrap_err().kind(), std::io::ErrorKind::WriteZero);
}

#[test]
fn a_result_is_a_count_and_the_labels() {
    let mut text = Vec::new();
    write_result(&mut text, &[2, 0, 11]).unwrap();
    assert_eq!(text, b"MPE\n3 2 0 11\n");
}
