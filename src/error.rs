//! The library's error type.

use crate::op::OpError;

/// The result of a call into this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong in this library.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An operator refused its arguments.
    #[error(transparent)]
    Op(Box<OpError>),
}
