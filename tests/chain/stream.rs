//! Streams.

use cutplane::chain::{Spec, Stream};

use crate::problem::{Problem, integer};
use crate::random::Random;

#[test]
fn labels_match_brute_force_until_that_would_be_forbidden() {
    let (mut random, mut repaired) = (Random(5), 0);
    for _ in 0..3000 {
        let (size, lag) = ([1 + random.below(3), 1 + random.below(6)], random.below(4));
        let forbidden = random.pick(&[0.0, 0.15, 0.3]);
        let problem = Problem::random(&mut random, size, forbidden, integer);
        let path = problem.stream::<f32>(lag);
        assert_eq!(path, problem.stream::<f64>(lag));
        assert!(problem.cost_of(&path).is_some(), "{path:?} {problem:?}");

        let seen = |frame: usize| problem.prefix(size[1].min(frame + lag + 1));
        let plain: Option<Vec<u16>> =
            (0..size[1]).map(|frame| Some(seen(frame).brute_force()?.1[frame])).collect();
        match plain {
            Some(plain) if problem.cost_of(&plain).is_some() => assert_eq!(path, plain, "{lag} {problem:?}"),
            Some(_) => repaired += 1,
            None => assert!(path.len() < size[1]),
        }
    }
    assert!(repaired > 20, "{repaired}");
}

#[test]
fn a_cycle_of_states_is_followed_at_any_lag() {
    let mut problem = Problem::random(&mut Random(6), [5, 2000], 0.0, integer);
    for (index, cost) in problem.transitions.iter_mut().enumerate() {
        *cost = if (index % 5 + 5 - index / 5) % 5 < 2 { 0.0 } else { f64::INFINITY };
    }
    let totals = [0, 1, 4, 200].map(|lag| {
        let path = problem.stream::<f32>(lag);
        assert_eq!(path.len(), 2000);
        problem.cost_of(&path).unwrap()
    });
    assert!(totals.is_sorted_by(|a, b| a > b) && Some(totals[3]) == problem.optimum(), "{totals:?}");
}

#[test]
fn scores_do_not_drift() {
    let mut problem =
        Problem::random(&mut Random(7), [4, 50_000], 0.0, |random| random.below(64) as f64 / 16.0);
    let expected = problem.stream::<f64>(8);
    problem.costs.iter_mut().chain(&mut problem.transitions).for_each(|cost| *cost += 1000.0);
    assert!(problem.decode::<f64>().1.bound > 1e8);
    assert!(problem.stream::<f32>(8) == expected);
}

#[test]
fn peeking_gives_the_best_path_so_far() {
    let problem = Problem::random(&mut Random(8), [3, 7], 0.0, integer);
    let spec = Spec::new(3, &problem.transitions).start(&problem.start);
    let (mut memory, mut labels) = ([0; 1000], [0; 3]);
    let mut stream = Stream::new(&spec, 3, &mut memory).unwrap();
    assert_eq!(stream.peek(&mut labels), Ok(0));
    for (frame, costs) in problem.costs.chunks(3).enumerate() {
        assert_eq!(stream.push(costs).unwrap().is_some(), frame >= 3);
        let count = stream.peek(&mut labels).unwrap();
        assert_eq!(
            labels[..count],
            problem.prefix(frame + 1).brute_force().unwrap().1[frame.saturating_sub(2)..]
        );
    }
}
