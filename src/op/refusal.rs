//! The error of a check, on its way to becoming an [`OpError`].

use ascend_ops_spec::builtins::{Cause, Violation};
use ascend_ops_spec::model::Platform;

use super::{OpError, OpErrorKind};
use crate::{DType, Error, Shape};

/// An error that does not know its operator yet. It is one word wide, to keep checks cheap.
#[derive(Debug)]
pub struct Refusal(Box<Error>);

/// The result of a check.
pub type Checked<T> = Result<T, Refusal>;

impl Refusal {
    #[cold]
    pub(super) fn rule(message: String) -> Self {
        OpErrorKind::Rule {
            message,
            status: None,
        }
        .into()
    }

    pub(super) fn needs_values(&self) -> bool {
        matches!(&*self.0, Error::Op(error) if matches!(error.kind, OpErrorKind::NeedsValues))
    }

    /// For a call whose dtypes the chip takes: a complex one that the operator refuses is valid, but
    /// not emulated.
    #[cold]
    pub(super) fn or_unsupported_complex(mut self) -> Self {
        if let Error::Op(error) = &mut *self.0
            && let OpErrorKind::WrongDType {
                argument,
                expected,
                actual,
            } = &error.kind
            && actual.is_complex()
            && !expected.iter().any(|dtype| dtype.is_complex())
        {
            let message =
                format!("`{argument}` is {actual}, and complex arithmetic is not emulated");
            error.kind = OpErrorKind::UnsupportedMode { message };
        }
        self
    }

    #[cold]
    pub(super) fn by_entry(mut self, entry: &'static str, platform: Option<Platform>) -> Self {
        if let Error::Op(error) = &mut *self.0 {
            error.entry_point = platform.map(|platform| (entry, platform.chip));
            error.platform = platform;
        }
        self
    }

    #[cold]
    pub(super) fn named(mut self, op: &'static str) -> Error {
        if let Error::Op(error) = &mut *self.0 {
            error.op = op;
        }
        *self.0
    }
}

impl From<Error> for Refusal {
    #[cold]
    fn from(error: Error) -> Self {
        Self(Box::new(error))
    }
}

impl From<Violation> for Refusal {
    #[cold]
    fn from(violation: Violation) -> Self {
        use OpErrorKind as Kind;
        match *violation.0 {
            Cause::Missing { argument } => Kind::Missing { argument },
            Cause::WrongType {
                argument,
                expected,
                actual,
            } => Kind::WrongType {
                argument,
                expected,
                actual,
            },
            Cause::WrongDType {
                argument,
                expected,
                actual,
            } => Kind::WrongDType {
                argument,
                expected: expected.into_iter().map(DType::from).collect(),
                actual: actual.into(),
            },
            Cause::UnsupportedDType {
                argument,
                operands,
                expected,
                actual,
            } => Kind::UnsupportedDType {
                argument,
                operands: operands.iter().map(String::as_str).collect(),
                expected: expected.into_iter().map(DType::from).collect(),
                actual: actual.into(),
            },
            Cause::WrongShape {
                argument,
                expected,
                actual,
            } => {
                let mut shape = Shape::default();
                shape.fill(&[&actual]);
                Kind::WrongShape {
                    argument,
                    expected,
                    actual: shape,
                }
            }
            Cause::Rule { message, status } => Kind::Rule { message, status },
            Cause::UnsupportedOption { argument, default } => {
                Kind::UnsupportedOption { argument, default }
            }
            Cause::UnsupportedMode { message } => Kind::UnsupportedMode { message },
            Cause::OutOfMemory { bytes } => return crate::tensor::out_of_memory(bytes).into(),
            Cause::Unreadable(error) => match error.downcast().map(|error| *error) {
                Ok(Error::NoData) => Kind::NeedsValues,
                Ok(error) => return error.into(),
                Err(other) => return Self::rule(other.to_string()),
            },
        }
        .into()
    }
}

impl From<OpErrorKind> for Refusal {
    #[cold]
    fn from(kind: OpErrorKind) -> Self {
        Error::from(OpError {
            op: "",
            entry_point: None,
            platform: None,
            kind,
        })
        .into()
    }
}
