//! Small problems with known answers.

use cutplane::assign::{self, Options, Problem};
use cutplane::{Real, Status};

use crate::instance::{INFINITY, Instance, LAYOUTS, Layout};
use crate::random::Random;

#[test]
fn probabilities_are_not_the_relaxations_marginals() {
    let instance = Instance::new(&[[1.0, 1.1], [1.1, 1.0]], 5.0, 0.0);
    let (_, found, _) = instance.probabilities::<f64>(Layout::Dense, Options::new());
    let first = [found.unpaired[0], found.pairs[0][0], found.pairs[0][1]];
    assert_eq!(first.map(|probability| (1000.0 * probability).round()), [19.0, 539.0, 442.0]);
}

#[test]
fn by_default_the_shorter_side_is_assigned_in_full() {
    let (costs, memory) = ([4.0, 1.0, 3.0, 2.0, 0.5, 9.0], &mut [0; assign::max_bytes::<f64>(3, 3)]);
    let mut solve = |problem: Problem<f64>| {
        let mut assignment = [7; 3];
        (problem.solve(&mut assignment, &mut [], memory).unwrap().objective, assignment)
    };
    assert_eq!(solve(Problem::dense(2, 3, &costs)), (3.0, [1, 0, 7]));
    assert_eq!(solve(Problem::dense(3, 2, &costs)), (1.5, [1, -1, 0]));
    assert_eq!(solve(Problem::dense(3, 2, &costs).misses(0.75)), (2.0, [-1, -1, 0]));
    assert_eq!(solve(Problem::dense(2, 3, &costs).births(1.0)), (2.5, [-1, 1, 7]));
    assert_eq!(solve(Problem::dense(2, 0, &[]).misses(2.0)), (4.0, [-1, -1, 7]));
    assert_eq!(solve(Problem::dense(0, 2, &[]).births(3.0)), (6.0, [7; 3]));
}

fn penalties<T: Real>() {
    for (penalty, layout) in
        [1e6, 1e9, 1e18, 1e29].into_iter().flat_map(|penalty| LAYOUTS.map(|layout| (penalty, layout)))
    {
        let penalty = T::narrow(penalty).into();
        for (miss, birth) in [(penalty, 0.0), (0.0, penalty), (penalty, penalty)] {
            // Three tracks want two detections. The other detections are in no gate.
            let mut costs = [[INFINITY; 9]; 3];
            for (row, pairs) in costs.iter_mut().zip([[5.0, 4.0], [1.0, 1.25], [2.0, 3.0]]) {
                row[..2].copy_from_slice(&pairs);
            }
            let instance = Instance::new(&costs, miss, birth);
            assert_eq!(instance.solve::<T>(layout).1, [-1, 1, 0], "{penalty} {miss} {birth}");
            let (_, found, _) = instance.probabilities::<T>(layout, Options::new());
            assert!(found.distance(&Instance::new(&costs, 50.0, 0.0).true_probabilities()) < 1e-5);
            if penalty < 1e10 {
                let best: Vec<_> =
                    instance.best::<T>(layout, 3).into_iter().map(|(_, assignment)| assignment).collect();
                assert_eq!(best, [[-1, 1, 0], [-1, 0, 1], [1, 0, -1]]);
            }
        }
    }
}

#[test]
fn a_huge_penalty_does_not_hide_the_small_costs() {
    penalties::<f32>();
    penalties::<f64>();
}

#[test]
fn a_large_problem_in_single_precision_is_proved() {
    let random = &mut Random(1);
    let costs = (0..500).map(|_| (0..500).map(|_| f64::from(random.unit() as f32)).collect()).collect();
    let instance = Instance { costs, misses: vec![INFINITY; 500], births: vec![INFINITY; 500] };
    let (report, _) = instance.solve::<f32>(Layout::Dense);
    assert!(report.status == Status::Optimal && report.gap < 1e-6, "{report:?}");
}

#[test]
fn ties_do_not_lengthen_the_searches() {
    for layout in LAYOUTS {
        let (report, _) = Instance::new(&[[1.0; 100]; 100], INFINITY, 0.0).solve::<f64>(layout);
        assert!(report.objective == 100.0 && report.work <= 3 * 100 * 100, "{report:?}");
    }
}
