//! Refused calls name the cause, and write nothing.

use cutplane::ErrorKind::{self, Argument, Buffer, NotANumber, Size};
use cutplane::project::{Options, Outcome, Problem, l1_ball, simplex, trim};
use cutplane::{Result, Status};

use crate::instance::bits;

const INFINITY: f64 = f64::INFINITY;

fn refusal(
    values: &[f64],
    call: impl FnOnce(&mut [f64]) -> Result<Outcome<f64>>,
) -> (ErrorKind, Option<usize>) {
    let mut after = values.to_vec();
    let error = call(&mut after).unwrap_err();
    assert_eq!(bits(&after), bits(values));
    (error.kind, error.index)
}

#[test]
fn a_faulty_entry_is_found_wherever_it_lies() {
    let (target, weight, coefficient, lower, upper) = (0, 1, 2, 3, 4);
    let faults = [
        (target, INFINITY),
        (target, -INFINITY),
        (weight, 0.0),
        (weight, -1.0),
        (weight, INFINITY),
        (weight, 1e-320),
        (coefficient, INFINITY),
        (lower, 2.0),
        (lower, INFINITY),
        (upper, -INFINITY),
    ];
    for (column, value) in faults.into_iter().chain((0..5).map(|column| (column, f64::NAN))) {
        for (length, index) in [(1, 0), (35, 17), (35, 34), (3000, 0), (3000, 100)] {
            let mut columns = [0.5, 1.0, 1.0, 0.0, 1.0].map(|value| vec![value; length]);
            columns[column][index] = value;
            let [targets, weights, coefficients, lower, upper] = columns.each_ref().map(Vec::as_slice);
            for problem in [Problem::equal_to(1.0), Problem::between(-INFINITY, INFINITY)] {
                let problem = problem.weights(weights).coefficients(coefficients).lower(lower).upper(upper);
                let found = refusal(targets, |values| problem.project_in_place(values, Options::new()));
                assert_eq!(found, (if value.is_nan() { NotANumber } else { Argument }, Some(index)));
            }
        }
    }
}

#[test]
fn faulty_arguments_are_refused() {
    let (good, cold) = (Problem::equal_to(1.0), Options::new());
    for (problem, targets, options, kind) in [
        (good, &[][..], cold, Size),
        (good, &[0.0; 3], cold, Buffer),
        (good.weights(&[1.0]), &[0.0; 2], cold, Buffer),
        (good.upper(&[1.0; 3]), &[0.0; 2], cold, Buffer),
        (good, &[0.0; 2], cold.start(f64::NAN), NotANumber),
        (good, &[f64::MAX; 2], cold, Argument),
        (Problem::equal_to(f64::NAN), &[0.0; 2], cold, NotANumber),
        (Problem::equal_to(INFINITY), &[0.0; 2], cold, Argument),
        (Problem::between(1.0, 0.0), &[0.0; 2], cold, Argument),
    ] {
        assert_eq!(refusal(&[7.0; 2], |answer| problem.project(targets, answer, options)), (kind, None));
    }
    let outcome = good.project(&[0.0; 2], &mut [7.0; 2], cold.start(INFINITY)).unwrap();
    assert_eq!((outcome.status, outcome.multiplier), (Status::Optimal, 0.5));
}

#[test]
fn thresholds_refuse_faulty_values() {
    let cold = Options::new();
    for project in [simplex, l1_ball, trim] {
        for (value, kind) in [(f64::NAN, NotANumber), (INFINITY, Argument)] {
            for (index, amount) in [(3, 1.0), (20, 0.0), (34, 1e9)] {
                let mut values = [1.0; 35];
                values[index] = value;
                assert_eq!(refusal(&values, |values| project(values, amount, cold)), (kind, Some(index)));
            }
        }
        assert_eq!(refusal(&[], |values| project(values, 1.0, cold)), (Size, None));
        assert_eq!(refusal(&[0.0], |values| project(values, -1.0, cold)), (Argument, None));
        assert_eq!(refusal(&[0.0], |values| project(values, f64::NAN, cold)), (NotANumber, None));
        assert_eq!(refusal(&[0.0], |values| project(values, 1.0, cold.start(f64::NAN))), (NotANumber, None));
    }
    assert_eq!(refusal(&[0.0, -INFINITY], |values| l1_ball(values, INFINITY, cold)), (Argument, Some(1)));
    assert_eq!(refusal(&[f64::MIN], |values| trim(values, f64::MAX, cold)), (Argument, None));
}
