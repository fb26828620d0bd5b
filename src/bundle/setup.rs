//! Checks a spec, and builds its bundle in the caller's memory.

use super::progress::Progress;
use super::scale::LocalScale;
use super::solver::Bundle;
use super::spec::{Domain, LineSearch, MAX_CAPACITY, Penalty, Spec};
use super::state::State;
use crate::bundle::master::stabilised::Master;
use crate::bundle::master::tableau::Tableau;
use crate::bundle::methods::method::{Controls, Family, Method};
use crate::bundle::model::region::{Kind, Region};
use crate::bundle::model::store::Store;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::numeric::real::Real;
use crate::numeric::vector::{copy, dot};

impl<'a, T: Real> Bundle<'a, T> {
    /// The bytes of memory that any method needs for `spec`, at any alignment.
    pub fn bytes(spec: &Spec<T>) -> Result<usize> {
        check_size(spec)?;
        let mut arena = Arena::measuring();
        let unused = Method::plain(Family::Proximal, |_, _, _, _, _| false, |_, _, _| Ok(()));
        Bundle::carve(&mut arena, unused, spec);
        arena.needed()
    }

    /// Enough memory for a static buffer, in this and every later release. It depends on the
    /// dimension, the capacity and the payload alone.
    pub const fn max_bytes(spec: &Spec<T>) -> usize {
        let Spec { dimension, capacity, payload, .. } = *spec;
        let recovery = if payload > 0 { (capacity + 4) * (payload + 1) + 2 * dimension + 64 } else { 0 };
        ((capacity + 16) * dimension + (capacity + 1) * (2 * capacity + 32) + recovery) * size_of::<T>()
            + 4608
    }

    /// Sets a bundle up in `memory`, whose content does not matter.
    pub fn new(method: Method<T>, spec: &Spec<T>, memory: &'a mut [u8]) -> Result<Self> {
        check_size(spec)?;
        check_arrays(spec)?;
        (method.check)(spec)?;
        let mut arena = Arena::new(memory);
        let mut bundle = Self::carve(&mut arena, method, spec);
        arena.finish()?;

        let state = &mut bundle.state;
        let Region { kind, lower, upper } = &mut state.region;
        if let Domain::Box { lower: given_lower, upper: given_upper } = spec.domain {
            *kind = Kind::Box;
            copy(lower, given_lower);
            copy(upper, given_upper);
        } else {
            let is_simplex = matches!(spec.domain, Domain::Simplex);
            *kind = if is_simplex { Kind::Simplex } else { Kind::Free };
            lower.fill(if is_simplex { T::ZERO } else { -T::INFINITY });
            upper.fill(if is_simplex { T::ONE } else { T::INFINITY });
        }
        state.point.fill(T::ZERO);
        copy(state.point, spec.start.unwrap_or_default());
        state.region.project(state.point);
        copy(state.best, state.point);
        state.store.centre.fill(T::ZERO);
        if matches!(method.family, Family::Proximal | Family::Level) && state.region.kind != Kind::Simplex {
            state.master.metric.begin(spec.scales, state.point);
        }
        state.master.clear(state.region.kind);
        if method.family == Family::Bmrm {
            state.master.entropy = method.softmin.filter(|_| spec.penalty == Penalty::Entropy);
            (state.master.prox_weight, state.line_search) = (T::narrow(spec.lambda), spec.line_search);
        }
        Ok(bundle)
    }

    fn carve(arena: &mut Arena<'a>, method: Method<T>, spec: &Spec<T>) -> Self {
        // The level method has one cut of its own, and the tableau one row.
        let (dimension, slots) = (spec.dimension, spec.capacity + 1);
        let matrices: &mut [T] = arena.take(&[2, slots, slots]);
        let (quadratic, linear) = if method.family == Family::Kelley {
            (Default::default(), matrices)
        } else {
            (matrices, Default::default())
        };
        let state = State {
            region: Region {
                kind: Kind::Free,
                lower: arena.take(&[dimension]),
                upper: arena.take(&[dimension]),
            },
            store: Store::carve(arena, dimension, slots, spec.payload),
            master: Master::carve(arena, dimension, slots, quadratic),
            tableau: Tableau::carve(arena, dimension, slots, linear),
            point: arena.take(&[dimension]),
            best: arena.take(&[dimension]),
            best_value: T::ZERO,
            direction: arena.take(&[dimension]),
            scale: LocalScale::NEW,
            progress: Progress::NEW,
            is_choosing: false,
            awaits_step: false,
            check_cuts: !spec.inexact_oracle,
            lambda: spec.lambda,
            line_search: LineSearch::None,
        };
        let subgradient = arena.take(&[dimension + spec.payload]);
        Self { method, state, controls: Controls::NEW, subgradient, set_up: Checkpoint::now() }
    }
}

fn check_size<T>(spec: &Spec<T>) -> Result<()> {
    require(
        (1..=1 << 30).contains(&spec.dimension),
        ErrorKind::Size,
        cause!("a bundle has 1 to 2^30 variables"),
    )?;
    require(spec.payload <= 1 << 30, ErrorKind::Size, cause!("a payload has at most 2^30 numbers"))?;
    require(
        (2..=MAX_CAPACITY).contains(&spec.capacity),
        ErrorKind::Size,
        cause!("the capacity is 2 to 32768 cuts"),
    )
}

#[inline(never)]
fn check_arrays<T: Real>(spec: &Spec<T>) -> Result<()> {
    let bounds = if let Domain::Box { lower, upper } = spec.domain { Some((lower, upper)) } else { None };
    for array in [spec.start, spec.scales, bounds.map(|bounds| bounds.0), bounds.map(|bounds| bounds.1)]
        .into_iter()
        .flatten()
    {
        if array.len() != spec.dimension {
            let refusal = Error::new(
                ErrorKind::Buffer,
                cause!("the start, the bounds and the scales must have one entry for each variable"),
            );
            return Err(refusal.needing(spec.dimension));
        }
        if let Some(index) = array.iter().position(|value| value.is_nan()) {
            return Err(Error::new(ErrorKind::NotANumber, cause!("the start, a bound or a scale has a NaN"))
                .at(index));
        }
    }
    let is_bad = |&scale: &T| scale <= T::ZERO || scale == T::INFINITY;
    if let Some(index) = spec.scales.and_then(|scales| scales.iter().position(is_bad)) {
        return Err(Error::new(ErrorKind::Argument, cause!("a scale must be positive and finite")).at(index));
    }
    let is_empty =
        |(&lower, &upper): (&T, &T)| lower > upper || lower == T::INFINITY || upper == -T::INFINITY;
    if let Some(index) = bounds.and_then(|(lower, upper)| lower.iter().zip(upper).position(is_empty)) {
        return Err(Error::new(
            ErrorKind::Argument,
            cause!("a lower bound is above its upper bound, or leaves no finite value"),
        )
        .at(index));
    }
    require(
        spec.start.is_none_or(|start| dot(start, start).is_finite()),
        ErrorKind::Argument,
        cause!("the start is infinite, or its square is"),
    )
}
