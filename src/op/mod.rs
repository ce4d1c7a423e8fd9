//! Operators as data.

mod error;

pub use error::{OpError, OpErrorKind};
