//! Random chains whose costs are exact in both precisions, and their exact optima.

use cutplane::chain::{self, Spec, Stream};
use cutplane::{Real, Report};

use crate::random::Random;

/// Every cost is a whole number of these.
pub const UNIT: f64 = 1.0 / (1u64 << 40) as f64;

/// A cost in units; `None` forbids.
pub fn exact(cost: f64) -> Option<i128> {
    cost.is_finite().then_some((cost / UNIT) as i128)
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub labels: usize,
    pub transitions: Vec<f64>,
    pub start: Vec<f64>,
    pub costs: Vec<f64>,
}

/// Small integers, which tie often and never round.
pub fn integer(random: &mut Random) -> f64 {
    random.below(7) as f64 - 2.0
}

/// 24 random bits, of any sign, at scales so far apart that sums round in `f64` too.
pub fn wild(random: &mut Random) -> f64 {
    (random.below(1 << 24) as f64 - 4e6) * UNIT * 2f64.powi(random.pick(&[0, 16, 16, 17, 18, 40, 70]))
}

impl Problem {
    pub fn random(
        random: &mut Random,
        [labels, frames]: [usize; 2],
        forbidden: f64,
        cost: fn(&mut Random) -> f64,
    ) -> Self {
        let mut draw = |count| {
            (0..count).map(|_| if random.chance(forbidden) { f64::INFINITY } else { cost(random) }).collect()
        };
        Self { labels, transitions: draw(labels * labels), start: draw(labels), costs: draw(frames * labels) }
    }

    pub fn frames(&self) -> usize {
        self.costs.len() / self.labels
    }

    pub fn prefix(&self, frames: usize) -> Self {
        Self { costs: self.costs[..frames * self.labels].to_vec(), ..self.clone() }
    }

    pub fn cost_of(&self, path: &[u16]) -> Option<i128> {
        let label = |frame: usize| usize::from(path[frame]);
        let entry = |frame| match frame {
            0 => self.start[label(0)],
            _ => self.transitions[label(frame - 1) * self.labels + label(frame)],
        };
        (0..path.len())
            .map(|frame| Some(exact(entry(frame))? + exact(self.costs[frame * self.labels + label(frame)])?))
            .sum()
    }

    /// The first cheapest path, counting with the last frame as the highest digit.
    pub fn brute_force(&self) -> Option<(i128, Vec<u16>)> {
        let digits = 0..self.frames() as u32;
        let path = |number: usize| {
            digits.clone().map(|digit| (number / self.labels.pow(digit) % self.labels) as u16).collect()
        };
        let paths = (0..self.labels.pow(digits.end)).map(path);
        paths.filter_map(|path: Vec<u16>| Some((self.cost_of(&path)?, path))).min_by_key(|(cost, _)| *cost)
    }

    /// The optimum by a backward recursion in integers, for chains too large to enumerate.
    pub fn optimum(&self) -> Option<i128> {
        let through = |entries: &[f64], costs: &[f64], ahead: &[Option<i128>]| {
            (0..self.labels).filter_map(|to| Some(exact(entries[to])? + exact(costs[to])? + ahead[to]?)).min()
        };
        let mut ahead = vec![Some(0); self.labels];
        for costs in self.costs.chunks(self.labels).skip(1).rev() {
            ahead =
                self.transitions.chunks(self.labels).map(|entries| through(entries, costs, &ahead)).collect();
        }
        through(&self.start, &self.costs, &ahead)
    }

    fn narrow<T: Real>(&self) -> [Vec<T>; 3] {
        [&self.transitions, &self.start, &self.costs]
            .map(|costs| costs.iter().map(|&cost| T::narrow(cost)).collect())
    }

    pub fn decode<T: Real>(&self) -> (Vec<u16>, Report) {
        let [transitions, start, costs] = self.narrow::<T>();
        let spec = Spec::new(self.labels, &transitions).start(&start);
        let bytes = chain::bytes(&spec, self.frames()).unwrap();
        assert!(bytes <= chain::max_bytes(&spec, self.frames()));
        let mut path = vec![u16::MAX; self.frames()];
        let report = chain::decode(&spec, &costs, &mut path, &mut vec![0xff; bytes + 1][1..]).unwrap();
        (path, report)
    }

    /// The labels that a stream gives, up to the first frame that it refuses.
    pub fn stream<T: Real>(&self, lag: usize) -> Vec<u16> {
        let [transitions, start, costs] = self.narrow::<T>();
        let spec = Spec::new(self.labels, &transitions).start(&start);
        stream_labels(&spec, lag, self.frames(), |stream, frame| {
            stream.push(&costs[frame * self.labels..][..self.labels])
        })
    }
}

/// The labels that a stream gives as `push` feeds it each frame, up to the first that it refuses.
pub fn stream_labels<T: Real>(
    spec: &Spec<T>,
    lag: usize,
    frames: usize,
    push: impl Fn(&mut Stream<T>, usize) -> cutplane::Result<Option<u16>>,
) -> Vec<u16> {
    let mut memory = vec![0xff; Stream::bytes(spec, lag).unwrap()];
    assert!(memory.len() <= Stream::max_bytes(spec, lag));
    let mut stream = Stream::new(spec, lag, &mut memory).unwrap();
    let mut run = || {
        let pushed = (0..frames).map_while(|frame| push(&mut stream, frame).ok());
        let (mut path, mut rest): (Vec<_>, _) = (pushed.flatten().collect(), vec![0; lag]);
        let count = stream.flush(&mut rest).unwrap();
        path.extend(&rest[..count]);
        path
    };
    let path = run();
    assert_eq!(path, run(), "a flushed stream starts afresh");
    path
}

/// `bound <= optimum <= cost of the path <= objective`, in exact arithmetic.
pub fn assert_bracket(problem: &Problem, path: &[u16], report: &Report, optimum: i128) {
    let cost = problem.cost_of(path).expect("the path is allowed");
    assert!((report.bound / UNIT).ceil() as i128 <= optimum, "{report:?} {problem:?}");
    assert!(cost <= (report.objective / UNIT).floor() as i128, "{report:?} {problem:?}");
    assert!(report.objective - cost as f64 * UNIT <= 1e-6 * report.objective.abs(), "{report:?} {problem:?}");
}
