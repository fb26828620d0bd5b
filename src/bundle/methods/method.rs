//! The methods, and what each requires of a spec.

use super::bmrm::Probe;
use super::level::Phase;
use super::proximal::Proximity;
use super::{bmrm, kelley};
use crate::bundle::check::check_violation;
use crate::bundle::master::poll::{Flow, Poll};
use crate::bundle::master::stabilised::{Softmin, softmin};
use crate::bundle::model::store::Role;
use crate::bundle::spec::{Domain, LineSearch, Penalty, Spec};
use crate::bundle::state::State;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::numeric::real::Real;
use crate::numeric::vector::dot;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Kelley,
    Level,
    Proximal,
    Bmrm,
}

/// The state that each method has of its own.
pub(crate) struct Controls<T> {
    phase: Phase,
    proximity: Proximity<T>,
    probe: Probe<T>,
}

impl<T: Real> Controls<T> {
    pub const NEW: Self = Self { phase: Phase::NEW, proximity: Proximity::NEW, probe: Probe::NEW };
}

type Add<T> = fn(&mut State<T>, &mut Controls<T>, Role, T, &[T]) -> bool;
type Choose<T> = fn(&mut State<T>, &mut Controls<T>, Poll) -> Flow;
type Violation<T> = fn(&mut State<T>, T, &[T]) -> Result<()>;
type Searched<T> = fn(&mut State<T>, T, T) -> Result<()>;

/// A method. A program links only the ones that it names.
#[derive(Clone, Copy)]
pub struct Method<T> {
    pub(crate) family: Family,
    /// Adds a cut, and says whether the next point is still to be chosen.
    pub(crate) add: Add<T>,
    /// Chooses it. After a stop it is called again, unless another cut comes first.
    pub(crate) choose: Choose<T>,
    /// What the objective has besides `f`.
    pub(crate) penalty: fn(&State<T>, &[T]) -> f64,
    pub(crate) softmin: Option<Softmin<T>>,
    /// The check on a cut of a constraint, and the use of a step, if the method takes such replies.
    pub(crate) violation: Option<Violation<T>>,
    pub(crate) searched: Option<Searched<T>>,
    /// Refuses a spec that the method cannot take.
    pub(crate) check: fn(&Spec<T>) -> Result<()>,
}

impl<T: Real> Method<T> {
    /// Kelley's method, over a bounded domain. It alone takes cuts of constraints.
    pub const KELLEY: Self = Self {
        check: check_kelley,
        violation: Some(check_violation),
        ..Self::plain(
            Family::Kelley,
            |state, _, role, value, slope| kelley::add(state, role, value, slope),
            |state, _, poll| kelley::choose(state, poll),
        )
    };
    /// The level method, over a bounded domain, with any capacity.
    pub const LEVEL: Self = Self {
        check: check_bounded,
        ..Self::plain(
            Family::Level,
            |state, own, _, value, slope| own.phase.add(state, value, slope),
            |state, own, poll| own.phase.choose(state, poll),
        )
    };
    /// The proximal bundle method, over any domain. It has no bound.
    pub const PROXIMAL: Self = Self::plain(
        Family::Proximal,
        |state, own, _, value, slope| own.proximity.add(state, value, slope),
        |state, own, poll| own.proximity.choose(state, poll),
    );
    /// BMRM, which minimises `lambda * penalty + f` over any domain.
    pub const BMRM: Self = Self {
        family: Family::Bmrm,
        add: |state, own, _, value, slope| own.probe.add(state, value, slope),
        choose: |state, own, poll| own.probe.choose(state, poll),
        penalty: bmrm::penalty,
        softmin: Some(softmin),
        check: check_bmrm,
        violation: None,
        searched: Some(bmrm::take_step),
    };

    pub(crate) const fn plain(family: Family, add: Add<T>, choose: Choose<T>) -> Self {
        Self {
            family,
            add,
            choose,
            penalty: |_, _| 0.0,
            softmin: None,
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
