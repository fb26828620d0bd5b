//! Sizes and sets up grids.

use core::ffi::c_void;

use super::spec::{cost_type, cutplane_grid_spec, read_spec};
use crate::error::{Error, Result};
use crate::ffi::boundary::{call, cutplane_error};
use crate::ffi::handle::{bare, give_bytes, place};
use crate::grid::{CostType, Grid, Plan, Spec};

/// A labelling problem on a grid, and its solver.
pub struct cutplane_grid(pub(super) Grid<'static>);

/// The bytes that a grid needs, at any alignment. `costs` is CUTPLANE_U8, CUTPLANE_U16 or
/// CUTPLANE_F32. For a static buffer, use CUTPLANE_GRID_BYTES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_bytes(
    spec: *const cutplane_grid_spec,
    costs: i32,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || give_bytes::<cutplane_grid>(bytes, Grid::bytes(&read_spec(spec, cost_type(costs)?)?)?))
    }
}

type Planner = for<'s> fn(&Spec<'s>) -> Result<Plan<'s>>;

/// Kept apart, so that the grid is not on the stack while the plan is made.
#[inline(never)]
unsafe fn build(grid: *mut *mut cutplane_grid, plan: &Plan, memory: *mut c_void, bytes: usize) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    unsafe { place(bare(grid, cutplane_grid), memory, bytes, |memory| plan.build(memory)) }
}

unsafe fn init(
    grid: *mut *mut cutplane_grid,
    spec: *const cutplane_grid_spec,
    (memory, bytes): (*mut c_void, usize),
    error: *mut cutplane_error,
    (costs, plan): (CostType, Planner),
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        call(error, || {
            // Borrowed, it takes no second copy on the stack.
            let plan = plan(&read_spec(spec, costs)?);
            let plan = plan.as_ref().map_err(Error::clone)?;
            build(grid, plan, memory, bytes)
        })
    }
}

/// Sets up a grid with uint8_t costs in `memory`, and points `*grid` at it. Two labels with submodular
/// pairs are solved by max-flow, and all else by message passing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_init_u8(
    grid: *mut *mut cutplane_grid,
    spec: *const cutplane_grid_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(grid, spec, (memory, bytes), error, (CostType::U8, Plan::with_costs::<u8>)) }
}

/// The same for uint16_t costs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_init_u16(
    grid: *mut *mut cutplane_grid,
    spec: *const cutplane_grid_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(grid, spec, (memory, bytes), error, (CostType::U16, Plan::with_costs::<u16>)) }
}

/// The same for float costs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_init_f32(
    grid: *mut *mut cutplane_grid,
    spec: *const cutplane_grid_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(grid, spec, (memory, bytes), error, (CostType::F32, Plan::with_costs::<f32>)) }
}

/// Like cutplane_grid_init_u8, with 16-bit messages. It links the least code: none for other widths, for
/// max-flow, or for more than 4 neighbours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_init_u8_i16(
    grid: *mut *mut cutplane_grid,
    spec: *const cutplane_grid_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(grid, spec, (memory, bytes), error, (CostType::U8, Plan::with_types::<u8, i16>)) }
}

/// The same for uint16_t costs and 16-bit messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_init_u16_i16(
    grid: *mut *mut cutplane_grid,
    spec: *const cutplane_grid_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(grid, spec, (memory, bytes), error, (CostType::U16, Plan::with_types::<u16, i16>)) }
}

/// The same for float costs and 32-bit messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_grid_init_f32_i32(
    grid: *mut *mut cutplane_grid,
    spec: *const cutplane_grid_spec,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(grid, spec, (memory, bytes), error, (CostType::F32, Plan::with_types::<f32, i32>)) }
}
