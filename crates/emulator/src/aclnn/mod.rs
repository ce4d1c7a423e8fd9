//! aclnn: descriptors, executors, and the two phases of an operator.

mod argument;
mod descriptor;
mod entry;
mod executor;
mod launch;
mod trace;
mod view;

pub(crate) use argument::Arg;
pub use argument::{CArgument, Raw};
pub(crate) use descriptor::{Class, Descriptor, TensorDesc, data_type_size};
pub use entry::{Entry, Package};
pub(crate) use executor::Numbering;
pub(crate) use launch::Launch;
pub(crate) use trace::Trace;
pub(crate) use view::View;
