//! What a spec says about an operator, and what follows from that without a call.

pub(super) mod axes;
pub(super) mod entry;
pub mod load;
pub(super) mod model;
pub(super) mod operator;
pub(super) mod registry;
pub(super) mod sample;
