//! Cutting planes, elimination and search against brute force, in any amount of memory.

use cutplane::graph::Method;
use cutplane::{Budget, Real, Report, Status};

use crate::problem::{Factor, INFINITY, Kind, Problem, Style, distinct};
use crate::random::Random;

/// From nothing to plenty, evenly in the logarithm.
fn any_spare(random: &mut Random) -> usize {
    if random.chance(0.05) { 0 } else { (512.0 * 2f64.powf(8.0 * random.unit())) as usize }
}

fn is_proved(report: &Report) -> bool {
    matches!(report.status, Status::Optimal | Status::Infeasible)
}

fn auto_proves<T: Real>(seeds: std::ops::Range<u64>, gap: f64) {
    let mut memory = Vec::new();
    for seed in seeds {
        let random = &mut Random(seed);
        let problem = if seed % 4 == 0 { Problem::random(random) } else { Problem::frustrated(random) };
        let (optimum, mut labels) = (problem.optimum(), vec![0; problem.costs.len()]);
        let mut graph = problem.build::<T>(&mut memory, random.chance(0.2), any_spare(random));
        let report = graph.solve(Method::AUTO, Budget::new().gap(gap).work(1 << 28), &mut labels).unwrap();
        problem.check(optimum, gap, &report, &labels);
        // An optimum exactly at the ceiling is beyond rounded sums.
        let is_borderline = problem.ceiling.is_some() && report.status == Status::Stalled;
        // Rounding could hide a small cost beside an unavoidable 1e20, or where billions cancel to 0.
        let is_blurred = (optimum > 1e19 && report.gap < 1e-13)
            || (report.objective == 0.0 && optimum == 0.0 && (-1e-3..-1e-6).contains(&report.bound));
        assert!(
            is_proved(&report) || is_borderline || is_blurred,
            "seed {seed}: {report:?}, optimum {optimum}, {problem:?}"
        );
    }
}

#[test]
fn auto_proves_the_optimum_in_any_memory_in_f64() {
    auto_proves::<f64>(0..2500, 1e-9);
}

#[test]
fn auto_proves_the_optimum_in_any_memory_in_f32() {
    auto_proves::<f32>(2500..4000, 1e-3);
}

#[test]
fn the_bound_never_falls_and_holds_wherever_a_solve_is_cut() {
    let (mut memory, mut loose, mut closed) = (Vec::new(), 0, 0);
    for seed in 0..1200 {
        let random = &mut Random(seed);
        let problem = Problem::frustrated(random);
        let (optimum, mut labels) = (problem.optimum(), vec![0; problem.costs.len()]);
        let plain = problem
            .build::<f64>(&mut memory, false, 0)
            .solve(Method::TRWS, Budget::new(), &mut labels)
            .unwrap();
        let method = random.pick(&[Method::AUTO, Method::TRWS.tightened(), Method::DIFFUSION.tightened()]);
        let spare = if seed % 2 == 0 { 1 << 17 } else { any_spare(random) };
        let (mut graph, mut bound) = (problem.build::<f64>(&mut memory, false, spare), -INFINITY);
        let mut calls = 0;
        let report = loop {
            // A wider gap may discard what a later, narrower one needs, which then starts over.
            calls += 1;
            let gap = if calls < 30 && random.chance(0.1) { 0.3 } else { 1e-6 };
            let report = graph
                .solve(method, Budget::new().gap(gap).work(1 + random.below(3000) as u64), &mut labels)
                .unwrap();
            problem.check(optimum, gap, &report, &labels);
            assert!(report.bound >= bound, "seed {seed}");
            assert!(report.work < 1 << 24, "seed {seed} does not end: {report:?} {problem:?}");
            bound = report.bound.max(f64::MIN);
            if report.status != Status::Limit && gap == 1e-6 {
                break report;
            }
        };
        if seed % 2 == 0 && !is_proved(&plain) {
            (loose, closed) = (loose + 1, closed + usize::from(is_proved(&report)));
        }
    }
    assert!(loose > 100 && closed * 10 > loose * 9, "{closed} of {loose}");
}

/// The least cost of a lattice whose factors join variables at most `reach` apart, by dynamic
/// programming over the labels of the last `reach` variables.
fn banded_optimum(problem: &Problem, reach: u32) -> f64 {
    let labels = problem.costs[0].len();
    let states = labels.pow(reach);
    let mut costs = vec![0.0; states];
    for (variable, own) in problem.costs.iter().enumerate() {
        let ending = |factor: &&Factor| factor.scope[1] as usize == variable;
        let mut next = vec![INFINITY; states];
        let edges = problem.factors.iter().filter(ending).map(|edge| match &edge.kind {
            Kind::Dense(table) => (labels.pow(edge.scope[1] - edge.scope[0] - 1), table),
            _ => unreachable!(),
        });
        let edges: Vec<_> = edges.collect();
        for (state, &before) in costs.iter().enumerate() {
            for (label, &cost) in own.iter().enumerate() {
                let mut total = before + cost;
                for &(place, table) in &edges {
                    total += table[state / place % labels * labels + label];
                }
                let after = &mut next[(state * labels + label) % states];
                *after = after.min(total);
            }
        }
        costs = next;
    }
    costs.into_iter().fold(INFINITY, f64::min)
}

/// Random tables between variables that are any of `steps` apart, except across the ends of rows.
fn lattice(
    random: &mut Random,
    [width, height]: [u32; 2],
    labels: usize,
    steps: &[u32],
    whole: bool,
) -> Problem {
    let mut costs = |count: usize, size: f64| {
        (0..count)
            .map(|_| (random.unit() * size * 4.0).floor() / if whole { 1.0 } else { 7.0 })
            .collect::<Vec<_>>()
    };
    let mut problem = Problem::default();
    for variable in 0..width * height {
        problem.costs.push(costs(labels, 2.0));
        problem.ids.push((0..labels as u32).collect());
        for &step in steps.iter().filter(|&&step| step <= variable && (step > 1 || variable % width > 0)) {
            problem.factors.push(Factor {
                scope: vec![variable - step, variable],
                kind: Kind::Dense(costs(labels * labels, 25.0)),
                weight: 1.0,
            });
        }
    }
    problem
}

#[test]
fn search_with_components_and_elimination_is_exact() {
    let mut memory = Vec::new();
    for seed in 0..60 {
        let random = &mut Random(seed);
        let (labels, width) = random.pick(&[(2, 9), (3, 6), (4, 5)]);
        let mut problem = lattice(random, [width, 9], labels, &[1, 2, width - 1, width], seed % 2 == 0);
        // Cuts leave components that each need a search.
        let cuts = distinct(random, seed as usize % 3, problem.costs.len());
        problem.factors.retain(|edge| !cuts.iter().any(|cut| (edge.scope[0]..edge.scope[1]).contains(cut)));
        let (optimum, mut found) = (banded_optimum(&problem, width), vec![0; problem.costs.len()]);
        let gap = random.pick(&[1e-9, 1e-9, 0.02]);
        let mut graph = problem.build::<f64>(&mut memory, false, random.pick(&[600_000, 1 << 20, 1 << 23]));
        let report = graph.solve(Method::AUTO, Budget::new().gap(gap).work(1 << 31), &mut found).unwrap();
        assert!(
            report.status == Status::Optimal && report.bound <= optimum + 1e-9,
            "seed {seed}: {report:?} {optimum}"
        );
        assert!(report.objective <= optimum * (1.0 + 1.03 * gap), "seed {seed}: {report:?} {optimum}");
    }
}

#[track_caller]
fn is_loose_and_then_closed(problem: &Problem, optimum: f64) {
    let (mut memory, mut labels) = (Vec::new(), vec![0; problem.costs.len()]);
    let mut graph = problem.build::<f64>(&mut memory, false, 1 << 22);
    let loose = graph.solve(Method::DIFFUSION, Budget::new(), &mut labels).unwrap();
    assert!(loose.status == Status::Converged && loose.bound < 0.995 * optimum, "{loose:?} {optimum}");
    let closed = graph.solve(Method::DIFFUSION.tightened(), Budget::new(), &mut labels).unwrap();
    assert_eq!((closed.status, closed.degraded), (Status::Optimal, false), "{closed:?} {optimum}");
    assert!((closed.objective - optimum).abs() < 1e-9 && closed.bound <= optimum + 1e-9);
}

/// A cycle whose neighbours all want to differ, and that is too long for that by one.
fn odd_cycle(length: u32) -> Problem {
    let edge = |first| Factor {
        scope: vec![first, (first + 1) % length],
        kind: Kind::Dense(vec![1.5, 0.0, 0.0, 1.5]),
        weight: 1.0,
    };
    let count = length as usize;
    Problem {
        costs: vec![vec![0.0; 2]; count],
        ids: vec![vec![0, 1]; count],
        factors: (0..length).map(edge).collect(),
        ..Problem::default()
    }
}

#[test]
fn cutting_planes_close_frustrated_cycles() {
    for length in [3, 5, 41] {
        is_loose_and_then_closed(&odd_cycle(length), 1.5);
    }
}

#[test]
fn cutting_planes_close_a_grid_of_four_labels() {
    let problem = lattice(&mut Random(1), [8, 8], 4, &[1, 8], false);
    is_loose_and_then_closed(&problem, banded_optimum(&problem, 8));
}

#[test]
fn cutting_planes_couple_tables_on_the_pairs_that_they_share() {
    // One table wants the pair to agree and the other wants it to differ.
    let mut problem = Problem::variables(&mut Random(0), Style::PLAIN, 0, 2);
    (problem.costs, problem.ids) = (vec![vec![0.0; 2]; 4], vec![vec![0, 1]; 4]);
    for (third, table) in
        [(2, [0.0, 1.0, 2.5, 2.5, 2.5, 2.5, 1.0, 0.0]), (3, [2.5, 2.5, 0.0, 1.0, 1.0, 0.0, 2.5, 2.5])]
    {
        problem.factors.push(Factor {
            scope: vec![0, 1, third],
            kind: Kind::Dense(table.into()),
            weight: 1.0,
        });
    }
    is_loose_and_then_closed(&problem, 2.5);
}

#[test]
fn a_full_pool_degrades() {
    let problem = lattice(&mut Random(1), [8, 8], 4, &[1, 8, 9], false);
    let (mut memory, mut labels) = (Vec::new(), vec![0; 64]);
    let [small, large] = [100_000, 1 << 22].map(|spare| {
        let mut graph = problem.build::<f32>(&mut memory, false, spare);
        graph.solve(Method::TRWS.tightened(), Budget::new(), &mut labels).unwrap()
    });
    assert!(
        small.degraded && !large.degraded && small.bound < large.bound && large.bound <= large.objective,
        "{small:?} {large:?}"
    );
}

#[test]
fn every_workspace_size_gives_the_optimum() {
    let mut memory = Vec::new();
    for seed in 0..6 {
        let problem = Problem::frustrated(&mut Random(seed));
        let (optimum, mut labels) = (problem.optimum(), vec![0; problem.costs.len()]);
        // Arrays are whole cache lines, so no size in between behaves differently.
        for spare in (0..20_000).step_by(64) {
            let report = problem
                .build::<f64>(&mut memory, false, spare)
                .solve(Method::AUTO, Budget::new(), &mut labels)
                .unwrap();
            problem.check(optimum, 1e-6, &report, &labels);
            assert!(is_proved(&report), "seed {seed}, {spare} bytes: {report:?}");
        }
    }
}

/// The least cost of the variables from `next` to `end`, whose `edges` each lead to an earlier variable.
fn least_completion(
    problem: &Problem,
    edges: &[Vec<(usize, &[f64])>],
    labels: &mut [usize],
    [next, end]: [usize; 2],
) -> f64 {
    if next == end {
        return 0.0;
    }
    let (own, mut least) = (&problem.costs[next], INFINITY);
    for (label, &cost) in own.iter().enumerate() {
        labels[next] = label;
        let shared: f64 =
            edges[next].iter().map(|(other, table)| table[labels[*other] * own.len() + label]).sum();
        least = least.min(cost + shared + least_completion(problem, edges, labels, [next + 1, end]));
    }
    least
}

/// Cliques that are too dear to eliminate at once, and that fall apart when their hub has a label.
#[test]
fn search_solves_the_components_that_a_choice_leaves() {
    const SIZE: usize = 8;
    let mut memory = Vec::new();
    for seed in 0..24 {
        let random = &mut Random(seed);
        let style =
            Style { whole: seed % 2 == 0, forbidden: random.pick(&[0.0, 0.05, 0.25]), ..Style::PLAIN };
        let (cliques, mut problem) = (2 + random.below(2), Problem::default());
        for variable in 0..=cliques * SIZE {
            let labels = if variable == 0 { 2 } else { 4 };
            problem.costs.push(vec![0.0; labels]);
            problem.ids.push((0..labels as u32).collect());
            let first = variable - variable.saturating_sub(1) % SIZE;
            for other in (first..variable).chain((variable > 0).then_some(0)) {
                problem.add_factor(random, style, 0, vec![other as u32, variable as u32]);
                problem.factors.last_mut().unwrap().weight = 1.0;
            }
        }
        let mut edges = vec![vec![]; problem.costs.len()];
        for Factor { scope, kind, .. } in &problem.factors {
            let Kind::Dense(table) = kind else { unreachable!() };
            edges[scope[1] as usize].push((scope[0] as usize, &table[..]));
        }
        let given = |hub: usize| -> f64 {
            let clique = |index| {
                least_completion(
                    &problem,
                    &edges,
                    &mut vec![hub; edges.len()],
                    [1 + index * SIZE, 1 + (index + 1) * SIZE],
                )
            };
            (0..cliques).map(clique).sum()
        };
        let (optimum, mut labels) = (given(0).min(given(1)), vec![0; edges.len()]);
        for (gap, spare) in [(1e-9, 1 << 23), (1e-9, 500_000), (0.2, 500_000)] {
            let report = problem
                .build::<f64>(&mut memory, false, spare)
                .solve(Method::AUTO, Budget::new().gap(gap), &mut labels)
                .unwrap();
            assert!(
                is_proved(&report) && report.bound <= optimum + 1e-9,
                "seed {seed}: {report:?} {optimum}"
            );
            let is_near = report.objective == optimum
                || report.objective - optimum <= gap * report.bound.abs().max(optimum.abs()) + 1e-9;
            assert!(is_near, "seed {seed}: {report:?} {optimum}");
        }
    }
}

#[test]
fn weighted_costs_that_underflow_in_f32_are_told_apart() {
    let tiny = f64::from(1e-30f32);
    let factor = |kind, scope: &[u32], weight| Factor { scope: scope.into(), kind, weight };
    let factors = vec![
        factor(Kind::Dense(vec![0.0, -2.0 * tiny, -tiny, -2.0 * tiny]), &[0], tiny),
        factor(Kind::Choices { labels: vec![0, 2, 3], exactly: true }, &[0; 3], 1.0),
    ];
    let problem =
        Problem { costs: vec![vec![0.0; 4]], ids: vec![vec![0, 1, 2, 3]], factors, ..Problem::default() };
    let mut memory = Vec::new();
    let report = problem
        .build::<f32>(&mut memory, false, 1 << 17)
        .solve(Method::AUTO, Budget::new(), &mut [0])
        .unwrap();
    assert!(report.bound <= -2.0 * tiny * tiny, "{report:?}");
}
