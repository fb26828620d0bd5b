//! What to train: the data, the penalty and the options.

use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use crate::error::{ErrorKind, Result, require};
use crate::learn::run::lambda::check_lambda;
use crate::learn::{DEFAULT_MEMORY, Loss, Rows, Values};

/// The penalty, in terms of the norm `x` of each kernel's part of the score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Penalty {
    /// `sum x`. Few kernels stay.
    L1,
    /// `(sum x)^2 / 2`, which has the solutions of `L1` at another `lambda`. With one kernel and the hinge
    /// loss it is the support vector machine.
    L1Squared,
    /// `sum (1 - mix) x + mix x^2 / 2`. Similar kernels stay together.
    ElasticNet {
        /// From 0, which is `L1`, to 1, which weighs all kernels alike.
        mix: f64,
    },
    /// `sum x^q / q`. Above `q = 1`, all kernels stay.
    Lq {
        /// From 1, which is `L1`, to 8. At 2, all kernels weigh alike.
        q: f64,
    },
}

/// How to minimise. Every method stops on a true duality gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// `Level` where it applies and there are many rows for each kernel. `Spicy` otherwise, or if that is slow.
    Auto,
    /// SpicyMKL: proximal steps, each by Newton's method on the dual.
    Spicy,
    /// Kelley's cutting planes over the kernel weights. Only for the hinge loss with `L1Squared`.
    Silp,
    /// The level method over the kernel weights. Only for the hinge loss with `L1Squared`.
    Level,
}

/// Rows and what to predict for them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Data<'a> {
    /// The features. With precomputed kernels alone, the rows may have none.
    pub rows: Rows<'a>,
    /// For each row, its class, which is one of two numbers, or its value.
    pub targets: &'a [f64],
    /// Precomputed kernels, which are numbered after those of the [`Spec`]. Each is a whole Gram matrix,
    /// with a row and a column for each row of the data.
    pub grams: &'a [Values<'a>],
}

impl<'a> Data<'a> {
    /// Rows without precomputed kernels.
    pub const fn new(rows: Rows<'a>, targets: &'a [f64]) -> Self {
        Self { rows, targets, grams: &[] }
    }

    /// The same with these precomputed kernels.
    #[must_use]
    pub const fn grams(self, grams: &'a [Values<'a>]) -> Self {
        Self { grams, ..self }
    }
}

/// The objective `lambda * penalty + mean loss`, and how to minimise it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec<'a> {
    /// The kernels to choose from.
    pub kernels: &'a [Kernel],
    /// The loss: hinge or logistic on two classes, epsilon-insensitive or squared.
    pub loss: Loss,
    /// The penalty. The default is [`Penalty::L1Squared`].
    pub penalty: Penalty,
    /// The weight of the penalty.
    pub lambda: f64,
    /// Whether scores have a bias, which is not penalised. The default is `true`.
    pub bias: bool,
    /// Whether to give each feature a mean of 0 and a deviation of 1 first. Those that a chi-squared or
    /// intersection kernel reads stay as they are.
    pub standardize: bool,
    /// Whether to divide each kernel by its trace on the training rows. The default is `true`.
    pub normalize: bool,
    /// The method.
    pub method: Method,
    /// The most bytes to use beyond the data. Gram matrices that do not fit are computed again when needed.
    pub memory: usize,
}

impl<'a> Spec<'a> {
    /// A model with a bias, trained by [`Method::Auto`].
    pub const fn new(kernels: &'a [Kernel], loss: Loss, lambda: f64) -> Self {
        Self {
            kernels,
            loss,
            penalty: Penalty::L1Squared,
            lambda,
            bias: true,
            standardize: false,
            normalize: true,
            method: Method::Auto,
            memory: DEFAULT_MEMORY,
        }
    }

    pub(super) fn is_svm(&self) -> bool {
        self.loss == Loss::Hinge && self.penalty == Penalty::L1Squared
    }

    pub(super) fn check(&self) -> Result<()> {
        check_lambda(self.lambda)?;
        let argument = |holds, cause| require(holds, ErrorKind::Argument, cause);
        self.loss.check()?;
        match self.penalty {
            Penalty::ElasticNet { mix } => argument((0.0..=1.0).contains(&mix), c"mix must lie from 0 to 1")?,
            Penalty::Lq { q } => argument((1.0..=8.0).contains(&q), c"q must lie from 1 to 8")?,
            Penalty::L1 | Penalty::L1Squared => {}
        }
        argument(
            self.is_svm() || matches!(self.method, Method::Auto | Method::Spicy),
            c"silp and level need the hinge loss and the l1-squared penalty; spicy takes any",
        )
    }
}

/// The command's `lambda` for so many `rows`: one over their square, or over their number unless the spec is
/// to `normalize`. For one Gaussian kernel, either is libsvm's C = 1.
pub fn default_lambda(rows: usize, normalize: bool) -> f64 {
    (rows.max(1) as f64).powi(if normalize { -2 } else { -1 })
}
