//! Variables of very different sizes, with their scales given or estimated.

use cutplane::bundle::{Bundle, Domain, Method, Spec};
use cutplane::{Budget, ErrorKind, Real, Report, Status};

use crate::covering::Covering;
use crate::random::Random;
use crate::solve;
use crate::tours::Cities;

fn factors(seed: u64, count: usize, largest: f64) -> Vec<f64> {
    let mut random = Random(100 + seed);
    (0..count).map(|_| largest.powf(random.unit())).collect()
}

fn relax<T: Real>(method: Method<T>, problem: &Covering, capacity: usize, is_given: bool) -> Report {
    let over = |top: f64| problem.factors.iter().map(|factor| T::narrow(top / factor)).collect::<Vec<_>>();
    let (lower, upper, scales) = (over(0.0), over(100.0), over(1.0));
    let mut spec = Spec::new(lower.len(), capacity).within(Domain::Box { lower: &lower, upper: &upper });
    spec.scales = is_given.then_some(&scales);
    solve(method, &spec, Budget::new(), &mut |point: &[T], slope: &mut [T]| problem.evaluate(point, slope)).0
}

fn assert_alike<T: Real>(plain: Report, scaled: Report, calls: u64) {
    assert!(
        matches!(plain.status, Status::Optimal | Status::Converged)
            && scaled.status == plain.status
            && (scaled.objective / plain.objective - 1.0).abs() <= 2.0 * T::USUAL_GAP
            && scaled.bound <= plain.objective
            && scaled.iterations <= calls * plain.iterations,
        "{plain:?} {scaled:?}"
    );
}

fn scaled_rows<T: Real>() {
    for seed in 0..4 {
        let plain = Covering::random(&mut Random(seed), 50, 300, 4);
        let scaled =
            Covering { factors: factors(seed, 50, [100.0, 0.01][seed as usize % 2]), ..plain.clone() };
        for (method, capacity) in [(Method::<T>::PROXIMAL, 60), (Method::PROXIMAL, 40), (Method::LEVEL, 60)] {
            let expected = relax(method, &plain, capacity, false);
            assert_alike::<T>(expected, relax(method, &scaled, capacity, false), 3);
            assert_alike::<T>(expected, relax(method, &scaled, capacity, true), 2);
        }
    }
}

#[test]
fn rows_scaled_by_up_to_a_hundred_take_at_most_three_times_the_calls() {
    scaled_rows::<f64>();
    scaled_rows::<f32>();
}

#[test]
fn free_multipliers_may_differ_by_a_million() {
    let cities = Cities::clustered(&mut Random(2), 30, 30);
    let [plain, hundred, million] = [1.0, 100.0, 1e6].map(|largest| {
        let factors = factors(0, 30, largest);
        let mut oracle = |point: &[f64], slope: &mut [f64]| {
            let value =
                cities.evaluate(&point.iter().zip(&factors).map(|(x, a)| x * a).collect::<Vec<_>>(), slope);
            slope.iter_mut().zip(&factors).for_each(|(slope, factor)| *slope *= factor);
            value
        };
        solve(Method::PROXIMAL, &Spec::new(30, 40), Budget::new(), &mut oracle).0
    });
    assert_alike::<f64>(plain, hundred, 3);
    assert_alike::<f64>(plain, million, 5);
}

#[test]
fn wrong_scales_never_give_a_wrong_bound() {
    let problem = Covering::random(&mut Random(1), 10, 40, 3);
    let optimum = relax::<f64>(Method::KELLEY, &problem, 30, false).objective;
    for (seed, largest) in (0..).zip([10.0, 1e4, 1e8, 1e30, 1e300, 1e-300]) {
        let scales = factors(seed, 10, largest);
        let spec =
            Spec::new(10, 20).within(Domain::Box { lower: &[0.0; 10], upper: &[100.0; 10] }).scales(&scales);
        let mut oracle = |point: &[f64], slope: &mut [f64]| problem.evaluate(point, slope);
        let (report, _) = solve(Method::LEVEL, &spec, Budget::new().iterations(200), &mut oracle);
        assert!(report.bound <= optimum, "{report:?}");
        assert!(report.status != Status::Optimal || report.objective <= optimum * (1.0 - 2e-6), "{report:?}");
    }
}

#[test]
fn bad_scales_are_refused_with_their_index() {
    for (scales, kind, index) in [
        (&[1.0][..], ErrorKind::Buffer, None),
        (&[1.0, f64::NAN], ErrorKind::NotANumber, Some(1)),
        (&[0.0, 1.0], ErrorKind::Argument, Some(0)),
        (&[1.0, -2.0], ErrorKind::Argument, Some(1)),
        (&[1.0, f64::INFINITY], ErrorKind::Argument, Some(1)),
    ] {
        let refusal =
            Bundle::new(Method::PROXIMAL, &Spec::new(2, 4).scales(scales), &mut [0; 9000]).err().unwrap();
        assert_eq!((refusal.kind, refusal.index), (kind, index));
    }
}
