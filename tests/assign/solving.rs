//! The cheapest assignment, and the k cheapest.

use std::collections::HashSet;

use cutplane::{Real, Status};

use crate::instance::{INFINITY, Instance, LAYOUTS};
use crate::random::Random;

/// Some are wide enough for vectors.
fn small<T: Real>(random: &mut Random, penalty: f64) -> Instance {
    let (rows, columns) = match random.below(4) {
        0 => (random.below(4), 8 + random.below(3)),
        1 => [(3, 3), (4, 4), (5, 5)][random.below(3)],
        _ => (random.below(6), random.below(6)),
    };
    Instance::random::<T>(random, rows, columns, penalty)
}

/// A share of the spread of the costs, and not of an offset or a penalty.
fn tolerance<T: Real>() -> f64 {
    if size_of::<T>() == 4 { 5e-3 } else { 1e-5 }
}

fn matches_brute_force<T: Real>() {
    let mut infeasible = 0;
    for seed in 0..1500 {
        let random = &mut Random(seed);
        let penalty = random.pick(&[INFINITY, INFINITY, 1e5, 1e9]);
        let (instance, k) = (small::<T>(random, penalty), random.pick(&[1, 2, 7, 40, 300]));
        let (all, layout) = (instance.all(), random.pick(&LAYOUTS));
        let (report, _) = instance.solve::<T>(layout);
        let optimum = all.first().map_or(INFINITY, |(cost, _)| *cost);
        infeasible += usize::from(report.status == Status::Infeasible);
        assert!(report.bound <= optimum + 1e-15 * optimum.abs(), "seed {seed}");
        assert!(
            report.objective <= optimum + tolerance::<T>(),
            "seed {seed}: {report:?} {optimum} {instance:?}"
        );

        let best = instance.best::<T>(layout, k);
        assert_eq!(best.len(), all.len().min(k), "seed {seed}");
        assert_eq!(best.iter().map(|(_, assignment)| assignment).collect::<HashSet<_>>().len(), best.len());
        assert!(best.is_sorted_by(|a, b| a.0 <= b.0));
        for ((objective, assignment), (cost, _)) in best.iter().zip(&all) {
            assert!((objective - instance.cost(assignment)).abs() <= 1e-11 + 1e-14 * objective.abs());
            assert!(
                (objective - cost).abs() <= tolerance::<T>(),
                "seed {seed}: {objective} {cost} {instance:?}"
            );
        }
    }
    assert!((100..700).contains(&infeasible), "{infeasible}");
}

#[test]
fn small_problems_match_brute_force() {
    matches_brute_force::<f32>();
    matches_brute_force::<f64>();
}

#[test]
fn larger_problems_are_proved_and_ranked_alike_in_every_layout() {
    for seed in 0..150 {
        let random = &mut Random(seed);
        let rows = 8 + random.below(40);
        let columns = if random.chance(0.4) { rows } else { 8 + random.below(40) };
        let penalty = random.pick(&[INFINITY, INFINITY, 1e9]);
        let instance = Instance::random::<f32>(random, rows, columns, penalty);
        let (optimum, best) =
            (instance.solve::<f64>(LAYOUTS[0]).0.objective, instance.best::<f64>(LAYOUTS[2], 12));
        for layout in [LAYOUTS[0], LAYOUTS[2]] {
            let (report, _) = instance.solve::<f32>(layout);
            assert!(
                report.bound <= optimum && report.objective <= optimum + tolerance::<f32>(),
                "seed {seed}"
            );
            let found = instance.best::<f32>(layout, 12);
            assert_eq!(found.len(), best.len());
            assert!(
                found.iter().zip(&best).all(|(a, b)| (a.0 - b.0).abs() <= tolerance::<f32>()),
                "seed {seed}"
            );
        }
    }
}
