//! The files that `stereo` writes and scores against, and the camera that some of them need.

use std::path::{Path, PathBuf};

use cutplane::formats::picture::Picture;
use cutplane::formats::{Output, disparity, npy};
use cutplane::stereo::{Camera, Spec};

use super::maps::{Maps, Wanted};
use crate::failure::{Fallible, misuse};
use crate::options::{between, ending, has_ending};

const SCENE_PICTURE: &str = "disparity.png";

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Files {
    /// Write FILE.pfm for sub-pixel disparities, with inf for no match; FILE.png for a picture of them;
    /// FILE.npy for the labels, before any check; FILE.ply for points
    #[arg(short, long, value_name = "FILE", value_parser = ending(&["pfm", "ply", "npy", "png"]))]
    output: Option<PathBuf>,
    /// Make FILE.png KITTI's: 16-bit disparities times 256, with 0 for no match
    #[arg(long)]
    kitti: bool,
    /// Write depths in the unit of the baseline, as FILE.pfm or FILE.npy, with NaN for no match
    #[arg(long, value_name = "FILE", value_parser = ending(&["pfm", "npy"]), requires = "focal_length")]
    pub depth: Option<PathBuf>,
    /// Score the disparities against these: .pfm, .npy, .npz or an image, with 0 or inf where unknown
    #[arg(long, value_name = "FILE")]
    pub truth: Option<PathBuf>,
    /// The truth holds disparities times this [default: 256 for 16-bit images, 1 for .pfm and .npy]
    #[arg(long, value_name = "S", requires = "truth", value_parser = between(1e-3, 1e6))]
    truth_scale: Option<f64>,
    /// The focal length of the rectified cameras
    #[arg(long, value_name = "PIXELS", requires = "baseline", help_heading = "Camera")]
    focal_length: Option<f32>,
    /// The distance between them, in the unit that depths and points are to have
    #[arg(
        long,
        value_name = "LENGTH",
        allow_negative_numbers = true,
        requires = "focal_length",
        help_heading = "Camera"
    )]
    baseline: Option<f32>,
    /// The left camera's principal point [default: the middle of the image]
    #[arg(long, num_args = 2, value_names = ["X", "Y"], requires = "focal_length", allow_negative_numbers = true, help_heading = "Camera")]
    centre: Option<Vec<f32>>,
    /// The column of the right camera's principal point, less that of the left one's [default: 0]
    #[arg(
        long,
        value_name = "PIXELS",
        requires = "focal_length",
        allow_negative_numbers = true,
        help_heading = "Camera"
    )]
    disparity_offset: Option<f32>,
}

fn is(path: Option<&Path>, ending: &str) -> bool {
    path.is_some_and(|path| has_ending(path, ending))
}

impl Files {
    /// The file of `-o`, once it is known to suit the other options and this `range` of disparities.
    pub fn output(&self, is_built_in: bool, [lowest, highest]: [i32; 2]) -> Option<&Path> {
        let output = self.output.as_deref().or(is_built_in.then_some(Path::new(SCENE_PICTURE)));
        if self.kitti && !is(output, "png") {
            misuse("--kitti needs -o FILE.png");
        }
        if self.kitti && (lowest < 0 || highest > disparity::MAX_KITTI_DISPARITY) {
            misuse("KITTI's PNG holds disparities from 0 to 255 only; write a .pfm");
        }
        match (is(output, "ply"), self.depth.is_some(), self.focal_length.is_some()) {
            (true, _, false) => misuse("points need --focal-length and --baseline"),
            (false, false, true) => misuse("the camera is used only by --depth FILE and -o FILE.ply"),
            _ => output,
        }
    }

    pub fn camera(&self) -> Option<Camera> {
        let mut camera = Camera::new(self.focal_length?, self.baseline?);
        camera.centre = self.centre.as_deref().and_then(<[f32]>::last_chunk).copied();
        camera.disparity_offset = self.disparity_offset.unwrap_or(0.0);
        Some(camera)
    }

    pub fn read_truth(&self, size: [usize; 2]) -> Fallible<Option<Vec<f32>>> {
        let scale = self.truth_scale.map(|scale| scale as f32);
        Ok(self.truth.as_deref().map(|path| disparity::read_truth(path, scale, size)).transpose()?)
    }

    pub fn wanted(&self, output: Option<&Path>, is_built_in: bool, confidence: bool) -> Wanted {
        Wanted {
            disparities: is(output, "pfm") || is(output, "png") || self.truth.is_some(),
            labels: is(output, "npy") || is_built_in,
            confidence,
            depths: self.depth.is_some(),
            points: is(output, "ply"),
        }
    }

    pub fn write(
        &self,
        [file, depth]: [Option<Output>; 2],
        output: Option<&Path>,
        maps: &Maps,
        spec: &Spec,
        left: &Picture,
    ) -> Fallible {
        let (disparities, width) = (maps.disparities().unwrap_or_default(), spec.width);
        let range = [0, spec.labels as i32 - 1].map(|label| (spec.min_disparity + label) as f32);
        if let Some(file) = file {
            file.write(|out| match () {
                () if is(output, "pfm") => disparity::write_pfm(out, disparities, width),
                () if is(output, "npy") => npy::write_array(out, &maps.labels, &[spec.height, width]),
                () if is(output, "ply") => disparity::write_ply(out, &maps.points, &left.pixels),
                () if self.kitti => disparity::write_kitti(out, disparities, width),
                () => disparity::write_picture(out, disparities, width, range),
            })?;
        }
        if let Some(file) = depth {
            file.write(|out| match is(self.depth.as_deref(), "pfm") {
                true => disparity::write_pfm(out, &maps.depths, width),
                false => npy::write_array(out, &maps.depths, &[spec.height, width]),
            })?;
        }
        Ok(())
    }
}
