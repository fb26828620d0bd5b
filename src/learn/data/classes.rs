//! The classes that targets name, and their weights.

use std::vec;
use std::vec::Vec;

use crate::error::{Error, ErrorKind, Result, SpecList};

/// The most classes that a model can have.
pub(crate) const MAX_CLASSES: usize = crate::grid::MAX_LABELS;
const MAX_WEIGHT: f64 = 1e30;

/// A factor on the loss of each class.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClassWeights<'a> {
    /// All are 1.
    None,
    /// Each class weighs the same in all, and the mean weight of a target is 1.
    Balanced,
    /// Pairs of a class and its weight, from 0 to 1e30. Other classes have 1. An error has the index of
    /// the pair.
    Listed(&'a [(f64, f64)]),
}

impl ClassWeights<'_> {
    /// The weight of each of the sorted `classes`. `targets` come with how many each counts as.
    pub(crate) fn of(self, classes: &[f64], targets: impl Iterator<Item = (f64, f64)>) -> Result<Vec<f64>> {
        match self {
            Self::None => Ok(vec![1.0; classes.len()]),
            Self::Balanced => Ok(balanced(classes, targets)),
            Self::Listed(pairs) => listed(classes, pairs),
        }
    }
}

fn balanced(classes: &[f64], targets: impl Iterator<Item = (f64, f64)>) -> Vec<f64> {
    let mut totals = vec![0.0; classes.len()];
    for (target, count) in targets {
        if let Some(class) = position(classes, target) {
            totals[class] += count;
        }
    }
    let mean = totals.iter().sum::<f64>() / totals.iter().filter(|&&total| total > 0.0).count() as f64;
    totals.into_iter().map(|total| if total > 0.0 { (mean / total).min(f64::MAX) } else { 1.0 }).collect()
}

fn listed(classes: &[f64], pairs: &[(f64, f64)]) -> Result<Vec<f64>> {
    let mut weights = vec![None; classes.len()];
    for (index, &(class, weight)) in pairs.iter().enumerate() {
        let cause = match position(classes, class).map(|class| weights[class].replace(weight)) {
            None => c"this class weight names a class that is not there",
            Some(Some(_)) => c"this class weight names a class that already has one",
            _ if !(0.0..=MAX_WEIGHT).contains(&weight) => c"this class weight must lie from 0 to 1e30",
            _ => continue,
        };
        return Err(Error::new(ErrorKind::Argument, cause).in_list(SpecList::ClassWeights, index));
    }
    Ok(weights.into_iter().map(|weight| weight.unwrap_or(1.0)).collect())
}

/// The distinct `targets` but `void`, sorted. None may be NaN. An error has the index of a target.
pub(crate) fn collect(targets: &[f64], void: Option<f64>) -> Result<Vec<f64>> {
    let mut classes = Vec::new();
    for (index, &target) in targets.iter().enumerate().filter(|&(_, &target)| Some(target) != void) {
        let place = classes.partition_point(|&class| class < target);
        if classes.get(place) != Some(&target) {
            if classes.len() == MAX_CLASSES {
                let cause = c"with this label there are more than 4096 classes";
                return Err(Error::new(ErrorKind::Size, cause).at(index));
            }
            // The sum turns -0 into 0.
            classes.insert(place, target + 0.0);
        }
    }
    Ok(classes)
}

/// Where `class` is among the sorted `classes`.
pub(crate) fn position(classes: &[f64], class: f64) -> Option<usize> {
    Some(classes.partition_point(|&it| it < class)).filter(|&place| classes.get(place) == Some(&class))
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::assert_all_near;

    #[test]
    fn balanced_classes_weigh_the_same_and_keep_the_total() {
        let targets = [(5.0, 1.0), (-0.0, 2.0), (5.0, 3.0), (2.0, 6.0)];
        let classes = collect(&targets.map(|target| target.0), None).unwrap();
        assert_eq!(classes, [0.0, 2.0, 5.0]);
        assert_all_near(
            &ClassWeights::Balanced.of(&classes, targets.into_iter()).unwrap(),
            &[2.0, 4.0 / 6.0, 1.0],
            1e-15,
        );
    }

    #[test]
    fn a_refusal_names_the_list_and_the_pair() {
        for bad in [(3.0, 1.0), (1.0, 2.0), (2.0, -1.0)] {
            let refusal = listed(&[1.0, 2.0], &[(1.0, 1.0), bad]).unwrap_err();
            assert_eq!((refusal.list, refusal.index), (Some(SpecList::ClassWeights), Some(1)));
        }
    }
}
