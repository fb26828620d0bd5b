//! `cutplane predict`, with a grid model.

use std::path::{Path, PathBuf};

use cutplane::formats::images::ImageSet;
use cutplane::formats::{FileError, Output};
use cutplane::learn::structured::grid::{Images, Model};

use crate::failure::Fallible;
use crate::options::write_or_print;

#[derive(clap::Args)]
#[command(next_help_heading = "Grid models, whose DATA is .npy; -o FILE.npy writes an array")]
pub struct GridOptions {
    /// The features of the edges, as in training
    #[arg(long, value_name = "FILE.npy")]
    pub edge_features: Option<PathBuf>,
}

/// Refuses `images` whose edges have another number of features than the model's, and names the file at fault.
pub fn check_edges(
    model: &Model,
    model_path: &Path,
    images: &Images,
    edges: Option<&Path>,
) -> Result<(), FileError> {
    let (needed, given) = (model.edge_weights.len() - 1, images.edges.map_or(0, |edges| edges.features()));
    let cause = format!("the number of features for an edge is {needed} in the model");
    match edges {
        _ if needed == given => Ok(()),
        Some(path) => Err(FileError::new(path, format_args!("{cause}, and {given} here"))),
        None => Err(FileError::new(model_path, format_args!("{cause}; give them with --edge-features"))),
    }
}

/// Writes an array if `as_array`, and otherwise a line for each row of pixels.
pub fn run(
    model: &Model,
    model_path: &Path,
    data: &Path,
    options: &GridOptions,
    output: Option<Output>,
    as_array: bool,
) -> Fallible {
    let set = ImageSet::read(data, options.edge_features.as_deref())?;
    let images = set.images()?;
    check_edges(model, model_path, &images, options.edge_features.as_deref())?;
    // The reader has checked the shapes and the edges, so an index is an image's.
    let labels = model.predict(&images).map_err(|cause| match cause.index {
        Some(image) => {
            FileError::new(data, format_args!("image {image}: {}", cause.message.to_string_lossy()))
        }
        None => FileError::new(data, cause),
    })?;
    write_or_print(output, |out| {
        if as_array {
            return set.write_labels(out, &labels);
        }
        let line = |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
        labels.chunks(images.shapes[0][1]).try_for_each(|row| writeln!(out, "{}", line(row)))
    })
}
