//! What can go wrong between torch and the library.

use std::any::Any;
use std::ffi::NulError;

use ascend_ops::DType;
use pyo3::exceptions::{PyIndexError, PyOverflowError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::{PyErr, Python};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Library(Box<ascend_ops::Error>),

    #[error("`{argument}`: {source}")]
    Argument {
        argument: &'static str,
        source: Box<Error>,
    },

    #[error("{0} is not a supported dtype")]
    UnknownDType(String),

    #[error("torch has no tensors of {0}")]
    NoTorchDType(DType),

    #[error("it is on {actual}, but the call is on {expected}")]
    WrongDevice { expected: String, actual: String },

    #[error("it runs on the CPU and on NPUs, not on {0}")]
    UnsupportedDevice(String),

    #[error(
        "{shape:?} in FRACTAL_NZ needs the tiles {needed:?}, but its storage has {stored:?}; \
         reshape before the cast, and cast a dtype of 4 bytes with itself as `customize_dtype`"
    )]
    OtherTiles {
        shape: Vec<usize>,
        needed: Vec<i64>,
        stored: Vec<i64>,
    },

    #[error("torch could not {action}: {cause}")]
    Torch { action: &'static str, cause: String },

    #[error("{0} is not loaded")]
    NotLoaded(&'static str),

    #[error("{library} has no `{symbol}`")]
    MissingSymbol {
        library: &'static str,
        symbol: &'static str,
    },

    /// The C++ bridge holds the exception, to throw it again.
    #[error("torch_npu threw an exception")]
    Thrown,

    #[error("an extension module can hold at most {0} operators")]
    TooManyOperators(usize),

    #[error(transparent)]
    Name(#[from] NulError),

    #[error("the kernel panicked: {0}")]
    Panic(String),
}

impl Error {
    #[cold]
    pub(crate) fn in_argument(self, argument: &'static str) -> Self {
        Self::Argument {
            argument,
            source: Box::new(self),
        }
    }

    /// For the library, from an allocator or a queue of ours.
    #[cold]
    pub(crate) fn into_library(self) -> ascend_ops::Error {
        ascend_ops::Error::Allocator(Box::new(self))
    }

    pub(crate) fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<&str>().copied();
        let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        Self::Panic(text.unwrap_or("no message").to_owned())
    }

    /// The message, which names the operator once.
    pub(crate) fn message(&self, operator: &str) -> String {
        match self {
            Self::Library(error) if matches!(**error, ascend_ops::Error::Op(_)) => self.to_string(),
            _ => format!("{operator}: {self}"),
        }
    }

    /// The exception that a kernel would raise for it.
    pub(crate) fn raised_by(&self, operator: &str) -> PyErr {
        PyRuntimeError::new_err(self.message(operator))
    }
}

impl From<ascend_ops::Error> for Error {
    #[cold]
    fn from(error: ascend_ops::Error) -> Self {
        match error {
            ascend_ops::Error::Allocator(inner) if inner.is::<Self>() => {
                *inner.downcast().expect("its type was checked")
            }
            error => Self::Library(Box::new(error)),
        }
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        PyRuntimeError::new_err(error.to_string())
    }
}

/// Whether a failed conversion is the value's fault. Conversions run Python code, so they can also
/// end in a `KeyboardInterrupt`, or whatever else a signal's handler raises, which must pass on.
pub fn is_bad_value(py: Python<'_>, error: &PyErr) -> bool {
    error.is_instance_of::<PyTypeError>(py)
        || error.is_instance_of::<PyValueError>(py)
        || error.is_instance_of::<PyOverflowError>(py)
        || error.is_instance_of::<PyIndexError>(py)
}
