//! Why an operator refused a call.

use std::fmt::{self, Display};

use ascend_ops_spec::builtins::{OF_RANK, either};
use ascend_ops_spec::model::Platform;

use super::Operator;
use super::refusal::Refusal;
use crate::{Chip, DType, Error, Shape, sys};

/// Ends the message for a call that meets no entry point's `when`.
pub(super) const INEXPRESSIBLE: &str = "can express this call";

/// A call that an operator refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct OpError {
    /// The operator's name.
    pub op: &'static str,
    /// The C entry point and the chip, if the broken rule is theirs.
    pub entry_point: Option<(&'static str, Chip)>,
    /// What was wrong.
    pub kind: OpErrorKind,
    /// Where the entry point's rule applies.
    pub(crate) platform: Option<Platform>,
}

/// What was wrong with a call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpErrorKind {
    /// A required argument or output is absent.
    #[error("`{argument}` is required")]
    #[non_exhaustive]
    Missing {
        /// Its name.
        argument: &'static str,
    },

    /// An argument is of another type, or a list of another length.
    #[error("`{argument}` must be {expected}, got {actual}")]
    #[non_exhaustive]
    WrongType {
        /// Its name.
        argument: &'static str,
        /// What it must be.
        expected: String,
        /// What it is.
        actual: String,
    },

    /// A tensor has a dtype that the operator does not take there.
    #[error("`{argument}` must have dtype {}, got {actual}", either(expected))]
    #[non_exhaustive]
    WrongDType {
        /// The tensor's name.
        argument: &'static str,
        /// The dtypes that would do.
        expected: Vec<DType>,
        /// Its dtype.
        actual: DType,
    },

    /// The chip's function does not take this dtype there.
    #[error("{} {}, got {actual}", must_be(argument, operands), either(expected))]
    #[non_exhaustive]
    UnsupportedDType {
        /// The name of the tensor, of the argument that is a dtype, or the spec's for a promoted dtype.
        argument: &'static str,
        /// For a promoted dtype, the arguments that were promoted to it. Otherwise empty.
        operands: Vec<&'static str>,
        /// The dtypes that the chip takes.
        expected: Vec<DType>,
        /// Its dtype.
        actual: DType,
    },

    /// A tensor's shape does not fit the others.
    #[error("`{argument}` must have shape {expected}, got {actual}")]
    #[non_exhaustive]
    WrongShape {
        /// The tensor's name.
        argument: &'static str,
        /// The shape as the spec writes it, with the sizes that are known.
        expected: String,
        /// Its shape.
        actual: Shape,
    },

    /// A tensor is on another device than the call.
    #[error("`{argument}` is on {actual}, but the call is on {expected}")]
    #[non_exhaustive]
    WrongDevice {
        /// The tensor's name.
        argument: &'static str,
        /// The device of the call.
        expected: String,
        /// The tensor's device.
        actual: String,
    },

    /// An output shares memory with itself or with another tensor of the call.
    #[error("`{output}` is written, and overlaps {}", other.map_or("itself".into(), |other| format!("`{other}`")))]
    #[non_exhaustive]
    Overlap {
        /// The output's name.
        output: &'static str,
        /// The other tensor's name.
        other: Option<&'static str>,
    },

    /// An output, or an argument that is changed in place, is [read-only](crate::Tensor::read_only).
    #[error("`{output}` is written, but is read-only")]
    #[non_exhaustive]
    ReadOnly {
        /// Its name.
        output: &'static str,
    },

    /// One of the spec's rules does not hold, or a size cannot be worked out.
    #[error("{message}")]
    #[non_exhaustive]
    Rule {
        /// The spec's message.
        message: String,
        /// What the C function returns for it, if the spec says.
        status: Option<i32>,
    },

    /// An output's size depends on the elements of a tensor that has none.
    #[error("a size depends on the values of a meta tensor; give the size as an argument")]
    NeedsValues,

    /// The vendor's operator has this option, and ours does not.
    #[error("the option `{argument}` is not supported; leave it at {default}")]
    #[non_exhaustive]
    UnsupportedOption {
        /// The option's name.
        argument: &'static str,
        /// The one value that is taken.
        default: String,
    },

    /// The vendor's operator takes such a call, and ours does not.
    #[error("{message}")]
    #[non_exhaustive]
    UnsupportedMode {
        /// The spec's message.
        message: String,
    },

    /// This chip has no such operator.
    #[error("{}", lacking(*chip, chips))]
    #[non_exhaustive]
    UnsupportedChip {
        /// The device's chip.
        chip: Chip,
        /// The chips that have it.
        chips: Vec<Chip>,
    },

    /// The chip has this operator, but not in the installed release of CANN.
    #[error(
        "{platform} does not have this operator; it runs on {}",
        either(platforms)
    )]
    #[non_exhaustive]
    UnsupportedRelease {
        /// The device's chip and release.
        platform: String,
        /// The chips and releases that have it.
        platforms: Vec<String>,
    },

    /// The operator is no part of CANN, and no installed package supplies it.
    #[error(
        "`{symbol}` needs a custom operator package: add one that has it to ASCEND_CUSTOM_OPP_PATH; searched {}",
        searched.join(", ")
    )]
    #[non_exhaustive]
    NeedsCustomPackage {
        /// The function's C name.
        symbol: String,
        /// The libraries that were searched.
        searched: Vec<String>,
    },

    /// The call is composed on this device, and one of the operators that make it up was refused.
    #[error("it is composed here, and a part of it cannot run: {cause}")]
    #[non_exhaustive]
    PartRefused {
        /// The part's error.
        cause: Box<OpError>,
    },

    /// The spec gives nothing that this kind of device could run.
    #[error("its spec names no function for the device `{device}`")]
    #[non_exhaustive]
    NoKernel {
        /// The device of the call.
        device: String,
    },

    /// The call would trust what the host cannot check, and only an `unsafe` form may do that.
    #[error("{reason}, so on an NPU only the `_unchecked` form can do this")]
    #[non_exhaustive]
    NeedsUnsafe {
        /// What cannot be checked.
        reason: &'static str,
    },

    /// The reference is in Python, and no Python with torch could be started.
    #[error("{message}")]
    #[non_exhaustive]
    NoPython {
        /// What was tried, and what to do.
        message: String,
    },

    /// A reference in Python raised, hung, died, or returned something else than the outputs.
    #[error("{message}")]
    #[non_exhaustive]
    ReferenceFailed {
        /// Which of those, with the traceback if there is one.
        message: String,
    },
}

impl OpError {
    /// A fault of a call, or of the spec, that no other kind describes.
    pub(crate) fn rule(op: &Operator, message: impl Into<String>) -> Error {
        Refusal::rule(message.into()).named(op.name)
    }

    /// The status with which an aclnn function refuses such a call.
    pub fn status(&self) -> sys::aclnnStatus {
        match self.kind {
            OpErrorKind::Missing { .. } => sys::ACLNN_ERR_PARAM_NULLPTR,
            OpErrorKind::Rule {
                status: Some(status),
                ..
            } => status,
            _ => sys::ACLNN_ERR_PARAM_INVALID,
        }
    }

    /// Whether the spec declares this as a limit of a chip or a release. A refusal that only a wrong
    /// binding can cause is none: the sizes of a new output follow from the inputs.
    pub(crate) fn is_declared_limit(&self, op: &Operator) -> bool {
        let is_new_output = |name: &str| {
            let refuser = self.entry_point.map(|(name, _)| name);
            let entries = op
                .entries
                .iter()
                .filter(|entry| Some(entry.name) == refuser);
            entries.flat_map(|entry| entry.params).any(|param| {
                let is_new = |output: usize| op.outputs[output].in_place.is_none();
                param.name == name && param.output.is_some_and(is_new)
            })
        };
        match &self.kind {
            OpErrorKind::UnsupportedChip { .. }
            | OpErrorKind::UnsupportedRelease { .. }
            | OpErrorKind::NeedsCustomPackage { .. } => true,
            OpErrorKind::PartRefused { cause } => cause.is_declared_limit(op),
            OpErrorKind::Rule { message, .. } if message.ends_with(INEXPRESSIBLE) => true,
            OpErrorKind::WrongShape {
                argument, expected, ..
            } if is_new_output(argument) => expected.contains(OF_RANK),
            _ => self.entry_point.is_some(),
        }
    }
}

impl Display for OpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.entry_point.zip(self.platform) {
            Some(((entry, _), on)) => write!(f, "{} ({entry} on {on}): {}", self.op, self.kind),
            None => write!(f, "{}: {}", self.op, self.kind),
        }
    }
}

impl From<OpError> for Error {
    fn from(error: OpError) -> Self {
        Self::Op(Box::new(error))
    }
}

fn lacking(chip: Chip, chips: &[Chip]) -> String {
    let others = either(chips);
    match (chip, chips) {
        (_, []) => format!("the {chip} does not have this operator; no chip does"),
        (Chip::Unknown, _) => format!(
            "this chip is of no known family, and the operator runs on the {others}; \
             set ASCEND_OPS_CHIP to the family that it should count as"
        ),
        _ => format!("the {chip} does not have this operator; it runs on the {others}"),
    }
}

/// The start of a refusal of a dtype.
fn must_be(argument: &str, operands: &[&str]) -> String {
    let names = match operands {
        [] => return format!("`{argument}` must have dtype"),
        [only] => format!("`{only}`"),
        [others @ .., last] => format!("`{}` and `{last}`", others.join("`, `")),
    };
    format!("the promoted dtype of {names} must be")
}
