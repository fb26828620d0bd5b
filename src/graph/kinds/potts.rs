//! `[a != b]`. A message takes time in proportion to the labels.

use crate::graph::model::costs::Summary;
use crate::graph::model::kind::{Buffers, Inputs, Kind, Potential, View};
use crate::graph::model::tables::Tables;
use crate::graph::rows::{Lowest, least, update};
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

struct Potts;

impl<T: Real> Potential<T> {
    /// 1 if the two labels differ, else 0.
    pub const fn potts() -> Self {
        Self::of(const { &(&Potts as &dyn Kind<T>) })
    }
}

impl<T: Real> Kind<T> for Potts {
    fn summary(&self, _: &Tables<T>, _: &Potential<T>, _: usize) -> Summary<T> {
        Summary::up_to(T::ONE)
    }

    fn entry(&self, view: &View<T>, labels: &[u16]) -> T {
        let [a, b] = view.pair(labels);
        if a == b { T::ZERO } else { T::ONE }
    }

    fn is_potts(&self) -> bool {
        true
    }

    fn add_column(&self, view: &View<T>, target: usize, labels: &mut [u16], out: &mut [T]) {
        let same = usize::from(labels.at(view.ends(target).1.variable as usize));
        for (label, out) in out.iter_mut().enumerate() {
            *out += if label == same { T::ZERO } else { view.factor.weight };
        }
    }

    fn min_marginal(
        &self,
        view: &View<T>,
        target: usize,
        inputs: Inputs<T>,
        buffers: &mut Buffers<T>,
    ) -> usize {
        let (to, from) = view.ends(target);
        let (input, out, weight) =
            (inputs.of(from), span_mut(buffers.out, 0, to.length()), view.factor.weight);
        if weight >= T::ZERO {
            view.instructions.run(
                #[inline(always)]
                || {
                    let differing = weight + least(input, input, |input, _| -input);
                    let shared = span(input, 0, input.len().min(out.len()));
                    update(out, shared, |_, input| smaller(-input, differing));
                    out.iter_mut().skip(shared.len()).for_each(|out| *out = differing);
                },
            );
        } else {
            // A label cannot earn the reward by differing from itself.
            let lowest = Lowest::of(input.iter().map(|&input| -input));
            for (label, out) in out.iter_mut().enumerate() {
                let same = input.get(label).map_or(T::INFINITY, |&input| -input);
                *out = smaller(same, lowest.without(label) + weight);
            }
        }
        input.len() + to.length()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::api::testing::check_kind;

    #[test]
    fn agrees_with_its_entries_at_any_weight() {
        check_kind(|graph, draws| {
            _ = graph.add_factor(&draws.scope(2), Potential::potts(), draws.costs(1, 0)[0]).unwrap()
        });
    }
}
