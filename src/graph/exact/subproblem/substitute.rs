//! Where an edge leaves a variable one label for each label of another, its *leader*, the leader takes
//! its place in every other table (Zhang and Yap, "Solving functional constraints by variable
//! substitution", 2011). Tables that then share a scope add up, which tightens the relaxation.
//!
//! The follower stays as a leaf. A copy lists its labels in the order of its leader's.

use super::cost::{FORBIDDEN, add};
use super::layout::{Level, Table, WIDEST};
use super::restrict::{SourceAxis, count_on};
use crate::graph::model::variables::NONE;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::sort::sort_by;

/// In `groups`, a leader. A follower has its link to the edge there.
const LEADS: u32 = NONE - 1;

impl Level<'_> {
    /// Chooses leaders and followers, and says whether there are any. No table will grow.
    pub fn find_followers(&mut self) -> bool {
        self.groups.fill(NONE);
        let mut has_any = false;
        for variable in 0..self.count() {
            // A leaf gains nothing, and to leave it out makes the rounds end.
            let is_joined = |variable: usize| self.links(variable).len() > 1;
            if self.groups.at(variable) != NONE || !is_joined(variable) {
                continue;
            }
            let live = self.live(self.variables.at(variable));
            let can_follow = |&link: &usize| {
                let leader = self.neighbour(variable, link);
                self.link(link).1.arity == 2
                    && self.groups.at(leader) >= LEADS
                    && is_joined(leader)
                    && (2..=live).contains(&self.live(self.variables.at(leader)))
                    && self.implied_labels(variable, link).all(|label| label.is_some())
            };
            if let Some(link) = self.links(variable).find(can_follow) {
                self.groups.set(self.neighbour(variable, link), LEADS);
                self.groups.set(variable, link as u32);
                has_any = true;
            }
        }
        has_any
    }

    /// The link of a follower to its leader.
    pub fn lead(&self, variable: usize) -> Option<usize> {
        Some(self.groups.at(variable)).filter(|&link| link < LEADS).map(|link| link as usize)
    }

    /// The other end of an edge.
    fn neighbour(&self, variable: usize, link: usize) -> usize {
        let scope = self.link(link).1.scope(self.scopes);
        scope.at(usize::from(scope.at(0) as usize == variable)) as usize
    }

    /// For each live label at the other end of an edge, the only label that it leaves to `variable`.
    fn implied_labels(&self, variable: usize, link: usize) -> impl Iterator<Item = Option<u16>> {
        let (_, edge, stride) = self.link(link);
        let [own, other] =
            [variable, self.neighbour(variable, link)].map(|end| self.variables.at(end).of(self.costs));
        let other_stride = if stride == 1 { own.len() } else { 1 };
        other.iter().enumerate().filter(|(_, cost)| **cost < FORBIDDEN).map(move |(given, _)| {
            let mut allowed = (0..own.len()).filter(|&label| {
                own.at(label) < FORBIDDEN
                    && edge.of(self.entries).at(given * other_stride + label * stride) < FORBIDDEN
            });
            allowed.next().filter(|_| allowed.next().is_none()).map(|label| label as u16)
        })
    }

    pub fn add_follower(&self, variable: usize, child: &mut Level) -> Option<()> {
        let (link, costs) = (self.lead(variable)?, self.variables.at(variable).of(self.costs));
        let labels =
            self.implied_labels(variable, link).flatten().map(|label| (label, costs.at(label.into())));
        let slot = child.add_variable(variable as u32, labels);
        child.groups.set(slot as usize, self.slots.at(self.neighbour(variable, link)));
        Some(())
    }

    /// Whether a table has a follower, and is not the edge to its leader.
    pub fn loses_a_follower(&self, number: u32, table: Table) -> bool {
        let mut links = table.scope(self.scopes).iter().filter_map(|&variable| self.lead(variable as usize));
        links.any(|link| self.link(link).0 != number)
    }

    /// Adds a table of the parent to this copy, where `groups` has the variable that stands for each.
    pub fn add_merged(&mut self, axes: &[SourceAxis], source: &[i64]) -> Option<()> {
        let (mut scope, mut arity) = ([0; WIDEST], 0);
        for leader in axes.iter().map(|axis| self.groups.at(axis.0 as usize)) {
            if !span(&scope, 0, arity).contains(&leader) {
                scope.set(arity, leader);
                arity += 1;
            }
        }
        let scope = span_mut(&mut scope, 0, arity);
        sort_by(scope, |a, b| a < b);
        let mut places = [0u8; WIDEST];
        for (place, axis) in places.iter_mut().zip(axes) {
            *place = scope.iter().position(|&leader| leader == self.groups.at(axis.0 as usize))? as u8;
        }

        let out = match *scope {
            [only] => self.variables.at(only as usize).of_mut(self.costs),
            _ => {
                let number = self.table_over(scope)?;
                self.tables.at(number as usize).of_mut(self.entries)
            }
        };
        let (mut labels, record) = ([0u16; WIDEST], |variable: u32| self.variables.at(variable as usize));
        for out in out {
            let offsets = axes.iter().zip(places).map(|(&(variable, stride), place)| {
                usize::from(record(variable).of(self.origins).at(labels.at(place.into()).into())) * stride
            });
            *out = add(*out, source.at(offsets.sum()));
            count_on(&mut labels, scope.iter().map(|&variable| record(variable).labels as usize));
        }
        Some(())
    }
}
