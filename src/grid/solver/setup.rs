//! Checks a spec, and builds its grid in the caller's memory.

use super::grid::Grid;
use super::memory::Arrays;
use super::progress::Progress;
use super::routines::Routines;
use crate::error::{ErrorKind, Result, cause, require};
use crate::grid::layout::geometry::{Direction, Geometry};
use crate::grid::layout::model::Model;
use crate::grid::primal::incumbent::Incumbent;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::{Format, choose_format};
use crate::grid::problem::message::Message;
use crate::grid::problem::pair::Pair;
use crate::grid::problem::spec::{CostType, FREE, MASKED, MessageWidth, Spec};
use crate::grid::sweep::state::Sweep;
use crate::grid::sweep::wavefront::{Pass, Sums};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::numeric::simd::{Instructions, Lanes};

impl<'a> Grid<'a> {
    /// The bytes of memory that `spec` needs, at any alignment.
    pub fn bytes(spec: &Spec) -> Result<usize> {
        let mut arena = Arena::measuring();
        Arrays::carve(&mut arena, spec, choose_format(spec)?.1.width);
        arena.needed()
    }

    /// Sets a grid up in `memory`, whose content does not matter.
    pub fn new(spec: &Spec, memory: &'a mut [u8]) -> Result<Self> {
        let routines = match spec.costs {
            CostType::U8 => Routines::of_width::<u8>,
            CostType::U16 => Routines::of_width::<u16>,
            CostType::F32 => Routines::of_width::<f32>,
        };
        Plan::new(spec, routines)?.build(memory)
    }

    /// Like [`Grid::new`], for costs `C` and messages `M`. No code for other types is linked.
    pub fn with_types<C: Cost, M: Message>(spec: &Spec, memory: &'a mut [u8]) -> Result<Self> {
        Plan::with_types::<C, M>(spec)?.build(memory)
    }

    /// Like [`Grid::new`], for costs `C`. No code for other costs is linked.
    pub fn with_costs<C: Cost>(spec: &Spec, memory: &'a mut [u8]) -> Result<Self> {
        Plan::with_costs::<C>(spec)?.build(memory)
    }
}

/// A checked spec. Making it takes much stack, so C does that before there is a grid on the stack too.
pub(crate) struct Plan<'s> {
    spec: Spec<'s>,
    pair: Pair,
    format: Format,
    routines: fn(MessageWidth) -> Routines,
}

impl Plan<'_> {
    pub fn with_types<'s, C: Cost, M: Message>(spec: &Spec<'s>) -> Result<Plan<'s>> {
        let agree = spec.costs == C::TYPE && spec.messages.is_none_or(|width| width == M::WIDTH);
        require(agree, ErrorKind::Argument, cause!("the spec names other types than this call"))?;
        Plan::new(&spec.messages(M::WIDTH), |_| Routines::of::<C, M>())
    }

    pub fn with_costs<'s, C: Cost>(spec: &Spec<'s>) -> Result<Plan<'s>> {
        let other = cause!("the spec names another type of cost than this call");
        require(spec.costs == C::TYPE, ErrorKind::Argument, other)?;
        Plan::new(spec, Routines::of_width::<C>)
    }

    fn new<'s>(spec: &Spec<'s>, routines: fn(MessageWidth) -> Routines) -> Result<Plan<'s>> {
        choose_format(spec).map(|(pair, format)| Plan { spec: *spec, pair, format, routines })
    }

    #[inline(never)]
    pub fn build<'a>(&self, memory: &'a mut [u8]) -> Result<Grid<'a>> {
        let Self { spec, format, .. } = self;
        let mut arena = Arena::new(memory);
        let arrays = Arrays::carve(&mut arena, spec, format.width);
        arena.finish().map_err(|mut refusal| {
            if refusal.kind == ErrorKind::Memory
                && spec.messages.is_none()
                && format.width > spec.default_width()
            {
                refusal.message = match format.width {
                    MessageWidth::I64 => {
                        cause!("the workspace is too small for the 64-bit messages that these weights need")
                    }
                    _ => cause!("the workspace is too small for the 32-bit messages that these weights need"),
                };
            }
            refusal
        })?;
        Ok(self.assemble(arrays))
    }

    /// Inlined, it builds the grid where it is returned, with no copy on the stack.
    #[inline(always)]
    fn assemble<'a>(&self, arrays: Arrays<'a>) -> Grid<'a> {
        let Self { ref spec, pair, format, routines } = *self;
        let Arrays {
            costs,
            messages,
            base,
            cheapest,
            cells,
            best,
            decoded,
            margins,
            table,
            pair_units,
            wavefront,
            ..
        } = arrays;
        let set_up = Checkpoint::now();
        let geometry = Geometry::new(spec.width, spec.height, spec.labels);
        cells.fill(Lanes::splat(MASKED));
        (0..spec.height).for_each(|y| geometry.row_mut(cells, y).for_each(|cell| *cell = FREE));
        let mut edge_weights = arrays.edge_weights;
        edge_weights.iter_mut().for_each(|weights| weights.fill(Lanes::splat(1.0)));
        table.iter_mut().zip(spec.table()).for_each(|(copy, &entry)| *copy = entry);

        let model = Model {
            geometry,
            instructions: spec.instructions.unwrap_or_else(Instructions::detect),
            cost_type: spec.costs,
            forbids: spec.max_cost_forbids || spec.costs == CostType::F32,
            costs,
            base,
            cheapest,
            cells,
            edge_weights,
            edge_range: spec.edge_weights.then_some([1.0; 2]),
            uniform: !spec.edge_weights,
            pair,
            table,
            pair_units,
            format,
        };
        let pass = Pass { direction: Direction::Backward, decodes: true };
        let mut sweep = Sweep {
            messages,
            decoded,
            margins,
            wavefront,
            pass,
            bands_done: 0,
            sums: Sums::default(),
            interrupted: false,
        };
        sweep.clear();
        best.fill(Lanes::splat(MASKED));
        Grid {
            model,
            routines: routines(format.width),
            sweep,
            incumbent: Incumbent::new(best, arrays.patch),
            progress: Progress::default(),
            highest_cost: None,
            stale: true,
            set_up,
        }
    }
}
