//! `cutplane predict`, with a grid model.

use std::path::{Path, PathBuf};

use cutplane::formats::images::ImageSet;
use cutplane::formats::{FileError, Output};
use cutplane::learn::structured::grid::Model;

use crate::Fallible;
use crate::options::write_or_print;

#[derive(clap::Args)]
#[command(next_help_heading = "Grid models, whose DATA is .npy; -o FILE.npy writes an array")]
pub struct GridOptions {
    /// The features of the edges, as in training
    #[arg(long, value_name = "FILE.npy")]
    pub edge_features: Option<PathBuf>,
}

/// Writes an array if `as_array`, and otherwise a line for each row of pixels.
pub fn run(
    model: &Model,
    data: &Path,
    options: &GridOptions,
    output: Option<Output>,
    as_array: bool,
) -> Fallible {
    let set = ImageSet::read(data, options.edge_features.as_deref())?;
    let images = set.images()?;
    let labels = model.predict(&images).map_err(|cause| FileError::new(data, cause))?;
    write_or_print(output, |out| {
        if as_array {
            return set.write_labels(out, &labels);
        }
        let line = |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
        labels.chunks(images.shapes[0][1]).try_for_each(|row| writeln!(out, "{}", line(row)))
    })
}
