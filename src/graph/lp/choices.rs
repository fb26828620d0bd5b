//! The marginal of a factor over choices.

use super::memory::Relaxation;
use super::tuples::Tuples;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;
use crate::numeric::vector::count;

impl<T: Real> Relaxation<'_, '_, T> {
    /// The variables leave a factor of choices no freedom, so they meet its constraint or miss it.
    pub fn repair_choices(&mut self, tuples: &Tuples<T>) {
        let (mut taken, mut roundings, mut is_whole) = (T::ZERO, 0, true);
        for (place, &member) in tuples.view.members.iter().enumerate() {
            let marginal = self.model.variable(member.variable as usize).of(self.marginals);
            let mass = marginal.at(member.first_label());
            self.table.set(place, mass);
            if mass > T::ZERO {
                let used = marginal.iter().filter(|&&mass| mass > T::ZERO).count();
                (taken, roundings, is_whole) = (taken + mass, roundings + used + 2, is_whole && used == 1);
            }
        }
        let needs_one = tuples.view.cost_of_none() > T::ZERO;
        let margin = if is_whole { T::ZERO } else { count::<T>(roundings) * T::EPSILON };
        let none = if needs_one { T::ZERO } else { larger(T::ONE - taken, T::ZERO) };
        self.table.set(tuples.view.members.len(), none);
        let is_met = if needs_one { is_whole && taken == T::ONE } else { taken + margin <= T::ONE };
        let assessment = &mut self.state.assessment;
        assessment.add(T::ZERO, if is_met { T::ZERO } else { T::INFINITY });
        assessment.violation = larger((taken + none - T::ONE).abs().wide(), assessment.violation);
    }
}
