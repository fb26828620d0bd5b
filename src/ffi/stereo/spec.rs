//! What is fixed when a matcher is set up, and the arrays that it fills.

use core::ffi::CStr;

use crate::error::{ErrorKind, Result, cause, require};
use crate::ffi::array::{cutplane_output, optional_output};
use crate::ffi::boundary::Growing;
use crate::numeric::simd::Instructions;
use crate::stereo::{Camera, Outputs, Spec};

/// The rows of the default window.
pub const CUTPLANE_STEREO_WINDOW: usize = 32;
/// Flag: use only the instructions that every processor of the target has. The bits are the same.
pub const CUTPLANE_STEREO_BASELINE: u64 = 1;

const _: () = assert!(CUTPLANE_STEREO_WINDOW == Spec::new(0, 0, 0).window);

/// The size of the images, the search range and the options. Start it from CUTPLANE_STEREO_SPEC_INIT, whose
/// defaults suit every scene.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_stereo_spec {
    pub struct_size: usize,
    /// At least 1 each, with at most 32768 columns and 2^30 pixels.
    pub width: usize,
    pub height: usize,
    /// How many disparities are searched: 1 to 2000, and at most the width.
    pub labels: usize,
    /// 1 (the default) or 2 for grey, 3 or 4 for colour in either order. A second or fourth is not read.
    pub channels: usize,
    /// The rows of the window, from 1 up. A smaller window takes less memory, and makes slightly more errors.
    pub window: usize,
    /// The first disparity; 0 by default. Left (x, y) at disparity d matches right (x - d, y).
    pub min_disparity: i32,
    /// The cost of a step of one disparity where the image has no contrast; 20 by default.
    pub weight: u32,
    /// The step past which that cost stops rising; 3 by default. weight * truncate is at most 63.
    pub truncate: u32,
    /// The uniqueness test: the margin by which the best disparity must beat the others, in percent of what
    /// it costs above a good match; 150 by default. 0 turns the test off.
    pub uniqueness: u32,
    /// The speckle filter: an isolated patch of at most this many pixels is marked as having no match; 100 by
    /// default, and at most 10000. 0 turns the filter off.
    pub speckle_size: u32,
    /// For depths and points: the focal length in pixels, and the distance between the cameras in the unit
    /// that you want. A depth is focal_length * baseline / (disparity + disparity_offset).
    pub focal_length: f32,
    pub baseline: f32,
    /// The left camera's principal point. Leave both 0 for the middle of the image.
    pub centre_x: f32,
    pub centre_y: f32,
    /// The column of the right camera's principal point, less that of the left one's.
    pub disparity_offset: f32,
    /// CUTPLANE_STEREO_ flags; none by default.
    pub flags: u64,
}

/// The arrays to fill, each with a value for every pixel of the left image. Start it from
/// CUTPLANE_STEREO_OUTPUTS_INIT, and leave `data` null in those that you do not want.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_stereo_outputs {
    pub struct_size: usize,
    /// Disparities in pixels, to a sixteenth; INFINITY for no match.
    pub disparity: cutplane_output<f32>,
    /// Disparities as OpenCV has them: times 16, with 16 * (min_disparity - 1) for no match.
    pub fixed_point: cutplane_output<i16>,
    /// The labels whose energy the report gives, before any check or filter. Label 0 is min_disparity.
    pub labels: cutplane_output<u16>,
    /// The margin between the best label's belief and that of any label not next to it, from 1 to 255; 0 for
    /// no match.
    pub confidence: cutplane_output<f32>,
    /// Depths along the optical axis; NaN for no match, and INFINITY at or past infinity.
    pub depth: cutplane_output<f32>,
    /// Three values for each pixel: right, down and forward of the left camera; NaN without a finite depth.
    pub points: cutplane_output<f32>,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growing for cutplane_stereo_spec {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, flags) + size_of::<u64>();
    // SAFETY: any bits are valid. Every field is in the first size, so none of these is used.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static CStr = cause!("the spec is null");
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growing for cutplane_stereo_outputs {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, points) + size_of::<cutplane_output<f32>>();
    // SAFETY: any bits are valid, and these ask for no output.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static CStr = cause!("the outputs are null");
}

#[inline(never)]
pub(super) unsafe fn read_spec(spec: *const cutplane_stereo_spec) -> Result<Spec> {
    // SAFETY: the caller passes on what C gave.
    let given = unsafe { cutplane_stereo_spec::read(spec)? };
    require(given.flags <= CUTPLANE_STEREO_BASELINE, ErrorKind::Argument, cause!("a flag is unknown"))?;
    let cutplane_stereo_spec { width, height, labels, channels, window, min_disparity, .. } = given;
    let cutplane_stereo_spec {
        weight, truncate, uniqueness, focal_length, baseline, disparity_offset, ..
    } = given;
    let centre = Some([given.centre_x, given.centre_y]).filter(|&centre| centre != [0.0; 2]);
    let camera = Camera { focal_length, baseline, centre, disparity_offset };
    Ok(Spec {
        width,
        height,
        channels,
        labels,
        min_disparity,
        window,
        weight,
        truncate,
        uniqueness,
        speckle_size: given.speckle_size as usize,
        camera: (focal_length != 0.0 || baseline != 0.0).then_some(camera),
        instructions: (given.flags != 0).then_some(Instructions::BASELINE),
    })
}

#[inline(never)]
pub(super) unsafe fn read_outputs<'a>(outputs: *const cutplane_stereo_outputs) -> Result<Outputs<'a>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let given = cutplane_stereo_outputs::read(outputs)?;
        Ok(Outputs::new()
            .disparity(optional_output(&given.disparity)?)
            .fixed_point(optional_output(&given.fixed_point)?)
            .labels(optional_output(&given.labels)?)
            .confidence(optional_output(&given.confidence)?)
            .depth(optional_output(&given.depth)?)
            .points(optional_output(&given.points)?))
    }
}
