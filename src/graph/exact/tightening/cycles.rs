//! Finds frustrated cycles of any length (Sontag, Choe and Li, "Efficiently searching for frustrated
//! cycles in MAP inference", 2012).
//!
//! Each variable is reduced to whether it takes one promising label. Each edge then prefers its ends
//! to agree or to differ, by some weight. A heaviest spanning forest settles a side for every variable,
//! and an edge that it leaves unsatisfied closes a frustrated cycle with any satisfied path.

use bytemuck::{Pod, Zeroable};

use super::candidates::{Candidates, Corner};
use crate::graph::exact::steps::{Halt, Partial, Steps};
use crate::graph::exact::subproblem::cost::{FORBIDDEN, add, argmin, least_along, least_cost};
use crate::graph::exact::subproblem::layout::Subproblem;
use crate::graph::exact::tuning;
use crate::graph::model::variables::NONE;
use crate::graph::rows::update;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::List;
use crate::memory::slices::{Access, row, span_mut};
use crate::numeric::random::mix;
use crate::numeric::scalar::smaller;
use crate::numeric::vector::copy;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Mark {
    /// Its parent in the union-find forest.
    parent: u32,
    /// The edge by which the search for a path has reached it, and the search's number.
    via: u32,
    search: u32,
    label: u16,
    /// Whether it is on the other side from its parent.
    is_across: u16,
}

/// The root of a variable's set, and whether it is on the other side from it. It halves the path.
fn find(marks: &mut [Mark], mut variable: u32) -> (u32, u16) {
    let mut is_across = 0;
    loop {
        let own = marks.at(variable as usize);
        if own.parent == variable {
            return (variable, is_across);
        }
        let above = marks.at(own.parent as usize);
        let shortened = Mark { parent: above.parent, is_across: own.is_across ^ above.is_across, ..own };
        marks.set(variable as usize, shortened);
        (variable, is_across) = (shortened.parent, is_across ^ shortened.is_across);
    }
}

/// Adds `edge` to the forest unless it closes a cycle, and notes whether the forest satisfies it.
fn join(subproblem: &Subproblem, marks: &mut [Mark], weights: &mut [i64], edge: u32) {
    let (ends, weight) =
        (subproblem.tables.at(edge as usize).scope(subproblem.scopes), weights.at(edge as usize));
    let ((first, first_side), (second, second_side)) = (find(marks, ends.at(0)), find(marks, ends.at(1)));
    let is_across = first_side ^ second_side ^ u16::from(weight < 0);
    if first != second {
        marks.set(first as usize, Mark { parent: second, is_across, ..marks.at(first as usize) });
    }
    weights.set(edge as usize, if first == second && is_across == 1 { -weight.abs() } else { weight.abs() });
}

/// The least costs of an edge where its ends agree, and where they differ, on whether they take `labels`.
fn project(costs: &[i64], columns: usize, [first, second]: [usize; 2]) -> [i64; 2] {
    let mut lowest = [FORBIDDEN; 2];
    for label in 0..costs.len() / columns.max(1) {
        let row = row(costs, label, columns);
        let beside = |part: Option<&[i64]>| part.map_or(FORBIDDEN, least_cost);
        let (at, others) =
            (row.at(second), smaller(beside(row.get(..second)), beside(row.get(second + 1..))));
        let [agree, differ] = if label == first { [at, others] } else { [others, at] };
        lowest = [smaller(agree, lowest[0]), smaller(differ, lowest[1])];
    }
    lowest
}

impl Candidates<'_> {
    pub fn find_long(
        &mut self,
        subproblem: &Subproblem,
        bytes: &mut [u8],
        seed: u64,
        steps: &mut Steps,
    ) -> Partial {
        let (mut arena, tables) = (Arena::new(bytes), subproblem.tables());
        let (marks, weights): (&mut [Mark], &mut [i64]) =
            (arena.take(&[subproblem.count()]), arena.take(&[tables.len()]));
        let (mut edges, queue) = (
            List::new(arena.take(&[tables.len()])),
            arena.take(&[tuning::WIDEST_CYCLE_SEARCH.min(subproblem.count())]),
        );
        let mut cycle = List::new(arena.take(&[tuning::LONGEST_CYCLE.min(subproblem.count())]));
        arena.finish().map_err(|_| Halt::Full)?;
        let max_labels = subproblem.header.used.max_labels as usize;
        steps.each(marks.len(), |variable| {
            let label = self.promising_label(subproblem, variable, seed) as u16;
            marks.set(
                variable,
                Mark { parent: variable as u32, via: NONE, search: NONE, label, is_across: 0 },
            );
            1 + subproblem.links(variable).len() * max_labels * max_labels
        })?;
        // A weight is positive if the edge prefers agreement, and later if the forest satisfies it.
        steps.each(tables.len(), |number| {
            let (table, mut weight) = (tables.at(number), 0);
            if let &[first, second] = table.scope(subproblem.scopes) {
                let labels = [first, second].map(|end| marks.at(end as usize).label.into());
                let [agree, differ] =
                    project(table.of(subproblem.entries), subproblem.labels(second), labels);
                weight = differ - agree;
            }
            weights.set(number, if weight.abs() > self.least_gain { weight } else { 0 });
            table.size as usize + 8
        })?;
        let count = steps.once(|| {
            for number in (0..tables.len()).filter(|&number| weights.at(number) != 0) {
                edges.push(number as u32).or_fault()?;
            }
            self.work += subproblem.header.work() + 32 * edges.len();
            Ok(edges.len() as u64)
        })? as usize;
        edges.set_length(count);
        steps.group(|steps| {
            steps.sort(&mut edges, |a, b| weights.at(a as usize).abs() > weights.at(b as usize).abs())?;
            steps.each(count, |place| {
                join(subproblem, marks, weights, edges.at(place));
                16
            })?;
            Ok(())
        })?;

        steps.each(count, |place| {
            let (edge, before) = (edges.at(place), self.work);
            let weight = -weights.at(edge as usize);
            if weight > 0
                && self.work < self.max_work
                && self.close(subproblem, edge, (marks, weights), (queue, &mut cycle)).is_some()
            {
                // What this cycle will use up is not there for the next.
                let used =
                    cycle.iter().skip(1).map(|corner| weights.at(corner[1] as usize)).fold(weight, i64::min);
                cycle.iter().skip(1).for_each(|corner| {
                    weights.set(corner[1] as usize, weights.at(corner[1] as usize) - used)
                });
                let gain = self.gain(subproblem, &cycle, self.least_gain);
                self.offer(&cycle, gain);
            }
            1 + self.work - before
        })?;
        Ok(())
    }

    /// The best label by the min-marginals, with ties and near ties broken at random.
    fn promising_label(&mut self, subproblem: &Subproblem, variable: usize, seed: u64) -> usize {
        let costs = subproblem.variables.at(variable).of(subproblem.costs);
        if costs.len() == 2 {
            return 0;
        }
        let [sums, moved] = self.rows.each_mut().map(|row| span_mut(row, 0, costs.len()));
        copy(sums, costs);
        for (_, table, stride) in subproblem.links(variable).map(|link| subproblem.link(link)) {
            least_along(table.of(subproblem.entries), stride, moved);
            update(sums, moved, add);
        }
        for (label, sum) in sums.iter_mut().enumerate() {
            *sum = add(*sum, self.least_gain * (mix(mix(seed, variable as u64), label as u64) % 256) as i64);
        }
        argmin(sums)
    }

    /// A shortest cycle through an unsatisfied `edge`, along satisfied ones of at least half its weight.
    fn close(
        &mut self,
        subproblem: &Subproblem,
        edge: u32,
        (marks, weights): (&mut [Mark], &[i64]),
        (queue, cycle): (&mut [u32], &mut List<Corner>),
    ) -> Option<()> {
        let (ends, enough) =
            (subproblem.tables.at(edge as usize).scope(subproblem.scopes), -weights.at(edge as usize) / 2);
        let (start, goal, mut queue, mut head) = (ends.at(0), ends.at(1), List::new(queue), 0);
        marks.set(start as usize, Mark { search: edge, via: edge, ..marks.at(start as usize) });
        queue.push(start).or_broken();
        while marks.at(goal as usize).search != edge {
            for [other, via] in subproblem.neighbours(*queue.get(head)?) {
                self.work += 3;
                let mark = marks.at(other as usize);
                if mark.search != edge && weights.at(via as usize) > enough {
                    marks.set(other as usize, Mark { search: edge, via, ..mark });
                    // A full queue only narrows the search.
                    let _ = queue.push(other);
                }
            }
            head += 1;
        }
        cycle.clear();
        let mut corner = start;
        loop {
            let via = marks.at(corner as usize).via;
            cycle.push([corner, via]).ok()?;
            let ends = subproblem.tables.at(via as usize).scope(subproblem.scopes);
            corner = ends.at(usize::from(ends.at(0) == corner));
            if corner == start {
                return Some(());
            }
        }
    }
}
