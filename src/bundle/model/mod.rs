//! The cutting-plane model. Its bound holds for any weights, so nothing above it need be trusted.
//!
//! | File | Job |
//! | --- | --- |
//! | `store` | The cuts, their aggregation and their rounding errors |
//! | `region` | The domain |

pub(super) mod region;
pub(super) mod store;
