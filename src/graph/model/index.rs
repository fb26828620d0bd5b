//! Works out, from the factors, each variable's members and the order of the sweeps.

use super::member::{Member, role};
use super::storage::Model;
use super::variables::NONE;
use crate::memory::fault::OrBroken;
use crate::memory::list::List;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::sort::{count_to_ends, take_place};

impl<T: Real> Model<'_, T> {
    /// `ranks` is room for a number for each variable.
    pub fn index(&mut self, ranks: &mut [u32]) {
        let ranks = span_mut(ranks, 0, self.variables.len());
        self.link();
        self.is_forest = self.order_from_roots(ranks);
        if !self.is_forest {
            self.order.iter_mut().zip(0..).for_each(|(slot, variable)| *slot = variable);
        }
        for (rank, &variable) in span(self.order, 0, ranks.len()).iter().enumerate() {
            ranks.set(variable as usize, rank as u32);
        }
        for factor in 0..self.factors.len() {
            let Some((first, length)) = self.view(factor).map(|view| (view.factor.first, view.members.len()))
            else {
                break;
            };
            give_roles(span_mut(&mut self.members, first as usize, length), ranks);
        }
    }

    /// A counting sort of the members by variable.
    fn link(&mut self) {
        let starts = span_mut(self.link_starts, 0, self.variables.len() + 1);
        count_to_ends(starts, self.members.iter().map(|member| member.variable as usize));
        for (index, member) in self.members.iter().enumerate().rev() {
            self.links.set(take_place(starts, member.variable as usize), index as u32);
        }
    }

    /// Orders the variables breadth first, unless it meets a cycle.
    fn order_from_roots(&mut self, parents: &mut [u32]) -> bool {
        const ROOT: u32 = NONE - 1;
        parents.fill(NONE);
        let store = core::mem::take(&mut self.order);
        let (mut order, mut head, mut is_forest) = (List::new(&mut *store), 0, true);
        'search: for root in 0..parents.len() {
            if parents.at(root) == NONE {
                parents.set(root, ROOT);
                order.push(root as u32).or_broken();
            }
            while let Some(&variable) = order.get(head) {
                head += 1;
                let parent = parents.at(variable as usize);
                for (index, _) in
                    self.members_at(variable as usize).filter(|(_, member)| member.factor != parent)
                {
                    let Some((view, own)) = self.view_from(index) else { continue };
                    for (_, child) in view.members.iter().enumerate().filter(|&(position, _)| position != own)
                    {
                        if parents.at(child.variable as usize) != NONE {
                            is_forest = false;
                            break 'search;
                        }
                        parents.set(child.variable as usize, child.factor);
                        order.push(child.variable).or_broken();
                    }
                }
            }
        }
        self.order = store;
        is_forest
    }
}

fn give_roles(members: &mut [Member], ranks: &[u32]) {
    let rank = |member: &Member| ranks.at(member.variable as usize);
    let (lowest, highest) =
        members.iter().map(rank).fold((NONE, 0), |(low, high), rank| (low.min(rank), high.max(rank)));
    members.iter_mut().for_each(|member| member.role &= !role::SWEEPS);
    for (shift, first, last) in [(0, lowest, highest), (1, highest, lowest)] {
        let mut closing = role::CLOSES | role::PULLS;
        // A variable visits its members in order, so the last of them closes the factor.
        for member in members.iter_mut().rev() {
            let pulls = if rank(member) == first { 0 } else { role::PULLS };
            let pushes = if rank(member) == last { core::mem::take(&mut closing) } else { role::PUSHES };
            member.role |= (pulls | pushes) << shift;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;

    #[test]
    fn a_tree_is_ordered_so_that_each_variable_follows_one_neighbour() {
        for mut graph in (0..20).map(Graph::random_tree) {
            let model = graph.context().0.model;
            let pulls = |variable: u32| {
                model.members_at(variable as usize).filter(|(_, it)| it.is(role::PULLS)).count()
            };
            assert!(
                model.is_forest && model.order.iter().map(|&variable| pulls(variable)).eq([0, 1, 1, 1, 1, 1])
            );
        }
    }

    #[test]
    fn one_member_closes_each_factor_in_each_sweep() {
        for mut graph in (0..20).map(Graph::random) {
            let model = graph.context().0.model;
            assert!(!model.is_forest);
            for (view, closes) in
                model.views().flat_map(|view| [(view, role::CLOSES), (view, role::CLOSES << 1)])
            {
                assert_eq!(view.members.iter().filter(|member| member.is(closes)).count(), 1);
            }
        }
    }
}
