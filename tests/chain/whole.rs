//! Whole sequences.

use cutplane::Status;

use crate::problem::{Problem, assert_bracket, integer, wild};
use crate::random::Random;

const INFINITY: f64 = f64::INFINITY;

#[test]
fn labels_and_ties_match_brute_force() {
    let (mut random, mut infeasible) = (Random(1), 0);
    for _ in 0..1500 {
        let (size, forbidden) = ([1 + random.below(5), random.below(6)], random.pick(&[0.0, 0.2, 0.5]));
        let problem = Problem::random(&mut random, size, forbidden, integer);
        let best = problem.brute_force();
        infeasible += usize::from(best.is_none());
        for (path, report) in [problem.decode::<f32>(), problem.decode::<f64>()] {
            if let Some((optimum, expected)) = &best {
                assert_eq!((&path, report.status), (expected, Status::Optimal), "{report:?} {problem:?}");
                assert_bracket(&problem, &path, &report, *optimum);
            } else {
                assert_eq!(
                    (report.status, report.objective, report.bound),
                    (Status::Infeasible, INFINITY, INFINITY)
                );
                assert_eq!(path, vec![0; size[1]]);
            }
        }
    }
    assert!((100..1000).contains(&infeasible));
}

#[test]
fn every_width_of_block_finds_the_optimum() {
    let mut random = Random(2);
    for labels in (1..=50).chain([300]) {
        let problem = Problem::random(&mut random, [labels, 9], 0.0, |random| random.below(1000) as f64);
        for (path, report) in [problem.decode::<f32>(), problem.decode::<f64>()] {
            assert_eq!((problem.cost_of(&path), report.status), (problem.optimum(), Status::Optimal));
            assert_eq!(path, problem.stream::<f32>(9));
        }
    }
}

#[test]
fn bounds_hold_under_rounding() {
    let mut random = Random(3);
    for _ in 0..4000 {
        let size = [1 + random.below(6), 1 + random.below(30)];
        let problem = Problem::random(&mut random, size, 0.1, wild);
        for ((path, report), gap) in [(problem.decode::<f32>(), 1e-3), (problem.decode::<f64>(), 1e-6)] {
            let optimum = problem.optimum();
            assert_eq!(optimum.is_none(), report.status == Status::Infeasible);
            if let Some(optimum) = optimum {
                assert_bracket(&problem, &path, &report, optimum);
                assert!(report.status == Status::Stalled || report.gap < 10.0 * gap, "{report:?}");
            }
        }
    }
}

#[test]
fn a_long_chain_keeps_a_tight_bound_in_f32() {
    let problem =
        Problem::random(&mut Random(4), [3, 100_000], 0.0, |random| f64::from(random.unit() as f32 + 0.5));
    let (path, report) = problem.decode::<f32>();
    assert_bracket(&problem, &path, &report, problem.optimum().unwrap());
    assert!(report.status == Status::Optimal && report.gap < 1e-6, "{report:?}");
}

#[test]
fn huge_costs_take_no_precision_from_others() {
    for huge in [INFINITY, 1e20, 1e30] {
        let costs = vec![0.0, huge, 0.2, 0.1, huge, 0.0];
        let problem =
            Problem { labels: 2, transitions: vec![0.0, 1.0, 1.0, 0.0], start: vec![0.0; 2], costs };
        for (path, report) in [problem.decode::<f32>(), problem.decode::<f64>()] {
            assert_eq!((path, report.status), (vec![0, 1, 1], Status::Optimal));
            assert!(1.0999 < report.bound && report.bound <= 1.1 && (report.objective - 1.1).abs() < 1e-7);
        }
    }
}

#[test]
fn lost_digits_are_not_called_optimal() {
    // Label 0 leads by 1e9 and then ends, so the difference between the others is rounded away.
    let transitions = (0..9).map(|index| if index % 4 == 0 { 0.0 } else { INFINITY }).collect();
    let costs = vec![-1e9, 2.0, 1.0, INFINITY, 0.0, 0.0];
    let problem = Problem { labels: 3, transitions, start: vec![0.0; 3], costs };
    let (path, report) = problem.decode::<f32>();
    assert_bracket(&problem, &path, &report, problem.optimum().unwrap());
    assert_eq!(report.status, Status::Stalled);
    assert_eq!(problem.decode::<f64>().0, [2, 2]);
}

#[test]
fn a_constant_a_unit_and_an_order_leave_the_optimum_unchanged() {
    let mut random = Random(8);
    for _ in 0..100 {
        let problem = Problem::random(&mut random, [4, 50], 0.0, integer);
        let (unit, mut changed) = (2f64.powi(random.pick(&[-24, 0, 30])), problem.clone());
        // Each label takes the place of the one before it.
        changed.transitions.rotate_left(4);
        for (costs, offset) in
            [(&mut changed.costs, 1e6), (&mut changed.start, -1e6), (&mut changed.transitions, 1e3)]
        {
            costs.chunks_mut(4).for_each(|row| row.rotate_left(1));
            costs.iter_mut().for_each(|cost| *cost = (*cost + offset) * unit);
        }
        for (path, report) in [changed.decode::<f32>(), changed.decode::<f64>()] {
            let path: Vec<_> = path.iter().map(|label| (label + 1) % 4).collect();
            assert_eq!(
                (problem.cost_of(&path), report.status),
                (problem.optimum(), Status::Optimal),
                "{report:?}"
            );
        }
    }
}
