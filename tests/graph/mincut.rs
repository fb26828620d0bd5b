//! Minimum cuts in `auto`: the optimum for two labels, and moves for more. Also the order of the variables.

use cutplane::graph::{Graph, Method};
use cutplane::{Budget, Real, Report, Status};

use crate::problem::{Factor, INFINITY, Kind, Problem, Style, distinct, narrow};
use crate::random::Random;

const SPARE: usize = 1 << 16;

/// A submodular factor of any kind over two variables of up to two labels.
fn submodular(random: &mut Random, style: Style, problem: &Problem, scope: Vec<u32>) -> Factor {
    let size = style.finite(random).abs();
    let weight = random.pick(&[size, size, size, size, 0.0, f64::from(1e20f32)]);
    let count: usize = scope.iter().map(|&variable| problem.costs[variable as usize].len()).product();
    let mut costs: Vec<_> = (0..count).map(|_| style.finite(random)).collect();
    let sign = random.pick(&[1.0, 1.0, -2.0]);
    if let [a, b, c, d] = &mut costs[..] {
        if sign * (*b + *c - *a - *d) < 0.0 {
            (*a, *b, *c, *d) = (*b, *a, *d, *c);
        }
        for mixed in [b, c] {
            if random.chance(style.forbidden) && (sign > 0.0 || style.wall == INFINITY) {
                *mixed = f64::from(style.wall as f32);
            }
        }
    }
    let (kind, weight) = match random.below(6) {
        0 => (Kind::Potts, weight),
        1 => (Kind::Linear(0.5), weight),
        2 => (Kind::Quadratic(INFINITY), weight),
        3 if count == 4 => {
            let tuples = vec![vec![0, 1], vec![1, 0], vec![1, 1]];
            (Kind::Sparse { tuples, costs: costs[1..].to_vec(), default: costs[0] }, sign)
        }
        _ => (Kind::Dense(costs), sign),
    };
    Factor { scope, kind, weight }
}

/// Two labels, submodular edges with at least one cycle, and perhaps smaller factors, clamps and a ceiling.
fn binary(random: &mut Random) -> Problem {
    let (style, count) = (Style::random(random), 3 + random.below(7));
    let mut problem = Problem::variables(random, style, count, 2);
    for _ in 0..count + random.below(2 * count) {
        let scope = distinct(random, 2, count);
        problem.factors.push(submodular(random, style, &problem, scope));
    }
    for arity in [0, 1, 1] {
        if random.chance(0.3) {
            let scope = distinct(random, arity, count);
            problem.add_factor(random, Style { forbidden: style.forbidden / 4.0, ..style }, 0, scope);
        }
    }
    problem.clamps.extend(random.chance(0.3).then(|| (random.below(count) as u32, 0)));
    problem.ceiling = random.chance(0.1).then(|| (random.below(12) as f64 - 2.0) * style.scale);
    problem
}

/// Potts edges from each cell of a torus to three neighbours, with weak evidence for stripes. `places` numbers the cells.
fn stripes(random: &mut Random, places: &[u32], labels: usize, forbidden: f64) -> Problem {
    let (cells, side) = (places.len(), places.len().isqrt());
    let ids = vec![(0..labels as u32).collect(); cells];
    let mut problem = Problem { costs: vec![Vec::new(); cells], ids, ..Problem::default() };
    for (cell, &place) in places.iter().enumerate() {
        let cost = |label| match label == cell % side * labels / side {
            false if random.chance(forbidden) => INFINITY,
            is_true => (random.below(100) + 15 * usize::from(!is_true)) as f64,
        };
        problem.costs[place as usize] = (0..labels).map(cost).collect();
        for step in [1, side, side + 1] {
            let (scope, weight) = (vec![place, places[(cell + step) % cells]], random.below(50) as f64);
            problem.factors.push(Factor { scope, kind: Kind::Potts, weight });
        }
    }
    problem
}

fn in_order(cells: u32) -> Vec<u32> {
    (0..cells).collect()
}

fn solve<T: Real>(graph: &mut Graph<T>, method: Method<T>, budget: Budget) -> (Report, Vec<u16>) {
    let mut labels = vec![0; graph.variable_count()];
    (graph.solve(method, budget, &mut labels).unwrap(), labels)
}

/// Solves `work` at a time up to so many `iterations`, and shows each answer to `check`.
fn solve_in_pieces(
    graph: &mut Graph<f64>,
    work: u64,
    iterations: u64,
    mut check: impl FnMut(&Report, &[u16]),
) -> (Report, Vec<u16>) {
    let mut before = solve(graph, Method::AUTO, Budget::new().work(0)).0;
    loop {
        let (report, labels) =
            solve(graph, Method::AUTO, Budget::new().work(work).iterations(iterations - before.iterations));
        check(&report, &labels);
        if report.status != Status::Limit || report.work < before.work + work {
            return (report, labels);
        }
        before = report;
    }
}

/// Whether there is a proof, or nothing is left but the rounding of large terms.
fn is_settled(problem: &Problem, report: &Report, labels: &[u16]) -> bool {
    matches!(report.status, Status::Optimal | Status::Infeasible)
        || report.objective - report.bound < 1e-13 * problem.energy(labels).1
        || (report.status == Status::Stalled && problem.ceiling.is_some())
}

fn a_cut_is_exact<T: Real>() {
    let (mut memory, mut cuts) = (Vec::new(), 0);
    for seed in 0..1500 {
        let problem = binary(&mut Random(seed));
        let graph = &mut problem.build::<T>(&mut memory, seed % 2 == 0, SPARE);
        let (optimum, (report, labels)) =
            (problem.optimum(), solve(graph, Method::AUTO, Budget::new().gap(1e-6)));
        problem.check(optimum, 1e-6, &report, &labels);
        assert!(is_settled(&problem, &report, &labels), "seed {seed}");
        // A huge weight in the first labelling takes a second cut, in finer units.
        cuts += usize::from(report.iterations <= 2);
    }
    assert!(cuts > 1480, "{cuts}");
}

#[test]
fn two_labels_with_submodular_edges_are_solved_by_a_cut() {
    a_cut_is_exact::<f32>();
    a_cut_is_exact::<f64>();
}

#[test]
fn thousands_of_huge_edges_at_one_variable_do_not_overflow() {
    let mut memory = Vec::new();
    for seed in 0..12 {
        let random = &mut Random(seed);
        let mut problem = Problem::variables(random, Style::PLAIN, 4, 2);
        problem.costs.iter_mut().for_each(|costs| costs.resize(2, 0.5));
        problem.ids = vec![vec![0, 1]; 4];
        let tables = [
            [0.0, 0.0, 1e20, 1e20],
            [1e20, 1e20, 0.0, 0.0],
            [0.0, INFINITY, 0.0, 0.0],
            [0.0, 1e20, 1e20, 1e20],
        ];
        let kind = Kind::Dense(tables[seed as usize % 4].map(|cost: f64| f64::from(cost as f32)).into());
        problem.factors.extend((0..5000).map(|edge| Factor {
            scope: vec![0, 1 + edge % 3],
            kind: kind.clone(),
            weight: 1.0,
        }));
        let (report, labels) =
            solve(&mut problem.build::<f64>(&mut memory, false, 1 << 18), Method::AUTO, Budget::new());
        problem.check(problem.optimum(), 1e-6, &report, &labels);
        assert!(report.status == Status::Optimal && report.iterations <= 2, "seed {seed}: {report:?}");
    }
}

#[test]
fn a_cut_has_a_bound_at_every_stop_and_resumes_with_the_same_bits() {
    let mut memory = Vec::new();
    for seed in 0..300 {
        let problem = binary(&mut Random(seed));
        let optimum = problem.optimum();
        let whole = solve(&mut problem.build::<f64>(&mut memory, false, SPARE), Method::AUTO, Budget::new());
        let graph = &mut problem.build(&mut memory, false, SPARE);
        let cut = solve_in_pieces(graph, 1, u64::MAX, |report, labels| {
            problem.check(optimum, 1e-6, report, labels)
        });
        assert_eq!((whole.0.status, whole.0.objective), (cut.0.status, cut.0.objective), "seed {seed}");
    }
    let problem = stripes(&mut Random(0), &in_order(900), 2, 0.02);
    let whole = solve(&mut problem.build::<f64>(&mut memory, false, 1 << 18), Method::AUTO, Budget::new());
    let mut bounds = Vec::new();
    let graph = &mut problem.build(&mut memory, false, 1 << 18);
    assert_eq!(solve_in_pieces(graph, 100, u64::MAX, |report, _| bounds.push(report.bound)), whole);
    bounds.dedup();
    assert!(whole.0.status == Status::Optimal && bounds.is_sorted() && bounds.len() > 20);
}

#[test]
fn any_amount_of_spare_memory_gives_the_optimum() {
    let mut memory = Vec::new();
    for seed in 0..300 {
        let problem = binary(&mut Random(seed));
        let graph = &mut problem.build::<f64>(&mut memory, false, 8 * seed as usize);
        let (optimum, (report, labels)) = (problem.optimum(), solve(graph, Method::AUTO, Budget::new()));
        problem.check(optimum, 1e-6, &report, &labels);
        assert!(report.objective - optimum <= 2e-6 * optimum.abs() || optimum == INFINITY, "seed {seed}");
    }
    // What the manual asks for is enough.
    let problem = stripes(&mut Random(0), &in_order(900), 2, 0.0);
    let graph = &mut problem.build::<f32>(&mut memory, true, 39 * 900 + 32 * 2700 + 1024);
    let (report, _) = solve(graph, Method::AUTO, Budget::new().iterations(1));
    assert_eq!((report.status, report.gap), (Status::Optimal, 0.0));
}

#[test]
fn a_cut_follows_changes_that_come_at_any_time() {
    let mut memory = Vec::new();
    for seed in 0..300 {
        let random = &mut Random(seed);
        let mut problem = Problem { ceiling: None, clamps: Vec::new(), ..binary(random) };
        let graph = &mut problem.build::<f64>(&mut memory, false, SPARE);
        for _ in 0..8 {
            let (style, variable) = (Style::random(random), random.below(problem.costs.len()));
            let factor = random.below(problem.costs.len());
            match random.below(4) {
                0 => {
                    problem.costs[variable] = style.costs(random, problem.costs[variable].len());
                    graph.set_costs(variable as u32, &problem.costs[variable]).unwrap();
                }
                // A change of sign makes the edge one that a cut cannot take.
                1 if !problem.has_walls() => {
                    problem.factors[factor].weight = style.finite(random);
                    graph.set_weights(factor as u32, &[problem.factors[factor].weight]).unwrap();
                }
                2 => problem.clamps.drain(..).for_each(|(variable, _)| graph.release(variable).unwrap()),
                _ => {
                    problem.clamps.push((variable as u32, 0));
                    graph.clamp(variable as u32, 0).unwrap();
                }
            }
            let is_stopped = random.chance(0.4);
            let budget =
                if is_stopped { Budget::new().work(random.below(800) as u64) } else { Budget::new() };
            let (report, labels) = solve(graph, Method::AUTO, budget);
            problem.check(problem.optimum(), 1e-6, &report, &labels);
            assert!(is_stopped || is_settled(&problem, &report, &labels), "seed {seed}");
        }
    }
}

#[test]
fn the_old_flow_saves_work_and_a_reset_drops_it() {
    let (problem, mut memory) = (stripes(&mut Random(1), &in_order(2500), 2, 0.0), Vec::new());
    let graph = &mut problem.build::<f32>(&mut memory, false, 1 << 20);
    solve(graph, Method::AUTO, Budget::new());
    graph.set_costs(100, &narrow(&[0.0, 500.0].repeat(5))).unwrap();
    let warm = solve(graph, Method::AUTO, Budget::new());
    graph.reset();
    let cold = solve(graph, Method::AUTO, Budget::new());
    assert_eq!((warm.0.status, warm.0.objective), (Status::Optimal, cold.0.objective));
    assert!(10 * warm.0.work < 9 * cold.0.work, "{warm:?} {cold:?}");
}

#[test]
fn an_edge_that_is_not_submodular_keeps_the_graph_from_a_cut() {
    let tables = [[0.0, 1.0, 1.0, 2.0 + 1e-15], [0.0, 5.0, 5.0, INFINITY], [1e20, 1e20, 1.0, 1.5]];
    let kinds = tables.map(|table| (Kind::Dense(table.into()), 1.0));
    for (kind, weight) in kinds.into_iter().chain([(Kind::Potts, -1e-30), (Kind::IdPotts, 1.0)]) {
        let (mut problem, mut memory) = (stripes(&mut Random(2), &in_order(144), 2, 0.0), Vec::new());
        problem.ids[70] = vec![1, 0];
        problem.factors.push(Factor { scope: vec![3, 70], kind, weight });
        let mut first_bound = |method| {
            solve(&mut problem.build::<f64>(&mut memory, false, SPARE), method, Budget::new().iterations(1))
                .0
                .bound
        };
        assert_eq!(first_bound(Method::AUTO), first_bound(Method::TRWS));
    }
}

#[test]
fn moves_beat_local_search_and_resume_with_the_same_bits() {
    let (mut memory, mut totals) = (Vec::new(), [0.0; 2]);
    for seed in 0..6 {
        let random = &mut Random(seed);
        let mut problem = stripes(random, &in_order(576), 5, [0.0, 0.1][seed as usize % 2]);
        problem.factors[9].weight = [1e20, 0.0, -30.0][seed as usize % 3];
        let mut after_two = |method| {
            solve(
                &mut problem.build::<f64>(&mut memory, seed > 2, 1 << 18),
                method,
                Budget::new().iterations(2),
            )
        };
        let (moved, searched) = (after_two(Method::AUTO), after_two(Method::TRWS));
        assert_eq!(moved.0.bound, searched.0.bound);
        totals =
            [totals[0] + moved.0.objective - moved.0.bound, totals[1] + searched.0.objective - moved.0.bound];
        let graph = &mut problem.build(&mut memory, seed > 2, 1 << 18);
        let is_true =
            |report: &Report, labels: &[u16]| problem.check(moved.0.objective, 1e-6, report, labels);
        assert_eq!(solve_in_pieces(graph, 3000, 2, is_true), moved, "seed {seed}");
    }
    assert!(totals[0] < 0.9 * totals[1], "{totals:?}");
}

/// Its optimum is the sum of those of its parts, which brute force can find.
#[test]
fn a_large_shuffled_graph_of_small_parts_reaches_their_optima() {
    let mut memory = Vec::new();
    for seed in 0..6 {
        let (random, places) = (&mut Random(seed), distinct(&mut Random(seed), 1100, 1100));
        let style = Style { whole: true, forbidden: [0.0, 0.15][seed as usize % 2], ..Style::PLAIN };
        let (mut whole, mut optimum) = (stripes(random, &places, 1, 0.0), 0.0);
        whole.factors.clear();
        for places in places.chunks(5) {
            let mut draw = || {
                let mut part = Problem::variables(random, style, 5, 3);
                for _ in 0..7 {
                    let (kind, scope) = (random.pick(&[0, 2, 2, 3, 5]), distinct(random, 2, 5));
                    part.add_factor(random, style, kind, scope);
                }
                Some((part.optimum(), part)).filter(|(least, _)| least.is_finite())
            };
            let (least, part) = std::iter::repeat_with(&mut draw).flatten().next().unwrap();
            for ((&place, costs), ids) in places.iter().zip(part.costs).zip(part.ids) {
                (whole.costs[place as usize], whole.ids[place as usize]) = (costs, ids);
            }
            let moved = |it: Factor| Factor {
                scope: it.scope.iter().map(|&own| places[own as usize]).collect(),
                ..it
            };
            whole.factors.extend(part.factors.into_iter().map(moved));
            optimum += least;
        }
        let (report, labels) =
            solve(&mut whole.build::<f64>(&mut memory, seed > 3, 1 << 24), Method::AUTO, Budget::new());
        assert_eq!(
            (report.status, report.objective, whole.energy(&labels).0),
            (Status::Optimal, optimum, optimum)
        );
    }
}

#[test]
fn shuffled_variables_converge_as_fast_as_sorted_ones() {
    let mut memory = Vec::new();
    let mut bound = |places: &[u32], iterations| {
        let graph = &mut stripes(&mut Random(4), places, 4, 0.0).build::<f32>(&mut memory, false, 0);
        solve(graph, Method::TRWS, Budget::new().gap(0.0).iterations(iterations)).0.bound
    };
    assert!(bound(&distinct(&mut Random(5), 2500, 2500), 8) > bound(&in_order(2500), 6));
}
