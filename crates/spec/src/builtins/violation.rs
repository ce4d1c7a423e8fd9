//! Why a call breaks a spec.

use std::error::Error;

use super::{Operand, Val};
use crate::model::DType;

/// Part of the message about a tensor whose rank is wrong.
pub const OF_RANK: &str = "of rank";

pub type Evaluated<T> = Result<T, Violation>;

/// Boxed, so that a check that passes returns in registers.
#[derive(Debug)]
pub struct Violation(pub Box<Cause>);

/// The library words each of these as an `OpErrorKind`.
#[derive(Debug)]
pub enum Cause {
    Missing {
        argument: &'static str,
    },
    WrongType {
        argument: &'static str,
        expected: String,
        actual: String,
    },
    WrongDType {
        argument: &'static str,
        expected: Vec<DType>,
        actual: DType,
    },
    UnsupportedDType {
        argument: &'static str,
        operands: &'static [String],
        expected: Vec<DType>,
        actual: DType,
    },
    WrongShape {
        argument: &'static str,
        expected: String,
        actual: Vec<i64>,
    },
    Rule {
        message: String,
        status: Option<i32>,
    },
    UnsupportedOption {
        argument: &'static str,
        default: String,
    },
    UnsupportedMode {
        message: String,
    },
    OutOfMemory {
        bytes: usize,
    },
    /// An [`Operand`]'s elements could not be read.
    Unreadable(Box<dyn Error + Send + Sync>),
}

impl From<Cause> for Violation {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new(cause))
    }
}

impl Violation {
    #[cold]
    pub fn rule(message: String) -> Self {
        Cause::Rule {
            message,
            status: None,
        }
        .into()
    }

    #[cold]
    pub(crate) fn out_of_memory(bytes: usize) -> Self {
        Cause::OutOfMemory { bytes }.into()
    }
}

/// A `require` whose message has no values.
#[inline]
pub fn require(holds: bool, message: &str) -> Evaluated<()> {
    if holds {
        Ok(())
    } else {
        Err(broken_rule(message))
    }
}

#[cold]
fn broken_rule(message: &str) -> Violation {
    Violation::rule(message.into())
}

#[cold]
pub fn wrong_type<T: Operand>(
    value: Val<'_, T>,
    argument: &'static str,
    expected: &str,
) -> Violation {
    match value {
        Val::None => Cause::Missing { argument }.into(),
        _ => Cause::WrongType {
            argument,
            expected: expected.into(),
            actual: value.to_string(),
        }
        .into(),
    }
}

#[inline]
pub fn given<T>(value: Option<T>, argument: &'static str) -> Evaluated<T> {
    value.ok_or_else(|| Cause::Missing { argument }.into())
}
