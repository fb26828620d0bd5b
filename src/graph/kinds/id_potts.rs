//! `[id(a) != id(b)]`, where each variable's labels stand for a few of many global ids, such as
//! the cameras that see a face of a mesh. A message merges the two sorted lists.

use crate::error::{ErrorKind, Result, cause, require};
use crate::graph::model::costs::Summary;
use crate::graph::model::kind::{Buffers, Inputs, Kind, Potential, View};
use crate::graph::model::member::Member;
use crate::graph::model::tables::Tables;
use crate::graph::model::variables::Variables;
use crate::graph::rows::Lowest;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

struct IdPotts;

impl<T: Real> Potential<T> {
    /// 1 if the two labels have different ids, else 0; see [`set_label_ids`](crate::graph::Graph::set_label_ids).
    pub const fn id_potts() -> Self {
        Self::of(const { &(&IdPotts as &dyn Kind<T>) })
    }
}

/// A member's labels with their ids, by ascending id.
fn by_id(variables: &Variables, member: Member) -> impl Iterator<Item = (u32, usize)> {
    let variable = variables.at(member.variable as usize);
    let ids = variable.of(variables.ids);
    variable.of(variables.by_id).iter().map(move |&label| (ids.at(label.into()), label.into()))
}

impl<T: Real> Kind<T> for IdPotts {
    fn check(
        &self,
        variables: &Variables,
        _: &Tables<T>,
        _: &Potential<T>,
        counts: &mut dyn Iterator<Item = usize>,
    ) -> Result<()> {
        variables.require_ids()?;
        require(counts.count() == 2, ErrorKind::Argument, cause!("this kind of factor takes two variables"))
    }

    fn summary(&self, _: &Tables<T>, _: &Potential<T>, _: usize) -> Summary<T> {
        Summary::up_to(T::ONE)
    }

    fn entry(&self, view: &View<T>, labels: &[u16]) -> T {
        let id = |position| {
            let variable = view.members.at(position).variable as usize;
            view.variables.at(variable).of(view.variables.ids).at(labels.at(variable).into())
        };
        if id(0) == id(1) { T::ZERO } else { T::ONE }
    }

    fn min_marginal(
        &self,
        view: &View<T>,
        target: usize,
        inputs: Inputs<T>,
        buffers: &mut Buffers<T>,
    ) -> usize {
        let (to, from) = view.ends(target);
        let (input, weight) = (inputs.of(from), view.factor.weight);
        let lowest = Lowest::of(input.iter().map(|&input| -input));
        let mut others = by_id(view.variables, from).peekable();
        for (id, label) in by_id(view.variables, to) {
            while others.next_if(|&(other, _)| other < id).is_some() {}
            let cost = match others.peek() {
                Some(&(other, same)) if other == id => {
                    smaller(-input.at(same), lowest.without(same) + weight)
                }
                _ => lowest.best + weight,
            };
            buffers.out.set(label, cost);
        }
        2 * (input.len() + to.length())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::api::testing::check_kind;

    #[test]
    fn agrees_with_its_entries_whatever_the_ids() {
        check_kind(|graph, draws| {
            let scope = draws.scope(2);
            for &variable in &scope {
                graph.set_label_ids(variable, &draws.scope(graph.costs(variable).unwrap().len())).unwrap();
            }
            graph.add_factor(&scope, Potential::id_potts(), draws.costs(1, 0)[0]).unwrap();
        });
    }
}
