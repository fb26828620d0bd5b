//! What the stop callback gets: frequent polls, a recent labelling, and a solve that resumes.

use cutplane::graph::{Graph, Lattice, Method, Potential, Spec};
use cutplane::{Budget, Report, Status};

use crate::problem::{Problem, Style};
use crate::random::Random;

/// Random tables on a torus, whose relaxation is loose.
fn glass(random: &mut Random, side: u32, labels: usize) -> Problem {
    let style = Style { forbidden: random.pick(&[0.0, 0.03]), ..Style::PLAIN };
    let mut problem =
        Problem::variables(random, Style { scale: 0.1, ..Style::PLAIN }, (side * side) as usize, labels);
    for cell in 0..side * side {
        for step in [1, side] {
            problem.add_factor(random, style, 0, vec![cell, (cell + step) % (side * side)]);
        }
    }
    problem
}

#[test]
fn a_solve_that_is_stopped_again_and_again_ends_with_the_same_bits() {
    let methods = [
        (Method::AUTO, 1 << 22),
        (Method::AUTO, 1 << 17),
        (Method::AUTO, 0),
        (Method::TRWS.tightened(), 1 << 22),
        (Method::ADLP, 1 << 20),
        (Method::MPLP, 0),
    ];
    for seed in 0..18 {
        let random = &mut Random(seed);
        let (problem, (method, spare)) =
            (glass(random, 6 + 2 * (seed as u32 / 6), 4), methods[seed as usize % 6]);
        let mut solve = |is_cut: bool| {
            let (mut memory, mut labels, mut stops) = (Vec::new(), vec![0; problem.costs.len()], 0);
            let mut graph = problem.build::<f64>(&mut memory, false, spare);
            let mut left = 3_000_000u64;
            loop {
                // The first polls of a call come before any work.
                let mut polls = 6 + random.below(4);
                let mut stop = |_: &Report| {
                    polls = polls.saturating_sub(1);
                    is_cut && polls == 0
                };
                let report =
                    graph.solve(method, Budget::new().work(left).stop(&mut stop), &mut labels).unwrap();
                assert_eq!(report.objective, graph.objective(&labels).unwrap());
                left = 3_000_000u64.saturating_sub(report.work);
                if report.status != Status::Limit || left == 0 {
                    assert!(stops > 0 || !is_cut, "seed {seed}");
                    return (report, labels);
                }
                stops += 1;
            }
        };
        let (whole, cut) = (solve(false), solve(true));
        if matches!(seed % 6, 1 | 2) {
            // Short of memory, `auto` may take other steps.
            assert!(cut.0.bound <= whole.0.objective && whole.0.bound <= cut.0.objective, "seed {seed}");
        } else {
            assert_eq!(whole, cut, "seed {seed}");
        }
    }
}

#[test]
fn the_bound_holds_wherever_the_callback_stops() {
    let mut memory = Vec::new();
    for seed in 0..400 {
        let random = &mut Random(seed);
        let problem = Problem::frustrated(random);
        let (optimum, mut labels) = (problem.optimum(), vec![0; problem.costs.len()]);
        let method = random.pick(&[Method::AUTO, Method::AUTO, Method::MPLP.tightened()]);
        let mut graph = problem.build::<f64>(&mut memory, false, random.pick(&[0, 1 << 13, 1 << 17]));
        let has_ended = (0..100_000).any(|_| {
            let mut polls = 6 + random.below(3);
            let mut stop = |_: &Report| {
                polls = polls.saturating_sub(1);
                polls == 0
            };
            let report = graph.solve(method, Budget::new().stop(&mut stop), &mut labels).unwrap();
            problem.check(optimum, 1e-6, &report, &labels);
            report.status != Status::Limit
        });
        assert!(has_ended, "seed {seed}");
    }
}

#[test]
fn a_stop_finds_a_labelling_about_as_good_as_an_iteration_limit() {
    const SIDE: usize = 48;
    let lattice = Lattice::new(SIDE, SIDE, 1, 8).unwrap();
    let spec = Spec::new_lean(SIDE * SIDE, 2).edges(lattice.edge_count());
    // Weak evidence of a disc under strong smoothing takes many iterations to emerge.
    let mut random = Random(3);
    let mut cost = |cell: usize| {
        let is_inside = ((cell % SIDE) as f32 - 20.0).hypot((cell / SIDE) as f32 - 26.0) < 17.0;
        [random.unit() as f32 + if is_inside { 0.6 } else { 0.0 }, random.unit() as f32 + 0.25]
    };
    let costs: Vec<f32> = (0..SIDE * SIDE).flat_map(&mut cost).collect();
    let solve = |budget: Budget| {
        let mut memory = vec![0; Graph::<f32>::bytes(&spec).unwrap()];
        let mut graph = Graph::new(&spec, &mut memory).unwrap();
        graph.add_variables(SIDE * SIDE, 2, &costs).unwrap();
        graph.add_lattice(0, lattice, Potential::potts(), [1.1; 3]).unwrap();
        graph.solve(Method::TRWS, budget.gap(0.0), &mut vec![0; SIDE * SIDE]).unwrap().objective
    };
    let first = solve(Budget::new().iterations(1));
    for iterations in [15, 30, 60] {
        let limited = solve(Budget::new().iterations(iterations));
        let stopped = solve(Budget::new().stop(&mut |progress| progress.iterations >= iterations));
        assert!(
            stopped <= 1.01 * limited && limited < 0.99 * first,
            "{iterations}: {first} {limited} {stopped}"
        );
    }
}
