//! The cutting-plane solvers, through their public interface.

mod cases;
#[path = "../support/covering.rs"]
mod covering;
mod hard;
#[path = "../support/hinge.rs"]
mod hinge;
#[path = "../support/nonsmooth.rs"]
mod nonsmooth;
mod planted;
mod published;
#[path = "../support/random.rs"]
mod random;
mod recovery;
mod scales;
mod stopping;
mod tiny;
mod tours;

use cutplane::bundle::{Bundle, Method, Oracle, Spec};
use cutplane::{Budget, Real, Report};

/// Sets up a bundle in dirty memory of exactly the size that it asks for.
fn with_bundle<T: Real, R>(method: Method<T>, spec: &Spec<T>, body: impl FnOnce(&mut Bundle<T>) -> R) -> R {
    let mut memory = vec![0xff; Bundle::bytes(spec).unwrap()];
    assert!(memory.len() <= Bundle::max_bytes(spec));
    body(&mut Bundle::new(method, spec, &mut memory).unwrap())
}

fn solve<T: Real>(
    method: Method<T>,
    spec: &Spec<T>,
    budget: Budget,
    oracle: &mut dyn Oracle<T>,
) -> (Report, Vec<T>) {
    with_bundle(method, spec, |bundle| (bundle.solve(oracle, budget).unwrap(), bundle.best().to_vec()))
}
