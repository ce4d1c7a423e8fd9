//! The worker of a process that has none from a run of `emulate`.

use std::sync::{Mutex, PoisonError};
use std::{io, mem, process};

use crate::{Supervisor, sys};

/// With the process that has started it.
static OWN: Mutex<Option<(u32, Supervisor)>> = Mutex::new(None);

/// That of a supervisor which lasts until [`stop`].
pub(crate) fn address() -> io::Result<String> {
    let mut own = OWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, supervisor)) = own.as_ref().filter(|own| own.0 == process::id()) {
        return Ok(supervisor.address().into());
    }
    let supervisor = Supervisor::start(None)?;
    let address = supervisor.address().into();
    // A forked child has a copy of its parent's, which is not its to stop.
    mem::forget(own.replace((process::id(), supervisor)));
    sys::at_exit(stop);
    Ok(address)
}

/// Ends the worker, if there is one, and waits for that. The next call gets another.
pub(crate) extern "C" fn stop() {
    // In a forked child, the thread that holds the lock may not exist.
    if let Ok(mut own) = OWN.try_lock() {
        own.take_if(|own| own.0 == process::id());
    }
}
