//! Which maps of an image are asked for, and the maps themselves.

use bytemuck::cast_slice;
use cutplane::{Plane, Workspace};

/// Which maps the files and the report need.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub disparities: bool,
    pub labels: bool,
    pub confidence: bool,
    pub depths: bool,
    pub points: bool,
}

/// Those that are not wanted are empty.
pub struct Maps {
    /// On huge pages, since faulting small ones in would take a twentieth of the time.
    pub disparities: Option<Workspace>,
    pub labels: Vec<u16>,
    pub depths: Vec<f32>,
    pub points: Vec<f32>,
}

impl Maps {
    pub fn disparities(&self) -> Option<&[f32]> {
        self.disparities.as_deref().map(cast_slice)
    }
}

pub(crate) fn plane<T>(values: &mut [T]) -> Option<Plane<&mut [T]>> {
    (!values.is_empty()).then(|| Plane::packed_mut(values))
}
