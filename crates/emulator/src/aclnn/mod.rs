//! The bodies of aclnn's functions: descriptors, executors, and the two phases of an operator.

mod arguments;
mod descriptor;
mod executor;
mod launch;
pub(crate) mod launch_cache;
mod tiled_sizes;
mod trace;

pub(crate) use descriptor::data_type_size;
pub(crate) use executor::Numbering;
