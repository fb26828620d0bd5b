use cutplane::Result;
use cutplane::chain::{self, Spec, Stream};

const SPEC: Spec<f32> = Spec::new(2, &[0.0, 3.0, 3.0, 0.0]).start(&[0.0, 0.0]);
const COSTS: [f32; 6] = [0.0, 9.0, 1.0, 0.0, 0.0, 9.0];

#[test]
fn whole() -> Result<()> {
    let (mut labels, mut memory) = ([9; 3], [0; chain::max_bytes(&SPEC, 3)]);
    assert!(chain::bytes(&SPEC, 3)? <= memory.len());
    let report = chain::decode(&SPEC, &COSTS, &mut labels, &mut memory)?;
    assert_eq!((report.objective, labels), (1.0, [0; 3]));
    Ok(())
}

#[test]
fn stream() -> Result<()> {
    let (mut labels, mut memory) = ([9; 2], [0; Stream::max_bytes(&SPEC, 2)]);
    assert!(Stream::bytes(&SPEC, 2)? <= memory.len());
    let mut stream = Stream::new(&SPEC, 2, &mut memory)?;
    let pushed = COSTS.chunks(2).map(|frame| stream.push(frame)).collect::<Result<Vec<_>>>()?;
    assert_eq!(pushed, [None, None, Some(0)]);
    assert_eq!((stream.peek(&mut labels)?, stream.flush(&mut labels)?, labels), (2, 2, [0; 2]));
    Ok(())
}
