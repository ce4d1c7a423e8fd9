//! What a Python that this library runs in can tell it.

use std::ffi::OsString;
use std::sync::OnceLock;

static HOST: OnceLock<Host> = OnceLock::new();

/// The Python of this process.
pub struct Host {
    /// Its interpreter. The name of the process does not tell, since a program can change that.
    pub python: Option<OsString>,
    /// Asked when a signal comes during a call: whether to give the call up.
    pub is_interrupted: fn() -> bool,
}

impl Host {
    /// Only the first counts.
    pub fn install(self) {
        _ = HOST.set(self);
    }
}

pub(crate) fn python() -> Option<OsString> {
    HOST.get()?.python.clone()
}

pub(crate) fn is_interrupted() -> bool {
    HOST.get().is_some_and(|host| (host.is_interrupted)())
}
