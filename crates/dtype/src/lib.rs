//! Element types: their names in each format, and their encodings. Not a stable interface: programs
//! use `ascend_ops::DType`.
#![doc(hidden)]
#![forbid(unsafe_code)]

mod codec;
mod dtype;
mod info;
pub mod narrow;
mod number;
mod table;

pub use codec::{load_nibble, store_nibble};
pub use dtype::DType;
pub use info::{Acl, Class, Info, Torch};
pub use number::Number;
