//! Probabilities against brute force.

use cutplane::assign::Options;
use cutplane::{Real, Status};

use crate::instance::{INFINITY, Instance, LAYOUTS, Layout};
use crate::random::Random;

fn exact<T: Real>(tolerance: f64) {
    for seed in 0..1000 {
        let random = &mut Random(seed);
        let (short, long) =
            if random.chance(0.7) { (random.below(6), random.below(6)) } else { (2, random.below(10)) };
        let (rows, columns) = if random.chance(0.5) { (short, long) } else { (long, short) };
        let penalty = random.pick(&[INFINITY, INFINITY, 1e6]);
        let instance = Instance::random::<T>(random, rows, columns, penalty);
        let (outcome, found, exact) = instance.probabilities::<T>(random.pick(&LAYOUTS), Options::new());
        assert_eq!(
            outcome.status,
            if instance.all().is_empty() { Status::Infeasible } else { Status::Optimal }
        );
        assert!(found.distance(&instance.true_probabilities()) < tolerance, "seed {seed}: {instance:?}");
        assert!(exact.iter().all(|&is_exact| is_exact));
    }
}

#[test]
fn small_clusters_are_exact() {
    exact::<f32>(1e-4);
    exact::<f64>(1e-8);
}

#[test]
fn propagation_is_exact_with_no_cycle() {
    for seed in 0..300 {
        let random = &mut Random(seed);
        let mut instance = Instance::random::<f32>(random, 4, 5, INFINITY);
        for (row, costs) in instance.costs.iter_mut().enumerate() {
            (0..5)
                .filter(|column| ![row, row + 1].contains(column))
                .for_each(|column| costs[column] = INFINITY);
        }
        let (outcome, found, _) =
            instance.probabilities::<f32>(random.pick(&LAYOUTS), Options::new().exact(0));
        assert_ne!(outcome.status, Status::Limit, "seed {seed}");
        assert!(found.distance(&instance.true_probabilities()) < 1e-4, "seed {seed}: {instance:?}");
    }
}

/// Tracks and their detections, scattered over a square.
fn crowd(random: &mut Random, count: usize, side: f64) -> Instance {
    let tracks: Vec<_> = (0..count).map(|_| [side * random.unit(), side * random.unit()]).collect();
    let seen: Vec<_> =
        tracks.iter().map(|track| track.map(|place| place + 2.0 * random.unit() - 1.0)).collect();
    let cost = |a: &[f64; 2], b: &[f64; 2]| ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)) / 2.0;
    let costs =
        tracks.iter().map(|track| seen.iter().map(|detection| cost(track, detection)).collect()).collect();
    Instance { costs, misses: vec![2.0; count], births: vec![1.0; count] }
}

#[test]
fn propagation_is_near_on_a_crowd_and_says_what_it_did() {
    for seed in 0..10 {
        let mut instance = crowd(&mut Random(seed), 13, 6.0);
        // The last track has a detection to itself.
        for other in 0..12 {
            (instance.costs[12][other], instance.costs[other][12]) = (INFINITY, INFINITY);
        }
        let (outcome, truth, _) = instance.probabilities::<f64>(Layout::Dense, Options::new().exact(12));
        assert_eq!((outcome.status, outcome.iterations), (Status::Optimal, 0));
        let (outcome, found, exact) = instance.probabilities::<f32>(Layout::Sparse, Options::new());
        assert_eq!((outcome.status, exact), (Status::Converged, [vec![false; 12], vec![true]].concat()));
        assert!((1e-4..0.2).contains(&found.distance(&truth)), "{}", found.distance(&truth));
        for column in 0..13 {
            let total =
                found.pairs.iter().map(|pairs| pairs[column]).sum::<f64>() + found.unpaired[13 + column];
            assert!((total - 1.0).abs() < 1e-4);
        }
        let (outcome, ..) = instance.probabilities::<f32>(Layout::Sparse, Options::new().iterations(2));
        assert_eq!((outcome.status, outcome.iterations), (Status::Limit, 2));
    }
}

#[test]
fn a_few_tracks_among_many_detections_are_exact() {
    for columns in [63, 64, 65, 300] {
        let instance = Instance {
            costs: vec![vec![1.0; columns]; 3],
            misses: vec![INFINITY; 3],
            births: vec![0.0; columns],
        };
        let (outcome, found, _) = instance.probabilities::<f32>(Layout::Dense, Options::new());
        assert_eq!(outcome.status, Status::Optimal);
        assert!(
            found.pairs.concat().iter().all(|probability| (probability * columns as f64 - 1.0).abs() < 1e-4)
        );
    }
}
