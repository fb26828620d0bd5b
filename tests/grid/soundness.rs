//! Reports against brute force and dynamic programming.

use cutplane::grid::{CostType, FREE, MASKED, MessageWidth, Smoothness, Spec};
use cutplane::{Budget, Report, Status};
use proptest::prelude::*;

use crate::problem::Problem;
use crate::random::{Random, cases};

const SMALL: [[usize; 3]; 9] =
    [[1, 1, 5], [3, 2, 1], [2, 1, 9], [1, 6, 3], [6, 1, 3], [2, 2, 5], [3, 2, 3], [2, 3, 4], [3, 3, 2]];

pub fn check_brackets(report: &Report, (low, high): (f64, f64), problem: &Problem) {
    assert!(report.bound <= high && low <= report.objective, "{low} {high} {report:?} {problem:?}");
    assert!(report.status != Status::Infeasible || low == f64::INFINITY, "{problem:?}");
    if report.status == Status::Optimal {
        assert!(report.objective.is_finite() && report.gap <= 1e-3, "{report:?} {problem:?}");
    }
}

pub fn strict() -> Budget<'static> {
    Budget::new().absolute_gap(0.0)
}

/// The optimum of a single row or column with no other feature.
fn chain_optimum(problem: &Problem) -> f64 {
    let mut cells = problem.costs.chunks(problem.spec.labels);
    let mut best: Vec<f64> = cells.next().unwrap().iter().map(|&cost| cost.into()).collect();
    for costs in cells {
        let arrive =
            |b: u16| (0..).zip(&best).map(|(a, sum)| sum + problem.pair(a, b)).fold(f64::INFINITY, f64::min);
        best = (0..).zip(costs).map(|(b, &cost)| f64::from(cost) + arrive(b)).collect();
    }
    best.into_iter().fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(cases(1500))]

    #[test]
    fn every_stop_brackets_the_optimum(seed: u64, extreme: bool) {
        let mut random = Random(seed);
        let size = random.pick(&SMALL);
        let problem = Problem::random(&mut random, size, extreme);
        let optimum = problem.optimum();
        problem.with_grid(|grid| {
            for work in [0, random.below(600), random.below(3000), 40_000] {
                check_brackets(&problem.resume(grid, strict().work(work as u64)).0, optimum, &problem);
            }
        });
    }
}

proptest! {
    #![proptest_config(cases(150))]

    /// Masking all but a patch that lies across a seam lets brute force check the seam.
    #[test]
    fn a_patch_across_a_seam_brackets_its_optimum(seed: u64) {
        let mut random = Random(seed);
        let mut problem = Problem::random(&mut random, [20, 34, 3], false);
        let (left, top) = (random.below(19), random.pick(&[14, 15, 30, 31]));
        for (index, cell) in problem.cells.iter_mut().enumerate() {
            let inside = (left..left + 2).contains(&(index % 20)) && (top..top + 3).contains(&(index / 20));
            *cell = if inside { FREE } else { MASKED };
        }
        check_brackets(&problem.solve(strict().iterations(6)).0, problem.optimum(), &problem);
    }

    /// Two-label Potts and convex pairs have no LP gap, so a wrong message would show as a gap here.
    #[test]
    fn tight_relaxations_are_proved(seed: u64) {
        let mut random = Random(seed);
        let size = [1 + random.below(24), 1 + random.below(40), 2 + random.below(4)];
        let mut problem = Problem::random(&mut random, size, false);
        problem.table = None;
        problem.spec.smoothness = Smoothness::Linear { truncate: f64::INFINITY };
        problem.spec.weight = problem.spec.weight.abs() / 4.0;
        let (report, _) = problem.solve(Budget::new().gap(0.02));
        prop_assert_eq!(report.status, Status::Optimal, "{:?}", report);
    }

    #[test]
    fn chains_are_solved_in_one_iteration(seed: u64) {
        let mut random = Random(seed);
        let (length, labels) = (2 + random.below(20), random.pick(&[2, 7, 30, 100]));
        let truncate = random.pick(&[1.0, 2.0, 5.0, 70.0, f64::INFINITY]);
        let smoothness = random.pick(&[Smoothness::Linear { truncate }, Smoothness::Quadratic { truncate }]);
        let (width, height) = random.pick(&[(length, 1), (1, length)]);
        let spec = Spec::new(width, height, labels, CostType::U16).smooth(smoothness, random.pick(&[1.0, 3.0, 40.0, -2.0]));
        let range = random.pick(&[50, 60_000]);
        let mut problem = Problem::plain(spec, (0..length * labels).map(|_| random.below(range) as f32).collect());
        if random.chance(0.2) {
            problem.table = Some((0..labels * labels).map(|_| random.below(40) as f32 - 9.0).collect());
        }
        problem.spec.force_trws = true;
        let (report, _) = problem.solve(strict().gap(0.0).iterations(1));
        let optimum = chain_optimum(&problem);
        prop_assert_eq!((report.status, report.objective, report.bound), (Status::Optimal, optimum, optimum));
    }
}

#[test]
fn the_most_labels_work_with_every_smoothness() {
    let mut random = Random(5);
    let truncate = f64::INFINITY;
    for (smoothness, labels) in [
        (Smoothness::Potts, 4096),
        (Smoothness::Linear { truncate }, 1024),
        (Smoothness::Quadratic { truncate }, 1024),
    ] {
        let spec = Spec::new(3, 1, labels, CostType::U16).smooth(smoothness, 200.0);
        let problem = Problem::plain(spec, (0..3 * labels).map(|_| random.below(65536) as f32).collect());
        let (report, _) = problem.solve(strict().gap(0.0));
        assert_eq!((report.status, report.objective), (Status::Optimal, chain_optimum(&problem)));
    }
}

/// Tests run with overflow checks, and these costs push every term to the end of its range.
#[test]
fn the_largest_weight_of_each_width_does_not_overflow() {
    let mut random = Random(9);
    for (width, range) in [(MessageWidth::I16, 511.875), (MessageWidth::I32, 33_554_431.125)] {
        for (smoothness, shape) in [
            (Smoothness::Potts, 1.0),
            (Smoothness::Potts, -1.0),
            (Smoothness::Linear { truncate: 3.0 }, 3.0),
            (Smoothness::Quadratic { truncate: 3.0 }, 9.0),
        ] {
            for [columns, rows] in [[19, 18], [9, 1], [1, 9]] {
                let mut spec = Spec::new(columns, rows, 4, CostType::U16)
                    .smooth(smoothness, range / shape)
                    .messages(width);
                spec.max_cost_forbids = true;
                let cost = |index: usize| {
                    if index % 4 == index / 4 % 3 { 0.0 } else { random.pick(&[0.0, 65534.0, f32::INFINITY]) }
                };
                let problem = Problem::plain(spec, (0..columns * rows * 4).map(cost).collect());
                problem.with_grid(|grid| {
                    assert_eq!(grid.message_width(), width);
                    assert!(problem.resume(grid, strict().iterations(8)).0.objective.is_finite());
                });
            }
        }
    }
}

#[test]
fn a_loose_relaxation_is_not_called_optimal() {
    // Three of the four edges can agree with the table's wish, but the LP satisfies all four.
    let mut problem = Problem::plain(Spec::new(2, 2, 4, CostType::U8), vec![f32::INFINITY; 16]);
    problem.spec.max_cost_forbids = true;
    for (cell, labels) in [[0, 1], [2, 3], [0, 1], [0, 1]].into_iter().enumerate() {
        labels.into_iter().for_each(|label| problem.costs[cell * 4 + label] = 1.0);
    }
    let mut table = vec![10.0; 16];
    [(0, 0), (1, 1), (0, 2), (1, 3), (2, 1), (3, 0)].into_iter().for_each(|(a, b)| table[a * 4 + b] = 0.0);
    problem.table = Some(table);
    let (report, _) = problem.solve(Budget::new());
    assert_eq!((report.status, report.objective, report.bound), (Status::Converged, 14.0, 4.0));
}
