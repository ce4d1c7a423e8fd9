//! Why an operator refused a call.

use crate::Error;

/// A call that an operator refused.
#[derive(Debug, thiserror::Error)]
#[error("{op}: {kind}")]
#[non_exhaustive]
pub struct OpError {
    /// The operator's name.
    pub op: &'static str,
    /// What was wrong.
    pub kind: OpErrorKind,
}

/// What was wrong with a call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpErrorKind {
    /// A required argument is absent.
    #[error("`{argument}` is required")]
    #[non_exhaustive]
    Missing {
        /// The argument's name.
        argument: &'static str,
    },
}

impl From<OpError> for Error {
    fn from(error: OpError) -> Self {
        Self::Op(Box::new(error))
    }
}
