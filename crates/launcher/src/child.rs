//! Runs the command. A signal that would end this process ends the command first.

use std::ffi::c_void;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, c_int, siginfo_t};

/// The command's process, or before it starts, minus a signal that is owed to it.
static CHILD: AtomicI32 = AtomicI32::new(0);

fn forward(signal: c_int) {
    // Until the command has started, the signal is kept for it.
    let kept = CHILD.compare_exchange(0, -signal, Ordering::SeqCst, Ordering::SeqCst);
    if let Err(child @ 1..) = kept {
        // SAFETY: `kill` may be called from a handler.
        unsafe { libc::kill(child, signal) };
    }
}

extern "C" fn on_signal(signal: c_int, info: &siginfo_t, _context: *mut c_void) {
    // A terminal sends what is typed to our whole group, and the command must not get it twice.
    let typed = matches!(signal, SIGINT | SIGQUIT) && info.si_code == libc::SI_KERNEL;
    if !typed || !command_is_in_our_group() {
        forward(signal);
    }
}

/// Some commands, such as `timeout`, move to a process group of their own.
fn command_is_in_our_group() -> bool {
    let child = CHILD.load(Ordering::SeqCst);
    // SAFETY: both are bare system calls on plain numbers, so a handler may make them.
    child > 0 && unsafe { libc::getpgid(child) == libc::getpgrp() }
}

/// Passes a signal on to the command, until it is dropped.
struct Forwarding {
    signal: c_int,
    before: libc::sigaction,
}

impl Forwarding {
    fn start(signal: c_int) -> Self {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the form that `SA_SIGINFO` asks for.
        unsafe {
            let mut before: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut before);
            // The command inherits an ignored signal, as under `nohup`, but no handler.
            if before.sa_sigaction != libc::SIG_IGN {
                let mut action: libc::sigaction = std::mem::zeroed();
                action.sa_sigaction = on_signal as *const () as libc::sighandler_t;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
            Self { signal, before }
        }
    }
}

impl Drop for Forwarding {
    fn drop(&mut self) {
        // SAFETY: it is the action that was installed before.
        unsafe { libc::sigaction(self.signal, &self.before, std::ptr::null_mut()) };
    }
}

/// Has the kernel kill the command if this process dies of a signal that it cannot pass on.
fn tie_to_this_process(command: &mut Command) {
    let parent = std::process::id();
    let tie = move || {
        // SAFETY: it takes and returns plain numbers.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, SIGKILL as libc::c_ulong) };
        if std::os::unix::process::parent_id() == parent {
            Ok(())
        } else {
            Err(io::ErrorKind::Interrupted.into())
        }
    };
    // SAFETY: `tie` makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(tie) };
}

/// The command's status as a shell gives it.
pub(crate) fn run(command: &mut Command) -> io::Result<u8> {
    tie_to_this_process(command);
    let _forwarding = [SIGINT, SIGQUIT, SIGTERM, SIGHUP].map(Forwarding::start);
    let status = command.spawn().and_then(|mut child| {
        if let early @ ..0 = CHILD.swap(child.id() as i32, Ordering::SeqCst) {
            forward(-early);
        }
        child.wait()
    });
    CHILD.store(0, Ordering::SeqCst);
    let status = status?;
    Ok(status
        .code()
        .or(status.signal().map(|signal| 128 + signal))
        .unwrap_or(1) as u8)
}
