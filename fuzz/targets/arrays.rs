//! `.npy` files, as costs, as Gram matrices and as images. Raw bytes seldom get past the header, so
//! an input that does not start like a file is a list of arrays to write: type, order, shape, values.
#![no_main]

use cutplane::formats::grams;
use cutplane::formats::images::ImageSet;
use cutplane::formats::npy::Array;
use cutplane_fuzz::Scratch;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const MAGIC: &[u8] = b"\x93NUMPY";
const TYPES: [&str; 14] =
    ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f4", "f8", "b1", "f2", "c8", "S1"];
const SIZES: [u64; 16] =
    [1, 2, 3, 1, 2, 3, 1, 2, 0, 5, 1 << 16, 1 << 31, 1 << 32, 1 << 62, 1 << 63, u64::MAX];

struct Written {
    file: Scratch,
    shape: Vec<usize>,
    /// With the last axis fastest, if the file has them all.
    values: Option<Vec<f64>>,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if input.starts_with(MAGIC) {
        let file = Scratch::new("a.npy", input);
        if let Ok(array) = Array::<3>::read(file.path(), "costs", |_| Ok(())) {
            assert_eq!(array.to_packed().len(), array.shape.iter().product::<usize>());
        }
        assert!(grams::read(file.path(), 2, 2).unwrap_or_default().iter().all(|matrix| matrix.len() == 4));
        if let Ok(set) = ImageSet::read(file.path(), None) {
            set.images().unwrap();
        }
    } else {
        let _ = check(&mut Unstructured::new(input));
    }
});

fn check(input: &mut Unstructured) -> Result<()> {
    let first = write("a.npy", input)?;
    let (path, expected) = (first.file.path(), || first.values.clone().expect("a short file is refused"));
    if let Ok(array) = Array::<3>::read(path, "costs", |_| Ok(())) {
        assert_eq!(array.shape[..], first.shape);
        assert_same(
            array.to_packed().into_iter().map(f64::from),
            expected().iter().map(|&it| f64::from(it as f32)),
        );
    }
    if let [.., rows @ 1..=5, columns @ 1..=5] = first.shape[..]
        && let Ok(matrices) = grams::read(path, rows, columns)
    {
        assert_same(matrices.concat(), expected());
    }
    if first.shape.len() != 4 {
        return Ok(());
    }
    let edges = if input.arbitrary()? { Some(write("b.npy", input)?) } else { None };
    let Ok(set) = ImageSet::read(path, edges.as_ref().map(|edges| edges.file.path())) else { return Ok(()) };
    set.images().unwrap();
    let labels = write("c.npy", input)?;
    let Ok(found) = set.read_labels(labels.file.path(), Some(255.0)) else { return Ok(()) };
    assert_same(found.clone(), labels.values.unwrap().iter().map(|&it| f64::from(it as f32)));
    let mut bytes = vec![];
    set.write_labels(&mut bytes, &found).unwrap();
    assert_eq!(set.read_labels(Scratch::new("d.npy", bytes).path(), None).unwrap(), found);
    Ok(())
}

#[track_caller]
fn assert_same(found: impl IntoIterator<Item = f64>, expected: impl IntoIterator<Item = f64>) {
    let number = |value: f64| (!value.is_nan()).then_some(value);
    assert_eq!(
        Vec::from_iter(found.into_iter().map(number)),
        Vec::from_iter(expected.into_iter().map(number))
    );
}

fn write(name: &str, input: &mut Unstructured) -> Result<Written> {
    let (kind, [is_big, is_fortran, is_cut]) = (*input.choose(&TYPES)?, input.arbitrary::<[bool; 3]>()?);
    let shape = (0..input.int_in_range(0..=5)?).map(|_| Ok(*input.choose(&SIZES)? as usize));
    let shape = shape.collect::<Result<Vec<_>>>()?;
    let header = format!(
        "{{'descr': '{}{kind}', 'fortran_order': {}, 'shape': ({}), }}\n",
        if is_big { '>' } else { '<' },
        if is_fortran { "True" } else { "False" },
        shape.iter().map(|size| size.to_string() + ", ").collect::<String>()
    );
    let width: usize = kind[1..].parse().unwrap();
    let count = shape.iter().fold(1, |all, size| size.saturating_mul(all));
    let mut body = vec![0; (count.min(250) * width).saturating_sub(is_cut.into())];
    input.fill_buffer(&mut body)?;

    let value = |packed: usize| {
        let place = |axis: usize| packed / shape[axis + 1..].iter().product::<usize>() % shape[axis];
        let reversed = (0..shape.len()).rev().fold(0, |index, axis| index * shape[axis] + place(axis));
        let mut bytes = body[width * if is_fortran { reversed } else { packed }..][..width].to_vec();
        if !is_big {
            bytes.reverse();
        }
        number(kind, bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)), 64 - 8 * width)
    };
    let values = (body.len() / width == count).then(|| (0..count).map(value).collect());
    let bytes = [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), &body].concat();
    Ok(Written { file: Scratch::new(name, bytes), shape, values })
}

fn number(kind: &str, bits: u64, unused_bits: usize) -> f64 {
    match kind {
        "f4" => f32::from_bits(bits as u32).into(),
        "f8" => f64::from_bits(bits),
        _ if kind.starts_with('i') => ((bits << unused_bits) as i64 >> unused_bits) as f64,
        _ => bits as f64,
    }
}
