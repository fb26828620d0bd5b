//! Copies what is left of a level into a smaller one: without the labels that are ruled out, the
//! variables that have one label, and the tables that have become sums of costs on their variables.

use super::cost::{FORBIDDEN, add, cheapest, least_cost};
use super::layout::{Level, Shape, Table, WIDEST};
use crate::graph::exact::steps::{Halt, Partial, Steps};
use crate::graph::model::variables::NONE;
use crate::memory::slices::{Access, row, span};
use crate::numeric::sort::sort_by;

/// Which part of a level to copy.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    All,
    /// All, with the leaders in the places of their followers; see [`super::merge`].
    Merged,
    /// All, with one variable at one label.
    Given(u32, u16),
    /// The variables of one group, where no table joins two groups.
    Group(u32),
    /// The variables from this place in the order on. The rest are eliminated.
    From(u32),
}

const ABSENT: u32 = NONE - 1;

/// An axis of the new table: its variable there, and its stride in the old one.
pub(crate) type SourceAxis = (u32, usize);

impl Level<'_> {
    fn includes(&self, part: Part, variable: usize) -> bool {
        match part {
            Part::All | Part::Merged | Part::Given(..) => true,
            Part::Group(group) => self.groups.at(variable) == group,
            Part::From(place) => self.groups.at(variable) >= place,
        }
    }

    /// The label of a variable that a copy of `part` leaves out for having no other.
    pub fn settled_label(&self, part: Part, variable: usize) -> usize {
        match part {
            Part::Given(given, label) if given as usize == variable => label.into(),
            _ => cheapest(self.variables.at(variable).of(self.costs)),
        }
    }

    /// Builds the copy in `bytes`, with room for `chords` more edges and for eliminations of some
    /// `width`. This level is at `parent`.
    pub fn shrink<'b>(
        &mut self,
        part: Part,
        bytes: &'b mut [u8],
        parent: u64,
        room: (u32, usize),
        steps: &mut Steps,
    ) -> Partial<Level<'b>> {
        steps.once(|| self.copy_variables(part, bytes, parent, room).map(|()| 0))?;
        let mut child = Level::open(bytes).ok_or(Halt::Full)?;
        steps.try_each(self.tables().len(), |number| {
            let table = self.tables.at(number);
            let is_merged = matches!(part, Part::Merged) && self.loses_a_follower(number as u32, table);
            self.copy_table(part, table, is_merged, &mut child).map(|()| table.size as usize + 32)
        })?;
        steps.act(|| child.relink());
        Ok(child)
    }

    fn copy_variables(
        &mut self,
        part: Part,
        bytes: &mut [u8],
        parent: u64,
        (chords, width): (u32, usize),
    ) -> Option<()> {
        let mut room = Shape { tables: chords, members: 2 * chords, ..Shape::default() };
        for index in 0..self.count() {
            let live = self.live(self.variables.at(index)) as u32;
            let slot = match part {
                _ if !self.includes(part, index) => ABSENT,
                Part::Given(given, _) if given as usize == index => NONE,
                _ if live <= 1 => NONE,
                _ => {
                    room = Shape {
                        variables: room.variables + 1,
                        labels: room.labels + live,
                        max_labels: room.max_labels.max(live),
                        ..room
                    };
                    room.variables - 1
                }
            };
            self.slots.set(index, slot);
        }
        for table in self.tables() {
            let slots = table.scope(self.scopes).iter().map(|&variable| self.slots.at(variable as usize));
            let kept = slots.clone().filter(|&slot| slot < ABSENT).count() as u32;
            if kept > 1 && !slots.clone().any(|slot| slot == ABSENT) {
                (room.tables, room.members) = (room.tables + 1, room.members + kept);
            }
        }

        let mut child = Level::create(bytes, room, width, parent)?;
        child.head.constant = self.head.constant;
        for (index, variable) in self.variables().iter().enumerate() {
            let costs = variable.of(self.costs);
            match self.slots.at(index) {
                ABSENT => {}
                NONE => {
                    child.head.constant = add(child.head.constant, costs.at(self.settled_label(part, index)))
                }
                _ if matches!(part, Part::Merged) && self.lead(index).is_some() => {
                    self.add_follower(index, &mut child)?
                }
                slot => {
                    child.groups.set(slot as usize, slot);
                    let left =
                        (0..=u16::MAX).zip(costs.iter().copied()).filter(|&(_, cost)| cost < FORBIDDEN);
                    child.add_variable(index as u32, left.clone());
                    child.favourites.set(
                        slot as usize,
                        left.take_while(|&(label, _)| label < self.favourites.at(index)).count() as u16,
                    );
                    child.margins.set(slot as usize, self.margins.at(index));
                }
            }
        }
        Some(())
    }

    fn copy_table(&self, part: Part, table: Table, is_merged: bool, child: &mut Level) -> Option<()> {
        let (mut axes, mut arity) = ([(0, 0); WIDEST], 0);
        let (mut start, mut stride) = (0, table.size as usize);
        for &variable in table.scope(self.scopes) {
            stride /= self.labels(variable).max(1);
            match self.slots.at(variable as usize) {
                ABSENT => return Some(()),
                NONE => start += stride * self.settled_label(part, variable as usize),
                slot => {
                    *axes.get_mut(arity)? = (slot, stride);
                    arity += 1;
                }
            }
        }
        let (axes, source) = (axes.get_mut(..arity)?, table.of(self.entries).get(start..)?);
        sort_by(axes, |a, b| a.0 < b.0);
        match *axes {
            _ if is_merged => child.add_merged(axes, source)?,
            [] => child.head.constant = add(child.head.constant, source.at(0)),
            [(only, stride)] => child.add_to_variable(only, source, stride),
            _ => {
                let mut scope = [0; WIDEST];
                scope.iter_mut().zip(&*axes).for_each(|(variable, axis)| *variable = axis.0);
                let tables = child.head.used.tables;
                let number = child.table_over(span(&scope, 0, arity))?;
                child.add_to_table(child.tables.at(number as usize), axes, source);
                if number == tables && arity == 2 {
                    child.absorb_last_edge();
                }
            }
        }
        Some(())
    }

    fn add_to_variable(&mut self, variable: u32, source: &[i64], stride: usize) {
        let variable = self.variables.at(variable as usize);
        for (cost, &origin) in variable.of_mut(self.costs).iter_mut().zip(variable.of(self.origins)) {
            *cost = add(*cost, source.at(usize::from(origin) * stride));
        }
    }

    fn add_to_table(&mut self, table: Table, axes: &[SourceAxis], source: &[i64]) {
        let Some((&(last, stride), leading)) = axes.split_last() else { return };
        let origins = |variable: u32| self.variables.at(variable as usize).of(self.origins);
        let (mut rest, inner) = (table.of_mut(self.entries), origins(last));
        let mut labels = [0u16; WIDEST];
        while let Some(out) = rest.split_off_mut(..inner.len().max(1)) {
            let offsets = leading
                .iter()
                .zip(labels)
                .map(|(&(variable, stride), label)| usize::from(origins(variable).at(label.into())) * stride);
            let source = source.get(offsets.sum::<usize>()..).unwrap_or_default();
            for (out, &origin) in out.iter_mut().zip(inner) {
                *out = add(*out, source.at(usize::from(origin) * stride));
            }
            count_on(&mut labels, leading.iter().map(|&(variable, _)| origins(variable).len()));
        }
    }

    /// Takes the newest table away again if it is a cost on one variable plus a cost on the other.
    fn absorb_last_edge(&mut self) {
        let used = self.head.used;
        let table = self.tables.at(used.tables as usize - 1);
        let &[first, second] = table.scope(self.scopes) else { return };
        let (entries, mut first_record) = (table.of(self.entries), self.variables.at(first as usize));
        let columns = self.labels(second);
        let top = row(entries, 0, columns);
        let is_shifted = |other: &[i64]| {
            other
                .iter()
                .zip(top)
                .all(|(&cost, &above)| cost < FORBIDDEN && cost - above == other.at(0) - top.at(0))
        };
        if !(1..self.labels(first)).chain([0]).all(|label| is_shifted(row(entries, label, columns))) {
            return;
        }
        let (lowest, column) = (least_cost(top), cheapest(top));
        for (label, cost) in first_record.of_mut(self.costs).iter_mut().enumerate() {
            *cost = add(*cost, entries.at(label * columns + column));
        }
        for (cost, &entry) in self.variables.at(second as usize).of_mut(self.costs).iter_mut().zip(top) {
            *cost = add(*cost, entry - lowest);
        }
        first_record.chain = table.next;
        self.variables.set(first as usize, first_record);
        self.head.used =
            Shape { tables: used.tables - 1, members: table.scope, entries: table.start, ..used };
    }

    /// Gives the `chosen` labels of `child`, a copy of `part`, to this level.
    pub fn take_labels(&mut self, part: Part, child: &Level) {
        for variable in 0..self.count() {
            if self.includes(part, variable) {
                self.chosen.set(variable, self.settled_label(part, variable) as u16);
            }
        }
        for (variable, &label) in child.variables().iter().zip(&*child.chosen) {
            self.chosen.set(variable.origin as usize, variable.of(child.origins).at(label.into()));
        }
        if let Part::From(eliminated) = part {
            self.choose_eliminated(eliminated as usize);
        }
    }

    /// Numbers the components in `groups`, with the one that has the most labels last, and counts them.
    pub fn find_components(&mut self) -> u32 {
        let count = self.count();
        self.groups.fill(NONE);
        let (mut components, mut largest) = (0, (0, 0));
        for root in 0..count {
            if self.groups.at(root) != NONE {
                continue;
            }
            let (mut waiting, mut labels) = (1, 0);
            self.order.set(0, root as u32);
            self.groups.set(root, components);
            while waiting > 0 {
                waiting -= 1;
                let variable = self.order.at(waiting);
                labels += self.labels(variable);
                for link in self.links(variable as usize) {
                    for &other in self.link(link).1.scope(self.scopes) {
                        if self.groups.at(other as usize) == NONE {
                            self.groups.set(other as usize, components);
                            self.order.set(waiting, other);
                            waiting += 1;
                        }
                    }
                }
            }
            largest = largest.max((labels, components));
            components += 1;
        }
        for group in self.groups.iter_mut().take(count) {
            *group =
                if *group == largest.1 { components - 1 } else { *group - u32::from(*group > largest.1) };
        }
        components
    }
}

/// Steps to the next tuple, with the last position fastest. False after the last one.
pub(crate) fn count_on(
    labels: &mut [u16],
    counts: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator,
) -> bool {
    for (label, count) in labels.iter_mut().zip(counts).rev() {
        *label += 1;
        if usize::from(*label) < count {
            return true;
        }
        *label = 0;
    }
    false
}
