//! Short forms of the everyday operators, as methods of [`Tensor`](crate::Tensor).
//!
//! They call [`aten`](crate::aten) and [`ops`](crate::ops), on the device that the tensor names.

mod creation;
mod elementwise;
mod experts;
mod indexing;
mod layers;
mod operand;
mod operators;
mod reduction;

pub use experts::ExpertGroups;
pub use operand::Operand;
