//! Precomputed kernels in `.npy` files.

use std::format;
use std::io;
use std::path::Path;
use std::vec::Vec;

use npyz::{DType, TypeChar};

use super::{FileError, npy};

/// Reads a matrix of this shape, or a stack of them, and gives each row after row.
pub fn read(path: &Path, rows: usize, columns: usize) -> Result<Vec<Vec<f64>>, FileError> {
    let file = npy::open(path)?;
    let [shape, strides] = [file.shape(), file.strides()]
        .map(|sizes| sizes.iter().map(|&size| size as usize).collect::<Vec<_>>());
    let (count, [apart, down, across]) = match (&shape[..], &strides[..]) {
        (_, &[down, across]) if shape == [rows, columns] => (1, [0, down, across]),
        (&[count @ 1..=usize::MAX, ..], &[apart, down, across]) if shape[1..] == [rows, columns] => {
            (count, [apart, down, across])
        }
        _ => {
            let cause = format!(
                "the array has shape {shape:?}, but this kernel must be {rows} x {columns}, or a stack of such: \
                 a row for each row of the data, and a column for each training row"
            );
            return Err(FileError::new(path, cause));
        }
    };
    let values = read_values(file).map_err(|cause| npy::unreadable(path, &shape, cause))?;
    if count.checked_mul(rows * columns) != Some(values.len()) {
        return Err(npy::unreadable(path, &shape, io::ErrorKind::UnexpectedEof.into()));
    }
    let matrix = |first: usize| {
        (0..rows * columns)
            .map(|index| values[first + index / columns * down + index % columns * across])
            .collect()
    };
    Ok((0..count).map(|index| matrix(index * apart)).collect())
}

fn read_values(file: npy::Reader) -> io::Result<Vec<f64>> {
    let kind = if let DType::Plain(name) = file.dtype() {
        Some((name.type_char(), name.size_field()))
    } else {
        None
    };
    Ok(match kind {
        Some((TypeChar::Float, 8)) => file.into_vec()?,
        Some((TypeChar::Int, 8)) => file.into_vec::<i64>()?.into_iter().map(|value| value as f64).collect(),
        _ => match npy::read_values(file)? {
            npy::Values::U8(values) => values.into_iter().map(f64::from).collect(),
            npy::Values::U16(values) => values.into_iter().map(f64::from).collect(),
            npy::Values::F32(values) => values.into_iter().map(f64::from).collect(),
        },
    })
}
