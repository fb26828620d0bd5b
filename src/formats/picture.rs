//! Photographs in, and pictures of labels out.

use std::io::{self, Write};
use std::path::Path;
use std::vec::Vec;

use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader, ImageResult};

use super::FileError;
use crate::grid::MASKED;

/// An 8-bit RGB image.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Height x width x 3.
    pub pixels: Vec<u8>,
}

impl Picture {
    /// Reads a PNG, JPEG, BMP or PNM file, turned as its metadata says.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let decode = || -> ImageResult<DynamicImage> {
            let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
            image::Limits::default().reserve(decoder.total_bytes())?;
            let orientation = decoder.orientation()?;
            let mut image = DynamicImage::from_decoder(decoder)?;
            image.apply_orientation(orientation);
            Ok(image)
        };
        let image = decode()
            .map_err(|cause| FileError::new(path, format_args!("cannot read the image: {cause}")))?
            .into_rgb8();
        Ok(Self { width: image.width() as usize, height: image.height() as usize, pixels: image.into_raw() })
    }
}

/// Writes height x width labels as a PNG, from black for label 0 to white for the last of `count`.
/// Masked cells are transparent.
pub fn write_labels(out: &mut dyn Write, labels: &[u16], width: usize, count: usize) -> io::Result<()> {
    let grey = |label: u16| {
        if label == MASKED { 0 } else { (usize::from(label) * 255 / count.saturating_sub(1).max(1)) as u8 }
    };
    let (pixels, colour): (Vec<u8>, _) = if labels.contains(&MASKED) {
        (
            labels.iter().flat_map(|&label| [grey(label), if label == MASKED { 0 } else { 255 }]).collect(),
            ExtendedColorType::La8,
        )
    } else {
        (labels.iter().copied().map(grey).collect(), ExtendedColorType::L8)
    };
    let height = labels.len() / width.max(1);
    PngEncoder::new(out).write_image(&pixels, width as u32, height as u32, colour).map_err(io::Error::other)
}
