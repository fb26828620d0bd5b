//! A priority queue over a fixed set of items, as a tournament tree.

use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;

/// Two numbers for each item. The second half are the priorities, and node `n` of the first half
/// holds the larger of nodes `2n` and `2n + 1`. It is valid once every priority has been set.
pub(crate) struct Queue<'s, T>(pub &'s mut [T]);

impl<T: Real> Queue<'_, T> {
    pub fn set(&mut self, item: usize, priority: T) {
        let mut node = self.0.len() / 2 + item;
        self.0.set(node, priority);
        while node > 1 {
            self.0.set(node / 2, larger(self.0.at(node), self.0.at(node ^ 1)));
            node /= 2;
        }
    }

    /// An item of the highest priority.
    pub fn first(&self) -> usize {
        let (items, mut node) = (self.0.len() / 2, 1);
        while node < items {
            node = 2 * node + usize::from(self.0.at(2 * node + 1) > self.0.at(2 * node));
        }
        node - items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_item_has_the_highest_priority() {
        for items in 1..=13 {
            let (mut nodes, mut priorities) = ([f32::NAN; 26], [0.0; 13]);
            let mut queue = Queue(&mut nodes[..2 * items]);
            for turn in 0..200 {
                let item = if turn < items { turn } else { turn * turn / 7 % items };
                priorities[item] = (turn * 37 % 23) as f32;
                queue.set(item, priorities[item]);
                if turn + 1 >= items {
                    assert_eq!(priorities[queue.first()], priorities.into_iter().fold(0.0, f32::max));
                }
            }
        }
    }
}
