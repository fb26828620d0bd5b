//! The default tolerance: what constants, units and the order of the variables must not change.

use cutplane::graph::{Graph, Lattice, Method, Potential, Spec};
use cutplane::{Budget, Real, Report, Status};

use crate::problem::{Factor, Kind, Problem, Style, distinct};
use crate::random::Random;

fn dense(scope: &[u32], costs: &[f64]) -> Factor {
    Factor { scope: scope.into(), kind: Kind::Dense(costs.into()), weight: 1.0 }
}

fn binary(count: usize, factors: Vec<Factor>) -> Problem {
    Problem { costs: vec![vec![0.0; 2]; count], ids: vec![vec![0, 1]; count], factors, ..Problem::default() }
}

fn solve<T: Real>(problem: &Problem, method: Method<T>, spare: usize) -> (Report, Vec<u16>) {
    let mut labels = vec![0; problem.costs.len()];
    (
        problem.build::<T>(&mut Vec::new(), false, spare).solve(method, Budget::new(), &mut labels).unwrap(),
        labels,
    )
}

fn unpaid_costs_hide_nothing<T: Real>(huge: f64) {
    for unit in [1.0, 0.125] {
        let scaled = |costs: [f64; 4]| costs.map(|cost| cost * unit);
        let mut problem = binary(
            4,
            vec![
                dense(&[0, 1], &scaled([2.0, -1.0, -4.0, 9.0])),
                dense(&[1, 2], &scaled([-1.0, 6.0, 5.0, -4.0])),
                dense(&[0, 2], &scaled([2.0, 8.0, 6.0, 7.0])),
                dense(&[3, 0], &[0.0, 0.0, 2.0 * huge, 2.0 * huge]),
            ],
        );
        problem.costs[3][1] = -huge;
        assert_eq!(problem.optimum(), unit);
        for (method, spare) in
            [(Method::<T>::AUTO, 1 << 16), (Method::AUTO, 0), (Method::TRWS, 0), (Method::ADLP, 1 << 16)]
        {
            let (report, _) = solve(&problem, method, spare);
            assert!(report.objective == unit || report.status != Status::Optimal, "{huge} {report:?}");
        }
        assert_eq!(solve::<T>(&problem, Method::AUTO, 1 << 16).0.objective, unit);
    }
}

#[test]
fn huge_costs_that_no_good_labelling_pays_do_not_loosen_the_tolerance() {
    unpaid_costs_hide_nothing::<f32>(1e7);
    unpaid_costs_hide_nothing::<f64>(1e12);
}

/// Tables on all pairs of 7 variables, of integers under `range`, times `unit`.
fn clique(random: &mut Random, range: usize, unit: f64) -> Problem {
    let mut draw = |count: usize| (0..count).map(|_| random.below(range) as f64 * unit).collect::<Vec<_>>();
    let pairs = (0..7).flat_map(|second| (0..second).map(move |first| [first, second]));
    let mut problem = binary(7, pairs.map(|scope| dense(&scope, &draw(4))).collect());
    problem.costs.fill_with(|| draw(2));
    problem
}

#[test]
fn integer_costs_are_solved_exactly() {
    for seed in 0..100 {
        // Every labelling pays a large sum that is in no term's least cost.
        let mut problem = clique(&mut Random(seed), 10, 1.0);
        problem
            .factors
            .extend([dense(&[0, 1], &[0.0, 1e5, 1e5, 0.0]), dense(&[0, 1], &[1e5, 0.0, 0.0, 1e5])]);
        let narrow = solve::<f32>(&problem, Method::AUTO, 1 << 16).0;
        problem.factors.push(dense(&[], &[1e9]));
        let (wide, optimum) = (solve::<f64>(&problem, Method::AUTO, 1 << 16).0, problem.optimum());
        assert_eq!(
            (narrow.status, narrow.bound, narrow.objective),
            (Status::Optimal, optimum - 1e9, optimum - 1e9)
        );
        assert_eq!((wide.status, wide.bound, wide.objective), (Status::Optimal, optimum, optimum));
    }
}

/// Solves `changed`, whose variable `places[v]` is `v` of `problem`, and evaluates the answer in `problem`.
fn assert_same_quality<T: Real>(problem: &Problem, changed: &Problem, places: &[u32]) {
    let (report, labels) = solve::<T>(changed, Method::AUTO, 1 << 17);
    let labels: Vec<_> = places.iter().map(|&place| labels[place as usize]).collect();
    let (energy, optimum) = (problem.energy(&labels).0, problem.optimum());
    assert!(
        report.status == Status::Optimal && energy <= optimum * (1.0 + T::USUAL_GAP),
        "{energy} {optimum} {report:?}"
    );
}

#[test]
fn a_constant_a_unit_and_an_order_leave_the_quality_unchanged() {
    for seed in 0..60 {
        let random = &mut Random(seed);
        let problem = clique(random, 256, 1.0 / 256.0);
        let (unit, places) = (2f64.powi(random.pick(&[-24, 0, 30])), distinct(random, 7, 7));
        let mut change = |costs: &mut Vec<f64>| {
            let offset = random.pick(&[0.0, 1000.0, -30_000.0]);
            costs.iter_mut().for_each(|cost| *cost = (*cost + offset) * unit);
        };
        let mut changed = problem.clone();
        for (costs, &place) in problem.costs.iter().zip(&places) {
            changed.costs[place as usize].clone_from(costs);
            change(&mut changed.costs[place as usize]);
        }
        for Factor { scope, kind, .. } in &mut changed.factors {
            scope.iter_mut().for_each(|variable| *variable = places[*variable as usize]);
            let Kind::Dense(costs) = kind else { unreachable!() };
            change(costs);
        }
        changed.factors.rotate_left(seed as usize % 21);
        assert_same_quality::<f32>(&problem, &changed, &places);
        assert_same_quality::<f64>(&problem, &changed, &places);
    }
}

#[test]
fn passing_in_f32_proves_as_much_with_offsets_and_seeds() {
    let lattice = Lattice::new(20, 20, 1, 4).unwrap();
    let spec = Spec::new_lean(400, 2).edges(lattice.edge_count());
    let plain: Vec<f32> = Style::PLAIN
        .costs(&mut Random(1), 800)
        .iter()
        .map(|&cost| (cost as f32 * 64.0).round() / 256.0)
        .collect();
    let solve = |offset: f32, seed: [f32; 2]| {
        let mut costs: Vec<f32> = plain.iter().map(|cost| cost + offset).collect();
        costs.chunks_mut(2).step_by(37).for_each(|cell| cell.copy_from_slice(&seed));
        let (mut memory, mut labels) = (vec![0; Graph::<f32>::bytes(&spec).unwrap()], vec![0; 400]);
        let mut graph = Graph::new(&spec, &mut memory).unwrap();
        graph.add_variables(400, 2, &costs).unwrap();
        graph.add_lattice(0, lattice, Potential::potts(), [0.3; 3]).unwrap();
        let report = graph.solve(Method::TRWS, Budget::new(), &mut labels).unwrap();
        assert_eq!(report.status, Status::Optimal, "{offset} {seed:?}");
        let least: f64 = costs.chunks(2).map(|cell| f64::from(cell[0].min(cell[1]))).sum();
        report.objective - least
    };
    let expected = solve(0.0, [0.0, f32::INFINITY]);
    for found in [solve(1000.0, [0.0, 1e6]), solve(-30_000.0, [0.0, 1e6]), solve(0.0, [-1e6, 0.0])] {
        assert!((found - expected).abs() <= 1e-3 * expected, "{found} {expected}");
    }
}

#[test]
fn rows_that_cancel_do_not_loosen_the_tolerance() {
    let mut problem = binary(
        3,
        vec![
            dense(&[0, 1], &[-1e30, -1e30, 11.5, 17.5]),
            dense(&[0, 2], &[1e30, 1e30, 4.25, 3.0]),
            dense(&[1, 2], &[2.25, 3.75, 7.75, 3.25]),
        ],
    );
    (problem.costs[1], problem.costs[2]) = (vec![5.75, 2.0], vec![3.75, 8.5]);
    for method in [Method::<f64>::AUTO, Method::TRWS] {
        let (report, labels) = solve(&problem, method, 1 << 16);
        assert!(report.bound <= 11.75, "{report:?}");
        assert!(report.status != Status::Optimal || labels == [0, 0, 0], "{report:?}");
    }
}

#[test]
fn terms_that_are_all_huge_do_not_loosen_the_tolerance() {
    let huge = 2f64.powi(52);
    let pair = [1.0, 2.0, 6.0, 0.0].map(|cost| cost - 2.0 * huge);
    let mut problem = binary(2, vec![dense(&[0, 1], &pair)]);
    problem.costs = vec![vec![huge + 8.0, huge], vec![huge + 3.0, huge + 8.0]];
    for method in [Method::<f64>::AUTO, Method::TRWS] {
        let (report, labels) = solve(&problem, method, 1 << 16);
        assert!(report.bound <= 8.0, "{report:?}");
        assert!(report.status != Status::Optimal || labels == [1, 1], "{report:?}");
    }
}

#[test]
fn constants_that_cancel_do_not_loosen_the_tolerance() {
    for (seed, huge) in (0..60).zip([1e12, 1e14, 1e30].into_iter().cycle()) {
        let plain = clique(&mut Random(seed), 10, 1.0);
        let mut problem = plain.clone();
        for variable in 0..6 {
            problem.factors.push(dense(&[variable], &[if variable % 2 == 0 { huge } else { -huge }; 2]));
        }
        for method in [Method::<f64>::AUTO, Method::TRWS] {
            let (report, labels) = solve(&problem, method, 1 << 16);
            assert!(report.bound <= plain.optimum(), "{huge} {report:?}");
            assert!(
                report.status != Status::Optimal || plain.energy(&labels).0 == plain.optimum(),
                "{huge} {report:?}"
            );
        }
    }
}
