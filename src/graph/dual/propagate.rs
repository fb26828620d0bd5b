//! Generalised arc consistency: removes each label that some factor forbids with whatever the other
//! variables have left (Mackworth, "Consistency in networks of relations", 1977).

use super::scratch::Scratch;
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::domains::Domains;
use crate::graph::model::member::role;
use crate::graph::model::storage::Model;
use crate::memory::fault::OrBroken;
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// Follows up the changes on the trail, until none is left or `domains.failed`.
pub(crate) fn propagate<T: Real>(
    model: &Model<T>,
    domains: &mut Domains,
    scratch: &mut Scratch<T>,
    meter: &mut Meter,
) -> Flow {
    if !model.has_hard_factors {
        domains.head = domains.trail.len();
    }
    while domains.head < domains.trail.len() && !domains.failed {
        let variable = domains.trail.at(domains.head).variable;
        while domains.trail.get(domains.head).is_some_and(|change| change.variable == variable) {
            domains.head += 1;
        }
        let mut work = 1;
        for (index, member) in model.members_at(variable as usize) {
            if member.is(role::HARD) && !domains.failed {
                let (view, position) = model.view_from(index).or_fault()?;
                work += view.kind().revise(&view, position, domains, scratch.copy, &mut scratch.buffers);
            }
        }
        meter.spend(work)?;
    }
    Ok(())
}

/// Reaches arc consistency with nothing assigned, from the factor `next` on. What it removes is in no
/// feasible labelling.
pub(crate) fn propagate_at_root<T: Real>(
    model: &Model<T>,
    domains: &mut Domains,
    scratch: &mut Scratch<T>,
    next: &mut usize,
    meter: &mut Meter,
) -> Flow {
    loop {
        propagate(model, domains, scratch, meter)?;
        domains.forget_trail();
        match model.view(*next) {
            _ if domains.failed || !model.has_hard_factors => break,
            Some(view) => {
                *next += 1;
                if view.members.first().is_some_and(|member| member.is(role::HARD)) {
                    meter.spend(view.kind().revise(
                        &view,
                        usize::MAX,
                        domains,
                        scratch.copy,
                        &mut scratch.buffers,
                    ))?;
                }
            }
            None if domains.overflowed => (*next, domains.overflowed) = (0, false),
            None => break,
        }
    }
    domains.is_at_root = false;
    if domains.failed {
        meter.progress.raise(f64::INFINITY);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::graph::Graph;
    use crate::graph::api::testing::Draws;
    use crate::graph::context::Context;

    #[test]
    fn what_is_left_is_arc_consistent_and_has_every_feasible_labelling() {
        let mut removed = 0;
        for seed in 0..60 {
            let draws = &mut Draws(seed, 0);
            let mut graph = Graph::without_factors(draws);
            (0..6).for_each(|factor| graph.add_random_table(&draws.scope(2 + factor % 2), 2, draws));
            let (all, (Context { model, domains, .. }, _)) = (graph.brute_force(), graph.context());
            let is_live = |variable: usize, labels: &[u16]| {
                domains.allowed(&model.variables, variable)(labels[variable].into())
            };
            let left: std::vec::Vec<_> = all
                .iter()
                .filter(|(labels, _)| !domains.failed && (0..6).all(|it| is_live(it, labels)))
                .collect();
            let feasible = |(_, cost): &&(_, f64)| cost.is_finite();
            assert_eq!(left.iter().copied().filter(feasible).count(), all.iter().filter(feasible).count());
            for (view, variable) in
                model.views().flat_map(|view| view.members.iter().map(move |it| (view, it.variable as usize)))
            {
                let is_supported = |label| {
                    left.iter().any(|(labels, _)| labels[variable] == label && view.entry(labels).is_finite())
                };
                assert!(left.iter().all(|(labels, _)| is_supported(labels[variable])));
            }
            removed += usize::from(!left.is_empty() && left.len() < all.len());
        }
        assert!(removed > 5);
    }
}
