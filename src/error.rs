//! The library's error type.

use std::path::PathBuf;

use crate::op::OpError;
use crate::tensor::out_of_memory;
use crate::{DType, Layout, MAX_RANK, Shape, sys};

/// The result of a call into this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong in this library.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An operator refused its arguments.
    #[error(transparent)]
    Op(Box<OpError>),

    /// A tuned CPU kernel refused to run.
    #[error(transparent)]
    Kernel(ascend_ops_kernels::Error),

    /// A name is not that of a [`DType`].
    #[error("unknown dtype `{name}`; the dtypes are {}", list(DType::ALL))]
    #[non_exhaustive]
    UnknownDType {
        /// The name that was given.
        name: String,
    },

    /// A shape has more than [`MAX_RANK`] dimensions.
    #[error("rank {rank} is above the limit of {MAX_RANK}")]
    #[non_exhaustive]
    RankTooHigh {
        /// The rank that was asked for.
        rank: usize,
    },

    /// A shape or its strides reach further than memory can be addressed.
    #[error("shape {shape:?} overflows: its elements cannot be addressed")]
    #[non_exhaustive]
    Overflow {
        /// The shape that was asked for.
        shape: Vec<usize>,
    },

    /// The data given for a tensor is too long or too short.
    #[error("{dtype}{shape} takes {expected} {unit}, but {actual} were given")]
    #[non_exhaustive]
    LengthMismatch {
        /// The tensor's dtype.
        dtype: DType,
        /// The tensor's shape.
        shape: Box<Shape>,
        /// `"elements"` or `"bytes"`.
        unit: &'static str,
        /// How many the tensor takes.
        expected: usize,
        /// How many were given.
        actual: usize,
    },

    /// A tensor has another dtype than the call needs.
    #[error("expected a tensor of {expected}, got one of {actual}")]
    #[non_exhaustive]
    DTypeMismatch {
        /// The dtype that the call needs.
        expected: DType,
        /// The tensor's dtype.
        actual: DType,
    },

    /// A view reaches past the end of its storage.
    #[error("the view {dtype}{layout} needs {needed} bytes, but its storage has {available}")]
    #[non_exhaustive]
    OutOfBounds {
        /// The view's dtype.
        dtype: DType,
        /// The view's layout.
        layout: Box<Layout>,
        /// The bytes that it reaches.
        needed: usize,
        /// The storage's length in bytes.
        available: usize,
    },

    /// A tensor's shape or strides do not allow what was asked.
    #[error("{operation}: {reason}")]
    #[non_exhaustive]
    InvalidLayout {
        /// The method that was called.
        operation: &'static str,
        /// What does not fit.
        reason: String,
    },

    /// A [read-only](crate::Tensor::read_only) tensor was to be written.
    #[error("{tensor} is read-only; `to` gives a copy that can be written")]
    #[non_exhaustive]
    ReadOnly {
        /// Its dtype, layout and device.
        tensor: String,
    },

    /// The elements of a meta tensor were asked for.
    #[error("a meta tensor has no data")]
    NoData,

    /// A tensor or an event belongs to another device than the call runs on.
    #[error("{what} is on {actual}, not on {expected}")]
    #[non_exhaustive]
    WrongDevice {
        /// What is in the wrong place.
        what: &'static str,
        /// The device of the call.
        expected: String,
        /// Where it is.
        actual: String,
    },

    /// Something that only an NPU has was asked of another device.
    #[error("this needs an NPU, but the device is {device}")]
    #[non_exhaustive]
    NotAnNpu {
        /// The device that was given.
        device: String,
    },

    /// Lent storage is not plain strided memory.
    #[error("storage in format {name} ({format}) cannot be read as strided; convert it to ND")]
    #[non_exhaustive]
    UnsupportedFormat {
        /// The `aclFormat`.
        format: sys::aclFormat,
        /// Its name, such as `FRACTAL_NZ`.
        name: &'static str,
    },

    /// Lent storage starts at an address that cannot be used.
    #[error("storage must start at a non-null multiple of {alignment} bytes, not at {address:#x}")]
    #[non_exhaustive]
    Misaligned {
        /// The address that was given.
        address: usize,
        /// The alignment that is needed.
        alignment: usize,
    },

    /// Memory ran out, even after the caches were emptied.
    #[error("{device} is out of memory: {bytes} bytes were asked for")]
    #[non_exhaustive]
    OutOfMemory {
        /// Whose memory ran out.
        device: String,
        /// The size of the request.
        bytes: usize,
        /// The runtime's own report, for an NPU.
        source: Option<Box<Error>>,
    },

    /// A caller's [`Allocator`](crate::Allocator) failed, or made another tensor than was asked for.
    #[error("the allocator failed: {0}")]
    Allocator(Box<dyn std::error::Error + Send + Sync>),

    /// No CANN could be loaded.
    #[error("CANN was not found; source its set_env.sh. Tried: {}", searched.join("; "))]
    #[non_exhaustive]
    CannNotFound {
        /// Each place that was tried, with what was wrong there.
        searched: Vec<String>,
    },

    /// This CANN lacks a function.
    #[error("this CANN has no `{symbol}`; searched {}", searched.join(", "))]
    #[non_exhaustive]
    MissingSymbol {
        /// The function's C name.
        symbol: String,
        /// The libraries that were searched.
        searched: Vec<String>,
    },

    /// There is no NPU with this index.
    #[error("there is no npu:{index}; the number of visible devices is {count}")]
    #[non_exhaustive]
    NoSuchDevice {
        /// The index that was asked for.
        index: usize,
        /// How many devices are visible.
        count: usize,
    },

    /// An environment variable has a value that means nothing.
    #[error("{name} must be {expected}, got `{value}`")]
    #[non_exhaustive]
    InvalidVariable {
        /// The variable.
        name: &'static str,
        /// Its value.
        value: String,
        /// The values that it can have.
        expected: &'static str,
    },

    /// A C function of CANN failed.
    #[error("{call} failed{}", status_report(call, *code, message))]
    #[non_exhaustive]
    Acl {
        /// The function's C name.
        call: String,
        /// Its status, or `None` for a function that fails by returning null.
        code: Option<i32>,
        /// The vendor's message, which may be empty.
        message: String,
    },

    /// The memory pool was asked for memory on a stream that is capturing a graph.
    #[error(
        "the stream is capturing a graph, whose replay would reuse the pool's memory; \
         give the device an allocator that keeps its memory for the graph"
    )]
    Capturing,

    /// The closure of a [`Graph`](crate::Graph) did something that a replay could not repeat.
    #[error("a graph cannot capture {what}")]
    #[non_exhaustive]
    NotCapturable {
        /// What it did.
        what: String,
    },

    /// A [`Graph`](crate::Graph) was given inputs that do not fit what it has captured.
    #[error("the graph cannot be replayed: {reason}")]
    #[non_exhaustive]
    NotReplayable {
        /// What differs.
        reason: String,
    },

    /// A launch was given something that it cannot pass to CANN.
    #[error("{entry_point}: {reason}")]
    #[non_exhaustive]
    InvalidLaunch {
        /// The aclnn function.
        entry_point: &'static str,
        /// What was wrong.
        reason: String,
    },

    /// A [`Communicator`](crate::Communicator) refused its arguments, and told no other rank.
    #[error("{operation}: {reason}")]
    #[non_exhaustive]
    InvalidCollective {
        /// The method that was called.
        operation: &'static str,
        /// What was wrong.
        reason: String,
    },

    /// A file of tensors cannot be read, or one tensor of it cannot be loaded.
    #[error("cannot read {}: {problem}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong.
        problem: String,
    },

    /// A file or folder has no tensor of this name.
    #[error("{} has no tensor `{}`", path.display(), name.escape_debug())]
    #[non_exhaustive]
    NoSuchTensor {
        /// What was opened.
        path: PathBuf,
        /// The name that was asked for.
        name: String,
    },

    /// A file of tensors cannot be written.
    #[error("cannot write {}: {problem}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        problem: String,
    },

    /// A layout is malformed, or an operator cannot run on tensors that are split that way.
    #[error(transparent)]
    Sharding(Box<crate::sharding::Error>),
}

impl Error {
    #[cold]
    pub(crate) fn collective(operation: &'static str, reason: String) -> Self {
        Self::InvalidCollective { operation, reason }
    }
}

impl From<ascend_ops_kernels::Error> for Error {
    #[cold]
    fn from(error: ascend_ops_kernels::Error) -> Self {
        match error {
            ascend_ops_kernels::Error::OutOfMemory { bytes, .. } => out_of_memory(bytes),
            error => Self::Kernel(error),
        }
    }
}

fn list(dtypes: &[DType]) -> String {
    let names: Vec<_> = dtypes.iter().map(DType::to_string).collect();
    names.join(", ")
}

fn status_report(call: &str, code: Option<i32>, message: &str) -> String {
    let status = match code.map(|code| (code, sys::status_name_for(call, code))) {
        Some((code, Some(name))) => format!(" with {name} ({code})"),
        Some((code, None)) => format!(" with status {code}"),
        None => String::new(),
    };
    let separator = if message.is_empty() { "" } else { ": " };
    format!("{status}{separator}{message}")
}
