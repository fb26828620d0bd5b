//! Images for grid models, as `.npy` arrays of features and of labels.

use std::io::Write;
use std::path::Path;
use std::string::String;
use std::vec::Vec;
use std::{format, io, vec};

use super::npy::{self, Array};
use crate::error::Result;
use crate::formats::FileError;
use crate::learn::structured::grid::Images;
use crate::learn::{MAX_CLASSES, Rows};

type Read<T> = core::result::Result<T, FileError>;

/// The features of images of one size.
#[derive(Clone, Debug)]
pub struct ImageSet {
    /// Images, height and width.
    shape: [usize; 3],
    shapes: Vec<[usize; 2]>,
    pixels: Vec<f32>,
    edges: Vec<f32>,
}

impl ImageSet {
    /// `pixels` is images x height x width x features. `edges` is images x height x width x 2 x features,
    /// for each pixel's edge to the right and its edge down.
    pub fn read(pixels: &Path, edges: Option<&Path>) -> Read<Self> {
        let is_filled = |shape: [usize; 4]| match shape.contains(&0) {
            true => Err(format!("the array has shape {shape:?}, so it is empty")),
            false => Ok(()),
        };
        let array = Array::read(pixels, "images x height x width x features", is_filled)?;
        let [count, height, width, _] = array.shape;
        let (shape, pixels) = ([count, height, width], checked(pixels, &array, |_| None)?);
        let read_edges = |path| {
            let meaning = "images x height x width x 2 x features";
            let array =
                Array::<5>::read(path, meaning, |found| starts_with(&found, &[count, height, width, 2]))?;
            checked(path, &array, |value| {
                (value < 0.0).then(|| "a feature of an edge cannot be negative".into())
            })
        };
        let edges = edges.map(read_edges).transpose()?.unwrap_or_default();
        Ok(Self { shape, shapes: vec![[height, width]; count], pixels, edges })
    }

    /// Reads the class of each pixel, from 0 to 4095 or `void`, as images x height x width.
    pub fn read_labels(&self, path: &Path, void: Option<f64>) -> Read<Vec<f64>> {
        let array =
            Array::<3>::read(path, "images x height x width", |found| starts_with(&found, &self.shape))?;
        let fault = |label: f32| {
            let is_class = label.fract() == 0.0 && (0.0..MAX_CLASSES as f32).contains(&label);
            (!is_class && Some(label.into()) != void).then(|| {
                format!("a label is a whole number from 0 to {}, or the void label", MAX_CLASSES - 1)
            })
        };
        Ok(checked(path, &array, fault)?.into_iter().map(f64::from).collect())
    }

    /// Borrows the images.
    pub fn images(&self) -> Result<Images<'_>> {
        let cells: usize = self.shape.iter().product();
        let pixels = Rows::dense(&self.pixels[..], cells, self.pixels.len() / cells)?;
        let edges = Rows::dense(&self.edges[..], 2 * cells, self.edges.len() / (2 * cells))?;
        Ok(Images::new(&self.shapes, pixels, Some(edges)))
    }

    /// The image, the row and the column of a pixel.
    pub fn position(&self, pixel: usize) -> [usize; 3] {
        unpack(self.shape, pixel)
    }

    /// Writes the class of each pixel, as images x height x width of `uint16`.
    pub fn write_labels(&self, out: &mut dyn Write, labels: &[f64]) -> io::Result<()> {
        let whole: Vec<u16> = labels.iter().map(|&label| label as u16).collect();
        if !whole.iter().zip(labels).all(|(&whole, &label)| f64::from(whole) == label) {
            return Err(io::Error::other("the model has a class that uint16 cannot hold"));
        }
        npy::write_array(out, &whole, &self.shape)
    }
}

fn starts_with(found: &[usize], wanted: &[usize]) -> core::result::Result<(), String> {
    match found.starts_with(wanted) {
        true => Ok(()),
        false => {
            Err(format!("the array has shape {found:?}, but for these images it must start with {wanted:?}"))
        }
    }
}

/// The packed elements, unless one is not finite or has another `fault`.
fn checked<const N: usize>(
    path: &Path,
    array: &Array<N>,
    fault: impl Fn(f32) -> Option<String>,
) -> Read<Vec<f32>> {
    let values = array.to_packed();
    for (index, &value) in values.iter().enumerate() {
        if let Some(cause) = if value.is_finite() { fault(value) } else { Some("it must be finite".into()) } {
            let position = unpack(array.shape, index);
            return Err(FileError::new(path, format_args!("the value at {position:?} is {value}: {cause}")));
        }
    }
    Ok(values)
}

fn unpack<const N: usize>(shape: [usize; N], index: usize) -> [usize; N] {
    core::array::from_fn(|axis| index / shape[axis + 1..].iter().product::<usize>() % shape[axis])
}
