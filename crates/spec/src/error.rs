//! Errors that point into a spec.

use std::fmt;
use std::path::PathBuf;

use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{MessageFormatter, UserMessageFormatter};

/// A place in a spec file. Both numbers count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The line.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

impl Location {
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
    pub at: Location,
    pub message: String,
}

pub(crate) type Checked<T> = Result<T, Fault>;

impl Fault {
    /// Says which of a file's several specs has the mistake.
    pub(crate) fn within(self, part: &str) -> Self {
        self.at.fault(format!("{} (in {part})", self.message))
    }

    pub fn in_file(self, file: impl Into<PathBuf>) -> Error {
        Error::Spec {
            file: file.into(),
            line: self.at.line,
            column: self.at.column,
            message: self.message,
        }
    }
}

impl From<serde_saphyr::Error> for Fault {
    fn from(error: serde_saphyr::Error) -> Self {
        let location = error.location();
        let at = Location {
            line: location.map_or(1, |at| at.line().max(1) as usize),
            column: location.map_or(1, |at| at.column().max(1) as usize),
        };
        at.fault(format!("expected valid YAML: {}", yaml_problem(&error)))
    }
}

/// What is wrong with a file, in words for the one who wrote it and without the place.
fn yaml_problem(error: &serde_saphyr::Error) -> String {
    use serde_saphyr::Error as Yaml;
    const TOO_DEEP: &str = "it is nested too deeply";
    match error {
        Yaml::WithSnippet { error, .. } | Yaml::AliasError { error, .. } => yaml_problem(error),
        Yaml::MultipleDocuments { .. } => "a second document starts here; remove its `---`".into(),
        Yaml::UnknownAnchor { .. } => "text that starts with `*` needs quotes".into(),
        Yaml::Budget {
            breach: BudgetBreach::Depth { .. },
            ..
        } => TOO_DEEP.into(),
        Yaml::ExternalMessage { msg, .. } if msg.contains("recursion limit") => TOO_DEEP.into(),
        Yaml::ExternalMessage { msg, .. } if msg.contains("flow") => {
            format!(
                "{msg}; inside `{{ }}` or `[ ]`, put quotes around text that holds a comma or a bracket"
            )
        }
        Yaml::Budget { .. }
        | Yaml::AliasReplayLimitExceeded { .. }
        | Yaml::AliasExpansionLimitExceeded { .. }
        | Yaml::AliasReplayStackDepthExceeded { .. } => {
            "it is too large, or repeats too much through aliases".into()
        }
        _ => UserMessageFormatter.format_message(error).into_owned(),
    }
}

/// Why generation failed.
#[non_exhaustive]
pub enum Error {
    /// A spec is wrong.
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
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// The check against CANN's headers failed, or could not be made.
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spec {
                file,
                line,
                column,
                message,
            } => write!(f, "{}:{line}:{column}: {message}", file.display()),
            Self::Io { path, source } => write!(f, "{}: {source}", path.display()),
            Self::Headers(message) => f.write_str(message),
        }
    }
}

// The message has the cause. As a `source` too, a chain of errors would print it twice.
impl std::error::Error for Error {}

// A build script that returns this error prints its `Debug` form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// "a, b or c".
pub fn either(choices: &[impl fmt::Display]) -> String {
    let names: Vec<_> = choices.iter().map(ToString::to_string).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// "`a`, `b` or `c`".
pub(crate) fn one_of<T: fmt::Display>(choices: impl IntoIterator<Item = T>) -> String {
    let quoted: Vec<_> = choices
        .into_iter()
        .map(|choice| format!("`{choice}`"))
        .collect();
    if quoted.is_empty() {
        return "nothing".into();
    }
    either(&quoted)
}
