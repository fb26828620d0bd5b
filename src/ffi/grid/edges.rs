//! Gives grids their edge weights.

use core::ffi::CStr;

use super::calls::with_grid;
use super::setup::cutplane_grid;
use crate::error::cause;
use crate::ffi::array::{cutplane_plane, cutplane_volume, plane, volume};
use crate::ffi::boundary::cutplane_error;
use crate::grid::Cost;

const WEIGHTS: &CStr = cause!("the edge weights are null");

/// Sets a weight for each edge, which multiplies its cost. It needs CUTPLANE_GRID_EDGE_WEIGHTS. Each cell has
/// neighbours / 2 channels, for its edges to these offsets (dz, dy, dx):
///
///     in an image   (0,0,1) (0,1,0) | (0,1,1) (0,1,-1)
///     in a volume   (0,0,1) (0,1,0) (1,0,0) | (0,1,1) (0,1,-1) (1,0,1) (1,0,-1) (1,1,0) (1,-1,0)
///                   | (1,1,1) (1,1,-1) (1,-1,1) (1,-1,-1)
///
/// Those of edges that would leave the grid are not read. Weights are finite and not negative; 0 removes the edge.
/// They start at 1. Those above the spec's max_edge_weight may give CUTPLANE_ERROR_WIDTH.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_set_all_edge_weights(
    grid: *mut cutplane_grid,
    weights: *const cutplane_volume<f32>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { with_grid(grid, error, |grid| grid.set_all_edge_weights(volume(weights, WEIGHTS)?)) }
}

/// The same for 4 neighbours, from two planes. `right` joins (x, y) to (x + 1, y), and `down` joins it to (x, y + 1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_set_edge_weights(
    grid: *mut cutplane_grid,
    right: *const cutplane_plane<f32>,
    down: *const cutplane_plane<f32>,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_grid(grid, error, |grid| grid.set_edge_weights(plane(right, WEIGHTS)?, plane(down, WEIGHTS)?))
    }
}

unsafe fn set_guide<C: Cost>(
    grid: *mut cutplane_grid,
    image: *const cutplane_volume<C>,
    channels: usize,
    sigma: f32,
    error: *mut cutplane_error,
) -> i32 {
    let (null, sigma) = (cause!("the guide is null"), (sigma != 0.0).then_some(sigma));
    // SAFETY: the caller passes on what C gave.
    unsafe { with_grid(grid, error, |grid| grid.set_guide(volume(image, null)?, channels, sigma)) }
}

/// Sets the edge weights from an image I with so many `channels`, so that labels change where it does:
///
///     w_pq = exp(-|I_p - I_q|^2 / (2 sigma^2)) / distance(p, q)
///
/// With a `sigma` of 0, its square is the mean of |I_p - I_q|^2 over all edges, as in GrabCut. The exponent stops
/// falling at -16. It needs CUTPLANE_GRID_EDGE_WEIGHTS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_set_guide_u8(
    grid: *mut cutplane_grid,
    image: *const cutplane_volume<u8>,
    channels: usize,
    sigma: f32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { set_guide(grid, image, channels, sigma, error) }
}

/// The same for uint16_t values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_set_guide_u16(
    grid: *mut cutplane_grid,
    image: *const cutplane_volume<u16>,
    channels: usize,
    sigma: f32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { set_guide(grid, image, channels, sigma, error) }
}

/// The same for float values, which must lie within 1e15 of 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_set_guide_f32(
    grid: *mut cutplane_grid,
    image: *const cutplane_volume<f32>,
    channels: usize,
    sigma: f32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { set_guide(grid, image, channels, sigma, error) }
}
