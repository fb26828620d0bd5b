//! Message passing, rounding and assignment against brute force.

use cutplane::graph::Method;
use cutplane::{Budget, Instructions, Real, Status};

use crate::problem::{Factor, INFINITY, Kind, Problem, Style, labellings, narrow};
use crate::random::Random;

fn methods<T: Real>() -> [Method<T>; 4] {
    [Method::TRWS, Method::DIFFUSION, Method::STAR, Method::MPLP]
}

fn each_method_is_sound<T: Real>(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let problem = Problem::random(&mut Random(seed));
        let (optimum, mut labels, mut memory) = (problem.optimum(), vec![0; problem.costs.len()], Vec::new());
        for (method, lean) in
            methods::<T>().map(|method| (method, false)).into_iter().chain([(Method::TRWS, true)])
        {
            let mut graph = problem.build(&mut memory, lean, 0);
            let report = graph.solve(method, Budget::new().gap(1e-4).iterations(300), &mut labels).unwrap();
            problem.check(optimum, 1e-4, &report, &labels);
            assert_eq!(graph.objective(&labels).unwrap(), report.objective);
            if problem.ceiling.is_none() && report.status != Status::Limit {
                assert_eq!(
                    report.objective == INFINITY,
                    optimum == INFINITY,
                    "seed {seed}: backtracking is complete"
                );
                assert_eq!(report.status == Status::Infeasible, optimum == INFINITY, "seed {seed}");
            }
        }
    }
}

#[test]
fn each_method_is_sound_in_f64() {
    each_method_is_sound::<f64>(0..1500);
}

#[test]
fn each_method_is_sound_in_f32() {
    each_method_is_sound::<f32>(1500..3000);
}

fn forests_are_exact<T: Real>(gap: f64) {
    for seed in 0..1500 {
        let problem = Problem::forest(&mut Random(seed));
        let (optimum, mut labels, mut memory) = (problem.optimum(), vec![0; problem.costs.len()], Vec::new());
        let mut graph = problem.build::<T>(&mut memory, seed % 2 == 0, 0);
        // Huge finite costs spoil the precision of choices until there is a labelling to compare with.
        let iterations = if problem.has_walls() { 2 } else { 1 };
        let report =
            graph.solve(Method::TRWS, Budget::new().gap(gap).iterations(iterations), &mut labels).unwrap();
        problem.check(optimum, gap, &report, &labels);
        if optimum == INFINITY {
            assert_eq!(report.status, Status::Infeasible, "seed {seed}");
            continue;
        }
        let all: Vec<_> =
            labellings(&problem.sizes()).map(|labels| (problem.energy(&labels), labels)).collect();
        let usual =
            all.iter().map(|((_, size), _)| *size).filter(|&size| size < 1e19).fold(optimum.abs(), f64::max);
        assert!(report.objective - report.bound <= gap * usual, "seed {seed}: {report:?} {problem:?}");

        let mut beliefs = vec![T::ZERO; graph.label_count()];
        graph.beliefs(&mut beliefs).unwrap();
        let places = problem
            .sizes()
            .into_iter()
            .enumerate()
            .flat_map(|(variable, size)| (0..size).map(move |label| (variable, label)));
        for ((variable, label), belief) in places.zip(beliefs) {
            let with_label = all.iter().filter(|(_, labels)| usize::from(labels[variable]) == label);
            let (truth, belief) =
                (with_label.map(|((total, _), _)| total - optimum).fold(INFINITY, f64::min), belief.wide());
            let is_close = if truth < INFINITY {
                (belief - truth).abs() <= gap * (usual + truth)
            } else {
                belief == truth
            };
            assert!(is_close, "seed {seed}: {belief} against {truth} at {variable}, {label} of {problem:?}");
        }
    }
}

#[test]
fn forests_are_exact_in_one_iteration_with_their_min_marginals() {
    forests_are_exact::<f64>(1e-12);
    forests_are_exact::<f32>(1e-4);
}

#[test]
fn every_method_closes_a_forest() {
    for seed in 0..300 {
        let problem = Problem::forest(&mut Random(seed));
        let (optimum, mut labels, mut memory) = (problem.optimum(), vec![0; problem.costs.len()], Vec::new());
        if problem.has_walls() {
            continue;
        }
        for (index, method) in methods::<f64>().into_iter().enumerate() {
            let report =
                problem.build(&mut memory, false, 0).solve(method, Budget::new(), &mut labels).unwrap();
            problem.check(optimum, 1e-6, &report, &labels);
            assert!(
                matches!(report.status, Status::Optimal | Status::Infeasible),
                "{seed} {index} {report:?} {problem:?}"
            );
        }
    }
}

#[test]
fn a_solve_cut_anywhere_resumes_to_the_same_answer() {
    for seed in 0..400 {
        let random = &mut Random(seed);
        let problem = if seed % 2 == 0 { Problem::random(random) } else { Problem::frustrated(random) };
        let (optimum, mut labels, mut memory) = (problem.optimum(), vec![0; problem.costs.len()], Vec::new());
        let lean = random.chance(0.3);
        let method = if lean { Method::TRWS } else { random.pick(&methods::<f32>()) };
        let whole = problem
            .build(&mut memory, lean, 0)
            .solve(method, Budget::new().work(30_000), &mut labels)
            .unwrap();
        let (expected, mut graph) = (labels.clone(), problem.build(&mut memory, lean, 0));
        let report = loop {
            let report =
                graph.solve(method, Budget::new().work(1 + random.below(60) as u64), &mut labels).unwrap();
            problem.check(optimum, 1e-3, &report, &labels);
            if report.status != Status::Limit || report.work >= 30_000 {
                break report;
            }
        };
        if whole.status == Status::Converged {
            assert_eq!((report, &labels), (whole, &expected), "seed {seed}");
        } else if whole.status != Status::Limit {
            assert_eq!(report.status, whole.status, "seed {seed}");
        }
    }
}

#[test]
fn methods_take_over_from_each_other_across_changes() {
    for seed in 0..500 {
        let random = &mut Random(seed);
        let mut problem = Problem::random(random);
        let (mut labels, mut memory, lean) = (vec![0; problem.costs.len()], Vec::new(), random.chance(0.3));
        let mut graph = problem.build::<f32>(&mut memory, lean, 0);
        for _ in 0..4 {
            let (optimum, mut bound) = (problem.optimum(), -INFINITY);
            for _ in 0..4 {
                let method = if lean { Method::TRWS } else { random.pick(&methods()) };
                let report =
                    graph.solve(method, Budget::new().work(random.below(600) as u64), &mut labels).unwrap();
                problem.check(optimum, 1e-3, &report, &labels);
                assert!(report.bound >= bound, "seed {seed}");
                bound = report.bound;
                if random.chance(0.2) {
                    graph.beliefs(&mut vec![0.0; graph.label_count()]).unwrap();
                }
            }
            let (style, variable) = (Style::random(random), random.below(problem.costs.len()));
            problem.costs[variable] = style.costs(random, problem.costs[variable].len());
            graph.set_costs(variable as u32, &narrow(&problem.costs[variable])).unwrap();
            problem.clamps.drain(..).for_each(|(variable, _)| graph.release(variable).unwrap());
            if random.chance(0.5) {
                problem.clamps.push((variable as u32, 0));
                graph.clamp(variable as u32, 0).unwrap();
            }
            if let Some(last) = problem
                .factors
                .last_mut()
                .filter(|last| !matches!(last.kind, Kind::Dense(_) | Kind::Sparse { .. }))
            {
                last.weight = style.finite(random);
                graph.set_weights(graph.factor_count() as u32 - 1, &[last.weight as f32]).unwrap();
            }
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    for seed in 0..200 {
        let problem = Problem::random(&mut Random(seed));
        let [fastest, baseline] = [Instructions::detect(), Instructions::BASELINE].map(|instructions| {
            let (mut labels, mut memory) = (vec![0; problem.costs.len()], Vec::new());
            let mut spec = problem.spec(false);
            spec.instructions = Some(instructions);
            let mut graph = problem.build_as::<f32>(&spec, &mut memory, 0);
            (graph.solve(Method::TRWS, Budget::new().gap(0.0).iterations(5), &mut labels).unwrap(), labels)
        });
        assert_eq!(fastest, baseline);
    }
}

#[test]
fn a_large_assignment_is_proved_in_single_precision() {
    use cutplane::graph::{Choice, Graph, Spec};

    const SIZE: usize = 300;
    let (random, spec) = (&mut Random(1), Spec::new(SIZE, SIZE).choices(SIZE, SIZE));
    let costs: Vec<_> = (0..SIZE * SIZE).map(|_| random.unit() as f32).collect();
    let mut memory = vec![0; Graph::<f32>::max_bytes(&spec)];
    let mut graph = Graph::new(&spec, &mut memory).unwrap();
    graph.add_variables(SIZE, SIZE, &costs).unwrap();
    for label in 0..SIZE as u32 {
        let choices: Vec<_> = (0..SIZE as u32).map(|variable| Choice { variable, label }).collect();
        graph.add_at_most_one(&choices).unwrap();
    }
    let report = graph.solve(Method::ASSIGNMENT, Budget::new().gap(0.0), &mut [0; SIZE]).unwrap();
    assert!(report.status == Status::Optimal && report.gap < 1e-12, "{report:?}");
}

#[test]
fn assignment_is_exact() {
    for seed in 0..3000 {
        let random = &mut Random(seed);
        let style =
            Style { forbidden: random.pick(&[0.0, 0.5, 1.0]), wall: INFINITY, ..Style::random(random) };
        let (count, max_labels) = (1 + random.below(5), 2 + random.below(4));
        let mut problem = Problem::variables(random, style, count, max_labels);
        let mut columns = vec![(vec![], vec![]); 2 + random.below(4)];
        for (variable, size) in problem.sizes().into_iter().enumerate() {
            for label in 0..size {
                let pick = random.below(columns.len() + 1);
                if let Some((scope, labels)) = columns.get_mut(pick) {
                    scope.push(variable as u32);
                    labels.push(label as u16);
                }
            }
        }
        for (scope, labels) in columns {
            problem.factors.push(Factor {
                scope,
                kind: Kind::Choices { labels, exactly: random.chance(0.4) },
                weight: 1.0,
            });
        }
        let (optimum, mut labels, mut memory) = (problem.optimum(), vec![0; count], Vec::new());
        let mut graph = problem.build::<f64>(&mut memory, false, 0);
        let report = loop {
            let report =
                graph.solve(Method::ASSIGNMENT, Budget::new().work(1 + seed % 100), &mut labels).unwrap();
            problem.check(optimum, 1e-6, &report, &labels);
            if report.status != Status::Limit {
                break report;
            }
        };
        assert!(
            matches!(report.status, Status::Optimal | Status::Infeasible),
            "seed {seed}: {report:?} {problem:?}"
        );
    }
}
