//! Two labels: which pairs take max-flow, and its answers against brute force and message passing.

use cutplane::grid::{CostType, FREE, Grid, MASKED, MessageWidth, Neighbours, Smoothness, Spec};
use cutplane::{Budget, Plane, Report, Status, Volume};
use proptest::prelude::*;

use crate::neighbours::{ALL, shape};
use crate::problem::Problem;
use crate::random::{Random, cases};
use crate::soundness::{check_brackets, strict};

fn is_submodular(problem: &Problem) -> bool {
    let equal = problem.pair(0, 0) + problem.pair(1, 1);
    equal.is_finite() && equal <= problem.pair(0, 1) + problem.pair(1, 0)
}

/// A random problem that takes max-flow.
fn submodular(random: &mut Random, size: [usize; 3], extreme: bool) -> Problem {
    loop {
        let shape = shape(random, size, 2);
        let problem = Problem::random_like(random, shape, extreme);
        if problem.with_grid(|grid| grid.uses_max_flow()) {
            return problem;
        }
    }
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn only_submodular_pairs_take_it(seed: u64) {
        let mut random = Random(seed);
        let mut problem = Problem::random(&mut random, [2, 2, 2], false);
        // A power of two keeps this test's own sums exact.
        problem.spec.weight = random.pick(&[-2.0, 0.0, 0.5, 4.0]);
        prop_assert_eq!(problem.with_grid(|grid| grid.uses_max_flow()), is_submodular(&problem), "{:?}", problem);
    }

    #[test]
    fn every_stop_brackets_the_optimum_and_the_end_closes_the_gap(seed: u64, extreme: bool) {
        let mut random = Random(seed);
        let size = random.pick(&[[2, 2, 2], [1, 3, 3], [3, 1, 3], [1, 1, 9], [2, 4, 1]]);
        let mut problem = submodular(&mut random, size, extreme);
        problem.spec.messages = random.pick(&[problem.spec.messages, Some(MessageWidth::I64)]);
        let optimum = problem.optimum();
        problem.with_grid(|grid| {
            let mut report = problem.resume(grid, strict().work(0)).0;
            while report.status == Status::Limit {
                check_brackets(&report, optimum, &problem);
                report = problem.resume(grid, strict().work(1 + random.below(40) as u64)).0;
            }
            check_brackets(&report, optimum, &problem);
            if !extreme && grid.message_width() == MessageWidth::I64 {
                let is_closed = report.objective - report.bound < 1e-5;
                assert!(is_closed || matches!(report.status, Status::Optimal | Status::Infeasible), "{report:?} {problem:?}");
            }
        });
    }
}

fn overlap(a: &Report, b: &Report) -> bool {
    a.bound <= b.objective && b.bound <= a.objective
}

proptest! {
    #![proptest_config(cases(60))]

    /// Changes come after whole solves and in the middle of them, and are both few and many.
    #[test]
    fn a_warm_start_ends_where_a_cold_one_does(seed: u64) {
        let mut random = Random(seed);
        let size = random.pick(&[[2, 9, 7], [1, 2, 140]]);
        let mut problem = submodular(&mut random, size, false);
        problem.spec.messages = Some(MessageWidth::I64);
        let exact = || strict().gap(1e-9);
        problem.clone().with_grid(|grid| {
            for _ in 0..8 {
                let work = random.pick(&[100, 3000, u64::MAX]);
                problem.resume(grid, exact().work(work));
                for _ in 0..random.pick(&[1, 3, 60]) {
                    let cell = random.below(problem.cells.len());
                    match (random.below(8), &mut problem.edge_weights) {
                        (0, Some(weights)) => weights[0][cell] = random.unit() as f32,
                        (1, _) => problem.cells[cell] = random.pick(&[FREE, MASKED]),
                        (2 | 3, _) => problem.cells[cell] = u16::from(problem.costs[2 * cell + 1].is_finite()),
                        _ if problem.cells[cell] == FREE => problem.costs.swap(2 * cell, 2 * cell + 1),
                        _ => {}
                    }
                }
                problem.load(grid).unwrap();
                if random.chance(0.6) {
                    let (warm, cold) = (problem.resume(grid, exact()).0, problem.solve(exact()).0);
                    assert!(overlap(&warm, &cold) && warm.status == cold.status, "{warm:?} {cold:?} {problem:?}");
                    assert!(warm.gap < 1e-6 || warm.status == Status::Infeasible, "{warm:?} {problem:?}");
                }
            }
        });
    }

    #[test]
    fn message_passing_agrees(seed: u64) {
        let mut random = Random(seed);
        let mut problem = submodular(&mut random, [3, 18, 6], false);
        let (by_flow, _) = problem.solve(strict());
        problem.spec.force_trws = true;
        prop_assert!(!problem.with_grid(|grid| grid.uses_max_flow()));
        prop_assert!(overlap(&by_flow, &problem.solve(strict().iterations(30)).0));
    }
}

#[test]
fn a_stop_within_the_gap_resumes_to_the_optimum() {
    let mut random = Random(2);
    let spec = Spec::new(30, 30, 2, CostType::U8).smooth(Smoothness::Potts, 20.0);
    let problem = Problem::plain(spec, (0..1800).map(|_| random.below(60) as f32).collect());
    let (best, labels) = problem.solve(strict().gap(0.0));
    problem.with_grid(|grid| {
        let mut stops = std::iter::repeat_with(|| problem.resume(grid, Budget::new().gap(0.5).work(100)).0);
        assert!(stops.find(|stop| stop.status == Status::Optimal).unwrap().objective > best.objective);
        assert_eq!(problem.resume(grid, Budget::new().gap(0.5)).1, labels);
    });
}

#[test]
fn ties_go_to_label_0() {
    // Any cut between the two ends is as good as another.
    let mut costs = vec![0.0; 2 * 6];
    (costs[0], costs[11]) = (9.0, 9.0);
    let (report, labels) = Problem::plain(Spec::new(6, 1, 2, CostType::U8), costs).solve(strict().gap(0.0));
    assert_eq!((report.status, report.objective, labels), (Status::Optimal, 1.0, vec![1, 0, 0, 0, 0, 0]));
}

#[test]
fn a_few_huge_weights_do_not_cost_the_others_their_precision() {
    let mut random = Random(4);
    let spec = Spec::new(4, 3, 2, CostType::F32).messages(MessageWidth::I32);
    let mut problem = Problem::plain(spec, (0..24).map(|_| random.unit() as f32).collect());
    problem.edge_weights = Some(vec![(0..12).map(|cell| if cell == 5 { 1e12 } else { 0.2 }).collect(); 2]);
    let (report, _) = problem.solve(Budget::new().gap(1e-4));
    check_brackets(&report, problem.optimum(), &problem);
    assert_eq!(report.status, Status::Optimal);
}

#[test]
fn a_small_change_takes_little_work() {
    let mut random = Random(7);
    let spec =
        Spec::new(60, 50, 2, CostType::U8).smooth(Smoothness::Potts, 9.0).neighbours(Neighbours::Eight);
    let mut problem = Problem::plain(
        spec,
        (0..6000).map(|index| (random.below(60) + 10 * ((index / 3000 + index) % 2)) as f32).collect(),
    );
    problem.clone().with_grid(|grid| {
        let (cold, labels) = problem.resume(grid, strict().gap(0.0));
        problem.cells[200] = 1 - labels[200];
        problem.load(grid).unwrap();
        let (warm, _) = problem.resume(grid, strict().gap(0.0));
        assert!(
            warm.status == Status::Optimal && warm.objective > cold.objective && 10 * warm.work < cold.work,
            "{cold:?} {warm:?}"
        );
    });
}

/// In forests that are never planted again, the last round takes 1.8 million units.
#[test]
fn many_strokes_do_not_slow_the_search() {
    let (mut random, side) = (Random(3), 64);
    let spec =
        Spec::new(side, side, 2, CostType::U8).smooth(Smoothness::Potts, 40.0).messages(MessageWidth::I32);
    let costs: Vec<u8> = (0..2 * side * side)
        .map(|index| (random.below(20) + 3 * ((index / 2048 + index) % 2)) as u8)
        .collect();
    let mut memory = vec![0; Grid::bytes(&spec).unwrap()];
    let mut grid = Grid::new(&spec, &mut memory).unwrap();
    grid.set_costs(Volume::packed(&costs)).unwrap();
    // The same ten strokes, one after another, come round again and again.
    let rounds = [(); 20].map(|()| {
        let strokes = (0..10).map(|stroke| {
            let mut cells = vec![FREE; side * side];
            cells[397 * stroke..][..12].fill(stroke as u16 % 2);
            grid.set_cells(Plane::packed(&cells)).unwrap();
            grid.solve(Budget::new(), None).unwrap().work
        });
        strokes.sum::<u64>()
    });
    assert!(rounds[19] < 1_000_000, "{rounds:?}");
}

#[test]
fn its_memory_is_as_the_manual_says() {
    for neighbours in ALL.into_iter().skip(1) {
        let mut spec = Spec::new(100, 100, 2, CostType::F32).neighbours(neighbours);
        spec.edge_weights = true;
        let count = neighbours as usize;
        assert_eq!(Grid::bytes(&spec).unwrap() / 10_000, 22 + 4 * count + 2 * count.div_ceil(8));
    }
}

/// A program may size its memory with `bytes`, and then name its types.
#[test]
fn the_size_also_suits_message_passing() {
    let spec = Spec::new(3, 2, 2, CostType::U8);
    let mut memory = vec![0; Grid::bytes(&spec).unwrap()];
    let mut grid = Grid::with_types::<u8, i16>(&spec, &mut memory).unwrap();
    grid.set_costs(Volume::packed(&[3u8; 12])).unwrap();
    assert_eq!(grid.solve(Budget::new(), Plane::packed_mut(&mut [0; 6])).unwrap().objective, 18.0);
}
