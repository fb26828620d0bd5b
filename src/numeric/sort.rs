//! Heapsort and counting sort. The standard library's sorts can panic, and take 4 KB of stack.

use crate::memory::slices::Access;

/// Sorts `items` so that none is `less` than one before it.
pub(crate) fn sort_by<T: Copy>(items: &mut [T], less: impl Fn(&T, &T) -> bool) {
    if items.is_sorted_by(|a, b| !less(b, a)) {
        return;
    }
    for root in (0..items.len() / 2).rev() {
        sift(items, root, &less);
    }
    let mut heap = items;
    while let Some((last, rest)) = heap.split_last_mut() {
        let Some(first) = rest.first_mut() else { break };
        core::mem::swap(first, last);
        sift(rest, 0, &less);
        heap = rest;
    }
}

/// Moves the item at `parent` down a heap whose greatest item is first.
pub(crate) fn sift<T: Copy>(heap: &mut [T], mut parent: usize, less: &impl Fn(&T, &T) -> bool) {
    loop {
        let left = 2 * parent + 1;
        let right_is_larger = heap.get(left).zip(heap.get(left + 1)).is_some_and(|(a, b)| less(a, b));
        let child = left + usize::from(right_is_larger);
        match heap.get_disjoint_mut([parent, child]) {
            Ok([above, below]) if less(above, below) => core::mem::swap(above, below),
            _ => return,
        }
        parent = child;
    }
}

/// The first half of a counting sort: sets `ends` to where the items of each of `keys` will end.
pub(crate) fn count_to_ends(ends: &mut [u32], keys: impl Iterator<Item = usize>) {
    ends.fill(0);
    keys.for_each(|key| ends.set(key, ends.at(key) + 1));
    let mut total = 0;
    for end in ends {
        total += *end;
        *end = total;
    }
}

/// The place for the last item with `key` that has none yet. In the end, `ends` holds the starts.
#[inline]
pub(crate) fn take_place(ends: &mut [u32], key: usize) -> usize {
    ends.set(key, ends.at(key) - 1);
    ends.at(key) as usize
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_sort() {
        for length in 0..40u32 {
            let mut ours: std::vec::Vec<_> = (0..length).map(|index| index * 7919 % 13).collect();
            let mut theirs = ours.clone();
            super::sort_by(&mut ours, |a, b| a < b);
            theirs.sort_unstable();
            assert_eq!(ours, theirs);
        }
    }
}
