//! Improves a labelling by exact moves: over single variables, which is Besag's ICM, and then over
//! subtrees, by dynamic programming with every other variable held.

use bytemuck::{Pod, Zeroable};

use crate::graph::api::layout::Graph;
use crate::graph::model::kind::View;
use crate::graph::model::member::role;
use crate::graph::model::variables::NONE;
use crate::graph::progress::{Flow, Meter};
use crate::graph::rows::{Lowest, combine, update};
use crate::memory::list::List;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;

/// A subtree has at most this many variables, and this many labels unless its root has more.
pub(crate) const TREE_VARIABLES: usize = 256;
pub(crate) const TREE_LABELS: usize = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    variable: u32,
    /// Where the costs of its subtree start, and those of its parent's.
    start: u32,
    parent_start: u32,
    /// The members by which it and its parent are in the factor that joins them.
    link: u32,
    parent_link: u32,
}

/// How far the move of one subtree has come, by the place of a node.
#[derive(Clone, Copy, Default)]
pub(crate) enum Stage {
    #[default]
    Between,
    Growing(usize),
    /// This many nodes are left, as it goes from the leaves.
    Collecting(usize),
    Labelling(usize),
}

const WAITING: u8 = 0;
const IN_TREE: u8 = 1;
const DONE: u8 = 2;

pub(crate) struct Subtree<'a, T> {
    pub nodes: List<'a, Node>,
    pub costs: List<'a, T>,
    pub marks: &'a mut [u8],
}

impl<T: Real> Subtree<'_, T> {
    /// How many of a factor's members are in the tree, leaving out those of `variable`.
    fn others_in(&self, view: &View<T>, variable: usize) -> usize {
        let variables = view.members.iter().map(|member| member.variable as usize);
        variables.filter(|&other| other != variable && self.marks.at(other) == IN_TREE).count()
    }

    fn add(&mut self, node: Node, labels: u16) {
        self.marks.set(node.variable as usize, IN_TREE);
        self.nodes.push(Node { start: self.costs.len() as u32, ..node });
        self.costs.grow(labels.into()).fill(T::ZERO);
    }
}

impl<T: Real> Graph<'_, T> {
    /// Moves every variable of `trial` once. Pass 0 is ICM; later ones each choose other subtrees.
    pub(crate) fn improve(&mut self, meter: &mut Meter, pass: usize) -> Flow {
        let variables = self.variable_count();
        if self.task.moved == 0 {
            self.subtree.marks.fill(WAITING);
        }
        loop {
            let (count, step) = (self.subtree.nodes.len(), self.task.moved);
            let work;
            (self.task.tree, work) = match self.task.tree {
                Stage::Between if step == variables => break,
                Stage::Between => {
                    self.task.moved += 1;
                    (self.plant(if pass % 2 == 1 { variables - 1 - step } else { step }), 1)
                }
                Stage::Growing(place) if pass > 0 && place < count && self.subtree.nodes.room() > 0 => {
                    (Stage::Growing(place + 1), self.grow(place, pass))
                }
                Stage::Growing(_) => (Stage::Collecting(count - 1), self.collect(count - 1)),
                Stage::Collecting(left @ 1..) => (Stage::Collecting(left - 1), self.collect(left - 1)),
                Stage::Collecting(place) | Stage::Labelling(place) => (
                    if place + 1 < count { Stage::Labelling(place + 1) } else { Stage::Between },
                    self.label(place),
                ),
            };
            meter.spend(&mut self.progress, work)?;
        }
        self.task.moved = 0;
        Ok(())
    }

    /// Starts a subtree at `root`, unless this pass has moved it.
    fn plant(&mut self, root: usize) -> Stage {
        if self.subtree.marks.at(root) != WAITING {
            return Stage::Between;
        }
        self.subtree.nodes.clear();
        self.subtree.costs.clear();
        let node = Node { variable: root as u32, start: 0, parent_start: 0, link: NONE, parent_link: NONE };
        self.subtree.add(node, self.model.variable(root).labels);
        Stage::Growing(0)
    }

    /// Gives a node its children. A variable joins if exactly one factor links it to the tree, and to
    /// one variable there.
    fn grow(&mut self, place: usize, pass: usize) -> usize {
        let Self { model, subtree, domains, .. } = self;
        let (parent, mut work) = (subtree.nodes.at(place), 0);
        let links = model.links(parent.variable as usize);
        let (before, after) = links.split_at_checked((pass / 2) % links.len().max(1)).unwrap_or_default();
        for &parent_link in after.iter().chain(before) {
            let Some((view, _)) = model.view_from(parent_link as usize) else { continue };
            for (link, member) in
                (view.factor.first..).zip(view.members).take_while(|(_, member)| !member.is(role::CHOICE))
            {
                let variable = member.variable as usize;
                let mut joins = |(index, _)| {
                    work += 16;
                    let others = |(view, _)| subtree.others_in(&view, variable);
                    model.view_from(index).map(others) == Some(usize::from(index == link as usize))
                };
                if subtree.marks.at(variable) == WAITING
                    && domains.count(variable) > 1
                    && subtree.nodes.room() > 0
                    && subtree.costs.room() >= member.length()
                    && model.members_at(variable).all(&mut joins)
                {
                    let node = Node {
                        variable: member.variable,
                        parent_start: parent.start,
                        link,
                        parent_link,
                        start: 0,
                    };
                    subtree.add(node, member.extent);
                }
            }
        }
        work
    }

    /// Adds a node's own costs to those from below, and sends the sum to its parent.
    fn collect(&mut self, place: usize) -> usize {
        let Self { model, subtree, domains, dual, trial, .. } = self;
        let mut work = 0;
        let node = subtree.nodes.at(place);
        let (variable, record) = (node.variable as usize, model.variable(node.variable as usize));
        let own = span_mut(dual.belief, 0, record.labels.into());
        combine(own, record.of(&model.costs), record.of(domains.live), |_, cost, live| {
            if live != 0 { cost } else { T::INFINITY }
        });
        for (view, position) in model.members_at(variable).filter_map(|(index, _)| model.view_from(index)) {
            if subtree.nodes.len() == 1 || subtree.others_in(&view, variable) == 0 {
                view.kind().add_column(&view, position, trial, own);
            }
            work += 2 * own.len() + view.members.len() + 16;
        }
        let costs = span_mut(&mut subtree.costs, node.start as usize, own.len());
        update(costs, own, |below, own| below + own);
        if let Some((view, target)) = model.view_from(node.parent_link as usize) {
            let inputs = view.hold(target, (node.link - view.factor.first) as usize, costs, trial, dual.copy);
            work += view.kind().send(&view, target, inputs, &mut dual.room);
            let message = span(dual.room.out, 0, view.members.at(target).length());
            update(
                span_mut(&mut subtree.costs, node.parent_start as usize, message.len()),
                message,
                |sum, value| sum + value,
            );
        }
        work
    }

    /// Gives a node its best label, given that of its parent.
    fn label(&mut self, place: usize) -> usize {
        let Self { model, subtree, trial, .. } = self;
        let node = subtree.nodes.at(place);
        let variable = node.variable as usize;
        let costs = span_mut(&mut subtree.costs, node.start as usize, model.variable(variable).labels.into());
        if let Some((view, position)) = model.view_from(node.link as usize) {
            view.kind().add_column(&view, position, trial, costs);
        }
        let lowest = Lowest::of(costs.iter().copied());
        if lowest.best < T::INFINITY {
            trial.set(variable, lowest.label as u16);
        }
        subtree.marks.set(variable, DONE);
        usize::from(model.variable(variable).labels) + 8
    }
}
