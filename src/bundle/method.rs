//! The methods, and what each requires of a spec.

use super::master::{Soften, soften};
use super::spec::{Domain, LineSearch, Penalty, Spec};
use super::store::Role;
use super::{Bundle, Flow, Poll, bmrm, kelley, level, proximal, reply};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::numeric::real::Real;
use crate::numeric::vector::dot;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Kelley,
    Level,
    Proximal,
    Bmrm,
}

type Add<T> = fn(&mut Bundle<T>, Role, T, &[T]) -> bool;
type Choose<T> = fn(&mut Bundle<T>, Poll) -> Flow;
type Violation<T> = fn(&mut Bundle<T>, T, &[T]) -> Result<()>;
type Searched<T> = fn(&mut Bundle<T>, T, T) -> Result<()>;

/// A method. A program links only the ones that it names.
#[derive(Clone, Copy)]
pub struct Method<T> {
    pub(super) family: Family,
    /// Adds a cut, and says whether the next point is still to be chosen.
    pub(super) add: Add<T>,
    /// Chooses it. After a stop it is called again, unless another cut comes first.
    pub(super) choose: Choose<T>,
    /// What the objective has besides `f`.
    pub(super) penalty: fn(&Bundle<T>, &[T]) -> f64,
    pub(super) soften: Option<Soften<T>>,
    /// The replies that not every method takes.
    pub(super) violation: Option<Violation<T>>,
    pub(super) searched: Option<Searched<T>>,
    /// Refuses a spec that the method cannot take.
    pub(super) check: fn(&Spec<T>) -> Result<()>,
}

impl<T: Real> Method<T> {
    /// Kelley's method, over a bounded domain. It alone takes cuts of constraints.
    pub const KELLEY: Self = Self {
        check: check_kelley,
        violation: Some(reply::take_violation),
        ..Self::plain(Family::Kelley, kelley::add, kelley::choose)
    };
    /// The level method, over a bounded domain, with any capacity.
    pub const LEVEL: Self =
        Self { check: check_bounded, ..Self::plain(Family::Level, level::add, level::choose) };
    /// The proximal bundle method, over any domain. It has no bound.
    pub const PROXIMAL: Self = Self::plain(Family::Proximal, proximal::add, proximal::choose);
    /// BMRM, which minimises `lambda * penalty + f` over any domain.
    pub const BMRM: Self = Self {
        family: Family::Bmrm,
        add: bmrm::add,
        choose: bmrm::choose,
        penalty: bmrm::penalty,
        soften: Some(soften),
        check: check_bmrm,
        violation: None,
        searched: Some(reply::take_step),
    };

    pub(super) const fn plain(family: Family, add: Add<T>, choose: Choose<T>) -> Self {
        Self {
            family,
            add,
            choose,
            penalty: |_, _| 0.0,
            soften: None,
            violation: None,
            searched: None,
            check: |_| Ok(()),
        }
    }
}

fn check_bounded<T: Real>(spec: &Spec<T>) -> Result<()> {
    let bounded = match spec.domain {
        Domain::Unconstrained => false,
        Domain::Box { lower, upper } => ((dot(lower, lower) + dot(upper, upper)) * T::from(4.0)).is_finite(),
        Domain::Simplex => true,
    };
    let cause =
        cause!("this method needs a simplex, or a box whose bounds are finite, and so are their squares");
    require(bounded, ErrorKind::Argument, cause)
}

fn check_kelley<T: Real>(spec: &Spec<T>) -> Result<()> {
    check_bounded(spec)?;
    if spec.capacity < spec.dimension + 2 {
        let cause =
            cause!("Kelley's method needs a capacity of dimension + 2; with less, use the level method");
        return Err(Error::new(ErrorKind::Size, cause).needing(spec.dimension + 2));
    }
    Ok(())
}

fn check_bmrm<T: Real>(spec: &Spec<T>) -> Result<()> {
    require(!spec.lambda.is_nan(), ErrorKind::NotANumber, cause!("lambda is NaN"))?;
    let lambda = T::narrow(spec.lambda);
    require(
        lambda >= T::MIN_POSITIVE && lambda.is_finite(),
        ErrorKind::Argument,
        cause!("lambda must be positive and finite"),
    )?;
    let plain_on_simplex = matches!(spec.domain, Domain::Simplex) && spec.line_search == LineSearch::None;
    let cause = cause!("the entropy penalty needs the simplex, and takes no line search");
    require(spec.penalty == Penalty::SquaredNorm || plain_on_simplex, ErrorKind::Argument, cause)
}
