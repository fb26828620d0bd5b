//! One minimum cut, from the graph's costs to the labels. It can stop anywhere.
//!
//! The nodes that the surplus reaches take their second label. They are the fewest that can, so ties go to
//! the first.

use bytemuck::{Pod, Zeroable};

use super::terms::Units;
use crate::flow::{Adjacency, MaxFlow, Network, Place};
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::kind::View;
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NONE;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// The variables, factors or visits to nodes between two chances to poll. Tests stop in more places.
const STEP: usize = if cfg!(debug_assertions) { 4 } else { 128 };
/// The work of a term of the network, and of a visit to a node.
const TERM_WORK: usize = 16;
const VISIT_WORK: usize = 16;

/// A variable's two labels. If it has no node, it is held at the first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct End {
    node: u32,
    labels: [u16; 2],
}

/// The arrays of a cut.
pub(super) struct Room<'a> {
    ends: &'a mut [End],
    scratch: &'a mut [u16],
    network: Adjacency<'a>,
    flow: MaxFlow<'a, u32>,
}

impl<'a> Room<'a> {
    pub fn carve<T: Real>(arena: &mut Arena<'a>, model: &Model<T>) -> Self {
        let variables = model.variables.len();
        Self {
            ends: arena.take(&[variables]),
            scratch: arena.take(&[variables]),
            network: Adjacency::carve(arena, variables, model.members.len()),
            flow: MaxFlow::carve(arena, variables),
        }
    }

    /// Starts loading the arcs of a step's factors, from `factor` on. Each load would wait for the last in the step itself.
    fn prefetch<T: Real>(&self, model: &Model<T>, factor: usize) -> Option<()> {
        for member in model.members.get(model.factors.get(factor)?.first as usize..)?.iter().take(2 * STEP) {
            self.network.prefetch(self.ends.get(member.variable as usize)?.node as usize);
        }
        Some(())
    }

    /// Gives each variable its label of the cut, or of the flow so far.
    pub fn write_labels(&self, labels: &mut [u16]) {
        for (label, end) in labels.iter_mut().zip(&*self.ends) {
            let is_second = end.node != NONE && self.flow.levels().at(end.node as usize) > 0;
            *label = end.labels[usize::from(is_second)];
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// No cost is raised, so the flow gives a bound. Every variable is a node, so that the network's shape
    /// outlasts a change of costs. It `is_warm` if the last flow is still there to start from.
    Proof { is_warm: bool },
    /// An edge that is not submodular has its mixed costs raised, so the cut costs no more than all the first
    /// labels do, or all the second (Rother and others, "Digital tapestry", 2005).
    Move,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Nodes,
    Edges,
    Roots,
    Flow,
}

#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub units: Units,
    purpose: Purpose,
    phase: Phase,
    /// The next variable, factor or node of the phase.
    next: usize,
    pub nodes: u32,
    arcs: u32,
    /// The edges between two nodes, and those of them that are not submodular.
    pub edges: u32,
    pub bent: u32,
    /// The cost of the first labels.
    constant: i128,
    place: Place,
}

impl Cut {
    pub fn new(units: Units, purpose: Purpose) -> Self {
        let (phase, place) = (Phase::Nodes, Place::default());
        Self { units, purpose, phase, next: 0, nodes: 0, arcs: 0, edges: 0, bent: 0, constant: 0, place }
    }

    /// Makes the network, in which each variable chooses from its `labels`, unless that is done. A proof
    /// gives up at an edge that is not submodular, and the result is then false.
    pub fn load<T: Real>(
        &mut self,
        model: &Model<T>,
        room: &mut Room,
        labels: &dyn Fn(usize) -> [u16; 2],
        meter: &mut Meter,
    ) -> Flow<bool> {
        while self.bent == 0 || self.purpose == Purpose::Move {
            let (count, following) = match self.phase {
                Phase::Nodes => (model.variables.len(), Phase::Edges),
                Phase::Edges => (model.factors.len(), Phase::Roots),
                Phase::Roots => (self.nodes as usize, Phase::Flow),
                Phase::Flow => return Ok(true),
            };
            let step = self.next..count.min(self.next + STEP);
            let (mut work, end) = (2 * step.len(), step.end);
            match self.phase {
                Phase::Nodes => step.for_each(|place| work += self.add_variable(model, room, place, labels)),
                Phase::Edges => {
                    if self.purpose != Purpose::Move {
                        room.prefetch(model, step.start);
                    }
                    for factor in step {
                        work += self.add_factor(&model.view(factor).or_fault()?, room);
                    }
                }
                Phase::Roots | Phase::Flow => {
                    room.flow.resume(self.place);
                    if step.start == 0 {
                        room.flow.clear();
                    }
                    step.for_each(|node| room.flow.plant(node, room.network.excess(node), false));
                    self.place = room.flow.place();
                }
            }
            (self.phase, self.next) = if end < count { (self.phase, end) } else { (following, 0) };
            meter.spend(work)?;
        }
        Ok(false)
    }

    #[inline(always)]
    fn add_variable<T: Real>(
        &mut self,
        model: &Model<T>,
        room: &mut Room,
        place: usize,
        labels: &dyn Fn(usize) -> [u16; 2],
    ) -> usize {
        let variable = model.order.at(place) as usize;
        let labels = labels(variable);
        let is_held = self.purpose == Purpose::Move && labels[0] == labels[1];
        room.ends.set(variable, End { node: if is_held { NONE } else { self.nodes }, labels });
        if is_held {
            return 0;
        }
        let cost = |label: u16| self.units.of(model.variable(variable).of(&model.costs).at(label.into()));
        let (first, second) = (cost(labels[0]), cost(labels[1]));
        room.network.open(self.nodes as usize, self.arcs, first - second);
        self.constant += i128::from(first);
        (self.nodes, self.arcs) = (self.nodes + 1, self.arcs + model.links(variable).len() as u32);
        TERM_WORK
    }

    #[inline(always)]
    fn add_factor<T: Real>(&mut self, view: &View<T>, room: &mut Room) -> usize {
        const ABSENT: End = End { node: NONE, labels: [0; 2] };
        let end = |position: usize| {
            view.members.get(position).map_or(ABSENT, |it| room.ends.at(it.variable as usize))
        };
        let (a, b) = (end(0), end(1));
        if a.node & b.node == NONE && self.purpose == Purpose::Move {
            return 0;
        }
        let ends = (a.node != NONE && b.node != NONE).then_some([a.node as usize, b.node as usize]);
        if let Some(ends) = ends
            && a.labels == b.labels
            && let Some(weight) = self.units.potts_weight(view).filter(|_| a.labels[0] != a.labels[1])
        {
            self.join(room, ends, [weight; 2]);
            return TERM_WORK;
        }
        let (mut costs, is_submodular) = self.units.table(view, [a.labels, b.labels], room.scratch);
        let mut capacities = [0; 2];
        if ends.is_some() {
            let bend = costs[1] + costs[2] - costs[0] - costs[3];
            if bend < 0 && self.purpose == Purpose::Move {
                (costs[1], costs[2]) = (costs[1] - bend / 2, costs[2] - (bend - bend / 2));
            } else if bend < 0 {
                // Rounding has bent it, and a proof may only lower a cost.
                costs[0] += bend;
            }
            let forward = (costs[2] - costs[0]).min(bend).max(0);
            capacities = [forward, bend.max(0) - forward];
            self.bent += u32::from(!is_submodular);
        }
        self.constant += i128::from(costs[0]);
        for (node, second) in [(a.node, costs[2] - capacities[0]), (b.node, costs[1] - capacities[1])] {
            if node != NONE {
                room.network.add_excess(node as usize, costs[0] - second);
            }
        }
        ends.into_iter().for_each(|ends| self.join(room, ends, capacities));
        TERM_WORK
    }

    /// Adds an edge's two arcs, with a first flow along them.
    #[inline(always)]
    fn join(&mut self, room: &mut Room, ends: [usize; 2], [forward, backward]: [i64; 2]) {
        let wanted = if self.purpose == (Purpose::Proof { is_warm: true }) {
            let left = room.network.left_between(ends);
            (forward - backward - (left[0] - left[1])) / 2
        } else {
            // Most of the difference crosses at once. Noise then cancels, and the search has fewer paths to find.
            ((room.network.excess(ends[0]) - room.network.excess(ends[1])) >> 3) * 7
        };
        room.network.join(ends, [forward, backward], wanted.min(forward).max(-backward));
        self.edges += 1;
    }

    /// Takes a step of the flow in a loaded network, and returns its work. That is 0 once the flow is maximal.
    pub fn advance(&mut self, room: &mut Room) -> usize {
        room.flow.resume(self.place);
        let visits = room.flow.run(&mut room.network, STEP as u64);
        self.place = room.flow.place();
        visits as usize * VISIT_WORK
    }

    /// Loads a move and finds its cut. After a stop it must be called again.
    pub fn solve<T: Real>(
        &mut self,
        model: &Model<T>,
        room: &mut Room,
        labels: &dyn Fn(usize) -> [u16; 2],
        meter: &mut Meter,
    ) -> Flow {
        self.load(model, room, labels, meter)?;
        while let work @ 1.. = self.advance(room) {
            meter.spend(work)?;
        }
        Ok(())
    }

    /// In a proof, no labelling costs less.
    pub fn bound(&self, room: &Room) -> f64 {
        let units = self.constant - room.flow.surplus();
        i64::try_from(units.min(i64::MAX.into()))
            .map_or(f64::NEG_INFINITY, |units| self.units.scale.back(units))
    }
}

/// The most factors that a variable is in, if the graph suits cuts. A forest is left to dynamic programming.
pub(super) fn largest_degree<T: Real>(model: &Model<T>) -> Option<u32> {
    let is_narrow = model.spec.arity <= 2 || model.views().all(|view| view.members.len() <= 2);
    let degrees = (0..model.variables.len()).map(|variable| model.links(variable).len() as u32);
    (is_narrow && model.choice_factors == 0 && !model.is_forest).then(|| degrees.max())?
}
