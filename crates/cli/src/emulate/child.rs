//! Runs the command, and outlives the signals that are meant for it.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use libc::{SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, sighandler_t};

/// The command's process, or before it starts, minus a signal that is owed to it.
static CHILD: AtomicI32 = AtomicI32::new(0);

extern "C" fn ignore(_: c_int) {}

extern "C" fn forward(signal: c_int) {
    if let Err(child @ 1..) = CHILD.compare_exchange(0, -signal, Ordering::SeqCst, Ordering::SeqCst)
    {
        // SAFETY: `kill` may be called from a handler.
        unsafe { libc::kill(child, signal) };
    }
}

/// Installs a handler, and gives the one before.
fn handle(signal: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: each handler is one of the two above, `SIG_IGN`, or one that was installed before.
    unsafe { libc::signal(signal, handler) }
}

/// The command's status as a shell gives it.
pub(super) fn run(command: &mut Command) -> io::Result<u8> {
    // Handlers, unlike ignored signals, are not inherited by the command.
    let [quiet, passed_on] = [ignore, forward].map(|handler| handler as *const () as sighandler_t);
    // A terminal sends the first two to the command as well.
    let before = [
        (SIGINT, quiet),
        (SIGQUIT, quiet),
        (SIGTERM, passed_on),
        (SIGHUP, passed_on),
    ]
    .map(|(signal, handler)| {
        let before = handle(signal, handler);
        if before == SIG_IGN {
            handle(signal, SIG_IGN);
        }
        (signal, before)
    });
    let status = command.spawn().and_then(|mut child| {
        if let early @ ..0 = CHILD.swap(child.id() as i32, Ordering::SeqCst) {
            forward(-early);
        }
        child.wait()
    });
    CHILD.store(0, Ordering::SeqCst);
    for (signal, handler) in before {
        handle(signal, handler);
    }
    let status = status?;
    Ok(status
        .code()
        .or(status.signal().map(|signal| 128 + signal))
        .unwrap_or(1) as u8)
}
