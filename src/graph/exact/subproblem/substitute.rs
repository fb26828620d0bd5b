//! Variable substitution (Zhang and Yap, "Solving functional constraints by variable substitution", 2011).
//!
//! Where an edge leaves a *dependent* variable one label for each label of another, its *determiner*, that
//! takes its place in every other table. Tables that then share a scope add up, which tightens the relaxation.
//! The dependent stays as a leaf. A copy lists its labels in the order of its determiner's.

use super::cost::{FORBIDDEN, add};
use super::layout::{Subproblem, Table};
use super::scope::{MAX_ARITY, Scope, SourceAxis, extend, next_tuple};
use crate::graph::exact::steps::Partial;
use crate::graph::model::variables::NONE;
use crate::memory::fault::OrBroken;
use crate::memory::slices::Access;
use crate::numeric::sort::sort_by;

/// In `groups`, a determiner. A dependent has its link to the edge there.
const DETERMINES: u32 = NONE - 1;

impl Subproblem<'_> {
    /// Chooses determiners and dependents, and says whether there are any. No table will grow.
    pub fn find_dependents(&mut self) -> bool {
        self.groups.fill(NONE);
        let mut has_any = false;
        for variable in 0..self.count() {
            // A leaf gains nothing, and to leave it out makes the rounds end.
            let is_joined = |variable: usize| self.links(variable).len() > 1;
            if self.groups.at(variable) != NONE || !is_joined(variable) {
                continue;
            }
            let live = self.live(self.variables.at(variable));
            let is_determined = |&link: &usize| {
                let determiner = self.neighbour(variable, link);
                self.link(link).1.arity == 2
                    && self.groups.at(determiner) >= DETERMINES
                    && is_joined(determiner)
                    && (2..=live).contains(&self.live(self.variables.at(determiner)))
                    && self.implied_labels(variable, link).all(|label| label.is_some())
            };
            if let Some(link) = self.links(variable).find(is_determined) {
                self.groups.set(self.neighbour(variable, link), DETERMINES);
                self.groups.set(variable, link as u32);
                has_any = true;
            }
        }
        has_any
    }

    /// The link of a dependent to its determiner.
    pub fn link_to_determiner(&self, variable: usize) -> Option<usize> {
        Some(self.groups.at(variable)).filter(|&link| link < DETERMINES).map(|link| link as usize)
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

    pub fn add_dependent(&self, variable: usize, child: &mut Subproblem) -> Partial {
        let (link, costs) =
            (self.link_to_determiner(variable).or_fault()?, self.variables.at(variable).of(self.costs));
        let labels =
            self.implied_labels(variable, link).flatten().map(|label| (label, costs.at(label.into())));
        let slot = child.add_variable(variable as u32, labels);
        child.groups.set(slot as usize, self.slots.at(self.neighbour(variable, link)));
        Ok(())
    }

    /// Whether a table has a dependent, and is not the edge to its determiner.
    pub fn loses_a_dependent(&self, number: u32, table: Table) -> bool {
        let mut links = table
            .scope(self.scopes)
            .iter()
            .filter_map(|&variable| self.link_to_determiner(variable as usize));
        links.any(|link| self.link(link).0 != number)
    }

    /// Adds a table of the parent to this copy, where `groups` has the variable that stands for each.
    pub fn add_substituted(&mut self, axes: &[SourceAxis], source: &[i64]) -> Partial {
        let mut scope = Scope::new();
        for determiner in axes.iter().map(|axis| self.groups.at(axis.0 as usize)) {
            if !scope.contains(&determiner) {
                extend(&mut scope, determiner)?;
            }
        }
        let scope = &mut *scope;
        sort_by(scope, |a, b| a < b);
        let mut places = [0u8; MAX_ARITY];
        for (place, axis) in places.iter_mut().zip(axes) {
            *place = scope
                .iter()
                .position(|&determiner| determiner == self.groups.at(axis.0 as usize))
                .or_fault()? as u8;
        }

        let out = match *scope {
            [only] => self.variables.at(only as usize).of_mut(self.costs),
            _ => {
                let number = self.table_over(scope)?;
                self.tables.at(number as usize).of_mut(self.entries)
            }
        };
        let (mut labels, record) = ([0u16; MAX_ARITY], |variable: u32| self.variables.at(variable as usize));
        for out in out {
            let offsets = axes.iter().zip(places).map(|(&(variable, stride), place)| {
                usize::from(record(variable).of(self.origins).at(labels.at(place.into()).into())) * stride
            });
            *out = add(*out, source.at(offsets.sum()));
            next_tuple(&mut labels, scope.iter().map(|&variable| record(variable).labels as usize));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::exact::subproblem::header::Part;
    use crate::graph::exact::subproblem::testing::random_stack;

    #[test]
    fn substitution_keeps_the_optimum() {
        let mut substituted = 0;
        for seed in 0..30 {
            let mut root = Subproblem::open(random_stack(seed, 9, 0)).unwrap();
            let edge = root.tables[0];
            let columns = root.labels(edge.scope(root.scopes)[1]);
            for (index, cost) in edge.of_mut(root.entries).iter_mut().enumerate() {
                if index % columns != (index / columns + 1) % columns {
                    *cost = FORBIDDEN;
                }
            }
            let optimum = root.optimum();
            if root.find_dependents() {
                assert_eq!(root.check_copy(Part::Substituted), optimum);
                substituted += 1;
            }
        }
        assert!(substituted > 10);
    }
}
