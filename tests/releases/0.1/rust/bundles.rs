use cutplane::bundle::{Bundle, Domain, LineSearch, Method, Penalty, Question, Spec};
use cutplane::{Budget, Result, Status};

const SPEC: Spec<f64> = Spec::new(1, 8).within(Domain::Box { lower: &[-5.0], upper: &[5.0] });

fn distance(point: &[f64], slope: &mut [f64]) -> f64 {
    slope[0] = (point[0] - 3.0).signum();
    1.0 + (point[0] - 3.0).abs()
}

#[test]
fn solve() -> Result<()> {
    let mut memory = [0; Bundle::max_bytes(&SPEC)];
    assert!(Bundle::bytes(&SPEC)? <= memory.len());
    for method in [Method::PROXIMAL, Method::LEVEL, Method::KELLEY] {
        let mut bundle = Bundle::new(method, &SPEC, &mut memory)?;
        bundle.solve(&mut distance, Budget::new())?;
        assert!((bundle.best()[0] - 3.0).abs() < 1e-3);
    }
    Ok(())
}

#[test]
fn ask_and_tell() -> Result<()> {
    let mut spec = Spec::new(1, 8).penalty(Penalty::SquaredNorm, 0.1).start(&[0.0]);
    spec.inexact_oracle = true;
    spec.line_search = LineSearch::Oracle;
    let mut memory = vec![0; Bundle::bytes(&spec)?];
    let mut bundle = Bundle::new(Method::BMRM, &spec, &mut memory)?;
    while bundle.report(&Budget::new())?.status == Status::Limit {
        let Question::Evaluate(point) = bundle.ask() else { panic!("only the oracle is asked") };
        let mut slope = [0.0];
        let value = distance(point, &mut slope);
        bundle.tell(value, &slope)?;
    }
    assert!((bundle.best()[0] - 3.0).abs() < 1e-2);

    let _ = (LineSearch::Caller, Penalty::Entropy, Domain::<f32>::Simplex);
    let _ = |bundle: &mut Bundle<f32>| match bundle.ask() {
        Question::Search { from: _, direction: _, max_step, .. } => bundle.tell_step(max_step, 0.0),
        _ => bundle.tell_violation(1.0, &[1.0]),
    };
    Ok(())
}
