//! Data association, exactly: costs on labels, and factors of choices that share no choice.
//!
//! That is a linear assignment, which [`assign`](crate::assign) solves and proves. A variable is a row, a
//! factor is a column, and a variable's cheapest label that is in no factor is its miss. The prices of the
//! columns become the messages, for whichever method comes next.

use super::context::Context;
use super::meter::Flow;
use super::model::domains::Domains;
use super::model::member::{Member, role};
use super::model::spec::Spec;
use super::model::storage::Model;
use crate::api::report::Status;
use crate::assign::costs::Costs;
use crate::assign::frontier::NONE;
use crate::assign::matching::{Cursor, Step, Store};
use crate::assign::price::{DoubleWord, Price};
use crate::assign::proof::Proof;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::slices::Access;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::simd::HAS_VECTORS;

/// What the solver keeps in the spare memory, beside its [`Store`].
pub(crate) struct Tables<'a, T> {
    /// For each label, its factor or `NONE`.
    column_of: &'a mut [u32],
    misses: &'a mut [T],
    /// For each factor, whether one of its choices must be taken.
    is_required: &'a mut [u8],
}

impl<'a, T: Real> Tables<'a, T> {
    /// Counts the least that the solver needs for any graph within `spec`.
    pub fn measure(arena: &mut Arena<'a>, spec: &Spec) {
        if spec.choices > 0 {
            Self::carve(arena, [spec.labels, spec.variables, spec.factors], 1);
        }
    }

    fn carve(
        arena: &mut Arena<'a>,
        [labels, rows, columns]: [usize; 3],
        words: usize,
    ) -> (Self, Store<'a, T>) {
        let tables = Self {
            column_of: arena.take(&[labels]),
            misses: arena.take(&[rows]),
            is_required: arena.take(&[columns]),
        };
        (tables, Store::carve(arena, rows, columns, words))
    }
}

/// A graph as a matrix.
struct View<'a, 'm, T: Real> {
    model: &'a Model<'m, T>,
    live: &'a [u8],
    tables: Tables<'a, T>,
}

impl<T: Real> View<'_, '_, T> {
    fn fill_tables(&mut self) {
        let model = self.model;
        self.tables.column_of.fill(NONE);
        for (is_required, view) in self.tables.is_required.iter_mut().zip(model.views()) {
            *is_required = (!view.members.is_empty() && view.cost_of_none() > T::ZERO).into();
        }
        for member in model.members.iter() {
            let columns = model.variable(member.variable as usize).of_mut(self.tables.column_of);
            columns.set(member.first_label(), member.factor);
        }
        for row in 0..self.rows() {
            self.tables.misses.set(row, self.cheapest(row, NONE).1);
        }
    }

    /// The column, cost and liveness of each label of `row`.
    #[inline(always)]
    fn labels(&self, row: usize) -> impl ExactSizeIterator<Item = ((&u32, &T), &u8)> {
        let variable = self.model.variable(row);
        variable
            .of(self.tables.column_of)
            .iter()
            .zip(variable.of(&self.model.costs))
            .zip(variable.of(self.live))
    }

    /// The cheapest live label of `row` that is in `column`, and its cost.
    #[inline(never)]
    fn cheapest(&self, row: usize, column: u32) -> (u16, T) {
        let mut cheapest = (0, T::INFINITY);
        for (label, ((&own, &cost), &live)) in self.labels(row).enumerate() {
            if own == column && live != 0 && cost < cheapest.1 {
                cheapest = (label as u16, cost);
            }
        }
        cheapest
    }
}

impl<T: Real> Costs<T> for View<'_, '_, T> {
    fn rows(&self) -> usize {
        self.tables.misses.len()
    }

    fn columns(&self) -> usize {
        self.tables.is_required.len()
    }

    fn miss(&self, row: usize) -> T {
        self.tables.misses.at(row)
    }

    fn birth(&self, column: usize) -> T {
        if self.tables.is_required.at(column) != 0 { T::INFINITY } else { T::ZERO }
    }

    fn cost(&self, row: usize, column: usize) -> T {
        self.cheapest(row, column as u32).1
    }

    #[inline(always)]
    fn for_each(&self, row: usize, mut visit: impl FnMut(usize, T)) -> usize {
        let labels = self.labels(row);
        let count = labels.len();
        for ((&column, &cost), _) in labels.filter(|&((&column, _), &live)| live != 0 && column != NONE) {
            visit(column as usize, cost);
        }
        count
    }
}

/// Whether every factor is over choices, and no choice is in two.
pub(crate) fn is_assignment<T: Real>(model: &Model<T>, domains: &mut Domains) -> bool {
    let place =
        |member: &Member| model.variable(member.variable as usize).start as usize + member.first_label();
    model.choice_factors > 0
        && model.members.iter().all(|member| member.is(role::CHOICE))
        && domains.first_repeat(model.members.iter().map(place)).is_none()
}

/// The solver. If rounding gets in the way, and there is memory to spare, it starts again in double words.
/// Firmware does not, to save its flash.
#[derive(Clone, Copy)]
pub(crate) struct Assignment {
    is_wide: bool,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    New,
    Augmenting(Cursor),
    /// Only the objective is left to find.
    Matched,
}

impl Assignment {
    pub const NEW: Self = Self { is_wide: false, stage: Stage::New };
    const WIDE: Self = Self { is_wide: true, stage: Stage::New };

    pub fn run<T: Real>(&mut self, context: &mut Context<T>, spare: &mut [u8]) -> Flow<Status> {
        let mut arena = Arena::measuring();
        Tables::<T>::carve(&mut arena, extents(context.model), 2);
        let has_room = HAS_VECTORS && arena.needed().is_ok_and(|needed| needed <= spare.len());
        loop {
            if !matches!(self.stage, Stage::Matched) {
                if !self.is_wide {
                    context.meter.allow_iteration()?;
                }
                let proof = match HAS_VECTORS && self.is_wide {
                    false => find_matching::<T, T>(context, spare, &mut self.stage)?,
                    true => find_matching::<T, DoubleWord<T>>(context, spare, &mut self.stage)?,
                };
                let Some(proof) = proof else {
                    context.meter.progress.raise(f64::INFINITY);
                    return Ok(Status::Infeasible);
                };
                context.meter.progress.iterations += u64::from(!self.is_wide);
                if proof.wants_digits && has_room && !self.is_wide {
                    *self = Self::WIDE;
                    continue;
                }
                self.stage = Stage::Matched;
                context
                    .meter
                    .progress
                    .raise((Enclosure::exact(proof.bound) + context.model.constant).lower());
                context.primal.queue_offer();
            }
            context.process_trial()?;
            if self.is_wide || !has_room || context.meter.status(Status::Converged) != Status::Converged {
                *self = Self::NEW;
                return Ok(Status::Converged);
            }
            *self = Self::WIDE;
        }
    }
}

fn extents<T: Real>(model: &Model<T>) -> [usize; 3] {
    [model.costs.len(), model.variables.len(), model.factors.len()]
}

/// Leaves the matching in the trial labelling, and its prices in the messages. `None` if there is none.
fn find_matching<T: Real, P: Price<T>>(
    context: &mut Context<T>,
    spare: &mut [u8],
    stage: &mut Stage,
) -> Flow<Option<Proof>> {
    let Context { model, domains, dual, primal, meter, .. } = context;
    let (tables, mut store) =
        Tables::carve(&mut Arena::new(spare), extents(model), size_of::<P>() / size_of::<T>());
    let (mut view, mut matching) = (View { model, live: domains.live, tables }, store.with_heap::<P>());
    loop {
        if let Stage::Augmenting(cursor) = stage {
            match matching.step(&view, cursor) {
                Step::More => {}
                Step::Done => break,
                Step::Infeasible => return Ok(None),
            }
        } else {
            view.fill_tables();
            matching.start(&view, |_| Ok(())).or_fault()?;
            *stage = Stage::Augmenting(Cursor::START);
        }
        meter.spend(1 + core::mem::take(&mut matching.work) as usize)?;
    }
    let proof = matching.answer().prove(&view, &mut []);
    for (row, (label, &column)) in primal.trial().iter_mut().zip(&*matching.column_of).enumerate() {
        *label = view.cheapest(row, column).0;
    }
    for member in model.members.iter() {
        let price = matching.columns.prices.at(member.factor as usize);
        member.of_mut(&mut dual.messages).fill(-price.widen().high());
    }
    dual.align(model, domains, |price| price);
    Ok(Some(proof))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::api::testing::Draws;
    use crate::graph::{Choice, Graph};

    #[test]
    fn the_matching_and_its_prices_are_both_optimal() {
        let mut infeasible = 0;
        for seed in 0..60 {
            let draws = &mut Draws(seed, 0);
            let mut graph = Graph::without_factors(draws);
            for (label, scope) in [0, 1].map(|label| (label, draws.scope(4))) {
                let choices: std::vec::Vec<_> =
                    scope.into_iter().map(|variable| Choice { variable, label }).collect();
                if draws.below(2) == 0 {
                    graph.add_at_most_one(&choices)
                } else {
                    graph.add_exactly_one(&choices)
                }
                .unwrap();
            }
            let (optimum, (mut context, spare)) = (graph.optimum(), graph.context());
            assert!(is_assignment(context.model, context.domains));
            let status = { Assignment::NEW }.run(&mut context, spare).unwrap();
            assert_eq!(
                (context.meter.progress.report(status).objective, context.meter.progress.bound),
                (optimum, optimum)
            );
            assert!(status == Status::Infeasible || context.raise_bound().unwrap().ceil() == optimum);
            infeasible += usize::from(status == Status::Infeasible);
        }
        assert!((1..30).contains(&infeasible));
    }
}
