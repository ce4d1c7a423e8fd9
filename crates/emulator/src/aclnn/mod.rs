//! aclnn: descriptors, executors, and the two phases of an operator.

mod argument;
mod codes;
mod descriptor;
mod entry;
mod executor;
mod launch;
pub(crate) mod launch_cache;
mod trace;
mod view;

pub(crate) use argument::Arg;
pub use argument::{CArgument, Raw};
pub(crate) use codes::unknown_dtype;
pub(crate) use descriptor::{Class, Descriptor, TensorDesc, data_type_size};
pub use entry::{Entry, Package};
pub(crate) use executor::Numbering;
pub(crate) use launch::Launch;
pub(crate) use trace::Trace;
pub(crate) use view::View;
