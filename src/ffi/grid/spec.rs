//! What is fixed when a grid is set up.

use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::ffi::array::slice;
use crate::ffi::boundary::Growing;
use crate::ffi::solve::CUTPLANE_AUTO;
use crate::grid::{CostType, MessageWidth, Neighbours, Smoothness, Spec};
use crate::numeric::simd::Instructions;

/// Costs are uint8_t.
pub const CUTPLANE_U8: i32 = 1;
/// Costs are uint16_t.
pub const CUTPLANE_U16: i32 = 2;
/// Costs are float.
pub const CUTPLANE_F32: i32 = 4;

/// 16-bit fixed-point messages: the smallest and fastest.
pub const CUTPLANE_I16: i32 = 16;
/// 32-bit fixed-point messages.
pub const CUTPLANE_I32: i32 = 32;
/// 64-bit fixed-point messages, which hold any weight.
pub const CUTPLANE_I64: i32 = 64;

/// Neighbouring labels a and b cost 1 if they differ.
pub const CUTPLANE_SMOOTHNESS_POTTS: i32 = 0;
/// They cost min(|a - b|, truncate).
pub const CUTPLANE_SMOOTHNESS_LINEAR: i32 = 1;
/// They cost the square of that.
pub const CUTPLANE_SMOOTHNESS_QUADRATIC: i32 = 2;
/// They cost table[a * labels + b], where a comes first in raster order. INFINITY forbids the pair.
pub const CUTPLANE_SMOOTHNESS_TABLE: i32 = 3;

/// Flag: use only the instructions that every processor of the target has. The bits are the same.
pub const CUTPLANE_GRID_BASELINE: u64 = 1;
/// Flag: make room for edge weights, as from cutplane_grid_set_guide_u8.
pub const CUTPLANE_GRID_EDGE_WEIGHTS: u64 = 2;
/// Flag: make room for cutplane_grid_confidence, and compute it. The grid then does not use max-flow.
pub const CUTPLANE_GRID_CONFIDENCE: u64 = 4;
/// Flag: read the largest integer cost, 255 or 65535, as infinite.
pub const CUTPLANE_GRID_MAX_COST_FORBIDS: u64 = 8;
/// Flag: pass messages even where max-flow could solve the grid.
pub const CUTPLANE_GRID_FORCE_TRWS: u64 = 16;

/// Everything about a grid that is fixed at set-up. Start it from CUTPLANE_GRID_SPEC_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_grid_spec {
    pub struct_size: usize,
    /// At least 1 each, with at most 2^30 cells.
    pub width: usize,
    pub height: usize,
    /// 1 to 4096.
    pub labels: usize,
    /// CUTPLANE_SMOOTHNESS_POTTS (the default), _LINEAR, _QUADRATIC or _TABLE.
    pub smoothness: i32,
    /// CUTPLANE_I16, _I32 or _I64. The default, CUTPLANE_AUTO, is the narrowest that suits the weight, and
    /// at least 32 bits for float costs or more than 4 neighbours.
    pub messages: i32,
    /// Multiplies the smoothness; 1 by default. It may be negative.
    pub weight: f64,
    /// The distance past which a linear or quadratic cost stops rising; none by default.
    pub truncate: f64,
    /// For CUTPLANE_SMOOTHNESS_TABLE, labels x labels costs. They are copied.
    pub table: *const f32,
    pub table_length: usize,
    /// CUTPLANE_GRID_ flags, joined with |; none by default.
    pub flags: u64,
    /// The largest edge weight that you will set, which decides the width of the messages; 1 by default.
    pub max_edge_weight: f64,
    /// Slices; 1 by default. Every array of a volume holds depth x height rows, slice after slice.
    pub depth: usize,
    /// 4 (the default) or 8 in an image; 6, 18 or 26 in a volume.
    pub neighbours: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and a raw pointer.
unsafe impl Growing for cutplane_grid_spec {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, flags) + size_of::<u64>();
    const SIZE: usize = core::mem::offset_of!(Self, neighbours) + size_of::<usize>();
    // SAFETY: any bits are valid. The other fields are in the first size, so these zeros are not used.
    const DEFAULT: Self =
        Self { max_edge_weight: 1.0, depth: 1, neighbours: 4, ..unsafe { core::mem::zeroed() } };
    const NULL: &'static core::ffi::CStr = cause!("the spec is null");
}

pub(super) fn cost_type(costs: i32) -> Result<CostType> {
    match costs {
        CUTPLANE_U8 => Ok(CostType::U8),
        CUTPLANE_U16 => Ok(CostType::U16),
        CUTPLANE_F32 => Ok(CostType::F32),
        _ => Err(Error::new(ErrorKind::Argument, cause!("the type of the costs is unknown"))),
    }
}

#[inline(never)]
pub(super) unsafe fn read_spec<'a>(spec: *const cutplane_grid_spec, costs: CostType) -> Result<Spec<'a>> {
    // SAFETY: the caller passes on what C gave.
    let given = unsafe { cutplane_grid_spec::read(spec)? };
    let smoothness = match given.smoothness {
        CUTPLANE_SMOOTHNESS_POTTS => Smoothness::Potts,
        CUTPLANE_SMOOTHNESS_LINEAR => Smoothness::Linear { truncate: given.truncate },
        CUTPLANE_SMOOTHNESS_QUADRATIC => Smoothness::Quadratic { truncate: given.truncate },
        CUTPLANE_SMOOTHNESS_TABLE => {
            // SAFETY: as above.
            Smoothness::Table(unsafe { slice(given.table, given.table_length, cause!("the table is null"))? })
        }
        _ => return Err(Error::new(ErrorKind::Argument, cause!("the smoothness is unknown"))),
    };
    let unknown = Error::new(ErrorKind::Argument, cause!("a cell has 4, 8, 6, 18 or 26 neighbours"));
    let mut spec = Spec::new(given.width, given.height, given.labels, costs)
        .volume(given.depth, Neighbours::from_count(given.neighbours).ok_or(unknown)?)
        .smooth(smoothness, given.weight);
    spec.messages = match given.messages {
        CUTPLANE_AUTO => None,
        CUTPLANE_I16 => Some(MessageWidth::I16),
        CUTPLANE_I32 => Some(MessageWidth::I32),
        CUTPLANE_I64 => Some(MessageWidth::I64),
        _ => return Err(Error::new(ErrorKind::Argument, cause!("the width of the messages is unknown"))),
    };
    require(given.flags < 2 * CUTPLANE_GRID_FORCE_TRWS, ErrorKind::Argument, cause!("a flag is unknown"))?;
    let has = |flag: u64| given.flags & flag != 0;
    spec.edge_weights = has(CUTPLANE_GRID_EDGE_WEIGHTS);
    spec.max_edge_weight = given.max_edge_weight as f32;
    spec.confidence = has(CUTPLANE_GRID_CONFIDENCE);
    spec.max_cost_forbids = has(CUTPLANE_GRID_MAX_COST_FORBIDS);
    spec.force_trws = has(CUTPLANE_GRID_FORCE_TRWS);
    spec.instructions = has(CUTPLANE_GRID_BASELINE).then_some(Instructions::BASELINE);
    Ok(spec)
}
