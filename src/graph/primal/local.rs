//! Improves a labelling by exact moves: over single variables, which is Besag's ICM, and then over
//! subtrees, by dynamic programming with every other variable held.

use bytemuck::{Pod, Zeroable};

use crate::graph::dual::scratch::Scratch;
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::domains::Domains;
use crate::graph::model::kind::View;
use crate::graph::model::member::role;
use crate::graph::model::spec::Spec;
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NONE;
use crate::graph::rows::{Lowest, combine, update};
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::List;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;

/// A subtree has at most this many variables, and this many labels unless its root has more.
const TREE_VARIABLES: usize = 256;
pub(crate) const TREE_LABELS: usize = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    variable: u32,
    /// Where the costs of its subtree start, and those of its parent's.
    start: u32,
    parent_start: u32,
    /// The members by which it and its parent are in the factor that joins them.
    link: u32,
    parent_link: u32,
}

/// How far the move of one subtree has come, by the place of a node.
#[derive(Clone, Copy)]
enum Stage {
    Between,
    Growing(usize),
    /// This many nodes are left, as it goes from the leaves.
    Collecting(usize),
    Labelling(usize),
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Mark {
    Waiting,
    InTree,
    Moved,
}

pub(crate) struct LocalSearch<'a, T> {
    nodes: List<'a, Node>,
    costs: List<'a, T>,
    marks: &'a mut [Mark],
    /// How many variables this pass has tried as roots.
    roots: usize,
    stage: Stage,
}

impl<'a, T: Real> LocalSearch<'a, T> {
    #[inline(always)]
    pub fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        Self {
            nodes: List::new(arena.take(&[spec.variables.min(TREE_VARIABLES)])),
            costs: List::new(arena.take(&[spec.labels.min(TREE_LABELS).max(spec.max_labels)])),
            marks: arena.take_filled(spec.variables, Mark::Waiting),
            roots: 0,
            stage: Stage::Between,
        }
    }

    /// Drops a pass that was stopped.
    pub fn abandon(&mut self) {
        (self.roots, self.stage) = (0, Stage::Between);
    }

    /// Moves every variable of `labels` once. Pass 0 is ICM; later ones each choose other subtrees. After a
    /// stop it must be called again.
    pub fn pass(
        &mut self,
        model: &Model<T>,
        domains: &Domains,
        scratch: &mut Scratch<T>,
        (labels, pass): (&mut [u16], usize),
        meter: &mut Meter,
    ) -> Flow {
        let variables = model.variables.len();
        if self.roots == 0 {
            self.marks.fill(Mark::Waiting);
        }
        loop {
            let (count, step) = (self.nodes.len(), self.roots);
            let work;
            (self.stage, work) = match self.stage {
                Stage::Between if step == variables => break,
                Stage::Between => {
                    self.roots += 1;
                    let place = if pass % 2 == 1 { variables - 1 - step } else { step };
                    (self.plant(model, model.nth(place))?, 1)
                }
                Stage::Growing(place) if pass > 0 && place < count && self.nodes.room() > 0 => {
                    (Stage::Growing(place + 1), self.grow(model, domains, place, pass)?)
                }
                Stage::Growing(_) => {
                    (Stage::Collecting(count - 1), self.collect(model, domains, scratch, labels, count - 1))
                }
                Stage::Collecting(left @ 1..) => {
                    (Stage::Collecting(left - 1), self.collect(model, domains, scratch, labels, left - 1))
                }
                Stage::Collecting(place) | Stage::Labelling(place) => (
                    if place + 1 < count { Stage::Labelling(place + 1) } else { Stage::Between },
                    self.label(model, labels, place),
                ),
            };
            meter.spend(work)?;
        }
        self.roots = 0;
        Ok(())
    }

    fn is(&self, variable: usize, mark: Mark) -> bool {
        self.marks.get(variable).or_fault() == Ok(&mark)
    }

    fn mark(&mut self, variable: usize, mark: Mark) {
        span_mut(self.marks, variable, 1).fill(mark);
    }

    /// How many of a factor's members are in the tree, leaving out those of `variable`.
    fn others_in(&self, view: &View<T>, variable: usize) -> usize {
        let variables = view.members.iter().map(|member| member.variable as usize);
        variables.filter(|&other| other != variable && self.is(other, Mark::InTree)).count()
    }

    fn add(&mut self, node: Node, labels: u16) -> Flow {
        self.mark(node.variable as usize, Mark::InTree);
        self.nodes.push(Node { start: self.costs.len() as u32, ..node }).or_fault()?;
        self.costs.grow(labels.into()).or_fault()?.fill(T::ZERO);
        Ok(())
    }

    /// Starts a subtree at `root`, unless this pass has moved it.
    fn plant(&mut self, model: &Model<T>, root: usize) -> Flow<Stage> {
        if !self.is(root, Mark::Waiting) {
            return Ok(Stage::Between);
        }
        self.nodes.clear();
        self.costs.clear();
        let node = Node { variable: root as u32, start: 0, parent_start: 0, link: NONE, parent_link: NONE };
        self.add(node, model.variable(root).labels)?;
        Ok(Stage::Growing(0))
    }

    /// Gives a node its children. A variable joins if exactly one factor links it to the tree, and to
    /// one variable there.
    fn grow(&mut self, model: &Model<T>, domains: &Domains, place: usize, pass: usize) -> Flow<usize> {
        let (parent, mut work) = (self.nodes.at(place), 0);
        let links = model.links(parent.variable as usize);
        let (before, after) = links.split_at_checked((pass / 2) % links.len().max(1)).or_fault()?;
        for &parent_link in after.iter().chain(before) {
            let Some((view, _)) = model.view_from(parent_link as usize) else { continue };
            for (link, member) in
                (view.factor.first..).zip(view.members).take_while(|(_, member)| member.is(role::WHOLE))
            {
                let variable = member.variable as usize;
                let mut joins = |(index, _)| {
                    work += 16;
                    let others = |(view, _)| self.others_in(&view, variable);
                    model.view_from(index).map(others) == Some(usize::from(index == link as usize))
                };
                if self.is(variable, Mark::Waiting)
                    && domains.count(variable) > 1
                    && self.nodes.room() > 0
                    && self.costs.room() >= member.length()
                    && model.members_at(variable).all(&mut joins)
                {
                    let node = Node {
                        variable: member.variable,
                        parent_start: parent.start,
                        link,
                        parent_link,
                        start: 0,
                    };
                    self.add(node, member.extent)?;
                }
            }
        }
        Ok(work)
    }

    /// Adds a node's own costs to those from below, and sends the sum to its parent.
    fn collect(
        &mut self,
        model: &Model<T>,
        domains: &Domains,
        scratch: &mut Scratch<T>,
        labels: &mut [u16],
        place: usize,
    ) -> usize {
        let mut work = 0;
        let node = self.nodes.at(place);
        let (variable, record) = (node.variable as usize, model.variable(node.variable as usize));
        let own = span_mut(scratch.belief, 0, record.labels.into());
        combine(own, record.of(&model.costs), record.of(domains.live), |_, cost, live| {
            if live != 0 { cost } else { T::INFINITY }
        });
        for (view, position) in model.members_at(variable).filter_map(|(index, _)| model.view_from(index)) {
            if self.nodes.len() == 1 || self.others_in(&view, variable) == 0 {
                view.kind().add_column(&view, position, labels, own);
            }
            work += 2 * own.len() + view.members.len() + 16;
        }
        let costs = span_mut(&mut self.costs, node.start as usize, own.len());
        update(costs, own, |below, own| below + own);
        if node.parent_link != NONE
            && let Some((view, target)) = model.view_from(node.parent_link as usize)
        {
            let inputs =
                view.hold(target, (node.link - view.factor.first) as usize, costs, labels, scratch.copy);
            work += view.kind().min_marginal(&view, target, inputs, &mut scratch.buffers);
            let message = span(scratch.buffers.out, 0, view.members.at(target).length());
            update(
                span_mut(&mut self.costs, node.parent_start as usize, message.len()),
                message,
                |sum, value| sum + value,
            );
        }
        work
    }

    /// Gives a node its best label, given that of its parent.
    fn label(&mut self, model: &Model<T>, labels: &mut [u16], place: usize) -> usize {
        let node = self.nodes.at(place);
        let variable = node.variable as usize;
        let costs = span_mut(&mut self.costs, node.start as usize, model.variable(variable).labels.into());
        if node.link != NONE
            && let Some((view, position)) = model.view_from(node.link as usize)
        {
            view.kind().add_column(&view, position, labels, costs);
        }
        let lowest = Lowest::of(costs.iter().copied());
        if lowest.best < T::INFINITY {
            labels.set(variable, lowest.label as u16);
        }
        self.mark(variable, Mark::Moved);
        usize::from(model.variable(variable).labels) + 8
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;
    use crate::graph::api::testing::VARIABLES;
    use crate::graph::context::Context;

    /// The cost of the labels after each pass, from all zeros.
    fn costs_by_pass(graph: &mut Graph<'static, f64>) -> [f64; 5] {
        let Context { model, domains, dual, mut meter, .. } = graph.context().0;
        let (memory, labels) = (&mut [0; 4096], &mut [0; VARIABLES]);
        let mut search = LocalSearch::carve(&model.spec, &mut Arena::new(memory));
        core::array::from_fn(|pass| {
            search.pass(model, domains, &mut dual.scratch, (labels, pass), &mut meter).unwrap();
            model.energy(labels).total
        })
    }

    #[test]
    fn no_pass_raises_the_cost() {
        for mut graph in (0..60).step_by(2).map(Graph::random) {
            let (start, costs) = (graph.objective(&[0; VARIABLES]).unwrap(), costs_by_pass(&mut graph));
            assert!(costs[0] <= start && costs.is_sorted_by(|a, b| a >= b));
        }
    }

    #[test]
    fn one_move_over_subtrees_solves_a_tree() {
        for mut graph in (0..20).map(Graph::random_tree) {
            assert_eq!(costs_by_pass(&mut graph)[1], graph.optimum());
        }
    }
}
