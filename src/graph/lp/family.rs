//! The families of methods, and their options.

/// The order in which [`Method::smooth`] updates the variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// Each in turn.
    Cyclic,
    /// At random; see [`Method::seeded`].
    Stochastic,
    /// The one that disagrees most with a factor.
    Greedy,
}

/// Methods of one family keep the same arrays, and find marginals in the same way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    Admm,
    Soft,
    Greedy,
    Subgradient,
}

impl Family {
    /// From the number of a method.
    pub const fn of(number: u8) -> Option<Self> {
        match number {
            16 | 17 => Some(Self::Admm),
            18..=21 => Some(Self::Soft),
            22 => Some(Self::Greedy),
            23 => Some(Self::Subgradient),
            _ => None,
        }
    }
}
