//! Chooses labels during a sweep, given the labels already chosen behind and the messages from
//! ahead.

use crate::grid::layout::edges::{Edges, Lookup, PickedRows};
use crate::grid::layout::geometry::Direction;
use crate::grid::layout::model::{Model, as_messages};
use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::Coupling;
use crate::grid::problem::message::Message;
use crate::grid::problem::spec::MASKED;
use crate::numeric::simd::Lanes;

/// A step as the sweep finds it.
pub(crate) struct Decoder<'a, M> {
    pub cells: Lanes<u16>,
    pub unary: &'a [Lanes<M>],
    /// The messages from the two neighbours that the sweep has yet to reach.
    pub ahead: &'a [[Lanes<M>; 2]],
}

impl<M: Message> Decoder<'_, M> {
    /// The best labels beside the labels `behind`, which are joined to this step by `edges`.
    #[inline(never)]
    pub fn labels(
        &self,
        model: &Model,
        direction: Direction,
        behind: [Lanes<u16>; 2],
        edges: &[Edges<M>; 2],
    ) -> Lanes<u16> {
        model.instructions.run(
            #[inline(always)]
            || self.choose(model, direction, behind, edges),
        )
    }

    #[inline(always)]
    fn choose(
        &self,
        model: &Model,
        direction: Direction,
        behind: [Lanes<u16>; 2],
        edges: &[Edges<M>; 2],
    ) -> Lanes<u16> {
        let format = &model.format;
        let chosen = [as_messages::<M>(behind[0]), as_messages(behind[1])];
        let (cap, slope) = ([edges[0].cap, edges[1].cap], [edges[0].slope, edges[1].slope]);
        let reach = Lanes::splat(M::narrow(format.reach.into()));
        let lookup = Lookup::<M>::new(&model.pairs(), direction);

        macro_rules! best_with {
            (|$side:ident, $label:ident| $pair:expr) => {
                self.best(
                    #[inline(always)]
                    |$side: usize, $label: Lanes<M>| $pair,
                )
            };
        }
        let best = match format.coupling {
            Coupling::Potts => {
                best_with!(|side, label| cap[side] & label.zip(chosen[side], |a, b| M::mask(a != b)))
            }
            Coupling::Repelling => {
                best_with!(|side, label| cap[side] & label.zip(chosen[side], |a, b| M::mask(a == b)))
            }
            Coupling::Linear => {
                best_with!(
                    |side, label| (distance(label, chosen[side]).min(reach) * slope[side]).min(cap[side])
                )
            }
            Coupling::Quadratic => best_with!(|side, label| {
                let distance = distance(label, chosen[side]).min(reach);
                (distance * distance * slope[side]).min(cap[side])
            }),
            Coupling::Table => {
                let rows = [PickedRows::new(lookup, behind[0]), PickedRows::new(lookup, behind[1])];
                best_with!(|side, label| edges[side].scale_each(rows[side].get(label.0[0].into() as usize)))
            }
        };
        best.zip(self.cells, |label, cell| if cell == MASKED { MASKED } else { label.into() as u16 })
    }

    /// Ties go to the lowest label.
    #[inline(always)]
    fn best(&self, pair: impl Fn(usize, Lanes<M>) -> Lanes<M>) -> Lanes<M> {
        let mut label = Lanes::splat(M::ZERO);
        let (mut best, mut least) = (label, Lanes::splat(M::CEILING));
        for (&unary, ahead) in self.unary.iter().zip(self.ahead) {
            let score = unary + ahead[0] + ahead[1] + pair(0, label) + pair(1, label);
            best = best.max(label & score.zip(least, |score, least| M::mask(score < least)));
            least = least.min(score);
            label = label + Lanes::splat(M::narrow(1));
        }
        best
    }

    /// The margin between each cell's two best beliefs, from the costs themselves, since `unary` is
    /// clipped. `behind` holds the messages from the other two neighbours.
    #[inline(always)]
    pub fn margins<C: Cost>(
        &self,
        model: &Model,
        costs: &[Lanes<C>],
        base: Lanes<C>,
        behind: [&[Lanes<M>]; 2],
    ) -> Lanes<f32> {
        let unit = Lanes::splat(model.format.unit() as f32);
        let base = base.map(Into::<f32>::into);
        let mut first = Lanes::splat(f32::INFINITY);
        let mut second = first;
        let messages = self.ahead.iter().zip(behind[0].iter().zip(behind[1]));
        for (costs, (ahead, (&across, &along))) in costs.iter().zip(messages) {
            let costs = costs.map(|cost| if model.is_forbidden(cost) { f32::INFINITY } else { cost.into() });
            let belief = costs - base + (ahead[0] + ahead[1] + across + along).map(M::to_f32) * unit;
            second = second.min(first.max(belief));
            first = first.min(belief);
        }
        second - first
    }
}

#[inline(always)]
fn distance<M: Message>(a: Lanes<M>, b: Lanes<M>) -> Lanes<M> {
    (a - b).map(|difference| difference.max(M::ZERO - difference))
}
