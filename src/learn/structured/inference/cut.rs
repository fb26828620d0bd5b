//! What inference finds for one example: a linear function below its hinge loss, and a value above it.

use std::vec::Vec;

/// A place, and how much of it there is.
pub(crate) type Entry = (usize, f64);

/// `loss + (features(truth) - features(answer)) . w`, for an answer or a mixture of answers.
///
/// An entry's place is a weight. A place past the last weight is one of the example's own
/// [`Unaries`](super::unaries::Unaries), and stands for that row of features, so a cut stays short.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cut {
    /// Rounded down.
    pub loss: f64,
    /// Sorted by place.
    pub entries: Vec<Entry>,
    /// At least the norm of the slope, even if none of its terms cancelled.
    pub size: f64,
    /// The slope is within this distance of that of a true mixture.
    pub allowance: f64,
}

impl Cut {
    pub fn value(&self, weights: &[f64], unaries: &[f64]) -> f64 {
        self.loss + self.dot(weights, unaries)
    }

    /// The slope times `weights`, which give the example these `unaries`.
    pub fn dot(&self, weights: &[f64], unaries: &[f64]) -> f64 {
        let term = |&(place, amount): &Entry| {
            // A branch would be mispredicted once in each cut, and cuts are short.
            let own = (unaries, place.wrapping_sub(weights.len()));
            let (values, place) =
                core::hint::select_unpredictable(place < weights.len(), (weights, place), own);
            amount * values[place]
        };
        self.entries.iter().map(term).sum()
    }

    /// The entries that name weights, and those that name unaries.
    pub fn split(&self, dimension: usize) -> (&[Entry], &[Entry]) {
        self.entries.split_at(self.entries.partition_point(|entry| entry.0 < dimension))
    }

    /// `share` of this cut and the rest of `other`.
    pub fn mix(&self, share: f64, other: &Self) -> Self {
        let blend = |own: f64, others: f64| share * own + (1.0 - share) * others;
        let mut entries = Vec::with_capacity(self.entries.len() + other.entries.len());
        let mut rest = other.entries.iter().peekable();
        for &(place, amount) in &self.entries {
            while let Some(&(earlier, amount)) = rest.next_if(|entry| entry.0 < place) {
                entries.push((earlier, blend(0.0, amount)));
            }
            entries
                .push((place, blend(amount, rest.next_if(|entry| entry.0 == place).map_or(0.0, |it| it.1))));
        }
        entries.extend(rest.map(|&(place, amount)| (place, blend(0.0, amount))));
        let (size, rounding) = (blend(self.size, other.size), 4.0 * f64::EPSILON);
        Self {
            loss: blend(self.loss, other.loss) * (1.0 - rounding),
            entries,
            size,
            allowance: blend(self.allowance, other.allowance) + rounding * size,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.entries.capacity() * size_of::<Entry>()
    }
}

/// How large an example is, which is what its rounding errors are measured by.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// The sum, over its variables and factors, of the largest norm of the features of any state.
    pub feature_norm: f64,
    /// The loss of the worst labelling.
    pub loss: f64,
    /// The most times that any sum over the example rounds.
    pub roundings: usize,
}

/// The outcome of loss-augmented inference.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub cut: Cut,
    hinge_bound: f64,
}

impl Answer {
    /// `entries` are in any order. `hinge_bound` is the bound of inference on the hinge loss. The answer's
    /// marginals are within the share `violation` of feasible ones.
    pub fn new(mut entries: Vec<Entry>, loss: f64, hinge_bound: f64, extent: Extent, violation: f64) -> Self {
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                kept.1 += next.1;
            }
            is_same
        });
        entries.retain(|entry| entry.1 != 0.0);
        entries.shrink_to_fit();
        let error = violation + 2.0 * (extent.roundings + 8) as f64 * f64::EPSILON;
        let size = 2.0 * extent.feature_norm;
        let cut = Cut { loss: (loss - error * extent.loss).max(0.0), entries, size, allowance: error * size };
        Self { cut, hinge_bound: hinge_bound + error * (extent.loss + hinge_bound.abs()) }
    }

    /// Not below the hinge loss at the weights that were asked about, whose norm is `norm`.
    pub fn hinge(&self, norm: f64) -> f64 {
        (self.hinge_bound + self.cut.allowance * norm).max(0.0)
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::{assert_near, numbers};

    #[test]
    fn a_mixture_of_cuts_has_the_mixture_of_their_values() {
        let extent = Extent { feature_norm: 1.0, loss: 2.0, roundings: 4 };
        let first = Answer::new([(4, 1.0), (0, 2.0), (4, -3.0), (2, 1.0)].into(), 2.0, 0.0, extent, 0.0).cut;
        let second = Answer::new([(1, 1.0), (2, -1.0), (5, 1.0)].into(), 1.0, 0.0, extent, 0.0).cut;
        let (w, unaries) = (numbers(1, 3), numbers(2, 3));
        let values = [2.0 + 2.0 * w[0] + w[2] - 2.0 * unaries[1], 1.0 + w[1] - w[2] + unaries[2]];
        let mixed = first.mix(0.25, &second);
        assert_near(mixed.value(&w, &unaries), 0.25 * values[0] + 0.75 * values[1], 1e-13);
        assert!(mixed.loss < 1.25 && mixed.entries.is_sorted_by(|a, b| a.0 < b.0));
    }
}
