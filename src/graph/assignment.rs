//! Data association, exactly: costs on labels, and factors of choices that share no choice.
//!
//! That is a linear assignment of variables to columns, where a column is a factor, or a variable's
//! own column for its labels that are in none. It is solved by shortest augmenting paths (Jonker and
//! Volgenant, 1987). The columns' dual prices become the messages, so the bound is found as always.

use bytemuck::{Pod, Zeroable};

use super::context::Context;
use super::meter::Flow;
use super::model::domains::Domains;
use super::model::member::{Member, role};
use super::model::spec::Spec;
use super::model::storage::Model;
use super::model::variables::NONE;
use crate::api::report::Status;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::List;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Column {
    owner: u32,
    /// The variable and the label by which the search reached it.
    from: u32,
    label: u16,
    is_required: u8,
    is_scanned: u8,
}

pub(crate) struct Matching<'a, T> {
    column_of: &'a mut [u32],
    columns: &'a mut [Column],
    prices: &'a mut [T],
    distances: &'a mut [T],
    /// The columns that the search has reached, the scanned ones first.
    reached: List<'a, u32>,
}

impl<'a, T: Real> Matching<'a, T> {
    pub fn carve(arena: &mut Arena<'a>, spec: &Spec) -> Self {
        let (labels, columns) =
            if spec.choices == 0 { (0, 0) } else { (spec.labels, spec.factors + spec.variables) };
        Self {
            column_of: arena.take(&[labels]),
            columns: arena.take(&[columns]),
            prices: arena.take(&[columns]),
            distances: arena.take(&[columns]),
            reached: List::new(arena.take(&[columns])),
        }
    }

    fn reset(&mut self, model: &Model<T>) {
        self.columns.fill(Column { owner: NONE, ..Column::zeroed() });
        self.prices.fill(T::ZERO);
        self.distances.fill(T::INFINITY);
        for (variable, own) in model.variables.iter().zip(model.factors.len() as u32..) {
            variable.of_mut(self.column_of).fill(own);
        }
        for (column, view) in self.columns.iter_mut().zip(model.views()) {
            column.is_required = (!view.members.is_empty() && view.cost_of_none() > T::ZERO).into();
        }
        for member in model.members.iter() {
            model
                .variable(member.variable as usize)
                .of_mut(self.column_of)
                .set(member.first_label(), member.factor);
        }
    }

    fn reach(&mut self, column: usize, distance: T, from: u32, label: u16) {
        let before = self.distances.at(column);
        if distance < before && self.columns.at(column).is_scanned == 0 {
            if before == T::INFINITY {
                self.reached.push(column as u32).or_broken();
            }
            self.distances.set(column, distance);
            self.columns.set(column, Column { from, label, ..self.columns.at(column) });
        }
    }

    fn leave(&mut self, model: &Model<T>, live: &[u8], variable: u32, base: T) -> usize {
        let record = model.variable(variable as usize);
        for (place, label) in record.range().zip(0..).filter(|&(place, _)| live.at(place) != 0) {
            let column = self.column_of.at(place) as usize;
            self.reach(column, base + (model.costs.at(place) - self.prices.at(column)), variable, label);
        }
        record.labels.into()
    }

    /// Dijkstra's search from the reached columns to the nearest empty one, or empty required one.
    fn search(
        &mut self,
        model: &Model<T>,
        live: &[u8],
        labels: &[u16],
        required: bool,
        work: &mut usize,
    ) -> Option<usize> {
        for scanned in 0.. {
            let key = |place: usize| {
                let column = self.reached.at(place) as usize;
                (self.distances.at(column), self.columns.at(column).owner != NONE)
            };
            let nearest = (scanned..self.reached.len())
                .reduce(|best, place| if key(place) < key(best) { place } else { best })?;
            let (index, displaced) = (self.reached.at(nearest) as usize, self.reached.at(scanned));
            self.reached.set(nearest, displaced);
            self.reached.set(scanned, index as u32);
            let column = Column { is_scanned: 1, ..self.columns.at(index) };
            self.columns.set(index, column);
            *work += self.reached.len() - scanned;
            if column.owner != NONE {
                let cost = model
                    .variable(column.owner as usize)
                    .of(&model.costs)
                    .at(labels.at(column.owner as usize).into());
                *work += self.leave(
                    model,
                    live,
                    column.owner,
                    self.distances.at(index) - (cost - self.prices.at(index)),
                );
            } else if !required || column.is_required != 0 {
                return Some(index);
            }
        }
        None
    }

    /// Moves each variable on the path to `end` one column along. The path starts at `start`, which
    /// has no column, or at a column that it empties.
    fn augment(&mut self, model: &Model<T>, labels: &mut [u16], mut end: usize, start: u32) {
        loop {
            let column = self.columns.at(end);
            self.columns.set(end, Column { owner: column.from, ..column });
            let Some(label) = labels.get_mut(column.from as usize) else { return };
            let left = core::mem::replace(label, column.label);
            if column.from == start {
                return;
            }
            end = model.variable(column.from as usize).of(self.column_of).at(left.into()) as usize;
        }
    }

    /// Gives `variable` a column, or with `NONE` fills one more required column. False if it cannot.
    fn extend(
        &mut self,
        model: &Model<T>,
        live: &[u8],
        labels: &mut [u16],
        variable: u32,
        work: &mut usize,
    ) -> bool {
        let count = model.factors.len() + model.variables.len();
        if variable == NONE {
            for index in 0..count {
                let column = self.columns.at(index);
                if column.owner != NONE && column.is_required == 0 {
                    self.reach(index, -self.prices.at(index), NONE, 0);
                }
            }
        } else {
            self.leave(model, live, variable, T::ZERO);
        }
        let Some(end) = self.search(model, live, labels, variable == NONE, work) else { return false };
        let length = self.distances.at(end);
        self.augment(model, labels, end, variable);
        if variable == NONE {
            for ((price, column), &distance) in
                self.prices.iter_mut().zip(&*self.columns).zip(&*self.distances).take(count)
            {
                let is_spare = column.owner == NONE && column.is_required == 0;
                *price = if is_spare { T::ZERO } else { *price + smaller(distance, length) };
            }
        }
        while let Some(index) = self.reached.pop().map(|index| index as usize) {
            if variable != NONE {
                self.prices
                    .set(index, self.prices.at(index) + smaller(self.distances.at(index) - length, T::ZERO));
            }
            self.distances.set(index, T::INFINITY);
            self.columns.set(index, Column { is_scanned: 0, ..self.columns.at(index) });
        }
        true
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

/// The solver. Its [`Matching`] is in the spare memory.
#[derive(Clone, Copy)]
pub(crate) enum Assignment {
    /// So many paths have been augmented.
    Augmenting(usize),
    /// Only the objective and the bound are left to find.
    Matched,
}

impl Assignment {
    pub const NEW: Self = Self::Augmenting(0);

    pub fn run<T: Real>(&mut self, context: &mut Context<T>, spare: &mut [u8]) -> Flow<Status> {
        if let Self::Augmenting(paths) = self {
            context.meter.allow_iteration()?;
            if !find_matching(context, spare, paths)? {
                context.meter.progress.raise(f64::INFINITY);
                return Ok(Status::Infeasible);
            }
            *self = Self::Matched;
            context.primal.queue_offer();
            context.meter.progress.iterations += 1;
        }
        context.process_trial()?;
        context.raise_bound()?;
        *self = Self::NEW;
        Ok(Status::Converged)
    }
}

/// Leaves the matching in the trial labelling, and its prices in the messages. False if there is none.
fn find_matching<T: Real>(context: &mut Context<T>, spare: &mut [u8], paths: &mut usize) -> Flow<bool> {
    let Context { model, domains, dual, primal, meter, .. } = context;
    let mut arena = Arena::new(spare);
    let mut matching = Matching::<T>::carve(&mut arena, &model.spec);
    if *paths == 0 {
        matching.reset(model);
    }
    let is_wanting = |column: &Column| column.owner == NONE && column.is_required != 0;
    while *paths < model.variables.len() || matching.columns.iter().any(is_wanting) {
        let variable = if *paths < model.variables.len() { *paths as u32 } else { NONE };
        let mut work = 1;
        if !matching.extend(model, domains.live, primal.trial(), variable, &mut work) {
            return Ok(false);
        }
        *paths += 1;
        meter.spend(work)?;
    }
    for member in model.members.iter() {
        member.of_mut(&mut dual.messages).fill(-matching.prices.at(member.factor as usize));
    }
    dual.align(model, domains, |price| price);
    Ok(true)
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
            infeasible += usize::from(status == Status::Infeasible);
        }
        assert!((1..30).contains(&infeasible));
    }
}
