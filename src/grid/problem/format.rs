//! The fixed-point format: how large a message unit is, and the pair costs in that unit.
//!
//! Every cost is rounded down on its way into units, and clipped from above. The solver works on
//! that lowered problem in exact integers, so its bound holds for the caller's problem too. A
//! coarse format can loosen the bound, but never falsify it.

use super::message::{BYTE_RANGE, Message};
use super::neighbours::Neighbours;
use super::pair::{MAX_PAIR_COST, Pair, Shape, is_integral};
use super::spec::{CostType, MessageWidth, Spec};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::slices::cast_mut;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::scalar::{binary_exponent, larger, power_of_two, smaller};

/// Keeps `2^exponent` within `f32`.
const MAX_EXPONENT: i32 = 126;
/// With fewer fraction bits, halving a belief loses enough to stall the bound.
const MIN_FRACTION_BITS: i32 = 3;
/// A pair cost that has to be rounded should come to at least this many units, so that it loses under 0.4%.
const MIN_ROUNDED_UNITS: f64 = 256.0;
/// With this many fraction bits, rounding is small beside any integer cost.
const FINE_FRACTION_BITS: i32 = 10;
/// In 8-bit messages, a slope must come to this many units, or halving a belief loses too much of it.
const MIN_BYTE_SLOPE: i64 = 8;
/// How far a clipped pair cost stays above the cost of a whole labelling.
const CLIP_MARGIN: f64 = 16.0;

/// The way that a message crosses an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coupling {
    /// Different labels cost `cap`.
    Potts,
    /// Equal labels cost `cap`.
    Repelling,
    Linear,
    Quadratic,
    /// Any costs, looked up for each pair.
    Table,
}

#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub width: MessageWidth,
    /// A cost of 1 is `2^exponent` units.
    pub exponent: i32,
    /// Edge weights are used as fractions of `2^edge_exponent`.
    pub edge_exponent: i32,
    pub coupling: Coupling,
    /// No pair cost and no message is more units than this.
    pub range: i64,
    /// Units for a distance of 1, on an edge of full weight.
    pub slope: i64,
    /// Units for a distance of `reach` or more. No pair costs more.
    pub cap: i64,
    pub reach: u16,
}

/// What a format has to hold.
#[derive(Clone, Copy)]
pub(crate) struct Requirements<'a> {
    pub pair: &'a Pair,
    pub table: &'a [f32],
    pub labels: usize,
    pub neighbours: Neighbours,
    /// The lightest edge weight above 0 and the heaviest, if edges have weights.
    pub edge_range: Option<[f32; 2]>,
    /// No optimal labelling costs more than this above the sum of the cheapest terms.
    pub excess: f64,
}

impl Format {
    /// The finest format of this width that holds the pair costs that matter.
    pub fn new(width: MessageWidth, requirements: &Requirements) -> Self {
        let pair = requirements.pair;
        // A pair that costs more than a whole labelling is as good as forbidden, and can be clipped.
        // So can an edge weight that makes every pair cost that much. The lower limit keeps the factor
        // that turns a weight into a fraction within `f32`.
        let enough = CLIP_MARGIN * requirements.excess;
        let [lightest, heaviest] = requirements.edge_range.map_or([1.0; 2], |range| {
            let limit = if pair.step.is_finite() { enough / pair.step } else { f64::INFINITY };
            range.map(|weight| larger(smaller(weight.into(), limit), power_of_two(-60)))
        });
        let range = smaller(pair.range * heaviest, enough * (heaviest / lightest));
        let range = if pair.forbids { larger(range, enough) } else { range };
        let most = width.range(requirements.neighbours);
        let exponent = binary_exponent(most as f64 / range).clamp(-MAX_EXPONENT, MAX_EXPONENT);
        let edge_exponent = binary_exponent(heaviest.next_down()) + 1;
        let coupling = match (pair.shape, pair.far.upper() <= 1.0, pair.weight < 0.0) {
            (Shape::Table, ..) | (_, false, true) => Coupling::Table,
            (_, true, false) => Coupling::Potts,
            (_, true, true) => Coupling::Repelling,
            (Shape::Linear, false, false) => Coupling::Linear,
            (Shape::Quadratic, false, false) => Coupling::Quadratic,
        };
        let mut format =
            Self { width, exponent, edge_exponent, coupling, range: most, slope: 0, cap: 0, reach: 1 };
        let units = |distance| format.entry(requirements, distance);
        let (slope, cap) = match coupling {
            Coupling::Table => (0, units(pair.dearest)),
            Coupling::Repelling => (0, units(0)),
            _ => (units(1.min(requirements.labels - 1)), units(requirements.labels - 1)),
        };
        (format.slope, format.cap) = (slope, cap);
        if matches!(coupling, Coupling::Linear | Coupling::Quadratic) {
            format.cap = if slope == 0 { 0 } else { cap };
            let rising = |reach| slope.saturating_mul(pair.near_cost(reach).into()) < format.cap;
            format.reach = (1..=pair.near).find(|&reach| !rising(reach)).unwrap_or(pair.near + 1);
        } else if coupling == Coupling::Table {
            format.reach = pair.band.max(1);
        }
        format
    }

    /// The cost of one unit.
    pub fn unit(&self) -> f64 {
        power_of_two(-self.exponent)
    }

    /// Turns an edge weight into a fraction of the ceiling.
    #[inline(always)]
    pub fn weight_scale(&self) -> f32 {
        power_of_two(self.width.bits_in_use() - self.edge_exponent) as f32
    }

    /// The same pair costs as a linear format for 8-bit messages, if those hold them and integer costs exactly.
    pub fn in_bytes(&self) -> Option<Self> {
        let shift = (0..16).find(|shift| self.cap >> shift <= BYTE_RANGE.into())?;
        let (exponent, slope, cap) = (self.exponent - shift, self.slope >> shift, self.cap >> shift);
        let exact = slope << shift == self.slope && cap << shift == self.cap && (0..8).contains(&exponent);
        (matches!(self.coupling, Coupling::Potts | Coupling::Linear) && exact && slope >= MIN_BYTE_SLOPE)
            .then_some(Self { exponent, slope, cap, coupling: Coupling::Linear, ..*self })
    }

    /// Fills in what `Pairs::units` holds, if the coupling needs it.
    pub fn write_pair_units<M: Message>(&self, requirements: &Requirements, units: &mut [u8]) {
        if self.coupling == Coupling::Table {
            let origin = if requirements.table.is_empty() { requirements.labels - 1 } else { 0 };
            for (index, units) in cast_mut::<_, M>(units).iter_mut().enumerate() {
                *units = M::narrow(self.entry(requirements, index.abs_diff(origin)));
            }
        }
    }

    fn exact_units(&self, requirements: &Requirements, entry: usize) -> Option<Enclosure> {
        let cost = requirements.pair.cost(requirements.table, entry)?;
        Some((cost - requirements.pair.floor) * power_of_two(self.exponent + self.edge_exponent))
    }

    /// An entry of the pair costs in units, on an edge of full weight. Edge weights then scale it
    /// by more than a half, or are below the heaviest; the ceiling stands for a forbidden pair.
    pub fn entry(&self, requirements: &Requirements, entry: usize) -> i64 {
        let weighted = requirements.edge_range.is_some();
        let limit = self.range << u32::from(weighted);
        match self.exact_units(requirements, entry) {
            Some(units) => smaller(larger(units.lower(), 0.0) as i64, limit),
            None if weighted => self.width.ceiling(),
            None => limit,
        }
    }

    /// Whether rounding to this format is small beside the costs.
    fn suits(&self, requirements: &Requirements, costs: CostType) -> bool {
        let integer = costs != CostType::F32;
        if integer && !(MIN_FRACTION_BITS..FINE_FRACTION_BITS).contains(&self.exponent) {
            return self.exponent >= FINE_FRACTION_BITS;
        }
        // Nothing is known of the size of f32 costs yet, nor which entries of a table will matter.
        if !integer && requirements.pair.shape == Shape::Table {
            return !requirements.pair.forbids || self.width > MessageWidth::I16;
        }
        (0..requirements.pair.entries(requirements.labels))
            .filter_map(|entry| self.exact_units(requirements, entry))
            .all(|units| {
                let exact = integer && requirements.edge_range.is_none() && is_integral(units);
                exact || units.lower() <= 0.0 || units.lower() >= MIN_ROUNDED_UNITS
            })
    }
}

impl<'a> Requirements<'a> {
    /// Those of the worst costs that a grid of this spec can get.
    pub fn of(spec: &Spec<'a>, pair: &'a Pair) -> Self {
        let edge_range = spec.edge_weights.then_some([spec.max_edge_weight; 2]);
        let Spec { labels, neighbours, .. } = *spec;
        let requirements = Self { pair, table: spec.table(), labels, neighbours, edge_range, excess: 0.0 };
        requirements.for_any_costs(spec.cells(), spec.costs)
    }

    /// Those of the worst costs of this type, on so many cells.
    pub fn for_any_costs(self, cells: usize, costs: CostType) -> Self {
        let cost_range = if costs == CostType::U8 { u8::MAX.into() } else { u16::MAX };
        let heaviest = f64::from(self.edge_range.map_or(1.0, |[_, heaviest]| heaviest));
        let pairs = f64::from(self.neighbours.sides() as u8) * self.pair.range * heaviest;
        Self { excess: cells as f64 * (f64::from(cost_range) + pairs), ..self }
    }

    /// Whether every labelling costs a whole number.
    pub fn is_integral(&self, costs: CostType) -> bool {
        costs != CostType::F32 && self.pair.integral && self.edge_range.is_none()
    }

    /// Refuses a width that does not suit these costs.
    pub fn require(&self, width: MessageWidth, costs: CostType) -> Result<()> {
        let needed = self.width(width, costs);
        if needed > width {
            let refusal =
                Error::new(ErrorKind::Width, cause!("the messages are too narrow for these weights"));
            return Err(refusal.needing(needed as usize));
        }
        Ok(())
    }

    /// The narrowest width from `least` up that suits these costs.
    pub fn width(&self, least: MessageWidth, costs: CostType) -> MessageWidth {
        let mut width = least;
        while let Some(wider) = width.wider().filter(|_| !Format::new(width, self).suits(self, costs)) {
            width = wider;
        }
        width
    }
}

/// Checks a spec, and chooses the format that its worst costs need.
pub(crate) fn choose_format(spec: &Spec) -> Result<(Pair, Format)> {
    spec.check_size()?;
    let pair = Pair::new(spec)?;
    let heaviest = f64::from(spec.max_edge_weight);
    require(
        heaviest > 0.0 && heaviest.is_finite() && heaviest * pair.range <= MAX_PAIR_COST,
        ErrorKind::Argument,
        cause!("the largest edge weight must be above 0, and make no pair cost overflow f32"),
    )?;
    let worst = Requirements::of(spec, &pair);
    let width = match spec.messages {
        Some(width) => worst.require(width, spec.costs).map(|()| width)?,
        None => worst.width(spec.default_width(), spec.costs),
    };
    Ok((pair, Format::new(width, &worst)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Smoothness;
    use crate::grid::fixture::Sample;

    #[test]
    fn pair_costs_round_down_by_less_than_a_unit() {
        for mut sample in Sample::all() {
            sample.spec.weight *= 1.037;
            let (pair, format) = choose_format(&sample.spec).unwrap();
            for entry in 0..pair.entries(3) {
                let lost = sample.pair(entry / 3, entry % 3)
                    - pair.floor
                    - format.entry(&Requirements::of(&sample.spec, &pair), entry) as f64 * format.unit();
                assert!((0.0..format.unit()).contains(&lost), "{lost}");
            }
        }
    }

    #[test]
    fn the_widths_hold_the_weights_that_the_manual_gives() {
        let width = |weight| {
            let spec = Spec::new(8, 8, 2, CostType::U8).smooth(Smoothness::Potts, weight);
            choose_format(&spec).unwrap().1.width as u32
        };
        assert_eq!([511.0, 512.0, 33e6, 34e6].map(width), [16, 32, 32, 64]);
    }
}
