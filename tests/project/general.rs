//! The general problem on random inputs.

use std::fmt::Debug;

use cutplane::project::{Options, Outcome, Problem};
use cutplane::{Instructions, Real, Status};
use proptest::prelude::*;

use crate::instance::{Instance, bits, signed};
use crate::random::{Random, cases};

/// Cold, halving alone, a mixture, and warm starts that are far off.
pub fn searches<T: Real>(random: &mut Random) -> [Options<T>; 5] {
    let [near, far] = [1.0, 37.0].map(|decades| T::narrow(signed(random, decades)));
    let cold = Options::new();
    [cold, cold.newton_steps(0), cold.newton_steps(2), cold.start(near), cold.start(far)]
}

fn solve<T: Real + Debug>(instance: &Instance<T>, options: Options<T>) -> (Vec<T>, Outcome<T>) {
    let mut answer = vec![T::ZERO; instance.targets.len()];
    let outcome = instance.problem().project(&instance.targets, &mut answer, options).unwrap();
    (answer, outcome)
}

fn conditions_hold<T: Real + Debug>(seed: u64, decades: &[f64]) {
    let random = &mut Random(seed);
    let decades = random.pick(decades);
    let instance = Instance::<T>::random(random, decades);
    for options in searches(random) {
        let (answer, outcome) = solve(&instance, options);
        instance.verify(&answer, outcome);
    }
}

fn sorting_agrees<T: Real + Debug>(seed: u64, tolerance: f64) {
    let random = &mut Random(seed);
    let decades = random.pick(&[0.0, 0.3]);
    let instance = Instance::<T>::random(random, decades);
    let expected = instance.by_sorting();
    let tolerance = tolerance * expected.iter().fold(10.0, |sum, value| sum + value.abs());
    for options in searches(random) {
        for (found, expected) in solve(&instance, options).0.iter().zip(&expected) {
            assert!((found.wide() - expected).abs() <= tolerance, "{found:?} for {expected}: {instance:?}");
        }
    }
}

fn bits_agree<T: Real + Debug>(seed: u64) {
    let instance = Instance::<T>::random(&mut Random(seed), 3.0);
    let (answer, outcome) = solve(&instance, Options::new());
    let mut values = instance.targets.clone();
    let baseline = Options::new().instructions(Instructions::BASELINE);
    assert_eq!(instance.problem().project_in_place(&mut values, baseline), Ok(outcome));
    assert_eq!(bits(&values), bits(&answer));
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn answers_meet_the_optimality_conditions(seed: u64) {
        conditions_hold::<f32>(seed, &[0.0, 0.5, 2.0, 4.0]);
        conditions_hold::<f64>(seed, &[0.0, 0.5, 4.0, 30.0]);
    }

    #[test]
    fn answers_match_a_sort_based_method(seed: u64) {
        sorting_agrees::<f32>(seed, 1e-5);
        sorting_agrees::<f64>(seed, 1e-11);
    }

    #[test]
    fn baseline_in_place_gives_the_same_bits(seed: u64) {
        bits_agree::<f32>(seed);
        bits_agree::<f64>(seed);
    }
}

#[test]
fn a_shared_value_equals_an_array_of_it() {
    let random = &mut Random(1);
    let targets: Vec<f32> = (0..77).map(|_| signed(random, 1.0) as f32).collect();
    let (mut shared, mut each) = (targets.clone(), targets);
    let problem = Problem::equal_to(-9.0).weights(3.0).coefficients(-0.7).lower(-1.0).upper(2.0);
    let arrays = problem.weights(&[3.0; 77]).coefficients(&[-0.7; 77]).lower(&[-1.0; 77]).upper(&[2.0; 77]);
    let outcome = problem.project_in_place(&mut shared, Options::new()).unwrap();
    assert_eq!(arrays.project_in_place(&mut each, Options::new()), Ok(outcome));
    assert_eq!((outcome.status, shared), (Status::Optimal, each));
}

#[test]
fn a_warm_start_saves_passes() {
    let random = &mut Random(2);
    let (mut cold, mut warm) = (0, 0);
    for _ in 0..200 {
        let mut instance = Instance::<f64>::random(random, 1.0);
        let total = signed(random, 0.5);
        (instance.low, instance.high) = (total, total);
        let (_, first) = solve(&instance, Options::new());
        if first.status == Status::Infeasible {
            continue;
        }
        instance.targets.iter_mut().for_each(|target| *target *= 1.0 + 1e-4 * random.unit());
        cold += solve(&instance, Options::new()).1.passes;
        warm += solve(&instance, Options::new().start(first.multiplier)).1.passes;
    }
    assert!(3 * warm < 2 * cold, "{warm} against {cold}");
}

/// Each slope dwarfs all that follow, so Newton's method alone would take a pass for each entry.
#[test]
fn passes_do_not_grow_with_the_kinks() {
    for length in [100, 300, 900] {
        let weights: Vec<f64> = (0..length).map(|index| 2f64.powi(index)).collect();
        let mut values = vec![0.0; length as usize];
        let problem = Problem::equal_to(f64::from(length) - 0.5).weights(&weights[..]).lower(0.0).upper(1.0);
        let outcome = problem.project_in_place(&mut values, Options::new()).unwrap();
        assert!(outcome.status == Status::Optimal && outcome.passes <= 32 + 64 + 2, "{outcome:?}");
        assert!((values[values.len() - 1] - 0.5).abs() < 1e-9);
    }
}

/// Rates and sums overflow and underflow here, so a refusal or a stall is allowed. A false claim is not.
#[test]
fn claims_hold_at_the_ends_of_the_range() {
    let (random, mut solved) = (&mut Random(3), 0);
    for _ in 0..500 {
        let instance = Instance::<f32>::random(random, 13.0);
        for options in searches(random) {
            let mut answer = instance.targets.clone();
            match instance.problem().project_in_place(&mut answer, options) {
                Err(_) => assert_eq!(bits(&answer), bits(&instance.targets)),
                Ok(outcome) if outcome.status == Status::Stalled => {
                    let bounds = instance.lower.iter().zip(&instance.upper);
                    assert!(
                        answer
                            .iter()
                            .zip(bounds)
                            .all(|(value, (lower, upper))| (lower..=upper).contains(&value))
                    );
                }
                Ok(outcome) => {
                    instance.verify(&answer, outcome);
                    solved += 1;
                }
            }
        }
    }
    assert!(solved > 2000, "{solved}");
}
