//! Errors that point into a spec.

use std::path::PathBuf;

/// A place in a spec file. Both numbers count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct At {
    /// The line.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

impl At {
    pub(crate) fn plus(self, columns: usize) -> Self {
        Self {
            line: self.line,
            column: self.column + columns,
        }
    }

    #[doc(hidden)]
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault {
            at: self,
            message: message.into(),
        }
    }
}

/// A mistake in a spec, before the file's name is attached.
#[derive(Debug)]
#[doc(hidden)]
pub struct Fault {
    pub at: At,
    pub message: String,
}

pub(crate) type Checked<T> = Result<T, Fault>;

impl Fault {
    #[doc(hidden)]
    pub fn in_file(self, file: impl Into<PathBuf>) -> Error {
        Error::Spec {
            file: file.into(),
            line: self.at.line,
            column: self.at.column,
            message: self.message,
        }
    }
}

/// Why generation failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A spec is wrong.
    #[error("{}:{line}:{column}: {message}", file.display())]
    #[non_exhaustive]
    Spec {
        /// The spec's file.
        file: PathBuf,
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
        /// What was expected there.
        message: String,
    },
    /// A file or folder could not be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// The check against CANN's headers failed, or could not be made.
    #[error("{0}")]
    Headers(String),
}

impl Error {
    #[doc(hidden)]
    pub fn io(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |source| Self::Io {
            path: path.into(),
            source,
        }
    }
}

// A build script that returns this error prints its `Debug` form.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// "`a`, `b` or `c`".
pub(crate) fn one_of<T: std::fmt::Display>(choices: impl IntoIterator<Item = T>) -> String {
    let mut quoted: Vec<_> = choices
        .into_iter()
        .map(|choice| format!("`{choice}`"))
        .collect();
    match quoted.pop() {
        None => "nothing".into(),
        Some(last) if quoted.is_empty() => last,
        Some(last) => format!("{} or {last}", quoted.join(", ")),
    }
}
