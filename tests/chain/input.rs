//! Refusals name their cause and change nothing.

use cutplane::ErrorKind::{Argument, Buffer, Memory, NotANumber, Size, State};
use cutplane::chain::{self, Filter, Layout, Spec, Stream};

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

#[test]
fn bad_steps_are_refused_by_every_call() {
    let refusal = |spec: Spec<f32>, costs: &[f32]| {
        let (mut labels, mut objectives, mut out, memory) = ([7; 6], [7.0; 2], [7.0; 9], &mut [0; 2000]);
        let error = chain::decode(&spec, costs, &mut labels, memory).unwrap_err();
        assert_eq!(chain::first_unreachable(&spec, costs, memory), Err(error));
        assert_eq!(chain::best(&spec, costs, &mut labels, &mut objectives, memory), Err(error));
        assert_eq!(chain::probabilities(&spec, costs, &mut out, memory), Err(error));
        assert_eq!((labels, objectives, out), ([7; 6], [7.0; 2], [7.0; 9]));
        (error.kind, error.index.or(error.needed))
    };
    let ragged = |transitions| Spec::per_step(3, transitions).candidates(&[2, 1, 3]);
    let (zeros, nan, dead) = ([0.0; 6], f32::NAN, f32::INFINITY);
    assert_eq!(refusal(ragged(&zeros[..5]), &zeros[..5]), (Buffer, Some(6)));
    assert_eq!(refusal(ragged(&zeros), &zeros), (Buffer, Some(5)));
    assert_eq!(refusal(ragged(&zeros[..5]).candidates(&[1, 4]), &zeros), (Size, Some(1)));
    assert_eq!(refusal(POTTS.candidates(&[2, 2, 2]), &zeros), (Argument, None));
    // A fault counts even where no path reaches it.
    let late = [dead, dead, 0.0, nan, 0.0];
    assert_eq!(refusal(ragged(&late), &zeros), (NotANumber, Some(3)));
    assert_eq!(refusal(ragged(&zeros[..5]), &[dead, dead, 0.0, 0.0, -dead, 0.0]), (Argument, Some(4)));

    let sparse = ragged(&zeros[..3]).layout(Layout::Sparse(&[[1, 0], [0, 2], [1, 2]]));
    assert_eq!(refusal(sparse, &zeros), (Buffer, Some(2)));
    assert_eq!(refusal(sparse.entries(&[1, 1]), &zeros), (Buffer, Some(2)));
    assert_eq!(refusal(sparse.entries(&[1, 2]), &zeros), (Argument, Some(2)));
    assert_eq!(refusal(sparse.entries(&[2, 1]), &zeros), (Argument, Some(1)));
    assert_eq!(refusal(POTTS.layout(Layout::Sparse(&[[0, 0]])), &zeros), (Buffer, Some(1)));
    let band = Layout::Banded { below: 1, above: 1 };
    assert_eq!(refusal(POTTS.layout(band), &zeros), (Buffer, Some(6)));
    assert_eq!(
        refusal(Spec::new(2, &[nan, 0.0, 0.0, 0.0, nan, nan]).layout(band), &zeros),
        (NotANumber, Some(4))
    );
}

#[test]
fn a_bad_cost_is_found_at_every_place() {
    for labels in 1..=20 {
        let (table, memory) = (labels * labels, &mut [0; 1000]);
        for place in 0..table + 2 * labels {
            let mut values = vec![1.0; table + 2 * labels];
            values[place] = [f64::NAN, f64::NEG_INFINITY, 1e300, -1e300][place % 4];
            let (transitions, costs) = values.split_at(table);
            let error =
                chain::decode(&Spec::per_step(labels, transitions), costs, &mut [0; 2], memory).unwrap_err();
            assert_eq!(error.index, Some(place.checked_sub(table).unwrap_or(place)));
        }
    }
}

#[test]
fn short_outputs_and_an_empty_list_are_refused() {
    let (costs, memory) = ([0.0; 4], &mut [0; 1000]);
    assert_eq!(chain::best(&POTTS, &costs, &mut [0; 4], &mut [], memory).unwrap_err().kind, Size);
    assert_eq!(chain::best(&POTTS, &costs, &mut [0; 5], &mut [0.0; 3], memory).unwrap_err().needed, Some(6));
    assert_eq!(chain::best(&POTTS, &costs, &mut [0; 2], &mut [0.0], &mut []).unwrap_err().kind, Memory);
    assert_eq!(chain::probabilities(&POTTS, &costs, &mut [0.0; 3], memory).unwrap_err().needed, Some(4));
    assert_eq!(chain::probabilities(&POTTS, &costs, &mut [0.0; 4], &mut []).unwrap_err().kind, Memory);
}

#[test]
fn streams_and_filters_survive_refused_steps() {
    let (spec, mut out) = (Spec::per_step(2, &[]), [0.0; 2]);
    let [first, second] = &mut [[0; 1000]; 2];
    assert_eq!(
        Stream::new(&POTTS, 0, first).unwrap().push_step(&[0.0], &[], Layout::Dense).unwrap_err().kind,
        State
    );
    let (mut stream, mut filter) =
        (Stream::new(&spec, 0, first).unwrap(), Filter::new(&spec, second).unwrap());
    assert_eq!(
        [stream.push(&[0.0; 2]).unwrap_err().kind, filter.push(&[0.0; 2], &mut out).unwrap_err().kind],
        [State; 2]
    );
    let mut push = |costs: &[f32], table: &[f32], layout| {
        let label = stream.push_step(costs, table, layout);
        assert_eq!(filter.push_step(costs, table, layout, &mut out).err(), label.err());
        label.map_err(|error| (error.kind, error.index.or(error.needed)))
    };
    assert_eq!(push(&[1.0], &[], Layout::Dense), Ok(Some(0)));
    assert_eq!(push(&[0.0; 3], &[0.0; 3], Layout::Dense), Err((Size, None)));
    assert_eq!(push(&[0.0; 2], &[0.0; 4], Layout::Dense), Err((Buffer, Some(2))));
    assert_eq!(push(&[0.0; 2], &[0.0, f32::NAN], Layout::Dense), Err((NotANumber, Some(1))));
    assert_eq!(push(&[f32::NAN, 0.0], &[f32::INFINITY; 2], Layout::Dense), Err((NotANumber, Some(0))));
    assert_eq!(push(&[0.0; 2], &[0.0], Layout::Sparse(&[[1, 0]])), Err((Argument, Some(0))));
    assert_eq!(push(&[0.0; 2], &[f32::INFINITY; 2], Layout::Dense), Err((Argument, None)));
    assert_eq!(push(&[], &[], Layout::Dense), Err((Argument, None)));
    // Only a break has no index.
    assert_eq!(push(&[0.0, f32::NEG_INFINITY], &[0.0; 2], Layout::Dense), Err((Argument, Some(1))));
    assert_eq!(push(&[0.0; 2], &[f32::NEG_INFINITY, 0.0], Layout::Dense), Err((Argument, Some(0))));
    assert_eq!(push(&[0.0; 2], &[2.0], Layout::Sparse(&[[0, 1]])), Ok(Some(1)));
    assert_eq!((out, filter.log_likelihood()), ([0.0, 1.0], -3.0));
}

#[test]
fn a_refusal_names_its_array() {
    for cost in [f32::NAN, f32::NEG_INFINITY] {
        let (bad, memory) = ([0.0, cost, 0.0, 0.0], &mut [0; 1000]);
        for (spec, costs, name) in [
            (POTTS, bad, "a frame's cost is"),
            (Spec::new(2, &bad), [0.0; 4], "a transition is"),
            (Spec::new(2, &bad).layout(Layout::Sparse(&[[0, 0]; 4])), [0.0; 4], "a transition is"),
            (POTTS.start(&bad[..2]), [0.0; 4], "a cost in start is"),
        ] {
            let error = chain::decode(&spec, &costs, &mut [0; 2], memory).unwrap_err();
            assert!(error.to_string().starts_with(name), "{error}");
            let streamed = Stream::new(&spec, 0, memory).and_then(|mut stream| stream.push(&costs[..2]));
            assert_eq!(streamed, Err(error));
        }
    }
}
