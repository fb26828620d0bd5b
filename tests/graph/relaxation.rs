//! The methods that solve the LP, against brute force and the simplex method.

use cutplane::graph::{Graph, Marginals, Method, Schedule};
use cutplane::{Budget, ErrorKind, Real, Status};

use crate::problem::{Factor, INFINITY, KINDS, Kind, Problem, Style, distinct};
use crate::random::Random;
use crate::simplex::Program;

const SPARE: usize = 1 << 17;

/// Each with how near it must come to the LP optimum, as a share of the largest cost.
fn methods<T: Real>() -> [(Method<T>, f64); 8] {
    [
        (Method::ADLP, 0.0),
        (Method::APLP, 0.0),
        (Method::smooth(Schedule::Cyclic), 2e-3),
        (Method::smooth(Schedule::Stochastic), 2e-3),
        (Method::smooth(Schedule::Greedy), 2e-3),
        (Method::FISTA, 2e-3),
        (Method::GRADIENT, 5e-2),
        (Method::SUBGRADIENT, 5e-2),
    ]
}

/// Enough factors of every kind that message passing seldom closes the gap.
fn tangled(random: &mut Random, style: Style) -> Problem {
    let weak = Style { scale: if style.whole { style.scale } else { style.scale / 8.0 }, ..style };
    let (count, kind) = (4 + random.below(2), random.below(KINDS));
    let mut problem = Problem::variables(random, weak, count, 3);
    for second in 0..count as u32 {
        (0..second).for_each(|first| problem.add_factor(random, style, 0, vec![first, second]));
    }
    for _ in 0..3 {
        let arity = if (2..6).contains(&kind) { 2 } else { 1 + random.below(3) };
        let scope = distinct(random, arity, count);
        problem.add_random(random, style, kind, scope);
    }
    problem.add_factor(random, style, 0, vec![]);
    problem.costs.push(style.costs(random, 2));
    problem.ids.push(vec![0, 1]);
    problem
}

/// The problems that message passing leaves open.
fn open_problems(draw: impl Fn(&mut Random) -> Problem) -> impl Iterator<Item = (u64, Problem)> {
    (0..).map(move |seed| (seed, draw(&mut Random(seed)))).filter(|(_, problem)| {
        let (mut memory, mut labels) = (Vec::new(), [0; 9]);
        let mut graph = problem.build::<f64>(&mut memory, false, 0);
        graph.solve(Method::TRWS, Budget::new().iterations(30), &mut labels).unwrap().gap > 1e-2
    })
}

fn any_problem(random: &mut Random) -> Problem {
    let style = Style::random(random);
    match random.below(4) {
        0 => Problem::frustrated(random),
        1 => tangled(random, style),
        _ => Problem::random(random),
    }
}

fn marginals<T: Real>(graph: &mut Graph<T>) -> (Marginals, Vec<f64>) {
    let mut point = vec![T::INFINITY; graph.label_count() + graph.tuple_count().unwrap()];
    let (variables, factors) = point.split_at_mut(graph.label_count());
    (graph.marginals(variables, factors).unwrap(), point.into_iter().map(Into::into).collect())
}

fn is_sound_and_resumes<T: Real>() {
    for (seed, problem) in open_problems(any_problem).take(10) {
        let (random, optimum) = (&mut Random(seed), problem.optimum());
        let (mut labels, mut memory) = (vec![0; problem.costs.len()], Vec::new());
        for (index, (method, _)) in methods::<T>().into_iter().enumerate() {
            let (method, work) = (method.seeded(seed), 60_000);
            let budget = |work| Budget::new().gap(1e-4).work(work);
            let whole =
                problem.build(&mut memory, false, SPARE).solve(method, budget(work), &mut labels).unwrap();
            problem.check(optimum, 1e-4, &whole, &labels);
            let mut graph = problem.build(&mut memory, false, SPARE);
            let report = loop {
                let slice = 1 + random.below(5000) as u64;
                let report = graph.solve(method, budget(slice), &mut labels).unwrap();
                problem.check(optimum, 1e-4, &report, &labels);
                assert!(!marginals(&mut graph).0.upper_bound.is_nan());
                if report.status != Status::Limit || report.work >= work {
                    break report;
                }
            };
            if whole.status == Status::Converged {
                assert_eq!(report, whole, "seed {seed}, method {index}");
            }
        }
    }
}

#[test]
fn a_solve_cut_anywhere_is_sound_and_resumes() {
    is_sound_and_resumes::<f32>();
    is_sound_and_resumes::<f64>();
}

#[test]
fn every_method_ends_by_itself_and_another_takes_over() {
    for (seed, problem) in open_problems(any_problem).take(10) {
        let (random, optimum) = (&mut Random(seed), problem.optimum());
        let (mut labels, mut memory, mut bound) = (vec![0; problem.costs.len()], Vec::new(), -INFINITY);
        let mut graph = problem.build::<f32>(&mut memory, false, SPARE);
        for turn in 0..3 {
            let method = if turn == 1 { Method::STAR } else { random.pick(&methods()).0 };
            let budget =
                if turn == 2 { Budget::new() } else { Budget::new().work(random.below(50_000) as u64) };
            let report = graph.solve(method, budget, &mut labels).unwrap();
            problem.check(optimum, 1e-3, &report, &labels);
            assert!(report.bound >= bound && (turn < 2 || report.status != Status::Limit), "seed {seed}");
            bound = report.bound;
        }
    }
}

fn reaches_the_optimum<T: Real>(gap: f64) {
    let draw = |random: &mut Random| {
        let style = Style { wall: INFINITY, ..Style::random(random) };
        tangled(random, Style { forbidden: style.forbidden / 2.0, ..style })
    };
    for (seed, problem) in open_problems(draw).filter(|(_, problem)| problem.optimum() < INFINITY).take(4) {
        let (program, mut labels, mut memory) = (Program::of(&problem), [0; 9], Vec::new());
        let (optimum, scale) = (program.optimum(), program.scale());
        let (rounding, is_finite) = (30.0 * T::EPSILON.wide(), !program.costs.contains(&INFINITY));
        let has_choices = problem.factors.iter().any(|it| matches!(it.kind, Kind::Choices { .. }));
        for (index, (method, slack)) in methods::<T>().into_iter().enumerate() {
            let mut graph = problem.build::<T>(&mut memory, false, SPARE);
            let report = graph.solve(method, Budget::new().gap(gap).iterations(200), &mut labels).unwrap();
            let (found, point) = marginals(&mut graph);
            let context = format!("seed {seed}, method {index}, LP {optimum}: {found:?} {report:?}");
            let (cost, violation) = program.judge(&point);
            assert!(point.iter().all(|&mass| mass >= 0.0), "{context}");
            assert!((cost - found.objective).abs() <= 10.0 * rounding * scale, "{context}");
            assert!(violation <= 9.0 * found.violation + rounding, "{context}");
            assert!(found.lower_bound <= optimum + 1e-10 * scale, "{context}");
            assert!(found.upper_bound >= optimum - 1e-10 * scale, "{context}");

            let tolerance = 1.01 * gap * optimum.abs().max(scale);
            let is_solved = matches!(report.status, Status::Converged | Status::Optimal);
            // Near 0, rounding can be more than a relative gap allows.
            assert!(is_solved || slack > 0.0 || gap * optimum.abs() < 100.0 * rounding * scale, "{context}");
            let slack = slack.max(100.0 * rounding);
            assert!(optimum - report.bound <= if is_solved { tolerance } else { slack * scale }, "{context}");
            if is_finite && !has_choices {
                assert!(violation <= rounding, "{context}");
                let allowed = tolerance + 200.0 * rounding * scale;
                assert!(!is_solved || found.upper_bound - report.bound <= allowed, "{context}");
            }
        }
    }
}

#[test]
fn every_method_reaches_the_lp_optimum_and_its_marginals_bracket_it() {
    reaches_the_optimum::<f32>(1e-3);
    reaches_the_optimum::<f64>(1e-5);
}

/// The free pairs are arc consistent, so coordinate ascent stays at 0. The LP optimum is `cost`.
fn trap(cost: f64) -> Problem {
    let tables = ["011101010", "110011101", "110110001", "100101000", "101000101", "011011100"];
    let factor = |(scope, table): ([u32; 2], &str)| Factor {
        scope: scope.into(),
        kind: Kind::Dense(table.bytes().map(|bit| if bit == b'1' { cost } else { 0.0 }).collect()),
        weight: 1.0,
    };
    let scopes = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    let factors = scopes.into_iter().zip(tables).map(factor).collect();
    Problem { costs: vec![vec![0.0; 3]; 4], ids: vec![vec![0, 1, 2]; 4], factors, ..Problem::default() }
}

#[test]
fn every_method_leaves_a_fixed_point_of_coordinate_ascent_at_any_scale() {
    let (mut labels, mut memory) = ([0; 4], Vec::new());
    for (method, slack) in methods::<f64>() {
        let iterations = [0, -40, 40].map(|exponent| {
            let cost = (6.0 + 1e-13) * 2f64.powi(exponent);
            let mut graph = trap(cost).build::<f64>(&mut memory, false, SPARE);
            assert!(graph.solve(Method::STAR, Budget::new(), &mut labels).unwrap().bound <= 0.0);
            let report = graph.solve(method, Budget::new().gap(1e-3).iterations(200), &mut labels).unwrap();
            assert!(report.bound >= cost * (1.0 - slack.max(1e-3)), "{report:?}");
            report.iterations
        });
        assert!(iterations.iter().all(|&count| count == iterations[0]), "{iterations:?}");
    }
}

#[test]
fn huge_costs_do_no_more_harm_than_infinite_ones() {
    let draw = |random: &mut Random| tangled(random, Style { forbidden: 0.1, ..Style::PLAIN });
    for (seed, mut huge) in open_problems(draw).filter(|(_, it)| it.optimum() < INFINITY).take(2) {
        let program = Program::of(&huge);
        let tables = huge.factors.iter_mut().filter_map(|factor| match &mut factor.kind {
            Kind::Dense(costs) if factor.weight > 0.0 => Some(costs),
            _ => None,
        });
        tables.chain(&mut huge.costs).flatten().for_each(|cost| *cost = cost.min(1e20));
        let (optimum, mut labels, mut memory) = (program.optimum(), [0; 9], Vec::new());
        for (index, (method, slack)) in methods::<f64>().into_iter().enumerate() {
            let mut graph = huge.build(&mut memory, false, SPARE);
            let report = graph.solve(method, Budget::new().iterations(200), &mut labels).unwrap();
            let context = format!("seed {seed}, method {index}, LP {optimum}: {report:?}");
            assert!(optimum - report.bound <= slack.max(1e-5) * program.scale(), "{context}");
        }
    }
}

#[test]
fn the_stated_memory_is_enough_and_no_less_will_do() {
    let (problem, mut labels, mut memory) = (trap(1.5), [7; 4], Vec::new());
    let spec = problem.spec(false);
    for (method, _) in methods::<f32>() {
        let spare = problem.build::<f32>(&mut memory, false, 0).spare_bytes(method).unwrap();
        assert!(spare <= Graph::max_spare_bytes(&spec, method, 54, 9));
        let mut graph = problem.build::<f32>(&mut memory, false, spare - 1);
        let error = graph.solve(method, Budget::new(), &mut labels).unwrap_err();
        assert_eq!(
            (error.kind, error.needed),
            (ErrorKind::Memory, Some(Graph::<f32>::bytes(&spec).unwrap() + spare))
        );
        assert_eq!(
            graph.solve(Method::TRWS, Budget::new().iterations(1), &mut labels).unwrap().iterations,
            1
        );
        let report =
            problem.build(&mut memory, false, spare).solve(method, Budget::new(), &mut labels).unwrap();
        assert!(report.bound > 1.0 && !report.degraded, "{report:?}");
    }
}

#[test]
fn lean_graphs_and_large_factors_are_refused() {
    let (mut problem, mut labels, mut memory) = (trap(1.5), [0; 24], Vec::new());
    problem.costs.resize(24, vec![0.0; 3]);
    problem.ids.resize(24, vec![0, 1, 2]);
    let kind = Kind::Sparse { tuples: vec![vec![0; 20]], costs: vec![1.0], default: 0.0 };
    problem.factors.push(Factor { scope: (4..24).collect(), kind, weight: 1.0 });
    assert!(3usize.pow(20) > 1 << 22);
    for (method, _) in methods::<f64>() {
        let lean = trap(1.5).build(&mut memory, true, SPARE).solve(method, Budget::new(), &mut labels);
        assert_eq!(lean.unwrap_err().kind, ErrorKind::State);
        let mut graph = problem.build(&mut memory, false, SPARE);
        let error = graph.solve(method, Budget::new(), &mut labels).unwrap_err();
        assert_eq!(
            (error.kind, error.index, graph.spare_bytes(method)),
            (ErrorKind::Size, Some(6), Err(error))
        );
    }
}

#[test]
fn marginals_need_a_solve_and_room() {
    let (mut labels, mut memory, mut variables) = ([0; 4], Vec::new(), [0.5; 12]);
    let mut graph = trap(1.5).build::<f64>(&mut memory, false, 0);
    assert_eq!(graph.marginals(&mut variables, &mut []).unwrap_err().kind, ErrorKind::State);
    let report = graph.solve(Method::TRWS, Budget::new(), &mut labels).unwrap();
    assert_eq!(graph.marginals(&mut variables[1..], &mut []).unwrap_err().needed, Some(12));
    assert_eq!(graph.marginals(&mut variables, &mut [0.0; 53]).unwrap_err().needed, Some(54));
    assert_eq!(graph.marginals(&mut variables, &mut []).unwrap().objective, report.objective);
    assert!(variables.chunks(3).zip(labels).all(|(row, label)| row[usize::from(label)] == 1.0));
}
