//! `[id(a) != id(b)]`, where each variable's labels stand for a few of many global ids, such as
//! the cameras that see a face of a mesh. A message merges the two sorted lists.

use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::graph::api::layout::Graph;
use crate::graph::model::costs::Summary;
use crate::graph::model::kind::{Inputs, Kind, Potential, Room, View};
use crate::graph::model::member::Member;
use crate::graph::model::storage::Model;
use crate::graph::rows::Lowest;
use crate::memory::slices::{Access, cast_mut, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::sort::sort_by;
use crate::numeric::vector::copy;

struct IdPotts;

impl<T: Real> Potential<T> {
    /// 1 if the two labels have different ids, else 0; see [`Graph::set_label_ids`].
    pub const fn id_potts() -> Self {
        Self::of(const { &(&IdPotts as &dyn Kind<T>) })
    }
}

impl<T: Real> Graph<'_, T> {
    /// Gives each label of `variable` a global id, in any order. Until then a label is its own id.
    ///
    /// # Errors
    /// An id that is there twice, with its index; another length; or a spec without label ids.
    pub fn set_label_ids(&mut self, variable: u32, ids: &[u32]) -> Result<()> {
        require(self.model.spec.label_ids, ErrorKind::State, NO_IDS)?;
        let variable = self.checked_variable(variable)?;
        if ids.len() != variable.range().len() {
            let refusal = Error::new(ErrorKind::Buffer, cause!("there must be one id for each label"));
            return Err(refusal.needing(variable.range().len()));
        }
        let order = span_mut(cast_mut::<T, u16>(self.dual.room.out), 0, ids.len());
        order.iter_mut().zip(0..).for_each(|(slot, label)| *slot = label);
        let id = |label: &u16| ids.at(usize::from(*label));
        sort_by(order, |a, b| (id(a), a) < (id(b), b));
        if let Some((_, &again)) = order.iter().zip(order.iter().skip(1)).find(|(a, b)| id(a) == id(b)) {
            return Err(
                Error::new(ErrorKind::Argument, cause!("two labels have the same id")).at(again.into())
            );
        }
        copy(variable.of_mut(self.model.ids), ids);
        copy(variable.of_mut(self.model.by_id), order);
        self.touch();
        Ok(())
    }
}

const NO_IDS: &core::ffi::CStr = cause!("the spec has no room for label ids");

/// A member's labels with their ids, by ascending id.
fn by_id<T: Real>(model: &Model<T>, member: Member) -> impl Iterator<Item = (u32, usize)> {
    let variable = model.variable(member.variable as usize);
    let ids = variable.of(model.ids);
    variable.of(model.by_id).iter().map(move |&label| (ids.at(label.into()), label.into()))
}

impl<T: Real> Kind<T> for IdPotts {
    fn check(
        &self,
        model: &Model<T>,
        _: &Potential<T>,
        counts: &mut dyn Iterator<Item = usize>,
    ) -> Result<()> {
        require(model.spec.label_ids, ErrorKind::State, NO_IDS)?;
        require(counts.count() == 2, ErrorKind::Argument, cause!("this kind of factor takes two variables"))
    }

    fn summary(&self, _: &Model<T>, _: &Potential<T>, _: usize) -> Summary<T> {
        Summary::up_to(T::ONE)
    }

    fn entry(&self, view: &View<T>, labels: &[u16]) -> T {
        let id = |position| {
            let variable = view.members.at(position).variable as usize;
            view.model.variable(variable).of(view.model.ids).at(labels.at(variable).into())
        };
        if id(0) == id(1) { T::ZERO } else { T::ONE }
    }

    fn send(&self, view: &View<T>, target: usize, inputs: Inputs<T>, room: &mut Room<T>) -> usize {
        let (to, from) = view.ends(target);
        let (input, weight) = (inputs.of(from), view.factor.weight);
        let lowest = Lowest::of(input.iter().map(|&input| -input));
        let mut others = by_id(view.model, from).peekable();
        for (id, label) in by_id(view.model, to) {
            while others.next_if(|&(other, _)| other < id).is_some() {}
            let cost = match others.peek() {
                Some(&(other, same)) if other == id => {
                    smaller(-input.at(same), lowest.without(same) + weight)
                }
                _ => lowest.best + weight,
            };
            room.out.set(label, cost);
        }
        2 * (input.len() + to.length())
    }
}
