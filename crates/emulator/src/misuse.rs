//! The rules that the emulator enforces, and the record of a broken one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A call that broke a rule of CANN.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Misuse {
    /// The C function.
    pub call: &'static str,
    /// The rule that it broke.
    pub rule: Rule,
    /// What exactly was wrong.
    pub detail: String,
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { call, rule, detail } = self;
        write!(f, "{call}: {detail} (rule: {rule}) [{}]", rule.name())
    }
}

/// What it means to break a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Only a manual forbids it, and working programs do it. The call goes ahead.
    Warning,
    /// Hardware would refuse the call, or corrupt data silently. The call fails.
    Error,
}

macro_rules! rules {
    ($($rule:ident = $severity:ident $name:literal: $text:literal,)*) => {
        /// A rule for using CANN. It displays as a sentence, and parses from its [name](Self::name).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Rule {
            $(
                #[doc = concat!("`", $name, "`: ", $text, ".")]
                #[serde(rename = $name)]
                $rule,
            )*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// The name in messages and for `--allow`, such as `host-race`. It never changes.
            pub fn name(self) -> &'static str {
                match self { $(Self::$rule => $name,)* }
            }

            /// What it means to break it.
            pub fn severity(self) -> Severity {
                match self { $(Self::$rule => Severity::$severity,)* }
            }
        }

        impl fmt::Display for Rule {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$rule => $text,)* })
            }
        }
    };
}

rules! {
    NotInitialized = Warning "not-initialized": "ACL is used between aclInit and aclFinalize",
    NoContext = Error "no-context": "the calling thread has a live current context",
    WrongContext = Error "wrong-context": "a stream is used and destroyed under the context that made it",
    DeadHandle = Error "dead-handle": "a handle is not used once it is destroyed",
    BadArgument = Error "bad-argument": "a runtime call gets the pointers, sizes and options that it documents",
    BadFree = Error "bad-free": "memory is freed once, by its first address, with the call that matches its allocation",
    FreeInUse = Error "free-in-use": "memory is not freed while queued work uses it",
    HostRace = Error "host-race": "a synchronous copy or fill does not touch memory that queued work uses",
    StreamRace = Error "stream-race": "streams that share memory are ordered by an event",
    PinnedChanged = Error "pinned-changed": "a pinned source stays unchanged until its copy has run",
    WrongMemory = Error "wrong-memory": "device memory is live and belongs to the device that uses it",
    Alignment = Warning "alignment": "tensor storage is 32-byte aligned, and a piece of an allocation 64-byte aligned and padded",
    OutOfBounds = Error "out-of-bounds": "an access stays inside its storage and its allocation",
    BadLayout = Error "bad-layout": "sizes and offsets are not negative, and a 4-bit offset is even",
    DescriptorLifetime = Error "descriptor-lifetime": "a descriptor lives until phase two returns, and the elements of a list until the list destroys them",
    DescriptorRewritten = Error "descriptor-rewritten": "a descriptor that an operator has rewritten is not used again",
    ExecutorReuse = Error "executor-reuse": "an executor is consumed once, by its own operator",
    ExecutorLeak = Error "executor-leak": "an executor is launched or destroyed before its thread ends",
    Workspace = Error "workspace": "a workspace has the size that phase one asked for, and shares no memory with the arguments",
    OutputOverlap = Error "output-overlap": "the outputs of a call share no memory",
    AddressSetter = Error "address-setter": "a new address goes to a repeatable executor, with the index and the descriptor of phase one",
    EventUse = Error "event-use": "an event is made with the flags that its use needs, is complete before it is timed, and, like a value, is set if a stream waits for it",
    Capture = Error "capture": "a capture waits for nothing outside it, and the thread and the stream that began it end it, once its other streams have rejoined",
    KernelInput = Error "kernel-input": "indices and counts in device memory are in range",
    ChipDtype = Error "chip-dtype": "a core operator gets only the dtypes that its function takes on this chip",
    StridedOutput = Error "strided-output": "an entry point that writes densely gets a contiguous output",
    UnreliableInput = Warning "unreliable-input": "an operator gets only input that all of its kernels on this chip handle",
    StorageLength = Warning "storage-length": "a storage's length counts the view's offset, and stays inside the allocation",
    CopyKind = Warning "copy-kind": "an asynchronous copy goes the way that its kind says",
    PageableFill = Warning "pageable-fill": "host memory that ACL fills comes from aclrtMallocHost",
    RankMismatch = Error "rank-mismatch": "the ranks of a communicator make matching calls, in the same order",
    Deadlock = Error "deadlock": "ranks do not wait for each other in a circle",
    TaskGroup = Error "task-group": "a task group holds only operators of one capturing stream, and one stream at a time updates it",
}

impl Rule {
    pub(crate) fn names() -> String {
        let names: Vec<_> = Self::ALL.iter().map(|rule| rule.name()).collect();
        names.join(", ")
    }
}
