//! The error type, and the checks that all modules share.

/// The result of a geometry or inference call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a mesh, a layout or a split was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mesh, layout, placement or shape is malformed, or two of them do not fit each other.
    #[error("{0}")]
    Invalid(String),
    /// The request is well formed, but not implemented.
    #[error("{0}")]
    Unsupported(String),
    /// An operator cannot run on an input that is split this way.
    #[error("{operator}: dimension {dimension} (axis {axis}) of `{argument}` {reason}")]
    #[non_exhaustive]
    Split {
        /// The operator's name.
        operator: String,
        /// The input at fault.
        argument: String,
        /// The dimension's name in the operator's spec.
        dimension: String,
        /// The dimension's position in the input.
        axis: usize,
        /// What is wrong with its split.
        reason: String,
    },
    /// An operator's input is Partial or ragged.
    #[error("{operator}: `{argument}` is {placement}; redistribute it first")]
    #[non_exhaustive]
    Placement {
        /// The operator's name.
        operator: String,
        /// The input at fault.
        argument: String,
        /// Its placement.
        placement: crate::Placement,
    },
}

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// The number of elements in `shape`. Zeros aside, it must fit an `i64`, as a tensor size does.
pub(crate) fn element_count(shape: &[u64]) -> Result<u64> {
    let nonzero = shape
        .iter()
        .try_fold(1u64, |count, &size| count.checked_mul(size.max(1)));
    require!(
        nonzero.is_some_and(|count| i64::try_from(count).is_ok()),
        "the element count of shape {shape:?} overflows 64 bits"
    );
    Ok(shape.iter().product())
}
