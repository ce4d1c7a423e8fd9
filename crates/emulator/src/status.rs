//! Status codes, and the ways in which a call can be refused.

use std::fmt;

use crate::misuse::Rule;

pub(crate) const INVALID_PARAM: i32 = 100_000;
pub(crate) const UNINITIALIZED: i32 = 100_001;
pub(crate) const REPEAT_INITIALIZE: i32 = 100_002;
pub(crate) const REPEAT_FINALIZE: i32 = 100_037;
pub(crate) const RT_PARAM_INVALID: i32 = 107_000;
pub(crate) const INVALID_DEVICE: i32 = 107_001;
pub(crate) const CONTEXT_NULL: i32 = 107_002;
pub(crate) const STREAM_CONTEXT: i32 = 107_003;
pub(crate) const GRAPH_CONTEXT: i32 = 107_004;
pub(crate) const NO_TIMESTAMP: i32 = 107_006;
pub(crate) const INVALID_HANDLE: i32 = 107_017;
pub(crate) const TASK_TIMEOUT: i32 = 107_020;
pub(crate) const CAPTURE_DEPENDENCY: i32 = 107_024;
pub(crate) const STREAM_UNJOINED: i32 = 107_025;
pub(crate) const GRAPH_CAPTURED: i32 = 107_026;
pub(crate) const STREAM_CAPTURED: i32 = 107_027;
pub(crate) const EVENT_CAPTURED: i32 = 107_028;
pub(crate) const STREAM_NOT_CAPTURED: i32 = 107_029;
pub(crate) const CAPTURE_MODE: i32 = 107_030;
pub(crate) const CAPTURE_IMPLICIT: i32 = 107_031;
pub(crate) const CAPTURE_CONFLICT: i32 = 107_032;
pub(crate) const TASK_GROUP_STATUS: i32 = 107_033;
pub(crate) const TASK_GROUP_INTERRUPTED: i32 = 107_034;
pub(crate) const CAPTURE_UNMATCHED: i32 = 107_036;
pub(crate) const CAPTURE_WRONG_THREAD: i32 = 107_038;
pub(crate) const ACLNN_NULLPTR: i32 = 161_001;
pub(crate) const ACLNN_INVALID: i32 = 161_002;
pub(crate) const API_NOT_SUPPORTED: i32 = 200_001;
pub(crate) const FEATURE_NOT_SUPPORTED: i32 = 207_000;
pub(crate) const OUT_OF_MEMORY: i32 = 207_001;
pub(crate) const FREE_FAILED: i32 = 207_002;
pub(crate) const NO_EVENT_LEFT: i32 = 207_007;
pub(crate) const NO_STREAM_LEFT: i32 = 207_008;
pub(crate) const ACLNN_RUNTIME: i32 = 361_001;
pub(crate) const INTERNAL: i32 = 500_000;
pub(crate) const RT_INTERNAL: i32 = 507_000;
pub(crate) const CONTEXT_RELEASE: i32 = 507_007;
pub(crate) const TASK_NOT_SUPPORTED: i32 = 507_009;
pub(crate) const COPY_FAULT: i32 = 507_013;
pub(crate) const KERNEL_FAULT: i32 = 507_035;
pub(crate) const STREAM_TIMEOUT: i32 = 507_046;
pub(crate) const EVENT_TIMEOUT: i32 = 507_047;
pub(crate) const REMOTE_ERROR: i32 = 507_057;
pub(crate) const CAPTURE_INVALIDATED: i32 = 507_903;
pub(crate) const ACLNN_INNER: i32 = 561_000;
pub(crate) const ACLNN_INNER_NULLPTR: i32 = 561_103;

pub(crate) type Outcome<T = ()> = Result<T, Refusal>;

/// Why a call failed. The message becomes the text of `aclGetRecentErrMsg`.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub status: i32,
    pub blame: Blame,
    pub message: Box<str>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Blame {
    /// An error that a correct program may meet and handle.
    Nobody,
    Caller(Rule),
    /// Hardware would have done it.
    Emulator,
    /// Python that was to compute the call.
    Reference,
}

impl Refusal {
    #[cold]
    pub fn new(status: i32, message: impl Into<Box<str>>) -> Self {
        Self {
            status,
            blame: Blame::Nobody,
            message: message.into(),
        }
    }

    /// A status that answers a question, for which CANN leaves no error text.
    pub fn answer(status: i32) -> Self {
        Self::new(status, "")
    }

    #[cold]
    pub fn misuse(rule: Rule, status: i32, message: impl Into<Box<str>>) -> Self {
        Self {
            blame: Blame::Caller(rule),
            ..Self::new(status, message)
        }
    }

    #[cold]
    pub fn not_emulated(what: impl fmt::Display) -> Self {
        let message = format!("{what} is not emulated");
        Self {
            blame: Blame::Emulator,
            ..Self::new(API_NOT_SUPPORTED, message)
        }
    }

    #[cold]
    pub fn panicked() -> Self {
        Self::new(INTERNAL, "the emulator panicked")
    }

    /// An operator argument that hardware rejects too.
    #[cold]
    pub fn invalid(message: impl Into<Box<str>>) -> Self {
        Self::new(ACLNN_INVALID, message)
    }

    pub fn with_status(self, status: i32) -> Self {
        Self { status, ..self }
    }

    /// Names the argument that the message is about.
    #[cold]
    pub fn about(self, argument: &str) -> Self {
        Self {
            message: format!("{argument}: {}", self.message).into(),
            ..self
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.blame {
            Blame::Caller(rule) => write!(f, "{} [{}]", self.message, rule.name()),
            Blame::Nobody | Blame::Emulator | Blame::Reference => f.write_str(&self.message),
        }
    }
}
