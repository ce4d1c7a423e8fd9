//! What a kernel can refuse.

/// A call that a kernel refused. No output was written, unless memory ran out on the way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A slice does not have the length that the other arguments imply.
    #[error("`{name}` has {actual} elements, expected the product of {expected:?}")]
    Length {
        /// The argument.
        name: &'static str,
        /// The sizes whose product is the right length.
        expected: Vec<usize>,
        /// Its length.
        actual: usize,
    },
    /// A slice does not have the format of the kernel's activations.
    #[error("`{name}` is {actual}, expected {expected}")]
    Format {
        /// The argument.
        name: &'static str,
        /// The activations' format.
        expected: &'static str,
        /// Its format.
        actual: &'static str,
    },
    /// An argument has a value that the kernel cannot use.
    #[error("`{name}` {problem}")]
    Value {
        /// The argument.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// There was no working memory to be had.
    #[error("out of memory: {bytes} bytes were asked for")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size of the request.
        bytes: usize,
    },
}

/// The result of a kernel.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Checks that a slice of length `actual` holds exactly an array of the given shape.
pub(crate) fn check_len(name: &'static str, actual: usize, shape: &[usize]) -> Result {
    let product = shape
        .iter()
        .fold(1_usize, |n, &size| n.saturating_mul(size));
    if product == actual {
        return Ok(());
    }
    Err(Error::Length {
        name,
        expected: shape.to_vec(),
        actual,
    })
}

pub(crate) fn invalid<T>(name: &'static str, problem: impl Into<String>) -> Result<T> {
    Err(Error::Value {
        name,
        problem: problem.into(),
    })
}
