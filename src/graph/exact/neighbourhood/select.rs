//! Grows a neighbourhood from a random variable, along the strongest ties.

use bytemuck::{Pod, Zeroable};

use crate::graph::exact::tuning;
use crate::graph::model::member::role;
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NONE;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::list::{Full, List};
use crate::memory::slices::Access;
use crate::numeric::random::mix;
use crate::numeric::real::Real;
use crate::numeric::sort::sort_by;

/// In `slots`, a variable that is chosen. One on the frontier has its place there, and any other `NONE`.
const CHOSEN: u32 = NONE - 1;

/// A variable next to the neighbourhood.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tie {
    variable: u32,
    strength: u32,
}

/// How far a selection has come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    chosen: usize,
    frontier: usize,
    /// The variables that have been tried as a new start.
    starts: usize,
}

pub(crate) struct Selection<'s> {
    pub chosen: List<'s, u32>,
    frontier: List<'s, Tie>,
    counts: &'s mut Counts,
}

impl<'s> Selection<'s> {
    /// Room for `size` variables, with what `counts` says is there already.
    pub fn carve<'b: 's>(arena: &mut Arena<'b>, size: usize, counts: &'s mut Counts) -> Result<Self, Full> {
        let (chosen, frontier) = (arena.take(&[size]), arena.take(&[4 * size + 64]));
        arena.finish().map_err(|_| Full)?;
        let (chosen, frontier) =
            (List::with_length(chosen, counts.chosen), List::with_length(frontier, counts.frontier));
        Ok(Self { chosen, frontier, counts })
    }

    /// Chooses one more variable that has several `kept` labels, and returns the work, unless it is complete.
    pub fn grow<T: Real>(
        &mut self,
        model: &Model<T>,
        kept: &[u8],
        slots: &mut [u32],
        seed: u64,
    ) -> Option<usize> {
        let Self { chosen, frontier, counts } = self;
        if chosen.room() == 0 {
            return None;
        }
        let is_free = |variable: u32| {
            model.variable(variable as usize).of(kept).iter().filter(|&&kept| kept != 0).nth(1).is_some()
        };
        let strongest = (0..frontier.len()).max_by_key(|&place| frontier.at(place).strength);
        let variable = match strongest.zip(frontier.last().copied()) {
            Some((place, last)) => {
                let Tie { variable, .. } = frontier.at(place);
                frontier.set(place, last);
                slots.set(last.variable as usize, place as u32);
                frontier.pop();
                variable
            }
            None => {
                let first = mix(seed, 0) as usize % slots.len().max(1);
                let starts =
                    (first..slots.len()).chain(0..first).skip(counts.starts).inspect(|_| counts.starts += 1);
                starts
                    .map(|start| start as u32)
                    .find(|&start| slots.at(start as usize) == NONE && is_free(start))?
            }
        };
        chosen.push(variable).or_broken();
        slots.set(variable as usize, CHOSEN);
        let (mut work, noise) = (frontier.len(), 8 << (mix(seed, 1) % 4));
        for (view, _) in model.members_at(variable as usize).filter_map(|(index, _)| model.view_from(index)) {
            for member in view.members {
                let is_hard = member.is(role::HARD) && member.is(role::WHOLE);
                let (variable, strength) =
                    (member.variable, if is_hard { tuning::HARD_TIE } else { tuning::SOFT_TIE });
                match slots.at(variable as usize) {
                    CHOSEN => {}
                    NONE if frontier.room() > 0 && is_free(variable) => {
                        let strength = strength + (mix(seed, u64::from(variable) + 2) % noise) as u32;
                        slots.set(variable as usize, frontier.len() as u32);
                        frontier.push(Tie { variable, strength }).or_broken();
                    }
                    NONE => {}
                    place => {
                        let strength = frontier.at(place as usize).strength.saturating_add(strength);
                        frontier.set(place as usize, Tie { variable, strength });
                    }
                }
            }
            work += 4 * view.members.len();
        }
        (counts.chosen, counts.frontier) = (chosen.len(), frontier.len());
        Some(work)
    }

    /// Sorts the chosen variables, and leaves their numbers in `slots`.
    pub fn number(&mut self, slots: &mut [u32]) {
        self.frontier.iter().for_each(|tie| slots.set(tie.variable as usize, NONE));
        sort_by(&mut self.chosen, |a, b| a < b);
        self.chosen.iter().zip(0..).for_each(|(&variable, slot)| slots.set(variable as usize, slot));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;
    use crate::graph::api::testing::VARIABLES;
    use crate::graph::context::Context;

    #[test]
    fn a_neighbourhood_is_connected_and_numbered_in_order() {
        for (seed, size) in (0..10).flat_map(|seed| (1..=8).map(move |size| (seed, size))) {
            let mut graph = Graph::random_tree(seed);
            let (Context { model, domains, .. }, bytes) = graph.context();
            let (counts, slots) = (&mut Counts::default(), &mut [NONE; VARIABLES]);
            let mut selection = Selection::carve(&mut Arena::new(bytes), size, counts).unwrap();
            while selection.grow(model, domains.live, slots, seed).is_some() {}
            selection.number(slots);
            let inside = model
                .views()
                .filter(|view| view.members.iter().all(|it| slots[it.variable as usize] != NONE));
            assert_eq!(inside.count() + 1, size.min(VARIABLES));
            assert!(slots.iter().copied().filter(|&slot| slot != NONE).eq(0..size.min(VARIABLES) as u32));
        }
    }
}
