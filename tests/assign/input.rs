//! Bad input gets an error with its index, or a status.

use cutplane::ErrorKind::{self, Argument, Buffer, Memory, NotANumber, Size};
use cutplane::Status;
use cutplane::assign::{self, Options, Problem};

const COSTS: [f32; 6] = [1.0; 6];

/// All three calls refuse alike, and write nothing.
#[track_caller]
fn refused(problem: Problem<f32>, kind: ErrorKind, word: &str, index: Option<usize>) {
    let (mut integers, mut wide, mut narrow, memory) = ([7; 64], [7.0; 32], [7.0; 64], &mut [0; 1 << 14]);
    for error in [
        problem.solve(&mut integers, &mut wide, memory).unwrap_err(),
        problem.best(&mut integers, &mut wide[..2], memory).unwrap_err(),
        problem.probabilities(&mut narrow, &mut [], &mut [], Options::new(), memory).unwrap_err(),
    ] {
        assert!((error.kind, error.index) == (kind, index) && error.to_string().contains(word), "{error}");
    }
    assert_eq!((integers, wide, narrow), ([7; 64], [7.0; 32], [7.0; 64]));
}

#[test]
fn bad_numbers_are_located() {
    for (bad, kind) in [(f32::NAN, NotANumber), (f32::NEG_INFINITY, Argument), (f32::MAX, Argument)] {
        for index in 0..22 {
            let mut costs = [1.0; 22];
            costs[index] = bad;
            refused(Problem::dense(2, 11, &costs), kind, "cost", Some(index));
            refused(Problem::dense(11, 2, &costs), kind, "cost", Some(index));
        }
        refused(Problem::sparse(2, 3, &[0, 1, 2], &[2, 0], &[1.0, bad]), kind, "cost", Some(1));
        refused(Problem::dense(2, 3, &COSTS).misses(&[0.0, bad]), kind, "miss", Some(1));
        refused(Problem::dense(2, 3, &COSTS).births(bad), kind, "birth", Some(0));
    }
}

#[test]
fn ragged_sizes_are_refused() {
    refused(Problem::dense(2, 2, &COSTS), Buffer, "rows x columns", None);
    refused(Problem::dense(2, usize::MAX, &COSTS), Size, "at most", None);
    refused(Problem::strided(2, 3, &COSTS, 2), Buffer, "stride", None);
    refused(Problem::strided(2, 3, &COSTS, 4), Buffer, "short", None);
    refused(Problem::dense(2, 3, &COSTS).misses(&[1.0; 3]), Buffer, "miss", None);
    refused(Problem::dense(2, 3, &COSTS).births(&[1.0; 2]), Buffer, "birth", None);
    let sparse = |starts, indices| Problem::sparse(2, 3, starts, indices, &COSTS[..3]);
    refused(sparse(&[0, 3], &[0, 1, 2]), Buffer, "start", None);
    refused(sparse(&[0, 1, 3], &[0, 1]), Buffer, "index", None);
    refused(sparse(&[1, 2, 3], &[0, 1, 2]), Argument, "first start", Some(0));
    refused(sparse(&[0, 2, 1], &[0, 1, 2]), Argument, "start", Some(2));
    refused(sparse(&[0, 4, 4], &[0, 1, 2]), Argument, "start", Some(1));
    refused(sparse(&[0, 1, 3], &[0, 3, 2]), Argument, "column", Some(1));
    refused(sparse(&[0, 1, 3], &[1, 1, 1]), Argument, "twice", Some(2));
}

#[test]
fn short_outputs_say_what_they_need() {
    let (problem, memory, options) = (Problem::dense(2, 3, &COSTS), &mut [0; 4096], Options::new());
    let errors = [
        problem.solve(&mut [0], &mut [], memory).unwrap_err(),
        problem.solve(&mut [0; 2], &mut [0.0; 4], memory).unwrap_err(),
        problem.best(&mut [0; 7], &mut [0.0; 4], memory).unwrap_err(),
        problem.probabilities(&mut [0.0; 5], &mut [], &mut [], options, memory).unwrap_err(),
        problem.probabilities(&mut [0.0; 6], &mut [0.0; 2], &mut [], options, memory).unwrap_err(),
        problem.probabilities(&mut [0.0; 6], &mut [], &mut [true], options, memory).unwrap_err(),
    ];
    assert_eq!(
        errors.map(|error| (error.kind, error.needed)),
        [2, 5, 8, 6, 5, 2].map(|needed| (Buffer, Some(needed)))
    );
    let error = problem.solve(&mut [0; 2], &mut [], &mut memory[..9]).unwrap_err();
    assert_eq!((error.kind, error.needed), (Memory, assign::bytes::<f32>(2, 3).ok()));
    assert_eq!(problem.best(&mut [], &mut [], memory).unwrap_err().kind, Size);
    assert_eq!(assign::probabilities_bytes::<f32>(2, 3, 6, options.exact(21)).unwrap_err().kind, Argument);
}

#[test]
fn the_duals_name_a_row_or_a_column_with_no_partner() {
    let (no, mut duals, memory) = (f32::INFINITY, [7.0; 5], &mut [0; 4096]);
    let report =
        Problem::dense(2, 3, &[1.0, 2.0, 3.0, no, no, no]).solve(&mut [0; 2], &mut duals, memory).unwrap();
    assert_eq!((report.status, duals), (Status::Infeasible, [0.0, 1.0, 0.0, 0.0, 0.0]));
    let report =
        Problem::dense(3, 2, &[1.0, no, 2.0, no, 3.0, no]).solve(&mut [0; 3], &mut duals, memory).unwrap();
    assert_eq!((report.status, duals), (Status::Infeasible, [0.0, 0.0, 0.0, 0.0, 1.0]));
}
