//! Large-neighbourhood search around the best labelling.

use crate::graph::context::Context;
use crate::graph::exact::neighbourhood::adapt::Neighbourhoods;
use crate::graph::exact::portfolio::activity::{Activity, Base, Ending, Slice};
use crate::graph::exact::spare::Spare;
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::graph::progress::Progress;
use crate::numeric::real::Real;

impl<T: Real> Activity<T> for Neighbourhoods {
    fn is_ready(&self, base: &Base, progress: &Progress) -> bool {
        progress.objective < f64::INFINITY
            && (!base.is_eliminating || self.failures < tuning::FAILURES_BESIDE_ELIMINATION)
    }

    fn run(&mut self, context: &mut Context<T>, spare: &mut Spare, slice: Slice) -> Flow<Ending> {
        self.try_one(context, spare, slice.free).map(Ending::Charge)
    }
}
