//! Rows, threads, stops and filters.

use cutplane::stereo::{Outputs, Spec};
use cutplane::{Budget, Plane, Report, Status, Volume};
use proptest::prelude::*;

use crate::pair::{Found, Pair};
use crate::random::{Random, cases};

/// Unmatches the patches of at most `size` pixels and so many `rows`, by a plain flood.
fn without_speckles(mut disparities: Vec<f32>, width: usize, size: usize, rows: usize) -> Vec<f32> {
    let mut seen = vec![false; disparities.len()];
    for seed in 0..disparities.len() {
        if std::mem::replace(&mut seen[seed], true) {
            continue;
        }
        let (mut patch, mut done) = (vec![seed], 0);
        while let Some(&at) = patch.get(done) {
            let beside = [(at % width > 0).then(|| at - 1), (at % width + 1 < width).then_some(at + 1)];
            for next in beside.into_iter().chain([at.checked_sub(width), Some(at + width)]).flatten() {
                if disparities.get(next).is_some_and(|other| (other - disparities[at]).abs() <= 1.0)
                    && !seen[next]
                {
                    seen[next] = true;
                    patch.push(next);
                }
            }
            done += 1;
        }
        if patch.len() <= size && patch.iter().all(|at| at / width - seed / width < rows) {
            patch.into_iter().for_each(|at| disparities[at] = f32::INFINITY);
        }
    }
    disparities
}

proptest! {
    #![proptest_config(cases(80))]

    #[test]
    fn rows_equal_the_whole_frame_and_come_on_time(seed: u64, width in 8usize..40, height in 1usize..80) {
        let pair = Pair::random(&mut Random(seed), [width, height, 6]);
        let whole = pair.solve();
        pair.with_stereo(|stereo| {
            // A frame that is left unfinished leaves no trace.
            stereo.push(pair.images.each_ref().map(|image| Volume::packed(&image[width * (height - 1)..]))).unwrap();
            stereo.reset();
            let (mut disparities, mut labels, mut confidence) = (vec![], vec![], vec![]);
            let mut row = (vec![0.0; width], vec![0; width], vec![0.0; width]);
            for y in 0..height {
                stereo.push(pair.images.each_ref().map(|image| Volume::packed(&image[y * width..]))).unwrap();
                loop {
                    let outputs = Outputs::new().disparity(Plane::packed_mut(&mut row.0)).labels(Plane::packed_mut(&mut row.1));
                    let Some(done) = stereo.pop(outputs.confidence(Plane::packed_mut(&mut row.2))).unwrap() else { break };
                    assert_eq!((done * width, y), (labels.len(), (done + stereo.lag()).min(height - 1)));
                    disparities.extend(&row.0);
                    labels.extend(&row.1);
                    confidence.extend(&row.2);
                }
            }
            assert_eq!(Found { report: stereo.report(), disparities, labels, confidence }, whole);
        });
    }

    #[test]
    fn the_speckle_filter_equals_a_plain_flood(seed: u64, width in 8usize..60, height in 1usize..50, size in 1usize..120) {
        let mut pair = Pair::random(&mut Random(seed), [width, height, 8]);
        pair.spec.speckle_size = 0;
        let expected = without_speckles(pair.solve().disparities, width, size, pair.spec.window.min(height).clamp(12, 28));
        pair.spec.speckle_size = size;
        prop_assert_eq!(pair.solve().disparities, expected);
    }

    #[test]
    fn refining_its_own_labels_changes_nothing(seed: u64, width in 8usize..40, height in 1usize..50) {
        let pair = Pair::random(&mut Random(seed), [width, height, 7]);
        let own = pair.solve();
        let refined = pair.collect(|outputs| {
            pair.with_stereo(|stereo| stereo.refine(pair.volumes(), Plane::packed(&own.labels), outputs)).unwrap();
            own.report
        });
        prop_assert_eq!(refined, own);
    }
}

fn large(window: usize) -> Pair {
    let pair = Pair::random(&mut Random(window as u64), [200, 150, 110]);
    Pair { spec: Spec::new(200, 150, 110).window(window), ..pair }
}

#[test]
fn threads_give_the_same_bits() {
    for pair in [large(32), large(13)] {
        let alone = pair.solve();
        pair.with_stereo(|stereo| {
            for threads in [2, 3] {
                let budget = Budget::new().threads(threads);
                assert_eq!(
                    pair.collect(|outputs| stereo.solve(pair.volumes(), budget, outputs).unwrap()),
                    alone
                );
            }
        });
    }
}

#[test]
fn a_stop_leaves_finished_rows_and_a_valid_bound() {
    let pair = large(16);
    let whole = pair.solve();
    pair.with_stereo(|stereo| {
        for threads in [1, 2] {
            let mut stop = |progress: &Report| progress.work > whole.report.work / 3;
            for budget in [Budget::new().stop(&mut stop), Budget::new().work(whole.report.work / 3)] {
                let found = pair.collect(|outputs| {
                    stereo.solve(pair.volumes(), budget.threads(threads), outputs).unwrap()
                });
                if found.report.status != Status::Limit {
                    // The other thread had all that was left before this one was next asked.
                    assert!(threads > 1 && found == whole);
                    continue;
                }
                assert!(
                    found.report.objective.is_infinite()
                        && 0.0 < found.report.bound
                        && found.report.bound < whole.report.bound
                );
                let rows = found
                    .labels
                    .chunks(200)
                    .zip(whole.labels.chunks(200))
                    .take_while(|(a, b)| a == b)
                    .count();
                let (finished, rest) = found.disparities.split_at(200 * rows);
                assert!(
                    rows > 20
                        && finished == &whole.disparities[..200 * rows]
                        && rest.iter().all(|d| d.is_infinite())
                );
            }
        }
        assert_eq!(
            pair.collect(|outputs| stereo.solve(pair.volumes(), Budget::new(), outputs).unwrap()),
            whole
        );
    });
}
