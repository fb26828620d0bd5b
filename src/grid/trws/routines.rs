//! The code that depends on the types of the costs and messages.
//!
//! A grid reaches it through function pointers that are chosen at set-up, so a program links only
//! the types that it names, and everything else is compiled once.

use super::trivial_bounds::trivial_bounds;
use crate::grid::certificate::trivial_bounds::TrivialBounds;
use crate::grid::layout::model::Model;
use crate::grid::primal::fuse::{Fusion, fuse};
use crate::grid::primal::repair::repair;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::Format;
use crate::grid::problem::message::Message;
use crate::grid::problem::spec::MessageWidth;
use crate::grid::sweep::further::send_further;
use crate::grid::sweep::strip::advance;
use crate::grid::sweep::wavefront::{Advance, SendFurther};
use crate::memory::slices::cast_mut;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::Lanes;

#[derive(Clone, Copy)]
pub(crate) struct Routines {
    pub advance: Advance,
    pub further: Option<SendFurther>,
    pub fuse: fn(&Model, &mut Fusion) -> u64,
    pub trivial_bounds: fn(&Model, f32) -> TrivialBounds,
    pub repair: fn(&Model, &mut [Lanes<u16>]) -> Enclosure,
    pub reformat: fn(&mut Model, &mut [u8], f64),
}

impl Routines {
    /// For four neighbours.
    pub const fn of<C: Cost, M: Message>() -> Self {
        Self {
            advance: advance::<C, M>,
            further: None,
            fuse: fuse::<C>,
            trivial_bounds: trivial_bounds::<C>,
            repair: repair::<C>,
            reformat: reformat::<M>,
        }
    }

    /// For any neighbours.
    pub const fn of_width<C: Cost>(width: MessageWidth) -> Self {
        match width {
            MessageWidth::I16 => Self { further: Some(send_further::<i16>), ..Self::of::<C, i16>() },
            MessageWidth::I32 => Self { further: Some(send_further::<i32>), ..Self::of::<C, i32>() },
            MessageWidth::I64 => Self { further: Some(send_further::<i64>), ..Self::of::<C, i64>() },
        }
    }
}

/// Moves the model and its `messages` to the format that suits this `excess`.
fn reformat<M: Message>(model: &mut Model, messages: &mut [u8], excess: f64) {
    let units: &mut [u8] = core::mem::take(&mut model.pair_units);
    let requirements = model.requirements(excess);
    let format = Format::new(M::WIDTH, &requirements);
    format.write_pair_units::<M>(&requirements, units);
    let change = format.exponent - model.format.exponent;
    let bits = change.unsigned_abs().min(M::WIDTH.bits_in_use() as u32 - 1);
    if change != 0 {
        for message in cast_mut::<_, M>(messages) {
            *message = if change < 0 {
                *message >> bits
            } else {
                (*message).min(M::narrow(format.range) >> bits) << bits
            };
        }
    }
    (model.format, model.pair_units) = (format, units);
}
