//! Copies some variables of a graph into a level, with the others held at a label each.
//!
//! The graph's messages, rounded anyhow, are the level's warm start.

use super::cost::{FORBIDDEN, add, add_along, least_cost, update_all};
use super::layout::{Level, NARROW, NOWHERE, Shape, Table, WIDEST};
use super::restrict::count_on;
use super::scale::{BITS, Scale};
use crate::graph::exact::steps::{Partial, Steps};
use crate::graph::model::kind::View;
use crate::graph::model::member::{Member, role};
use crate::graph::model::storage::{Factor, Model};
use crate::graph::model::variables::NONE;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::sort::sort_by;

pub(crate) struct Source<'s, 'a, T: Real> {
    pub model: &'s Model<'a, T>,
    pub messages: &'s [T],
    pub scale: Scale,
    /// For each label, whether to copy it.
    pub kept: &'s [u8],
    /// For each variable: its number in the level, or `NONE` if it is held at its label in `labels`.
    pub slots: &'s [u32],
    pub labels: &'s mut [u16],
    /// Room for the most labels.
    pub column: &'s mut [T],
}

impl<T: Real> Source<'_, '_, T> {
    fn kept_labels(&self, variable: u32) -> impl Iterator<Item = u16> + Clone {
        let kept = self.model.variable(variable as usize).of(self.kept);
        (0..=u16::MAX).zip(kept).filter(|&(_, &kept)| kept != 0).map(|(label, _)| label)
    }

    fn slot(&self, member: &Member) -> Option<u32> {
        Some(self.slots.at(member.variable as usize)).filter(|&slot| slot != NONE)
    }

    /// The choices of a factor that are free and kept.
    fn open_choices<'v>(&self, members: &'v [Member]) -> impl Iterator<Item = (u32, &'v Member)> {
        let is_kept = |member: &&Member| {
            self.model.variable(member.variable as usize).of(self.kept).at(member.first_label()) != 0
        };
        members.iter().filter(is_kept).filter_map(|member| Some((self.slot(member)?, member)))
    }

    /// Starts a level of the `free` variables, ascending, with room for `factors`. It gives nothing if
    /// the tables would have more than `most` entries.
    pub fn begin<'b>(
        &self,
        free: impl Iterator<Item = u32> + Clone,
        factors: impl Iterator<Item = usize>,
        most: usize,
        bytes: &'b mut [u8],
    ) -> Option<Level<'b>> {
        let (mut room, mut entries) = (Shape { max_labels: 2, ..Shape::default() }, 0usize);
        for count in free.clone().map(|variable| self.kept_labels(variable).count() as u32) {
            room = Shape {
                variables: room.variables + 1,
                labels: room.labels + count,
                max_labels: room.max_labels.max(count),
                ..room
            };
        }
        for view in factors.filter_map(|factor| self.model.view(factor)) {
            let count = |member: &Member| self.kept_labels(member.variable).count();
            let (tables, members, size) = if view.is_of_choices() {
                let (open, size) = self
                    .open_choices(view.members)
                    .fold((0, 0), |(open, size), (_, member)| (open + 1, size + 4 * count(member)));
                (room.variables, room.labels) = (room.variables + open + 1, room.labels + 2 * open + 2);
                (open, 3 * open, size)
            } else {
                let free = view.members.iter().filter(|member| self.slot(member).is_some());
                let arity = free.clone().count() as u32;
                if arity < 2 { (0, 0, 0) } else { (1, arity, free.map(count).fold(1, usize::saturating_mul)) }
            };
            (room.tables, room.members) = (room.tables + tables, room.members + members);
            entries = Some(entries.saturating_add(size)).filter(|&entries| entries <= most)?;
        }
        let mut level =
            Level::create(bytes, room, NARROW, NOWHERE).filter(|level| level.entries.len() >= entries)?;
        for variable in free {
            let costs = self.model.variable(variable as usize).of(&self.model.costs);
            level.add_variable(
                variable,
                self.kept_labels(variable)
                    .map(|label| (label, self.scale.down(costs.at(label.into()).wide()))),
            );
        }
        Some(level)
    }

    /// The cost of a variable at its label in `labels`.
    pub fn cost_of_variable(&self, variable: usize) -> i64 {
        self.scale.down(
            self.model.variable(variable).of(&self.model.costs).at(self.labels.at(variable).into()).wide(),
        )
    }

    /// The cost of a factor at `labels`.
    pub fn cost_of_factor(&self, view: &View<T>) -> i64 {
        self.scale.product(view.factor.weight, view.entry(self.labels))
    }

    /// Adds a factor that `begin` made room for, and returns the work.
    pub fn add_factor(&mut self, view: &View<T>, level: &mut Level) -> Option<usize> {
        if view.is_of_choices() {
            return self.add_choices(view, level);
        }
        // Each free member: its variable in the level, its position, and the label that it had.
        let (mut axes, mut arity) = ([(0, 0, 0); WIDEST], 0);
        for (position, member) in view.members.iter().enumerate() {
            if let Some(slot) = self.slot(member) {
                *axes.get_mut(arity)? = (slot, position as u16, self.labels.at(member.variable as usize));
                arity += 1;
            }
        }
        let axes = span_mut(&mut axes, 0, arity);
        sort_by(axes, |a, b| a.0 < b.0);
        let mut scope = [0; WIDEST];
        scope.iter_mut().zip(&*axes).for_each(|(variable, axis)| *variable = axis.0);
        let scope = span(&scope, 0, arity);
        let table = if arity < 2 { None } else { Some(level.table_over(scope)?) }
            .map(|number| level.tables.at(number as usize));
        let out = match (table, scope) {
            (Some(table), _) => table.of_mut(level.entries),
            (None, &[only]) => level.variables.at(only as usize).of_mut(level.costs),
            (None, _) => core::slice::from_mut(&mut level.head.constant),
        };
        let (mut work, mut rest) = (4 * view.members.len(), &mut *out);
        let (records, mut tuple) =
            (scope.iter().map(|&variable| level.variables.at(variable as usize)), [0u16; WIDEST]);
        let leading = scope.split_last().map_or(scope, |(_, leading)| leading);
        let unweighted = Factor { weight: T::ONE, ..*view.factor };
        match axes.last().zip(records.clone().next_back()) {
            None => rest.set(0, add(rest.at(0), self.cost_of_factor(view))),
            Some((&(_, position, _), last)) => {
                let column = span_mut(self.column, 0, view.members.at(position.into()).length());
                while let Some(out) = rest.split_off_mut(..(last.labels as usize).max(1)) {
                    for (record, &label) in records.clone().zip(&tuple) {
                        self.labels.set(record.origin as usize, record.of(level.origins).at(label.into()));
                    }
                    column.fill(T::ZERO);
                    view.kind().add_column(
                        &View { factor: &unweighted, ..*view },
                        position.into(),
                        self.labels,
                        column,
                    );
                    for (out, &label) in out.iter_mut().zip(last.of(level.origins)) {
                        *out = add(*out, self.scale.product(view.factor.weight, column.at(label.into())));
                    }
                    count_on(
                        &mut tuple,
                        leading.iter().map(|&variable| level.variables.at(variable as usize).labels as usize),
                    );
                    work += 2 * out.len() + column.len() + 16;
                }
            }
        }
        let mut stride = 1;
        for &(slot, position, label) in axes.iter().rev() {
            let member = view.members.at(position.into());
            self.labels.set(member.variable as usize, label);
            if let Some(table) = table.filter(|_| !member.is(role::SHARED)) {
                self.move_message(member, slot, (table, stride), level);
            }
            stride *= level.labels(slot);
        }
        Some(work)
    }

    /// A chain of flags, each of which says whether a choice up to its place is taken.
    fn add_choices(&mut self, view: &View<T>, level: &mut Level) -> Option<usize> {
        let is_taken = |member: &&Member| {
            self.slot(member).is_none() && self.labels.at(member.variable as usize) == member.extent
        };
        let taken = view.members.iter().filter(is_taken).count();
        let unless = |is_allowed: bool| if is_allowed { 0 } else { FORBIDDEN };
        let mut before =
            level.add_variable(NONE, [(0, unless(taken == 0)), (1, unless(taken == 1))].into_iter());
        let mut work = view.members.len();
        for (slot, &member) in self.open_choices(view.members) {
            let after = level.add_variable(NONE, [(0, 0), (1, 0)].into_iter());
            let number = level.table_over(&[slot, before, after])?;
            let table = level.tables.at(number as usize);
            let origins = level.variables.at(slot as usize).of(level.origins);
            for (flags, &label) in table.of_mut(level.entries).as_chunks_mut().0.iter_mut().zip(origins) {
                let is_taken = label == member.extent;
                *flags = [!is_taken, is_taken, false, !is_taken].map(unless);
            }
            self.move_message(member, slot, (table, 4), level);
            (before, work) = (after, work + table.size as usize);
        }
        if view.needs_one() {
            level.variables.at(before as usize).of_mut(level.costs).set(0, FORBIDDEN);
        }
        Some(work)
    }

    fn move_message(&self, member: Member, slot: u32, (table, stride): (Table, usize), level: &mut Level) {
        // All messages together must stay far below a forbidden cost.
        let largest = (1 << BITS).min((FORBIDDEN >> 5) / (self.model.members.len() as i64).max(1));
        let (record, message) = (level.variables.at(slot as usize), member.of(self.messages));
        let moved = span_mut(level.rows[0], 0, record.labels as usize);
        for ((moved, cost), &label) in
            moved.iter_mut().zip(record.of_mut(level.costs)).zip(record.of(level.origins))
        {
            let value = message
                .get(usize::from(label).wrapping_sub(member.first_label()))
                .filter(|value| value.is_finite());
            *moved =
                -larger(smaller(value.map_or(0, |value| self.scale.down(value.wide())), largest), -largest);
            *cost = add(*cost, -*moved);
        }
        add_along(table.of_mut(level.entries), stride, moved, FORBIDDEN / 2);
    }
}

impl Level<'_> {
    /// Ends an extraction: moves every minimum into the constant.
    pub fn normalise(&mut self, steps: &mut Steps) -> Partial {
        let count = self.count();
        steps.each(count + self.tables().len(), |term| {
            let costs = match term.checked_sub(count) {
                None => self.variables.at(term).of_mut(self.costs),
                Some(table) => self.tables.at(table).of_mut(self.entries),
            };
            let lowest = least_cost(costs);
            self.head.constant = add(self.head.constant, lowest);
            update_all(costs, |cost| if cost < FORBIDDEN { add(cost, -lowest) } else { cost });
            costs.len() + 4
        })?;
        steps.act(|| self.relink());
        Ok(())
    }

    /// Takes the graph's `labels` as the `chosen` ones of an extracted level.
    pub fn read_labels(&mut self, labels: &[u16]) {
        for (variable, chosen) in
            self.variables.iter().zip(&mut *self.chosen).take(self.head.used.variables as usize)
        {
            let label = labels.get(variable.origin as usize);
            *chosen =
                variable.of(self.origins).iter().position(|origin| Some(origin) == label).unwrap_or(0) as u16;
        }
    }

    /// Writes the `chosen` labels of an extracted level to the graph's `labels`.
    pub fn write_labels(&self, labels: &mut [u16]) {
        for (variable, &label) in
            self.variables().iter().zip(&*self.chosen).filter(|(variable, _)| variable.origin != NONE)
        {
            labels.set(variable.origin as usize, variable.of(self.origins).at(label.into()));
        }
    }
}
