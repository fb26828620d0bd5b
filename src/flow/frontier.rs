//! A set of nodes that is read in the order of their numbers, which is their order in memory.

use crate::memory::arena::Arena;
use crate::memory::slices::Access;

const WORD: usize = u32::BITS as usize;

/// A bit for each node. Above those lies a bit for each word that is not 0, and so on up to one word,
/// so a sparse set is read as quickly as a dense one.
pub(super) struct Frontier<'a> {
    words: &'a mut [u32],
    nodes: usize,
}

/// Where each tier of words starts, and its length, from the nodes' own up.
fn tiers(nodes: usize) -> impl Iterator<Item = (usize, usize)> {
    let above =
        |&(start, length): &(usize, usize)| (length > 1).then(|| (start + length, length.div_ceil(WORD)));
    core::iter::successors(Some((0, nodes.div_ceil(WORD).max(1))), above)
}

impl<'a> Frontier<'a> {
    /// It must be cleared before use.
    pub fn carve(arena: &mut Arena<'a>, nodes: usize) -> Self {
        Self { words: arena.take(&[tiers(nodes).map(|(_, length)| length).sum()]), nodes }
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    pub fn is_empty(&self) -> bool {
        self.words.last().is_none_or(|&top| top == 0)
    }

    #[inline]
    pub fn insert(&mut self, mut index: usize) {
        for (start, _) in tiers(self.nodes) {
            let word = self.words.at(start + index / WORD);
            self.words.set(start + index / WORD, word | 1 << (index % WORD));
            if word != 0 {
                return;
            }
            index /= WORD;
        }
    }

    #[inline]
    pub fn remove(&mut self, mut index: usize) {
        for (start, _) in tiers(self.nodes) {
            let word = self.words.at(start + index / WORD) & !(1 << (index % WORD));
            self.words.set(start + index / WORD, word);
            if word != 0 {
                return;
            }
            index /= WORD;
        }
    }

    /// The first member from `index` up.
    #[inline]
    pub fn next(&self, mut index: usize) -> Option<usize> {
        // Seven tiers hold 2^35 nodes.
        let mut starts = [0; 7];
        for (height, (start, length)) in tiers(self.nodes).enumerate() {
            if index / WORD >= length {
                break;
            }
            let rest = self.words.at(start + index / WORD) >> (index % WORD);
            if rest != 0 {
                let first =
                    |index, &start| index * WORD + self.words.at(start + index).trailing_zeros() as usize;
                return Some(
                    starts.iter().take(height).rev().fold(index + rest.trailing_zeros() as usize, first),
                );
            }
            starts.set(height, start);
            index = index / WORD + 1;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::vec;

    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn it_agrees_with_an_ordered_set() {
        for nodes in [1, 32, 33, 1024, 1025, 40_000] {
            let (mut memory, mut truth) = (vec![0xff; 8192], BTreeSet::new());
            let mut frontier = Frontier::carve(&mut Arena::new(&mut memory), nodes);
            frontier.clear();
            for round in 0..500 {
                let [node, from] = [1, 2].map(|seed| mix(seed, round) as usize % (nodes + 1));
                match truth.range(from..).next().copied().filter(|_| round % 5 > 1) {
                    Some(member) => (frontier.remove(member), truth.remove(&member)),
                    None => (frontier.insert(node % nodes), truth.insert(node % nodes)),
                };
                assert_eq!(frontier.next(node), truth.range(node..).next().copied());
                assert_eq!(frontier.is_empty(), truth.is_empty());
            }
        }
    }
}
