//! The same problem gives the same bits, however it is run.

use cutplane::{Budget, Instructions, Report, Status};
use proptest::prelude::*;

use crate::problem::Problem;
use crate::random::{Random, cases};

fn medium(random: &mut Random) -> Problem {
    let size = [1 + random.below(45), 1 + random.below(45), 1 + random.below(7)];
    let extreme = random.chance(0.3);
    Problem::random(random, size, extreme)
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn vector_code_equals_baseline_code(seed: u64) {
        let problem = medium(&mut Random(seed));
        let [fast, plain] = [Instructions::detect(), Instructions::BASELINE]
            .map(|instructions| problem.with_instructions(instructions).solve(Budget::new().iterations(5)));
        prop_assert_eq!(fast, plain);
    }

    #[test]
    fn pieces_equal_one_solve(seed: u64) {
        let mut random = Random(seed);
        let mut problem = medium(&mut random);
        problem.spec.force_trws = true;
        let whole = problem.solve(Budget::new().iterations(7));
        let pieces = problem.with_grid(|grid| loop {
            let done = grid.solve(Budget::new().work(0), None).unwrap().work;
            let work = (1 + random.below(whole.0.work as usize / 10 + 1) as u64).min(whole.0.work - done);
            let mut stop = |_: &Report| random.chance(0.3);
            let piece = problem.resume(grid, Budget::new().work(work).stop(&mut stop));
            if piece.0.work == whole.0.work {
                break piece;
            }
        });
        prop_assert_eq!(pieces, whole);
    }
}

#[cfg(feature = "std")]
proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn threads_equal_one_thread(seed: u64) {
        let mut random = Random(seed);
        let size = [150 + random.below(20), 200 + random.below(20), 48];
        let mut problem = Problem::random(&mut random, size, false);
        (problem.table, problem.spec.confidence, problem.spec.weight) = (None, true, problem.spec.weight.abs() + 1.0);
        problem.spec.smoothness = cutplane::grid::Smoothness::Linear { truncate: 3.0 };
        let run = |threads: usize, first_piece: u64| problem.with_grid(|grid| {
            let mut polls = 0;
            let mut stop = |_: &Report| { polls += 1; polls == 3 };
            problem.resume(grid, Budget::new().threads(threads).stop(&mut stop));
            problem.resume(grid, Budget::new().threads(threads).work(first_piece));
            let mut polls = 0;
            let answer = problem.resume(grid, Budget::new().gap(0.0).iterations(2).threads(threads).stop(&mut |_| { polls += 1; false }));
            let mut margins = vec![0.0; problem.cells.len()];
            grid.confidence(cutplane::Plane::packed_mut(&mut margins)).unwrap();
            ((answer, margins), polls)
        });
        let (one, polls) = run(1, 0);
        for (threads, first_piece) in [(2, 0), (5, 1_234_567)] {
            let (several, fewer_polls) = run(threads, first_piece);
            prop_assert!(one == several);
            // Threads poll once a strip, which shows that they ran.
            prop_assert!(fewer_polls < polls / 2);
        }
    }
}

#[test]
fn a_solve_stops_within_the_stated_work() {
    let mut random = Random(3);
    let spec = cutplane::grid::Spec::new(100, 40, 8, cutplane::grid::CostType::U8)
        .smooth(cutplane::grid::Smoothness::Potts, 30.0);
    let problem = Problem::plain(spec, (0..32_000).map(|_| random.below(60) as f32).collect());
    problem.with_grid(|grid| {
        let (report, _) = problem.resume(grid, Budget::new().work(1000));
        assert_eq!((report.status, report.work, report.iterations), (Status::Limit, 1024, 0));
        let mut last = report.work;
        let mut stop = |progress: &Report| {
            assert!(progress.work - last <= 8192);
            last = progress.work;
            last > 100_000
        };
        let (report, _) = problem.resume(grid, Budget::new().stop(&mut stop));
        assert_eq!((report.status, report.work), (Status::Limit, last));
    });
}
