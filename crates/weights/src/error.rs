//! Why a check could not run.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ascend_ops_io::input::ReadError;
pub(crate) use ascend_ops_io::input::printable;

/// Why a check could not run. Weights that differ are no error: they make a failed report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A box or a block that makes no sense.
    #[error("{0}")]
    Geometry(String),
    /// Conversions that are malformed, do not fit the reference, or cannot be tracked.
    #[error("{0}")]
    Conversions(String),
    /// A file or folder that cannot be read or written, or whose contents are corrupt.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// Tensors or findings that cannot be checked as they were given.
    #[error("{0}")]
    Input(String),
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn file(path: &Path, problem: impl Display) -> Self {
        Self::File {
            path: path.to_owned(),
            problem: printable(&problem.to_string()),
        }
    }

    pub(crate) fn unreadable(error: ReadError) -> Self {
        Self::file(&error.path, error.problem)
    }
}

/// Returns an error message, for a caller to place in its file or rule, unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use require;
