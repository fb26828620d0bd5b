//! Gives a row its set of labels. Over `y` of zeros and ones, it minimises
//! `sum_i y_i cost_i + sum_edges edge_cost_ij y_i y_j`.

use super::{Features, LinearModel};
use crate::api::budget::Budget;
use crate::api::report::Report;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::graph::{Graph, Method, Potential, Spec};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

/// The search for a proof ends after this much work, unless the budget has a limit on work.
const USUAL_WORK: u64 = 10_000_000;

/// A multi-label model in borrowed memory.
#[derive(Clone, Copy, Debug)]
pub struct MultilabelModel<'a, T> {
    costs: LinearModel<'a, T>,
    edges: &'a [[u16; 2]],
    edge_costs: &'a [T],
}

impl<'a, T: Real> MultilabelModel<'a, T> {
    /// The scores of `costs` are what it costs to give each label. An edge has the positions of two
    /// labels, and its cost is that of giving both.
    pub fn new(costs: LinearModel<'a, T>, edges: &'a [[u16; 2]], edge_costs: &'a [T]) -> Result<Self> {
        require(edges.len() == edge_costs.len(), ErrorKind::Buffer, cause!("each edge needs one cost"))?;
        for (index, (&[a, b], cost)) in edges.iter().zip(edge_costs).enumerate() {
            let is_valid = a != b && usize::from(a.max(b)) < costs.outputs() && cost.is_finite();
            let cause = cause!("an edge must join two of the labels, at a finite cost");
            require(is_valid, ErrorKind::Argument, cause).map_err(|error| error.at(index))?;
        }
        Ok(Self { costs, edges, edge_costs })
    }

    /// Enough memory for [`label_tree`](Self::label_tree), at any alignment.
    pub const fn max_tree_bytes(labels: usize) -> usize {
        20 * labels + 256
    }

    /// The memory that [`label`](Self::label) takes, at any alignment.
    pub const fn max_bytes(labels: usize, edges: usize) -> usize {
        labels.saturating_mul(640).saturating_add(edges.saturating_mul(576)).saturating_add(24_576)
    }

    /// Writes 1 for each label that `row` has, and 0 for the others, by dynamic programming.
    ///
    /// # Errors
    /// Besides bad arguments, the edges have a cycle.
    pub fn label_tree(&self, row: Features<T>, given: &mut [u16], memory: &mut [u8]) -> Result<()> {
        let (count, given, mut arena) = (self.costs.outputs(), self.output(given)?, Arena::new(memory));
        let (costs, links) = (arena.take(&[count]), arena.take(&[count]));
        arena.finish()?;
        self.costs.scores(row, costs)?;
        let set_up = Checkpoint::now();
        let is_forest = label_forest(costs, self.edges, self.edge_costs, links, given);
        set_up.check()?;
        require(is_forest, ErrorKind::Argument, cause!("the edges have a cycle, so the model is no tree"))
    }

    /// The same for any edges, by the graph's [`Method::AUTO`]. A budget with no limit on work gets one
    /// of 10,000,000.
    pub fn label(
        &self,
        row: Features<T>,
        budget: Budget,
        given: &mut [u16],
        memory: &mut [u8],
    ) -> Result<Report> {
        let (count, given) = (self.costs.outputs(), self.output(given)?);
        // More memory could change the answer of a search that is cut short.
        let needed = Self::max_bytes(count, self.edges.len());
        let short = Error::new(ErrorKind::Memory, cause!("the workspace is too small")).needing(needed);
        let mut arena = Arena::new(memory.get_mut(..needed).ok_or(short)?);
        let costs = arena.take(&[count]);
        let rest = arena.take(&[needed.saturating_sub(8 * count + 256)]);
        self.costs.scores(row, costs)?;

        let mut graph = Graph::new(&Spec::new(count, 2).edges(self.edges.len()).tables(1, 4), rest)?;
        for &cost in &*costs {
            graph.add_variable(&[T::ZERO, cost])?;
        }
        let both = graph.add_table(&[T::ZERO, T::ZERO, T::ZERO, T::ONE])?;
        for (edge, &cost) in self.edges.iter().zip(self.edge_costs) {
            graph.add_factor(&edge.map(u32::from), Potential::table(both), cost)?;
        }
        let work = if budget.work == u64::MAX { USUAL_WORK } else { budget.work };
        graph.solve(Method::AUTO, budget.work(work), given)
    }

    fn output<'g>(&self, given: &'g mut [u16]) -> Result<&'g mut [u16]> {
        let short = Error::new(ErrorKind::Buffer, cause!("there is no room for all labels"));
        given.get_mut(..self.costs.outputs()).ok_or(short.needing(self.costs.outputs()))
    }
}

/// For one label: how many edges it has left, the exclusive or of their numbers, and the label that was
/// folded away before it.
pub(crate) type Link = [u32; 3];

const NONE: u32 = u32::MAX;

/// Writes the cheapest labels, unless the edges that cost anything have a cycle. It folds each leaf into
/// its neighbour's cost, and then decides them in the opposite order. `links` is scratch.
pub(crate) fn label_forest<T: Real>(
    costs: &mut [T],
    edges: &[[u16; 2]],
    edge_costs: &[T],
    links: &mut [Link],
    given: &mut [u16],
) -> bool {
    let relink = |links: &mut [Link], label: usize, edge: u32, change: i32| {
        let [degree, edges, before] = links.at(label);
        links.set(label, [degree.wrapping_add_signed(change), edges ^ edge, before]);
    };
    links.fill([0; 3]);
    for (edge, (ends, _)) in (0..).zip(edges.iter().zip(edge_costs)).filter(|(_, it)| *it.1 != T::ZERO) {
        ends.iter().for_each(|&end| relink(links, end.into(), edge, 1));
    }
    let neighbour = |label: usize, edge: u32| {
        let [a, b] = edges.at(edge as usize);
        (usize::from(a ^ b) ^ label, edge_costs.at(edge as usize))
    };
    let mut last = NONE;
    for mut leaf in 0..costs.len() {
        while let [1, edge, _] = links.at(leaf) {
            let ((next, joint), own) = (neighbour(leaf, edge), costs.at(leaf));
            costs.set(next, costs.at(next) + (smaller(own + joint, T::ZERO) - smaller(own, T::ZERO)));
            links.set(leaf, [0, edge, core::mem::replace(&mut last, leaf as u32)]);
            relink(links, next, edge, -1);
            leaf = next;
        }
    }
    if links.iter().any(|link| link[0] > 0) {
        return false;
    }
    given.iter_mut().zip(&*costs).for_each(|(given, &cost)| *given = (cost < T::ZERO).into());
    while let Some(&[_, edge, before]) = links.get(last as usize) {
        let (label, (next, joint)) = (last as usize, neighbour(last as usize, edge));
        if given.at(next) == 1 {
            given.set(label, (costs.at(label) + joint < T::ZERO).into());
        }
        last = before;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::{mix, uniform};

    #[test]
    fn a_forest_gets_its_cheapest_labels_and_a_cycle_is_refused() {
        for seed in 0..40 {
            let edges: [[u16; 2]; 5] =
                [1, 2, 3, 4, 5].map(|child| [child as u16, (mix(seed, child) % child) as u16]);
            let (costs, edge_costs, mut given) = (uniform::<7>(seed), uniform::<5>(seed + 100), [0; 7]);
            let cost = |y: [u16; 7]| {
                let both = edges.map(|[a, b]| f64::from(y[usize::from(a)] * y[usize::from(b)]));
                y.map(f64::from)
                    .iter()
                    .chain(&both)
                    .zip(costs.iter().chain(&edge_costs))
                    .map(|(y, cost)| y * cost)
                    .sum::<f64>()
            };
            assert!(label_forest(&mut { costs }, &edges, &edge_costs, &mut [[0; 3]; 7], &mut given));
            let truth = (0..128)
                .map(|set| cost(core::array::from_fn(|label| set >> label & 1)))
                .fold(f64::MAX, f64::min);
            assert!((cost(given) - truth).abs() < 1e-12);
        }
        assert!(!label_forest(
            &mut [0.0; 3],
            &[[0, 1], [1, 2], [2, 0]],
            &[1.0; 3],
            &mut [[0; 3]; 3],
            &mut [0; 3]
        ));
    }
}
