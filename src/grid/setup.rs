//! Checks a spec, and builds its grid in the caller's memory.

use super::Grid;
use super::cost::Cost;
use super::format::{Demand, Format};
use super::front::Pass;
use super::geometry::{Direction, Geometry};
use super::memory::Arrays;
use super::message::Message;
use super::model::Model;
use super::pair::{MAX_PAIR_COST, Pair};
use super::routines::Routines;
use super::spec::{CostType, FREE, MASKED, MessageWidth, Spec};
use super::state::State;
use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::arena::Arena;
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
            front,
            ..
        } = arrays;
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
        let mut state = State {
            messages,
            best,
            decoded,
            margins,
            patch: arrays.patch,
            fusing: None,
            front,
            pass: Pass { direction: Direction::Backward, decodes: true },
            bands_done: 0,
            sums: Default::default(),
            interrupted: false,
            stale: true,
        };
        state.clear();
        Grid {
            model,
            routines: routines(format.width),
            state,
            progress: Default::default(),
            highest_cost: None,
        }
    }
}

pub(super) fn choose_format(spec: &Spec) -> Result<(Pair, Format)> {
    spec.check_size()?;
    let pair = Pair::new(spec)?;
    let heaviest = f64::from(spec.max_edge_weight);
    require(
        heaviest > 0.0 && heaviest.is_finite() && heaviest * pair.range <= MAX_PAIR_COST,
        ErrorKind::Argument,
        cause!("the largest edge weight must be above 0, and make no pair cost overflow f32"),
    )?;
    let worst = Demand::of(spec, &pair);
    let width = match spec.messages {
        Some(width) => worst.require(width, spec.costs).map(|()| width)?,
        None => worst.width(spec.default_width(), spec.costs),
    };
    Ok((pair, Format::new(width, &worst)))
}
