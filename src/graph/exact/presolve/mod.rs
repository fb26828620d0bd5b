//! Rules out labels before any choice is made: by the bound (`fixing`), and by comparing them with each
//! other (`dominance`). `root` copies what is left of the graph.

pub(crate) mod dominance;
pub(crate) mod fixing;
pub(crate) mod root;
