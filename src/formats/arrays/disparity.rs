//! Maps of disparities and depths, and clouds of points.

use std::io::Write;
use std::path::Path;
use std::vec::Vec;
use std::{format, fs, io, writeln};

use image::ExtendedColorType;

use super::npy::Array;
use super::picture::{Picture, Samples, write_png};
use crate::formats::FileError;

/// KITTI's 16-bit PNG holds disparities times this, and 0 for none.
const KITTI_SCALE: f32 = 256.0;
/// The largest disparity that it holds.
pub const MAX_KITTI_DISPARITY: i32 = 255;
/// From far to near.
const COLOURS: [[f32; 3]; 6] = [
    [50., 30., 130.],
    [40., 130., 250.],
    [30., 220., 170.],
    [200., 235., 50.],
    [250., 130., 30.],
    [170., 15., 10.],
];

/// Writes height x width values as a portable float map, whose rows go from the bottom up.
pub fn write_pfm(out: &mut dyn Write, values: &[f32], width: usize) -> io::Result<()> {
    writeln!(out, "Pf\n{width} {}\n-1", values.len() / width)?;
    values.chunks(width).rev().flatten().try_for_each(|value| out.write_all(&value.to_le_bytes()))
}

/// Draws disparities from blue at the start of the `range` to red at its end, and black for no match.
pub fn write_picture(
    out: &mut dyn Write,
    disparities: &[f32],
    width: usize,
    [low, high]: [f32; 2],
) -> io::Result<()> {
    let colour = |&disparity: &f32| {
        let place = ((disparity - low) / (high - low).max(1.0)).clamp(0.0, 1.0) * (COLOURS.len() - 1) as f32;
        let index = (place as usize).min(COLOURS.len() - 2);
        let (from, to, share) = (COLOURS[index], COLOURS[index + 1], place - index as f32);
        [0, 1, 2].map(|c| if disparity.is_finite() { (from[c] + share * (to[c] - from[c])) as u8 } else { 0 })
    };
    let pixels: Vec<u8> = disparities.iter().flat_map(colour).collect();
    write_png(out, &pixels, [width, disparities.len() / width], ExtendedColorType::Rgb8)
}

/// Writes disparities from 0 to [`MAX_KITTI_DISPARITY`] as KITTI's 16-bit PNG.
pub fn write_kitti(out: &mut dyn Write, disparities: &[f32], width: usize) -> io::Result<()> {
    let sample =
        |&disparity: &f32| if disparity.is_finite() { (disparity * KITTI_SCALE).max(1.0) as u16 } else { 0 };
    let samples: Vec<u16> = disparities.iter().map(sample).collect();
    write_png(out, bytemuck::cast_slice(&samples), [width, samples.len() / width], ExtendedColorType::L16)
}

/// Writes the finite ones of the `points` as a binary PLY file. They and their `colours` have three values each.
pub fn write_ply(out: &mut dyn Write, points: &[f32], colours: &[u8]) -> io::Result<()> {
    let vertices = points.chunks(3).zip(colours.chunks(3)).filter(|(point, _)| point[2].is_finite());
    writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", vertices.clone().count())?;
    writeln!(out, "property float x\nproperty float y\nproperty float z")?;
    writeln!(out, "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header")?;
    for (point, colour) in vertices {
        point.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
        out.write_all(colour)?;
    }
    Ok(())
}

/// Reads the true disparities of an image of this width and height, with `+inf` where they are not known.
/// The file holds them times `scale`. Floats, in `.pfm` or `.npy`, need none, and 16-bit images have KITTI's
/// by default. A 0 is not known either.
pub fn read_truth(path: &Path, scale: Option<f32>, size: [usize; 2]) -> Result<Vec<f32>, FileError> {
    let fault = |cause: &str| FileError::new(path, cause);
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (found, values, usual_scale) = if ending == "pfm" {
        let bytes = fs::read(path).map_err(|cause| FileError::new(path, cause))?;
        let (found, values) = parse_pfm(&bytes).ok_or(fault("not a whole PFM file of one channel"))?;
        (found, values, Some(1.0))
    } else if ending == "npy" || ending == "npz" {
        let array = Array::<2>::read(path, "height x width", |_| Ok(()))?;
        ([array.shape[1], array.shape[0]], array.to_packed(), Some(1.0))
    } else {
        let picture = Picture::read(path)?;
        let (samples, usual_scale): (Vec<f32>, _) = match &picture.samples {
            Samples::U8(samples) => (samples.iter().map(|&sample| sample.into()).collect(), None),
            Samples::U16(samples) => {
                (samples.iter().map(|&sample| sample.into()).collect(), Some(KITTI_SCALE))
            }
        };
        let pixels = samples.chunks(picture.channels);
        if pixels.clone().any(|pixel| pixel.iter().any(|&sample| sample != pixel[0])) {
            return Err(fault("the truth is a picture in colour, which does not hold disparities"));
        }
        ([picture.width, picture.height], pixels.map(|pixel| pixel[0]).collect(), usual_scale)
    };
    if found != size {
        return Err(fault(&format!(
            "the truth is {}x{}, and the images {}x{}",
            found[0], found[1], size[0], size[1]
        )));
    }
    let unscaled = "an 8-bit truth does not say what its disparities are multiplied by; give --truth-scale";
    let scale = scale.or(usual_scale).ok_or(fault(unscaled))?;
    let is_known = |value: f32| value.is_finite() && value != 0.0;
    if !values.iter().any(|&value| is_known(value)) {
        return Err(fault("the truth has no known disparity"));
    }
    Ok(values.into_iter().map(|value| if is_known(value) { value / scale } else { f32::INFINITY }).collect())
}

fn parse_pfm(bytes: &[u8]) -> Option<([usize; 2], Vec<f32>)> {
    let mut words = bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let mut word = || str::from_utf8(words.next()?).ok();
    word().filter(|&magic| magic == "Pf")?;
    let (width, height, order): (usize, usize, _) = (word()?.parse().ok()?, word()?.parse().ok()?, word()?);
    let header = order.as_ptr().addr() + order.len() - bytes.as_ptr().addr();
    let (gap, data) = bytes[header..]
        .split_at((bytes.len() - header).checked_sub(width.checked_mul(height)?.checked_mul(4)?)?);
    let decode = if order.parse::<f32>().ok()? < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let rows = data.as_chunks().0.chunks(width.max(1)).rev();
    (matches!(gap, [_] | b"\r\n"))
        .then(|| ([width, height], rows.flatten().map(|&bytes| decode(bytes)).collect()))
}
