//! Primal recovery, against the simplex method and against what the weights must prove.

use cutplane::bundle::{Bundle, Domain, Method, Oracle, Penalty, Reply, Spec};
use cutplane::{Budget, ErrorKind, Real, Status};

use crate::covering::Covering;
use crate::random::Random;
use crate::with_bundle;

/// The LP's solution, from the simplex method on its dual: maximise `sum of y` subject to `A' y <= c`.
fn solve_lp(problem: &Covering) -> Vec<f64> {
    let (rows, columns) = (problem.factors.len(), problem.columns.len());
    let line = |(cost, covered): &(f64, Vec<u32>)| -> Vec<f64> {
        (0..rows as u32).map(|row| f64::from(covered.contains(&row))).chain([*cost]).collect()
    };
    let mut table: Vec<_> = problem.columns.iter().map(line).collect();
    table.push([vec![-1.0; rows], vec![0.0]].concat());
    let (mut basic, mut others): (Vec<_>, Vec<_>) = ((0..columns).map(Some).collect(), vec![None; rows]);
    while let Some(entering) = (0..rows).find(|&place| table[columns][place] < -1e-9) {
        let ratio = |line: usize| table[line][rows] / table[line][entering];
        let candidates = (0..columns).filter(|&line| table[line][entering] > 1e-9);
        let leaving = candidates.min_by(|&a, &b| ratio(a).total_cmp(&ratio(b))).unwrap();
        let pivot = std::mem::replace(&mut table[leaving][entering], 1.0);
        let solved: Vec<_> = table[leaving].iter().map(|entry| entry / pivot).collect();
        for line in &mut table {
            let factor = std::mem::take(&mut line[entering]);
            line.iter_mut().zip(&solved).for_each(|(entry, solved)| *entry -= factor * solved);
        }
        table[leaving] = solved;
        std::mem::swap(&mut basic[leaving], &mut others[entering]);
    }
    let place = |column: usize| others.iter().position(|&other| other == Some(column));
    (0..columns).map(|column| place(column).map_or(0.0, |place| table[columns][place])).collect()
}

/// Its costs are fractions, so that the LP has one solution.
fn covering(seed: u64, rows: usize) -> Covering {
    let random = &mut Random(seed);
    let mut problem = Covering::random(random, rows, 5 * rows, 6);
    problem.columns.iter_mut().for_each(|(cost, _)| *cost += 20.0 + random.unit());
    problem
}

/// Checks that the residual is that of the recovered solution, and returns both.
fn recovered<T: Real>(bundle: &Bundle<T>, problem: &Covering) -> (Vec<f64>, Vec<f64>) {
    let (mut shares, mut residual) =
        (vec![T::ONE; problem.columns.len()], vec![T::ONE; problem.factors.len()]);
    bundle.recover(&mut shares, &mut residual).unwrap();
    let (shares, rounding): (Vec<_>, _) =
        (shares.iter().map(|share| share.wide()).collect(), 1e3 * T::EPSILON.wide());
    assert!(shares.iter().all(|&share| (0.0..=1.0 + rounding).contains(&share)));
    let mut slack = vec![-1.0; residual.len()];
    for ((_, covered), share) in problem.columns.iter().zip(&shares) {
        covered.iter().for_each(|&row| slack[row as usize] += share);
    }
    for ((slack, residual), factor) in slack.iter().zip(residual).zip(&problem.factors) {
        assert!((slack - residual.wide() / factor).abs() <= rounding);
    }
    (shares, slack)
}

fn cost(problem: &Covering, shares: &[f64]) -> f64 {
    problem.columns.iter().zip(shares).map(|((cost, _), share)| cost * share).sum()
}

fn matches_the_lp<T: Real>(method: Method<T>, problem: &Covering, capacity: usize, gap: f64) {
    let (rows, expected) = (problem.factors.len(), solve_lp(problem));
    assert!(expected.iter().any(|share| (0.05..0.95).contains(share)), "the LP is integral");
    let upper: Vec<_> = problem.factors.iter().map(|factor| T::narrow(130.0 / factor)).collect();
    let lower = vec![T::ZERO; rows];
    let spec = Spec::new(rows, capacity).within(Domain::Box { lower: &lower, upper: &upper });
    with_bundle(method, &spec.payload(expected.len()), |bundle| {
        let mut oracle = |point: &[T], reply: &mut [T]| problem.evaluate(point, reply);
        let report = bundle.solve(&mut oracle, Budget::new().gap(gap)).unwrap();
        let ((shares, slack), optimum) = (recovered(bundle, problem), cost(problem, &expected));
        let error = shares.iter().zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(error <= 1e-3 && slack.iter().all(|&slack| slack >= -1e-3), "{error} {report:?}");
        assert!((cost(problem, &shares) / optimum - 1.0).abs() <= 1e-3, "{report:?}");
        assert!(report.bound <= -optimum * (1.0 - 4.0 * T::EPSILON.wide()), "{report:?}");
    });
}

#[test]
fn set_covering_recovers_the_solution_of_the_lp() {
    for seed in 0..4 {
        let mut problem = covering(seed, 30);
        if seed % 2 == 1 {
            problem
                .factors
                .iter_mut()
                .zip(0..)
                .for_each(|(factor, row)| *factor = f64::from(1 + row * 37 % 100));
        }
        for method in [Method::PROXIMAL, Method::LEVEL, Method::KELLEY] {
            matches_the_lp::<f64>(method, &problem, 90, 1e-6);
        }
        matches_the_lp::<f32>(Method::PROXIMAL, &problem, 40, 1e-5);
    }
}

/// The aggregate cut is the Lagrangian of the recovered solution, so the bound follows from that solution alone.
#[test]
fn the_recovered_solution_proves_the_bound_through_merges() {
    const LAMBDA: f64 = 0.01;
    let problem = covering(1, 12);
    let spec = Spec::new(12, 3).within(Domain::Box { lower: &[0.0; 12], upper: &[60.0; 12] }).payload(60);
    let boxed: fn(f64) -> f64 = |slack| 60.0 * slack.min(0.0);
    let penalised: fn(f64) -> f64 = |slack| {
        let best = (-slack / LAMBDA).clamp(0.0, 60.0);
        best * (slack + LAMBDA * best / 2.0)
    };
    for (method, capacity, least) in [
        (Method::LEVEL, 3, Some(boxed)),
        (Method::KELLEY, 14, Some(boxed)),
        (Method::BMRM, 3, Some(penalised)),
        (Method::PROXIMAL, 3, None),
    ] {
        let mut spec = spec.penalty(Penalty::SquaredNorm, LAMBDA);
        spec.capacity = capacity;
        with_bundle(method, &spec, |bundle| {
            let mut oracle = |point: &[f64], reply: &mut [f64]| problem.evaluate(point, reply);
            for _ in 0..100 {
                let report = bundle.solve(&mut oracle, Budget::new().iterations(1)).unwrap();
                let (shares, slack) = recovered(bundle, &problem);
                if let Some(least) = least {
                    let proved = slack.into_iter().map(least).sum::<f64>() - cost(&problem, &shares);
                    assert!((0.0..1e-7).contains(&(proved - report.bound)), "{proved} {report:?}");
                }
            }
            assert_eq!(bundle.report(&Budget::new()).unwrap().degraded, capacity == 3);
        });
    }
}

/// `-x` subject to `2 x <= 1`. The payload says which of the two a cut is of.
struct Wall;

impl Oracle<f64> for Wall {
    fn evaluate(&mut self, point: &[f64], reply: &mut [f64]) -> Reply<f64> {
        let excess = 2.0 * point[0] - 1.0;
        reply.copy_from_slice(&if excess > 1e-9 { [2.0, 0.0, 1.0] } else { [-1.0, 1.0, 0.0] });
        if excess > 1e-9 { Reply::Violation(excess) } else { Reply::Value(-point[0]) }
    }
}

#[test]
fn the_payload_of_a_constraint_counts_with_its_multiplier() {
    let spec = Spec::new(1, 4).within(Domain::Box { lower: &[0.0], upper: &[4.0] }).start(&[3.0]).payload(2);
    with_bundle(Method::KELLEY, &spec, |bundle| {
        assert_eq!(bundle.solve(&mut Wall, Budget::new()).unwrap().status, Status::Optimal);
        let (mut payload, mut residual) = ([9.0; 3], [9.0; 2]);
        bundle.recover(&mut payload, &mut residual).unwrap();
        assert_eq!((payload, residual), ([1.0, 0.5, 9.0], [0.0, 9.0]));
    });
}

#[test]
fn bad_payloads_are_refused() {
    with_bundle(Method::PROXIMAL, &Spec::new(2, 4).payload(3), |bundle| {
        assert_eq!(bundle.recover(&mut [0.0; 3], &mut [0.0; 2]).unwrap_err().kind, ErrorKind::State);
        for (reply, kind, index) in [
            (&[1.0, 1.0][..], ErrorKind::Buffer, None),
            (&[1.0, 1.0, 0.0, f64::NAN, 0.0], ErrorKind::NotANumber, Some(3)),
            (&[1.0, 1.0, 0.0, 0.0, f64::INFINITY], ErrorKind::Argument, Some(4)),
        ] {
            let refusal = bundle.tell(0.0, reply).unwrap_err();
            assert_eq!((refusal.kind, refusal.index), (kind, index));
        }
        bundle.tell(0.0, &[1.0, 2.0, 3.0, 1e300, 5.0]).unwrap();
        let (mut payload, mut residual) = ([0.0; 3], [0.0; 2]);
        assert_eq!(bundle.recover(&mut payload[..2], &mut residual).unwrap_err().kind, ErrorKind::Buffer);
        assert_eq!(bundle.recover(&mut payload, &mut residual[..1]).unwrap_err().kind, ErrorKind::Buffer);
        bundle.recover(&mut payload, &mut residual).unwrap();
        assert_eq!((payload, residual), ([3.0, 1e300, 5.0], [1.0, 2.0]));
    });
    with_bundle(Method::PROXIMAL, &Spec::new(1, 4), |bundle| {
        bundle.tell(0.0, &[1.0]).unwrap();
        assert_eq!(bundle.recover(&mut [], &mut [0.0]).unwrap_err().kind, ErrorKind::State);
    });
    assert_eq!(Bundle::bytes(&Spec::<f32>::new(2, 4).payload(usize::MAX)).unwrap_err().kind, ErrorKind::Size);
}

/// In C the solver itself lies in those bytes too, with up to 64 more to align it.
#[test]
fn the_constant_size_covers_every_padding() {
    fn check<T: Real>() {
        for (dimension, capacity) in
            (1..40).flat_map(|dimension| (2..40).map(move |capacity| (dimension, capacity)))
        {
            for spec in [0, 1, 17].map(|payload| Spec::<T>::new(dimension, capacity).payload(payload)) {
                let needed = Bundle::bytes(&spec).unwrap() + size_of::<Bundle<T>>() + 64;
                assert!(needed <= Bundle::max_bytes(&spec), "{dimension} {capacity} {needed}");
            }
        }
    }
    check::<f32>();
    check::<f64>();
}
