//! The rules that the emulator enforces, and the record of a broken one.

use std::fmt;

/// A call that broke a rule of CANN. Hardware would have refused it, or corrupted data silently.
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
        write!(f, "{}: {} (rule: {})", self.call, self.detail, self.rule)
    }
}

macro_rules! rules {
    ($($name:ident = $text:literal,)*) => {
        /// A rule for using CANN. It displays as a sentence.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("The rule: ", $text, ".")] $name,)*
        }

        impl fmt::Display for Rule {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$name => $text,)* })
            }
        }
    };
}

rules! {
    NotInitialized = "ACL is used between aclInit and aclFinalize",
    NoContext = "the calling thread has a live current context",
    WrongContext = "a stream is used and destroyed under the context that made it",
    DeadHandle = "a handle is not used once it is destroyed",
    BadArgument = "a runtime call gets the pointers, sizes and options that it documents",
    BadFree = "memory is freed once, by its first address, with the call that matches its allocation",
    FreeInUse = "memory is not freed while queued work uses it",
    HostRace = "a synchronous copy or fill does not touch memory that queued work uses",
    StreamRace = "streams that share memory are ordered by an event",
    PinnedChanged = "a pinned source stays unchanged until its copy has run",
    WrongMemory = "device memory is live and belongs to the device that uses it",
    Alignment = "tensor storage is 32-byte aligned, and a piece of an allocation 64-byte aligned and padded",
    OutOfBounds = "an access stays inside its storage, and the storage inside its allocation",
    BadLayout = "sizes, strides and offsets are not negative, and a 4-bit offset is even",
    DescriptorLifetime = "a descriptor lives until phase two returns, and a list alone destroys its elements",
    DescriptorRewritten = "a descriptor that an operator has rewritten is not used again",
    ExecutorReuse = "an executor is consumed once, by its own operator",
    ExecutorLeak = "an executor is launched or destroyed before its thread ends",
    Workspace = "a workspace has the size that phase one asked for, and shares no memory with the arguments",
    OutputOverlap = "the outputs of a call share no memory",
    AddressSetter = "a new address goes to a repeatable executor, with the index and the descriptor of phase one",
    EventUse = "an event is made with the flags that its use needs, and is complete before it is timed",
    Capture = "nothing synchronises while a stream captures a graph, and the thread that begins a capture ends it",
    KernelInput = "indices and counts in device memory are in range",
}
