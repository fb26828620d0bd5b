//! Small random subproblems, and brute force over them.

use std::vec::Vec;

use super::cost::FORBIDDEN;
use super::header::{NOWHERE, Part, Shape};
use super::layout::Subproblem;
use super::scope::MAX_ARITY;
use crate::graph::api::testing::{Draws, labellings};
use crate::graph::exact::steps::{Bookmark, Partial, Steps};
use crate::graph::meter::Meter;
use crate::graph::progress::Progress;
use crate::memory::arena::Arena;

/// Above every finite cost here, so that it rules nothing out.
pub(crate) const NO_LIMIT: i64 = 1 << 40;

/// Runs `task` with a meter that never stops.
pub(crate) fn unlimited<V>(task: impl FnOnce(&mut Steps) -> Partial<V>) -> V {
    Steps::new(&mut Bookmark::default(), &mut Meter::unlimited(&mut Progress::default()))
        .complete(task)
        .unwrap()
}

pub(crate) fn empty_stack() -> &'static mut [u8] {
    Arena::new(std::vec![0; 1 << 20].leak()).rest()
}

/// A stack whose root has 7 variables and so many `tables`. One entry in `hard` is forbidden, unless that is 0.
pub(crate) fn random_stack(seed: u64, tables: u32, hard: usize) -> &'static mut [u8] {
    let (stack, draws) = (empty_stack(), &mut Draws(seed, 0));
    let cost = |draws: &mut Draws| {
        if hard > 0 && draws.below(hard) == 0 { FORBIDDEN } else { 1024 * draws.below(100) as i64 }
    };
    let room = Shape { variables: 7, labels: 21, max_labels: 3, tables, members: 3 * tables, entries: 0 };
    let mut root = Subproblem::create(stack, room, MAX_ARITY, NOWHERE).unwrap();
    for variable in 0..7 {
        let labels = 2 + draws.below(2) as u16;
        root.add_variable(variable, (0..labels).map(|label| (label, 1024 * draws.below(100) as i64)));
    }
    for table in 0..tables {
        // The last variable is in no table.
        let mut scope = draws.scope(if table % 4 == 3 { 3 } else { 2 });
        scope.sort_unstable();
        let number = root.table_over(&scope).unwrap();
        root.tables[number as usize].of_mut(root.entries).fill_with(|| cost(draws));
    }
    root.relink();
    stack
}

impl Subproblem<'_> {
    pub fn labellings(&self) -> Vec<Vec<u16>> {
        labellings(self.variables().iter().map(|variable| variable.labels as usize))
    }

    /// Also makes `labels` the `chosen` ones.
    pub fn cost_of(&mut self, labels: &[u16]) -> i64 {
        self.chosen[..labels.len()].copy_from_slice(labels);
        self.energy()
    }

    pub fn all_costs(&mut self) -> Vec<i64> {
        self.labellings().iter().map(|labels| self.cost_of(labels)).collect()
    }

    pub fn optimum(&mut self) -> i64 {
        self.all_costs().into_iter().min().unwrap()
    }

    /// Holds a copy of `part` to this subproblem: each of its labellings, extended, costs the same here.
    /// Returns the copy's optimum.
    pub fn check_copy(&mut self, part: Part) -> i64 {
        let bytes = empty_stack();
        unlimited(|steps| self.restrict(part, bytes, 0, (0, 0), steps).map(drop));
        let mut child = Subproblem::open(bytes).unwrap();
        assert_eq!(child.header.part(), Ok(part));
        for labels in child.labellings() {
            let cost = child.cost_of(&labels);
            self.take_labels(part, &child);
            assert!(cost == FORBIDDEN || cost == self.energy(), "{part:?}");
        }
        child.optimum()
    }
}
