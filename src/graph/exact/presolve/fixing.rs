//! Reduced-cost fixing: rules out each label at which the dual bound alone closes the gap.

use crate::graph::context::Context;
use crate::graph::dual::bound::BoundSum;
use crate::graph::dual::choices::{MIN_MARGINALS, factor_minimum};
use crate::graph::dual::plan::Plan;
use crate::graph::exact::spare::Spare;
use crate::graph::exact::steps::Steps;
use crate::graph::meter::Flow;
use crate::graph::model::variables::NONE;
use crate::graph::rows::minimum;
use crate::memory::arena::Arena;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::vector::{copy, count};

#[derive(Clone, Copy, Default)]
pub(crate) struct Fixing {
    /// The dual bound, and the variables that have stayed free.
    sum: BoundSum,
    free: u32,
}

impl Fixing {
    /// Writes `kept`, `held` and `slots`. After a stop it must be called again.
    pub fn run<T: Real>(&mut self, context: &mut Context<T>, spare: &mut Spare) -> Flow {
        let (Self { sum, free }, Context { model, domains, dual, meter, .. }) = (self, context);
        let Spare { kept, held, slots, stack, root, bookmark } = spare;
        let mut arena = Arena::new(stack);
        let minima: &mut [T] = arena.take(&[model.factors.len()]);
        let has_dual = !model.spec.lean && arena.finish().is_ok();
        let work = Steps::new(bookmark, meter).complete(|steps| {
            let (factors, variables) = if has_dual { (minima.len(), slots.len()) } else { (0, 0) };
            let at_factors = steps.each(factors, |factor| {
                let Some(view) = model.view(factor).filter(|view| !view.members.is_empty()) else { return 1 };
                let (work, member) =
                    (dual.min_marginal(model, view.factor.first as usize), view.members.at(0));
                let (message, pulled) =
                    (member.of(&dual.messages), span(dual.scratch.buffers.out, 0, member.length()));
                let lowest = factor_minimum(member, message, pulled);
                minima.set(factor, lowest - count::<T>(model.roundings + 4) * T::EPSILON * lowest.abs());
                sum.add(minima.at(factor), T::ZERO);
                work + 8
            })?;
            let at_variables = steps
                .each(variables, |variable| dual.visit(model, domains.live, variable, &Plan::LOOK, sum))?;
            let at_labels = steps.each(slots.len(), |place| {
                let variable = model.nth(place);
                let record = model.variable(variable);
                let (kept, mut work) = (record.of_mut(kept), 8 * usize::from(record.labels));
                copy(kept, record.of(domains.live));
                if has_dual && domains.count(variable) > 1 {
                    // The bound without this variable and its tables, whose minima each label then finds afresh.
                    let mut rest = *sum;
                    dual.visit(model, domains.live, variable, &Plan::LOOK, &mut BoundSum::default());
                    rest.add(-minimum(span(dual.scratch.belief, 0, kept.len())), T::ZERO);
                    for (_, member) in
                        model.members_at(variable).filter(|(_, member)| member.is(MIN_MARGINALS.pull))
                    {
                        rest.add(-minima.at(member.factor as usize), T::ZERO);
                    }
                    work += 2 * dual.visit(
                        model,
                        domains.live,
                        variable,
                        &MIN_MARGINALS,
                        &mut BoundSum::default(),
                    );
                    // Sums of infinite terms are NaN here, and rule nothing out.
                    let (rest, best) =
                        (rest.lower::<T>(model.constant), minimum(span(dual.scratch.belief, 0, kept.len())));
                    for (kept, &belief) in kept.iter_mut().zip(&*dual.scratch.belief) {
                        *kept &= u8::from(
                            !(belief > best && (rest + belief.wide()).next_down() >= root.threshold),
                        );
                    }
                }
                let mut labels = (0..=u16::MAX).zip(&*kept).filter(|&(_, &kept)| kept != 0);
                held.set(variable, labels.next().map_or(0, |(label, _)| label));
                let is_free = labels.next().is_some();
                slots.set(variable, if is_free { *free } else { NONE });
                *free += u32::from(is_free);
                work
            })?;
            Ok(at_factors as u64 + at_variables as u64 + at_labels as u64)
        })?;
        meter.progress.work += work;
        Ok(())
    }
}
