//! Scores `bias + sum over kernels and support rows of weight * coefficient * similarity`.

use super::{Features, Scaling, Similarity};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::fault::{Checkpoint, OrBroken};
use crate::memory::slices::Access;
use crate::numeric::real::Real;

/// The kernels of a [`KernelModel`]. All arrays but `members` have an entry for each kernel.
#[derive(Clone, Copy, Debug)]
pub struct Kernels<'a, T> {
    /// The first part of [`Similarity::code`].
    pub kinds: &'a [u8],
    /// Its second part.
    pub degrees: &'a [u8],
    /// Its third part.
    pub parameters: &'a [T],
    /// The factor on the similarity.
    pub weights: &'a [T],
    /// How many of the `members` are this kernel's.
    pub sizes: &'a [u32],
    /// Kernel after kernel, the columns of the support that it reads. A precomputed kernel has a member
    /// for each support row instead: the feature that holds the similarity to that row.
    pub members: &'a [u32],
}

/// The training rows that a [`KernelModel`] compares a row with.
#[derive(Clone, Copy, Debug)]
pub struct Support<'a, T> {
    /// The feature that each column holds.
    pub columns: &'a [u32],
    /// The scaled features, row after row.
    pub rows: &'a [T],
    /// One for each row.
    pub coefficients: &'a [T],
}

/// A kernel model in borrowed memory.
#[derive(Clone, Copy, Debug)]
pub struct KernelModel<'a, T> {
    features: usize,
    kernels: Kernels<'a, T>,
    support: Support<'a, T>,
    bias: T,
    scaling: Scaling<'a, T>,
}

impl<'a, T: Real> KernelModel<'a, T> {
    /// A model for rows of this many `features`.
    pub fn new(
        features: usize,
        kernels: Kernels<'a, T>,
        support: Support<'a, T>,
        bias: T,
        scaling: Scaling<'a, T>,
    ) -> Result<Self> {
        let Kernels { kinds, degrees, parameters, weights, sizes, members } = kernels;
        let (columns, rows) = (support.columns.len(), support.coefficients.len());
        let is_below = |indices: &[u32], limit: usize| indices.iter().all(|&index| (index as usize) < limit);
        let fits =
            |holds| require(holds, ErrorKind::Buffer, cause!("the arrays of the kernel model do not match"));
        fits(
            [degrees.len(), parameters.len(), weights.len(), sizes.len()]
                .iter()
                .all(|&length| length == kinds.len()),
        )?;
        fits(sizes.iter().map(|&size| u64::from(size)).sum::<u64>() == members.len() as u64)?;
        fits(columns.checked_mul(rows) == Some(support.rows.len()) && is_below(support.columns, features))?;
        scaling.check(features)?;
        let machine = Self { features, kernels, support, bias, scaling };
        machine.for_each(|similarity, _, members| {
            similarity.check()?;
            match similarity {
                Similarity::Precomputed => fits(members.len() == rows && is_below(members, features)),
                _ => fits(is_below(members, columns)),
            }
        })?;
        Ok(machine)
    }

    /// The score of `row`. With two classes, it is positive for the greater. `scratch` needs a number for
    /// each feature.
    pub fn score(&self, row: Features<T>, scratch: &mut [T]) -> Result<T> {
        let short = Error::new(ErrorKind::Buffer, cause!("the scratch needs a number for each feature"));
        let scaled = scratch.get_mut(..self.features).ok_or(short.needing(self.features))?;
        self.scaling.write(row, scaled)?;
        let Support { columns, rows, coefficients } = self.support;
        let own = |column: u32| scaled.at(columns.at(column as usize) as usize);
        let (set_up, mut score) = (Checkpoint::now(), T::ZERO);
        self.for_each(|similarity, weight, members| {
            if similarity.reads_histograms() {
                members.iter().try_for_each(|&column| similarity.admit(own(column)))?;
            }
            let (measure, mut sum) = (similarity.measure(), T::ZERO);
            for (index, &coefficient) in coefficients.iter().enumerate() {
                let other = |column: u32| rows.at(index * columns.len() + column as usize);
                let value = match similarity {
                    Similarity::Precomputed => scaled.at(members.at(index) as usize),
                    _ => similarity.finish(crate::numeric::vector::sum(
                        members.iter().map(|&column| measure.term(own(column), other(column))),
                    )),
                };
                sum += coefficient * (weight * value);
            }
            score += sum;
            Ok(())
        })?;
        set_up.check()?;
        score += self.bias;
        require(score.is_finite(), ErrorKind::NotANumber, cause!("a score overflows, or is NaN"))?;
        Ok(score)
    }

    /// Calls `visit` with each kernel's similarity, weight and members. An error gets the kernel's place.
    fn for_each(&self, mut visit: impl FnMut(Similarity<T>, T, &[u32]) -> Result<()>) -> Result<()> {
        let Kernels { kinds, degrees, parameters, weights, sizes, mut members } = self.kernels;
        for (place, &kind) in kinds.iter().enumerate() {
            let own;
            (own, members) = members.split_at_checked(sizes.at(place) as usize).or_fault()?;
            Similarity::from_code(kind, degrees.at(place), parameters.at(place))
                .and_then(|similarity| visit(similarity, weights.at(place), own))
                .map_err(|cause| cause.at(place))?;
        }
        Ok(())
    }
}
