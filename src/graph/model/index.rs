//! Works out, from the factors, each variable's members and the order of the sweeps.

use super::kind::View;
use super::member::{Member, role};
use super::storage::Model;
use super::variables::NONE;
use crate::memory::fault::OrBroken;
use crate::memory::list::List;
use crate::memory::slices::{Access, span, span_mut, split_off};
use crate::numeric::random::mix;
use crate::numeric::real::Real;
use crate::numeric::simd::HAS_VECTORS;
use crate::numeric::sort::{count_to_ends, take_place};

/// A smaller graph keeps the caller's order, since a few sweeps cross it in any. A microcontroller seldom
/// holds a larger one, and is spared the code.
const FEWEST_TO_REORDER: usize = 1024;
/// The search reads a factor once from each member, so a graph with a wider one keeps its order too.
const WIDEST_TO_REORDER: usize = 8;
/// An order is scattered if its edges stretch over one in so many of the variables, on average. In a
/// random order they stretch over a third.
const SCATTERED_PARTS: u64 = 16;
/// The stretch is measured on so many factors.
const SAMPLE: u64 = 1024;

impl<T: Real> Model<'_, T> {
    /// `ranks` is room for a number for each variable.
    ///
    /// A sweep carries news only along paths that ascend in its order, and a scattered order has no long ones.
    /// Breadth-first order replaces that if it halves the stretch (Cuthill and McKee, 1969).
    pub fn index(&mut self, ranks: &mut [u32]) {
        let ranks = span_mut(ranks, 0, self.variables.len());
        self.link();
        let is_large =
            HAS_VECTORS && ranks.len() >= FEWEST_TO_REORDER && self.spec.arity <= WIDEST_TO_REORDER;
        let given = if is_large { self.stretch(&|variable| variable) } else { 0 };
        let is_scattered = given > ranks.len() as u64 * SAMPLE / SCATTERED_PARTS;
        self.is_forest = self.order_from_roots(ranks, is_scattered);
        if self.is_forest || is_scattered {
            for (rank, &variable) in span(self.order, 0, ranks.len()).iter().enumerate() {
                ranks.set(variable as usize, rank as u32);
            }
        }
        self.is_reordered = is_scattered && self.stretch(&|variable| ranks.at(variable as usize)) < given / 2;
        if !self.is_forest && !self.is_reordered {
            for ((slot, rank), variable) in self.order.iter_mut().zip(&mut *ranks).zip(0..) {
                (*slot, *rank) = (variable, variable);
            }
        }
        let mut rest = &mut self.members[..];
        while let Some(&Member { factor, .. }) = rest.first() {
            let length = rest.iter().take_while(|member| member.factor == factor).count();
            give_roles(split_off(&mut rest, length), ranks);
        }
    }

    /// The sum, over the edges in a sample of factors, of the distance in `rank` between their ends.
    fn stretch(&self, rank: &dyn Fn(u32) -> u32) -> u64 {
        let draw = |index| self.view(mix(0, index) as u32 as usize % self.factors.len().max(1));
        let distance = |view: View<T>| match view.members {
            [a, b] => rank(a.variable).abs_diff(rank(b.variable)).into(),
            _ => 0u64,
        };
        (0..SAMPLE).filter_map(draw).map(distance).sum()
    }

    /// A counting sort of the members by variable.
    fn link(&mut self) {
        let starts = span_mut(self.link_starts, 0, self.variables.len() + 1);
        count_to_ends(starts, self.members.iter().map(|member| member.variable as usize));
        for (index, member) in self.members.iter().enumerate().rev() {
            self.links.set(take_place(starts, member.variable as usize), index as u32);
        }
    }

    /// Orders the variables breadth first, and says whether there is no cycle. The first one ends the search,
    /// unless it is to go `past_cycles`.
    fn order_from_roots(&mut self, parents: &mut [u32], past_cycles: bool) -> bool {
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
                self.prefetch_ahead(&order, head, 1, |_| ());
                let parent = parents.at(variable as usize);
                for (index, member) in
                    self.members_at(variable as usize).filter(|(_, it)| it.factor != parent)
                {
                    // The factor's other members lie around this one, so its own record need not be read.
                    let (before, after) = self.members.split_at_checked(index).or_broken();
                    let is_sibling = |other: &&Member| other.factor == member.factor;
                    for child in before
                        .iter()
                        .rev()
                        .take_while(is_sibling)
                        .chain(after.iter().skip(1).take_while(is_sibling))
                    {
                        if parents.at(child.variable as usize) == NONE {
                            parents.set(child.variable as usize, child.factor);
                            order.push(child.variable).or_broken();
                        } else if past_cycles {
                            is_forest = false;
                        } else {
                            is_forest = false;
                            break 'search;
                        }
                    }
                }
            }
        }
        self.order = store;
        is_forest
    }
}

#[inline(always)]
fn give_roles(members: &mut [Member], ranks: &[u32]) {
    let rank = |member: &Member| ranks.at(member.variable as usize);
    if HAS_VECTORS
        && let [a, b] = members
        && a.variable != b.variable
    {
        // What follows, worked out for an edge.
        const LAST: u16 = role::CLOSES | role::PULLS;
        let (early, late) = (role::PUSHES | LAST << 1, LAST | role::PUSHES << 1);
        let of_a = if rank(a) < rank(b) { early } else { late };
        (a.role, b.role) = (a.role & !role::SWEEPS | of_a, b.role & !role::SWEEPS | (early ^ late ^ of_a));
        return;
    }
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
