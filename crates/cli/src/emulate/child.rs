//! Runs the command, and outlives the signals that are meant for it.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use libc::{SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, sighandler_t};

static CHILD: AtomicI32 = AtomicI32::new(0);

extern "C" fn forward(signal: c_int) {
    // SAFETY: `kill` may be called from a handler.
    unsafe { libc::kill(CHILD.load(Ordering::Relaxed), signal) };
}

fn handle(signal: c_int, handler: sighandler_t) -> (c_int, sighandler_t) {
    // SAFETY: each handler is `forward`, `SIG_IGN`, or one that was installed before.
    (signal, unsafe { libc::signal(signal, handler) })
}

/// The command's status as a shell gives it.
pub(super) fn run(command: &mut Command) -> io::Result<u8> {
    let mut child = command.spawn()?;
    CHILD.store(child.id() as i32, Ordering::Relaxed);
    // A terminal sends the first two to the command as well.
    let passed_on = forward as *const () as sighandler_t;
    let before = [
        handle(SIGINT, SIG_IGN),
        handle(SIGQUIT, SIG_IGN),
        handle(SIGTERM, passed_on),
        handle(SIGHUP, passed_on),
    ];
    let status = child.wait();
    for (signal, handler) in before {
        handle(signal, handler);
    }
    let status = status?;
    Ok(status
        .code()
        .or(status.signal().map(|signal| 128 + signal))
        .unwrap_or(1) as u8)
}
