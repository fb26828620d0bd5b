//! Sizes, and input that is refused.

use cutplane::allocation::{Allocation, Spec};
use cutplane::{Budget, ErrorKind};

use crate::instance::{INFINITY, Instance};
use crate::random::Random;

#[test]
fn sizes_are_checked_and_the_constant_covers_the_query() {
    for (rows, entries) in [(0, 1), (17, 1), (1, 0), (1, (1 << 20) + 1), (16, usize::MAX)] {
        assert_eq!(Allocation::<f32>::bytes(&Spec::new(rows, entries)).unwrap_err().kind, ErrorKind::Size);
    }
    for spec in (1..=16).flat_map(|rows| [1, 2, 8, 9, 100, 1 << 20].map(|entries| Spec::new(rows, entries))) {
        assert!(Allocation::<f32>::bytes(&spec).unwrap() <= Allocation::<f32>::max_bytes(&spec));
        assert!(Allocation::<f64>::bytes(&spec).unwrap() <= Allocation::<f64>::max_bytes(&spec));
    }
    let spec = Spec::new(6, 8);
    let mut memory = vec![7; Allocation::<f64>::bytes(&spec).unwrap() - 1];
    let refusal = Allocation::<f64>::new(&spec, &mut memory).err().unwrap();
    assert_eq!((refusal.kind, refusal.needed), (ErrorKind::Memory, Some(memory.len() + 1)));
    assert!(memory.iter().all(|&byte| byte == 7));
}

#[test]
fn bad_input_is_named_with_its_index_and_changes_nothing() {
    type Part = fn(&mut Instance<f64>) -> &mut Vec<f64>;
    let parts: [(Part, &str, &[f64]); 7] = [
        (|own| &mut own.coefficients, "coefficient", &[INFINITY, -INFINITY]),
        (|own| &mut own.demands, "demand", &[INFINITY]),
        (|own| &mut own.row_weights, "row weight", &[-1.0]),
        (|own| &mut own.weights, "weight", &[0.0, -1.0, 1e-310, INFINITY]),
        (|own| &mut own.targets, "target", &[-INFINITY]),
        (|own| &mut own.lower, "lower bound", &[INFINITY, 2.0]),
        (|own| &mut own.upper, "upper bound", &[-INFINITY, -2.0]),
    ];
    let sound = Instance::dense(&mut Random(1), 3, 5, &[900.0]);
    let mut memory = sound.memory();
    let mut allocation = Allocation::new(&sound.spec(), &mut memory).unwrap();
    let mut answer = [7.0; 5];
    for (part, name, values) in parts {
        let mut refusal = |change: &dyn Fn(&mut Vec<f64>)| {
            let mut bad = sound.clone();
            change(part(&mut bad));
            let error =
                allocation.solve(&bad.problem(), &bad.demands, Budget::new(), &mut answer).unwrap_err();
            assert!(error.to_string().contains(name), "{error}");
            (error.kind, error.index, error.needed)
        };
        let length = part(&mut sound.clone()).len();
        assert_eq!(refusal(&|own| own.truncate(2)), (ErrorKind::Buffer, None, Some(length)));
        assert_eq!(refusal(&|own| own[2] = f64::NAN), (ErrorKind::NotANumber, Some(2), None));
        for &value in values {
            assert_eq!(refusal(&|own| own[1] = value), (ErrorKind::Argument, Some(1), None));
        }
    }
    let short =
        allocation.solve(&sound.problem(), &sound.demands, Budget::new(), &mut answer[1..]).unwrap_err();
    assert_eq!((short.kind, short.needed, answer), (ErrorKind::Buffer, Some(5), [7.0; 5]));
    assert_eq!(sound.solve_with(&mut allocation, Budget::new()), sound.solve());
}
