use cutplane::project::{Active, Options, Problem, l1_ball, simplex, trim};
use cutplane::{Result, Status};

#[test]
fn onto_a_box() -> Result<()> {
    let mut answer = [0.0f64; 3];
    let problem = Problem::equal_to(1.0).lower(0.0).upper(&[1.0, 0.25, 1.0]);
    let outcome = problem.project(&[1.0, 2.0, 0.0], &mut answer, Options::new())?;
    assert!(outcome.status == Status::Optimal && outcome.passes > 0 && answer[1] == 0.25);
    assert!(problem.active(&answer).eq([Active::Neither, Active::Upper, Active::Lower]));
    let options = Options::new().start(outcome.multiplier).newton_steps(4);
    Problem::between(0.0, 1.0).weights(2.0).coefficients(&[1.0; 3]).project_in_place(&mut answer, options)?;
    Ok(())
}

#[test]
fn in_place() -> Result<()> {
    assert_eq!(simplex(&mut [3.0f32, 0.0], 1.0, Options::new())?.multiplier, 2.0);
    assert_eq!(l1_ball(&mut [-3.0f32, 0.0], 1.0, Options::new())?.multiplier, 2.0);
    assert_eq!(trim(&mut [3.0f32, 0.0], 1.0, Options::new())?.multiplier, 2.0);
    Ok(())
}
