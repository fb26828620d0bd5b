//! Generalised arc consistency: removes each label that some factor forbids with whatever the other
//! variables have left (Mackworth, "Consistency in networks of relations", 1977).

use crate::graph::api::layout::Graph;
use crate::graph::model::member::role;
use crate::graph::progress::{Flow, Meter};
use crate::memory::slices::Access;
use crate::numeric::real::Real;

impl<T: Real> Graph<'_, T> {
    /// Follows up the changes on the trail, until none is left or `domains.failed`.
    pub(crate) fn propagate(&mut self, meter: &mut Meter) -> Flow {
        let Self { model, domains, dual, progress, survey, .. } = self;
        if !survey.has_hard_factors {
            domains.head = domains.trail.len();
        }
        while domains.head < domains.trail.len() && !domains.failed {
            let variable = domains.trail.at(domains.head).variable;
            while domains.trail.get(domains.head).is_some_and(|change| change.variable == variable) {
                domains.head += 1;
            }
            let mut work = 1;
            for (index, member) in model.members_at(variable as usize) {
                // A choice that is neither taken nor needed changes nothing for the others.
                let is_idle = |needs_one: bool| {
                    let is_open = domains.allowed(model, variable as usize)(member.first_label());
                    if is_open { domains.count(variable as usize) > 1 } else { !needs_one }
                };
                if member.is(role::HARD)
                    && !domains.failed
                    && let Some((view, position)) = model.view_from(index)
                    && !(member.is(role::CHOICE) && is_idle(view.needs_one()))
                {
                    work += view.kind().revise(&view, position, domains, dual.copy, &mut dual.room);
                }
            }
            meter.spend(progress, work)?;
        }
        Ok(())
    }

    /// Reaches arc consistency with nothing assigned. What it removes is in no feasible labelling.
    pub(crate) fn propagate_at_root(&mut self, meter: &mut Meter) -> Flow {
        while self.survey.has_hard_factors {
            self.propagate(meter)?;
            self.domains.forget_trail();
            let Self { model, domains, dual, progress, root_cursor, .. } = self;
            match model.view(*root_cursor) {
                _ if domains.failed => break,
                Some(view) => {
                    *root_cursor += 1;
                    if view.members.first().is_some_and(|member| member.is(role::HARD)) {
                        let work = view.kind().revise(&view, usize::MAX, domains, dual.copy, &mut dual.room);
                        meter.spend(progress, work)?;
                    }
                }
                None if domains.overflowed => (*root_cursor, domains.overflowed) = (0, false),
                None => break,
            }
        }
        self.domains.is_at_root = false;
        if self.domains.failed {
            self.progress.raise(f64::INFINITY);
        }
        Ok(())
    }
}
