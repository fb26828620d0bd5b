//! The rules for the weights, as a map from any point to the nearest one that meets them.
//!
//! Dual methods keep the point that their cuts add up to, and read the weights through this map.
//! That is the exact minimiser of the Lagrangian under the rules, so nothing is lost to clipping.

use std::vec::Vec;

use super::layout::Layout;
use crate::error::{ErrorKind, Result, SpecList, require};
use crate::learn::structured::Rule;

/// Weights that are equal, and what they may be.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub members: Vec<usize>,
    /// A mean within these gives 0, and one outside is moved toward 0 by as much. Finite ends
    /// are an absolute-value penalty, which only CRANK's search has.
    pub dead_zone: [f64; 2],
    pub frozen: Option<f64>,
}

impl Group {
    /// The weight for members that add up to `sum`.
    pub fn weight(&self, sum: f64) -> f64 {
        let mean = sum / self.members.len() as f64;
        self.frozen.unwrap_or(mean - mean.clamp(self.dead_zone[0], self.dead_zone[1]))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    pub groups: Vec<Group>,
    /// The group of each weight, or `FREE`. It is empty if all are free.
    pub group_of: Vec<usize>,
}

/// The directions in which the rules let the weights move. Tied weights share one, and frozen weights have none.
pub(crate) struct Coordinates {
    pub of_weight: Vec<Option<usize>>,
    /// 1 or -1 for a coordinate that keeps that sign, and else 0.
    pub signs: Vec<f64>,
}

impl Coordinates {
    /// Adds the `entries` of a slope along the weights to one along the coordinates.
    pub fn gather(&self, entries: impl Iterator<Item = (usize, f64)>, slope: &mut [f64]) {
        for (place, amount) in entries {
            self.of_weight[place].inspect(|&coordinate| slope[coordinate] += amount);
        }
    }
}

const FREE: usize = usize::MAX;

impl Constraints {
    /// An error has the index of the rule.
    pub fn new(layout: &Layout, rules: &[Rule], start: &[f64]) -> Result<Self> {
        let mut constraints = Self::default();
        for (index, &rule) in rules.iter().enumerate() {
            constraints.add(layout, rule, start).map_err(|error| error.in_list(SpecList::Rules, index))?;
        }
        Ok(constraints)
    }

    fn add(&mut self, layout: &Layout, rule: Rule, start: &[f64]) -> Result<()> {
        let (Rule::Tied(part) | Rule::Frozen(part) | Rule::NonNegative(part) | Rule::NonPositive(part)) =
            rule;
        let places = layout.places(part)?;
        for &place in &places {
            let mut number = self.claim(place, layout.dimension);
            match rule {
                Rule::Tied(_) => number = self.join(self.group_of[places[0]], number)?,
                Rule::Frozen(_) => freeze(&mut self.groups[number], Some(start[place]))?,
                Rule::NonNegative(_) => self.groups[number].dead_zone[0] = f64::NEG_INFINITY,
                Rule::NonPositive(_) => self.groups[number].dead_zone[1] = f64::INFINITY,
            }
            let Group { dead_zone: [low, high], frozen, .. } = self.groups[number];
            let is_allowed = |value: f64| (value >= 0.0 || low == 0.0) && (value <= 0.0 || high == 0.0);
            let cause = c"with this rule, a weight is frozen at a value whose sign is not allowed";
            require(frozen.is_none_or(is_allowed), ErrorKind::Argument, cause)?;
        }
        Ok(())
    }

    /// The group of a weight, which gets one of its own if it was free.
    pub fn claim(&mut self, place: usize, dimension: usize) -> usize {
        self.group_of.resize(dimension, FREE);
        if self.group_of[place] == FREE {
            self.group_of[place] = self.groups.len();
            self.groups.push(Group { members: [place].into(), dead_zone: [0.0; 2], frozen: None });
        }
        self.group_of[place]
    }

    /// The rules for a model of only these rising `places`. No group may lose only some members.
    pub fn keep(&self, places: &[usize]) -> Self {
        let mut groups = self.groups.clone();
        for group in &mut groups {
            group.members =
                group.members.iter().filter_map(|member| places.binary_search(member).ok()).collect();
        }
        Self {
            groups,
            group_of: places.iter().filter_map(|&place| self.group_of.get(place).copied()).collect(),
        }
    }

    /// Moves the smaller group into the larger, and returns that. The other stays, with no members.
    fn join(&mut self, a: usize, b: usize) -> Result<usize> {
        let order = if self.groups[a].members.len() < self.groups[b].members.len() { [b, a] } else { [a, b] };
        if let Ok([kept, emptied]) = self.groups.get_disjoint_mut(order) {
            freeze(kept, emptied.frozen)?;
            kept.dead_zone =
                [kept.dead_zone[0].min(emptied.dead_zone[0]), kept.dead_zone[1].max(emptied.dead_zone[1])];
            emptied.members.iter().for_each(|&member| self.group_of[member] = order[0]);
            kept.members.append(&mut emptied.members);
        }
        Ok(order[0])
    }

    #[inline(always)]
    pub fn group(&self, place: usize) -> Option<usize> {
        self.group_of.get(place).copied().filter(|&group| group != FREE)
    }

    /// Moves `point` to the nearest weights that meet the rules.
    pub fn project(&self, point: &mut [f64]) {
        self.replace(point, Group::weight);
    }

    /// Gives tied entries their mean, which changes no product with weights that meet the rules.
    pub fn average_ties(&self, slope: &mut [f64]) {
        self.replace(slope, |group, sum| sum / group.members.len() as f64);
    }

    pub fn coordinates(&self, dimension: usize) -> Coordinates {
        let (mut of_weight, mut signs) = (std::vec![None; dimension], Vec::new());
        for place in (0..dimension).filter(|&place| self.group(place).is_none()) {
            of_weight[place] = Some(signs.len());
            signs.push(0.0);
        }
        for group in self.groups.iter().filter(|group| group.frozen.is_none() && !group.members.is_empty()) {
            let [is_positive, is_negative] = group.dead_zone.map(f64::is_infinite);
            if !(is_positive && is_negative) {
                group.members.iter().for_each(|&member| of_weight[member] = Some(signs.len()));
                signs.push(f64::from(is_positive) - f64::from(is_negative));
            }
        }
        Coordinates { of_weight, signs }
    }

    /// The most terms in a mean.
    pub fn largest_group(&self) -> usize {
        self.groups.iter().map(|group| group.members.len()).max().unwrap_or(0)
    }

    fn replace(&self, point: &mut [f64], value: fn(&Group, f64) -> f64) {
        for group in &self.groups {
            let value = value(group, group.members.iter().map(|&member| point[member]).sum());
            group.members.iter().for_each(|&member| point[member] = value);
        }
    }
}

fn freeze(group: &mut Group, value: Option<f64>) -> Result<()> {
    let agree = group.frozen.zip(value).is_none_or(|(old, new)| old == new);
    group.frozen = group.frozen.or(value);
    require(agree, ErrorKind::Argument, c"with this rule, tied weights are frozen at different values")
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::structured::Part;
    use crate::learn::testing::{assert_all_near, numbers};

    #[test]
    fn the_projection_is_the_nearest_point_that_meets_the_rules() {
        let rules = [
            Rule::Tied(Part::Listed(&[0, 1])),
            Rule::NonNegative(Part::Listed(&[2])),
            Rule::Tied(Part::Listed(&[2, 1])),
            Rule::Frozen(Part::Listed(&[3])),
            Rule::NonPositive(Part::Listed(&[4])),
        ];
        let constraints =
            Constraints::new(&Layout { dimension: 6, ..Layout::default() }, &rules, &[0.5; 6]).unwrap();
        for given in (0..20).map(|seed| numbers(seed, 6)) {
            let (mut point, tied) = (given.clone(), (given[..3].iter().sum::<f64>() / 3.0).max(0.0));
            constraints.project(&mut point);
            assert_all_near(&point, &[tied, tied, tied, 0.5, given[4].min(0.0), given[5]], 1e-15);
        }
    }

    #[test]
    fn a_contradiction_names_its_rule() {
        let (layout, rules) =
            (Layout { dimension: 2, ..Layout::default() }, [Rule::Frozen(Part::All), Rule::Tied(Part::All)]);
        let refusal = Constraints::new(&layout, &rules, &[1.0, 2.0]).unwrap_err();
        assert_eq!((refusal.list, refusal.index), (Some(SpecList::Rules), Some(1)));
    }
}
