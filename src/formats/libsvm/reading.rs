//! The options for reading a data file.

/// What stands before the features of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Labels {
    /// One number, which names a class.
    Class,
    /// One number, to be predicted.
    Value,
    /// Any number of classes, with commas between them.
    List,
    /// A class, and a `qid:` that the rows of one sequence share.
    Sequence,
}

/// How to read a file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// What the labels are.
    pub labels: Labels,
    /// The index of the first feature, 0 or 1. By default it is 1, unless the file has an index 0 and
    /// `features` is not set.
    pub first_index: Option<u32>,
    /// For prediction, the features that the model knows. Others are left out, and rows need no labels.
    pub features: Option<usize>,
    /// Whether a file of labels alone is read, as precomputed kernels need no features.
    pub labels_suffice: bool,
    /// As in a budget: 0 is one for each core. The default is 1.
    pub threads: usize,
}

impl Reading {
    /// For training.
    pub const fn new(labels: Labels) -> Self {
        Self { labels, first_index: None, features: None, labels_suffice: false, threads: 1 }
    }
}
