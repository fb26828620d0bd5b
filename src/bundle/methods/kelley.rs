//! Minimises a convex `f` over a bounded domain, and under convex constraints, by Kelley's method:
//! Algorithms 1.1 and 1.2 of Franc, Sonnenburg and Werner, "Cutting-plane methods in machine
//! learning" (2011). Each point minimises the model. At most `dimension + 1` cuts hold that point in
//! place, so with one slot more an idle cut can always go.

use crate::bundle::master::poll::{Flow, Poll};
use crate::bundle::model::store::Role;
use crate::bundle::state::State;
use crate::memory::fault::OrBroken;
use crate::numeric::real::Real;

/// The tableau is rebuilt after this many cuts, or after as many as it has rows if that is more.
const CUTS_BETWEEN_REBUILDS: usize = 16;

pub(super) fn add<T: Real>(state: &mut State<T>, role: Role, value: T, slope: &[T]) -> bool {
    let State { store, tableau, region, point, progress, .. } = state;
    let first_of_its_role = !(0..store.length).any(|slot| store.is(slot, role));
    let period = store.length.next_power_of_two().max(CUTS_BETWEEN_REBUILDS) as u64;
    let rebuilds = first_of_its_role || progress.record.iterations & (period - 1) == 0;

    let slot = store.vacancy(|slot| tableau.is_idle(slot)).or_broken();
    if store.length == 0 {
        store.move_centre(point);
    }
    if slot < store.length {
        tableau.remove(slot);
    }
    store.put(slot, role, point, value, slope);
    if rebuilds {
        tableau.rebuild(store, region);
    } else {
        tableau.add(store, slot);
    }
    true
}

pub(super) fn choose<T: Real>(state: &mut State<T>, poll: Poll) -> Flow {
    let State { store, tableau, region, point, progress, direction, .. } = state;
    tableau.solve(store, point, poll)?;
    let least = store.least(region, tableau.minimised, direction);
    if tableau.minimised == Role::Objective {
        progress.raise_bound(least, store);
    } else if least > 0.0 {
        progress.record.bound = f64::INFINITY;
    }
    store.age();
    region.tidy(point);
    Ok(())
}
