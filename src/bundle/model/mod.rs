//! The cutting-plane model. Its bound holds for any weights, so nothing above it need be trusted.
//!
//! | File | Job |
//! | --- | --- |
//! | `store` | The cuts, their aggregation and their rounding errors |
//! | `rows` | Products with the slopes of many cuts |
//! | `payloads` | The caller's vector for each cut, for primal recovery |
//! | `region` | The domain |

pub(super) mod payloads;
pub(super) mod region;
pub(super) mod rows;
pub(super) mod store;
