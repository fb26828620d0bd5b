//! Refusals name their cause and change nothing.

use cutplane::ErrorKind::{Argument, Buffer, Memory, NotANumber, Size};
use cutplane::chain::{self, Spec, Stream};

const POTTS: Spec<f32> = Spec::new(2, &[0.0, 1.0, 1.0, 0.0]);

#[test]
fn bad_chains_are_refused() {
    let refusal = |spec: Spec<f32>, costs: &[f32], frames: usize, bytes: usize| {
        let mut labels = vec![7; frames];
        let error = chain::decode(&spec, costs, &mut labels, &mut vec![0; bytes]).unwrap_err();
        assert_eq!(labels, vec![7; frames]);
        (error.kind, error.index.or(error.needed))
    };
    let bytes = chain::bytes(&POTTS, 2).unwrap();
    assert_eq!(refusal(POTTS, &[0.0; 4], 2, bytes - 1), (Memory, Some(bytes)));
    assert_eq!(refusal(POTTS, &[0.0; 4], 1, bytes), (Buffer, Some(2)));
    assert_eq!(refusal(POTTS, &[0.0; 3], 2, bytes), (Buffer, Some(4)));
    assert_eq!(refusal(Spec::new(2, &[0.0; 9]), &[0.0; 4], 2, bytes), (Buffer, Some(4)));
    assert_eq!(refusal(POTTS.start(&[0.0]), &[0.0; 4], 2, bytes), (Buffer, Some(2)));
    assert_eq!(refusal(Spec::new(0, &[]), &[], 2, bytes), (Size, None));
    for (cost, kind) in [(f32::NAN, NotANumber), (f32::NEG_INFINITY, Argument), (f32::MAX, Argument)] {
        let bad = [0.0, cost, 0.0, 0.0];
        assert_eq!(refusal(POTTS, &bad, 2, bytes), (kind, Some(1)));
        assert_eq!(refusal(Spec::new(2, &bad), &[0.0; 4], 2, bytes), (kind, Some(1)));
        assert_eq!(refusal(POTTS.start(&bad[..2]), &[0.0; 4], 2, bytes), (kind, Some(1)));
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert_eq!(chain::bytes(&POTTS, (1 << 26) + 1).unwrap_err().kind, Size);
    assert_eq!(chain::bytes(&Spec::<f64>::new(32769, &[]), 1).unwrap_err().kind, Size);
    assert_eq!(Stream::bytes(&POTTS, usize::MAX).unwrap_err().kind, Size);
}

#[test]
fn a_stream_survives_refusals() {
    let mut memory = vec![0; Stream::bytes(&POTTS, 2).unwrap()];
    assert_eq!(Stream::new(&POTTS, 2, &mut memory[1..]).err().unwrap().kind, Memory);
    let mut stream = Stream::new(&POTTS, 2, &mut memory).unwrap();
    let mut labels = Vec::new();
    for frame in [[5.0, 0.0], [0.0, 5.0], [5.0, 0.0], [0.0, 5.0], [0.5, 0.0]] {
        assert_eq!(stream.push(&[0.0, f32::NAN]).unwrap_err().kind, NotANumber);
        assert_eq!(stream.push(&[0.0]).unwrap_err().kind, Buffer);
        labels.extend(stream.push(&frame).unwrap());
        assert_eq!(stream.push(&[f32::INFINITY; 2]).unwrap_err().kind, Argument);
        assert_eq!(stream.flush(&mut []).unwrap_err().kind, Buffer);
    }
    labels.extend([9, 9]);
    assert_eq!(stream.flush(&mut labels[3..]), Ok(2));
    assert_eq!(labels, [1, 0, 1, 0, 0]);
}
