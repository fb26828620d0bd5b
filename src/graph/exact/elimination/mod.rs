//! Variable elimination: `order` chooses the order, and `bucket` eliminates one variable after another.

pub(crate) mod bucket;
pub(crate) mod order;
