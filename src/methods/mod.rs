//! Short forms of the everyday core operators, as methods of [`Tensor`](crate::Tensor).
//!
//! Each is one call into [`aten`](crate::aten), on the device that the tensor names.

mod creation;
mod elementwise;
mod indexing;
mod layers;
mod operand;
mod operators;
mod reduction;

pub use operand::Operand;
