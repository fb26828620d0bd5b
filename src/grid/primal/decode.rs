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
    /// With what any further sides add to each label.
    pub unary: &'a [Lanes<M>],
    /// The messages from ahead in the row and the column.
    pub ahead: &'a [[Lanes<M>; 2]],
}

/// Does something with the cost of a label beside the one behind, on each of two sides. It is compiled for each coupling.
trait PairUser<M> {
    type Output;

    fn take(self, pair: impl Fn(usize, Lanes<M>) -> Lanes<M>) -> Self::Output;
}

#[inline(always)]
fn use_pairs<M: Message, U: PairUser<M>>(
    model: &Model,
    direction: Direction,
    behind: [Lanes<u16>; 2],
    edges: [&Edges<M>; 2],
    user: U,
) -> U::Output {
    let format = &model.format;
    let chosen = [as_messages::<M>(behind[0]), as_messages(behind[1])];
    let (cap, slope) = ([edges[0].cap, edges[1].cap], [edges[0].slope, edges[1].slope]);
    let reach = Lanes::splat(M::narrow(format.reach.into()));
    let lookup = Lookup::<M>::new(&model.pairs(), direction);

    macro_rules! with {
        (|$side:ident, $label:ident| $pair:expr) => {
            user.take(
                #[inline(always)]
                |$side: usize, $label: Lanes<M>| $pair,
            )
        };
    }
    match format.coupling {
        Coupling::Potts => {
            with!(|side, label| cap[side] & label.zip(chosen[side], |a, b| M::mask(a != b)))
        }
        Coupling::Repelling => {
            with!(|side, label| cap[side] & label.zip(chosen[side], |a, b| M::mask(a == b)))
        }
        Coupling::Linear => {
            with!(|side, label| (distance(label, chosen[side]).min(reach) * slope[side]).min(cap[side]))
        }
        Coupling::Quadratic => with!(|side, label| {
            let distance = distance(label, chosen[side]).min(reach);
            (distance * distance * slope[side]).min(cap[side])
        }),
        Coupling::Table => {
            let rows = [PickedRows::new(lookup, behind[0]), PickedRows::new(lookup, behind[1])];
            with!(|side, label| edges[side].scale_each(rows[side].get(label.0[0].into() as usize)))
        }
    }
}

/// Finds the best labels. Ties go to the lowest.
impl<M: Message> PairUser<M> for &Decoder<'_, M> {
    type Output = Lanes<M>;

    #[inline(always)]
    fn take(self, pair: impl Fn(usize, Lanes<M>) -> Lanes<M>) -> Lanes<M> {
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
}

/// Adds the first side's costs to these scores.
impl<M: Message> PairUser<M> for &mut [Lanes<M>] {
    type Output = ();

    #[inline(always)]
    fn take(self, pair: impl Fn(usize, Lanes<M>) -> Lanes<M>) {
        let mut label = Lanes::splat(M::ZERO);
        for score in self {
            (*score, label) = (*score + pair(0, label), label + Lanes::splat(M::narrow(1)));
        }
    }
}

/// Adds to each label's score its cost beside the labels `behind`, on these `edges`.
#[inline(always)]
pub(crate) fn add_pair_costs<M: Message>(
    model: &Model,
    direction: Direction,
    behind: Lanes<u16>,
    edges: &Edges<M>,
    scores: &mut [Lanes<M>],
) {
    use_pairs(model, direction, [behind; 2], [edges; 2], scores);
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
            || {
                let best = use_pairs(model, direction, behind, edges.each_ref(), self);
                best.zip(self.cells, |label, cell| if cell == MASKED { MASKED } else { label.into() as u16 })
            },
        )
    }

    /// The margin between each cell's two best beliefs, from the costs themselves, since `unary` is
    /// clipped. `behind` holds the other messages of the row and the column, and `further` the sums of any others.
    #[inline(always)]
    pub fn margins<C: Cost>(
        &self,
        model: &Model,
        costs: &[Lanes<C>],
        base: Lanes<C>,
        behind: [&[Lanes<M>]; 2],
        further: &[Lanes<M>],
    ) -> Lanes<f32> {
        let unit = Lanes::splat(model.format.unit() as f32);
        let base = base.map(Into::<f32>::into);
        let mut first = Lanes::splat(f32::INFINITY);
        let mut second = first;
        let messages = self.ahead.iter().zip(behind[0].iter().zip(behind[1]));
        for (label, (costs, (ahead, (&across, &along)))) in costs.iter().zip(messages).enumerate() {
            let further = further.get(label).map_or(Lanes::splat(M::ZERO), |&sum| sum);
            let costs = costs.map(|cost| if model.is_forbidden(cost) { f32::INFINITY } else { cost.into() });
            let belief =
                costs - base + (ahead[0] + ahead[1] + across + along + further).map(M::to_f32) * unit;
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
