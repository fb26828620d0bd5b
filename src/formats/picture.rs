//! Photographs in, and pictures of labels out.

use std::io::{self, Write};
use std::path::Path;
use std::vec::Vec;

use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader,
    ImageResult,
};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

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
        let image = decode(path).map_err(|cause| match cause {
            ImageError::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                FileError::new(path, "the image is truncated")
            }
            _ => FileError::new(path, format_args!("cannot read the image: {cause}")),
        })?;
        let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
        let image = image.into_rgb8();
        if is_deep && image.iter().all(|&value| value <= 16) {
            let cause =
                "the image has 16 bits a channel but uses at most 12, which 8 bits would lose; scale it up";
            return Err(FileError::new(path, cause));
        }
        Ok(Self { width: image.width() as usize, height: image.height() as usize, pixels: image.into_raw() })
    }
}

fn decode(path: &Path) -> ImageResult<DynamicImage> {
    let reader = ImageReader::open(path)?.with_guessed_format()?;
    let is_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    let mut decoder = reader.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    if is_jpeg {
        // `image` fills a truncated JPEG with grey, and has no strict mode.
        let (file, strict) =
            (io::BufReader::new(std::fs::File::open(path)?), DecoderOptions::default().set_strict_mode(true));
        let checked = JpegDecoder::new_with_options(file, strict).decode();
        checked
            .map_err(|cause| io::Error::other(std::format!("the JPEG is truncated or damaged: {cause}")))?;
    }
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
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
