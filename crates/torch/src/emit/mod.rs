//! What the Python package needs to know about an operator, generated from its spec.

mod autocast;
mod description;
mod expr;
mod outline;
mod shapes;
mod signature;
mod stubs;

pub(crate) use description::Description;
pub(crate) use outline::Outline;
pub(crate) use signature::{new_outputs, slot};
pub(crate) use stubs::stub_file;
