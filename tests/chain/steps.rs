//! Banded and sparse tables, and tables and labels that change at each step, whole and streamed.

use cutplane::chain::{self, Layout, Spec, Stream};
use cutplane::{Real, Status};

use crate::problem::{UNIT, integer, stream_labels, wild};
use crate::random::Random;
use crate::trellis::{Kind, Trellis, narrow};

pub fn stream<T: Real>(trellis: &Trellis, lag: usize) -> Vec<u16> {
    trellis.with::<T, _>(|spec, _| {
        stream_labels(spec, lag, trellis.frames(), |stream, frame| {
            let (costs, table) = (narrow(&trellis.costs[frame]), &trellis.tables[frame]);
            match spec.per_step {
                true => stream.push_step(&costs, &narrow(&table.stored), trellis.layout(&table.pairs)),
                false => stream.push(&costs),
            }
        })
    })
}

fn first_unreachable<T: Real>(trellis: &Trellis) -> Option<usize> {
    trellis.with::<T, _>(|spec, costs| chain::first_unreachable(spec, costs, &mut [0xff; 1000]).unwrap())
}

#[test]
fn labels_ties_and_breaks_match_brute_force() {
    let (mut random, mut infeasible) = (Random(11), 0);
    for _ in 0..2000 {
        let (size, forbidden) = ([1 + random.below(4), random.below(6)], random.pick(&[0.0, 0.1, 0.3]));
        let trellis = Trellis::random(&mut random, size, forbidden, integer);
        let broke = (0..size[1]).find(|frame| trellis.prefix(frame + 1).paths().is_empty());
        assert_eq!([first_unreachable::<f32>(&trellis), first_unreachable::<f64>(&trellis)], [broke; 2]);
        let (optimum, expected) = trellis.prefix(broke.unwrap_or(size[1])).paths().swap_remove(0);
        assert_eq!(stream::<f32>(&trellis, 6), expected, "{trellis:?}");
        infeasible += usize::from(broke.is_some());
        for (path, report) in [trellis.decode::<f32>(), trellis.decode::<f64>()] {
            if broke.is_some() {
                assert_eq!((path, report.status), (vec![0; size[1]], Status::Infeasible));
            } else {
                assert_eq!((&path, report.objective), (&expected, optimum as f64 * UNIT), "{trellis:?}");
                // If every term is 0, the tolerance is too.
                assert!(
                    report.status == Status::Optimal || (optimum == 0 && report.bound > -1e-5),
                    "{report:?}"
                );
            }
        }
    }
    assert!((200..1200).contains(&infeasible), "{infeasible}");
}

#[test]
fn every_width_finds_the_optimum() {
    let (mut random, mut feasible) = (Random(12), 0);
    for labels in (1..=300).map(|round| 1 + round % 75) {
        let trellis = Trellis::random(&mut random, [labels, 8], 0.02, integer);
        let optimum = trellis.least_costs(1).pop();
        feasible += usize::from(optimum.is_some());
        for (path, report) in [trellis.decode::<f32>(), trellis.decode::<f64>()] {
            assert_eq!(report.status, if optimum.is_some() { Status::Optimal } else { Status::Infeasible });
            if optimum.is_some() {
                assert_eq!(trellis.cost_of(&path), optimum);
                assert_eq!([stream::<f32>(&trellis, 8), stream::<f64>(&trellis, 8)], [&*path; 2]);
            }
        }
    }
    assert!(feasible > 200, "{feasible}");
}

#[test]
fn bounds_hold_under_rounding() {
    // Near ties, at sizes where a float's last bits decide.
    let close = |random: &mut Random| {
        f64::from((random.pick(&[0.3, 1.0, 700.0]) * (1.0 + 3e-7 * random.unit())) as f32)
    };
    let (mut random, mut missed) = (Random(13), 0);
    for round in 0..3000 {
        let size = [1 + random.below(6), 1 + random.below(30)];
        let trellis = Trellis::random(&mut random, size, 0.02, if round % 2 == 0 { wild } else { close });
        let Some(optimum) = trellis.least_costs(1).pop() else { continue };
        for ((path, report), gap) in [(trellis.decode::<f32>(), 1e-3), (trellis.decode::<f64>(), 1e-6)] {
            let cost = trellis.cost_of(&path).unwrap();
            missed += usize::from(cost > optimum);
            assert!((report.bound / UNIT).ceil() as i128 <= optimum, "{report:?} {trellis:?}");
            assert!(cost <= (report.objective / UNIT).floor() as i128, "{report:?} {trellis:?}");
            assert!(report.status == Status::Stalled || report.gap < 10.0 * gap, "{report:?}");
        }
    }
    assert!(missed > 100, "{missed}");
}

#[test]
fn a_short_lag_never_gives_a_forbidden_transition() {
    let (mut random, mut jumps) = (Random(14), 0);
    for _ in 0..4000 {
        let (size, lag) = ([2 + random.below(2), 3 + random.below(3)], random.below(3));
        let forbidden = random.pick(&[0.0, 0.2]);
        let trellis = Trellis::random(&mut random, size, forbidden, integer);
        let path = stream::<f32>(&trellis, lag);
        assert_eq!(path, stream::<f64>(&trellis, lag));
        assert!(trellis.cost_of(&path).is_some(), "{path:?} {trellis:?}");

        let best =
            |frame: usize| Some(trellis.prefix(size[1].min(frame + lag + 1)).paths().first()?.1[frame]);
        let plain: Option<Vec<u16>> = (0..size[1]).map(best).collect();
        let knows = !trellis.per_step || lag == 0 || (trellis.kind == Kind::Dense && forbidden == 0.0);
        if let Some(plain) = plain.filter(|plain| knows && trellis.cost_of(plain).is_some()) {
            assert_eq!(path, plain, "{lag} {trellis:?}");
            jumps += usize::from(trellis.per_step && lag > 0 && path != trellis.paths()[0].1);
        }
    }
    assert!(jumps > 10, "{jumps}");
}

#[test]
fn a_frame_with_no_candidates_is_unreachable() {
    let band = Layout::Banded { below: 0, above: 0 };
    for (layout, transitions) in [(Layout::Dense, &[][..]), (band, &[0f32; 2]), (Layout::Sparse(&[]), &[])] {
        let spec = Spec::per_step(2, transitions).layout(layout).candidates(&[2, 0, 1]).entries(&[0, 0]);
        assert_eq!(chain::first_unreachable(&spec, &[0.0; 3], &mut [0; 400]), Ok(Some(1)));
        assert_eq!(
            chain::probabilities(&spec, &[0.0; 3], &mut [0.0; 3], &mut [0; 400]),
            Ok(f64::NEG_INFINITY)
        );
    }
}

/// One label of each frame lies on a planted path, on which every term is the cheapest of its kind by a
/// small margin. The offsets add up to 2e9, where a float has no digit left for that margin.
#[test]
fn a_million_frames_follow_a_planted_path() {
    const LAG: usize = 5;
    let spec = Spec::<f32>::per_step(6, &[]);
    let mut memory = [0; Stream::max_bytes(&Spec::<f32>::per_step(6, &[]), LAG)];
    let mut stream = Stream::new(&spec, LAG, &mut memory).unwrap();
    let (mut random, mut planted, mut rows) = (Random(15), vec![0], 0);
    let noise: Vec<_> = (0..1000).map(|_| 1000.01 + random.unit() as f32).collect();
    for frame in 0..1_000_000 {
        let (columns, mut costs, mut table) = (1 + random.below(6), [0.0; 6], [0.0; 36]);
        let label = random.below(columns);
        costs.copy_from_slice(&noise[random.below(900)..][..6]);
        table.copy_from_slice(&noise[random.below(900)..][..36]);
        table[random.below(36)] = f32::INFINITY;
        (costs[label], table[planted[frame] * columns + label]) = (1000.0, 1000.0);
        let found = stream.push_step(&costs[..columns], &table[..rows * columns], Layout::Dense).unwrap();
        planted.push(label);
        assert_eq!(found.map(usize::from), frame.checked_sub(LAG).map(|frame| planted[frame + 1]));
        rows = columns;
    }
}
