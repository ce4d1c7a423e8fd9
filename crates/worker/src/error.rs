//! Why the worker gave no results.

/// Why the worker gave no results. Each has a whole message.
#[derive(Debug)]
pub enum Error {
    /// No worker could be started or reached.
    Unavailable(String),
    /// The reference raised, hung, died, or returned something else than the outputs.
    Failed(String),
    /// A dry run found that the arguments do not fit each other.
    Refused(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(format!("the Python worker cannot be used: {error}"))
    }
}
