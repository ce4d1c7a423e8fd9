//! Signals that are sent to `emulate` alone.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::ptr::{null, null_mut};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};

use crate::emulate;

const SCRIPT: &str = "trap 'exit 5' HUP INT QUIT TERM; echo ready; \
    for each in $(seq 400); do sleep 0.05; done; echo survived";

/// Calls `stop` with a run's process once its script is ready. Gives the run's status, and what the
/// script printed after that.
fn stopped(mut command: Command, stop: impl FnOnce(i32)) -> (Option<i32>, String) {
    // SAFETY: `signal` is safe between fork and exec. A background job starts with these ignored.
    unsafe {
        command.pre_exec(|| {
            for signal in [SIGHUP, SIGINT, SIGQUIT] {
                libc::signal(signal, libc::SIG_DFL);
            }
            Ok(())
        })
    };
    let mut run = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(run.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    stop(run.id() as i32);
    let mut rest = String::new();
    output.read_to_string(&mut rest).unwrap();
    (run.wait().unwrap().code(), rest)
}

fn signalled(signal: i32) -> (Option<i32>, String) {
    stopped(emulate(&["--", "sh", "-c", SCRIPT]), |run| {
        // SAFETY: the process is our own child, and has not been waited for.
        unsafe { libc::kill(run, signal) };
    })
}

/// Gives `command` a terminal of its own, and returns its keyboard.
fn attach_terminal(command: &mut Command) -> File {
    let mut keyboard = -1;
    let mut terminal = -1;
    // SAFETY: the last three may be null, and on success we own both descriptors.
    let [keyboard, terminal] = unsafe {
        let status = libc::openpty(&mut keyboard, &mut terminal, null_mut(), null(), null());
        assert_eq!(status, 0);
        [File::from_raw_fd(keyboard), File::from_raw_fd(terminal)]
    };
    // SAFETY: both are system calls, which are safe between fork and exec.
    unsafe {
        command.stdin(terminal).pre_exec(|| {
            libc::setsid();
            libc::ioctl(libc::STDIN_FILENO, libc::TIOCSCTTY, 0);
            Ok(())
        })
    };
    keyboard
}

#[test]
fn a_typed_interrupt_reaches_the_command_in_any_process_group() {
    for wrapper in ["env", "setsid"] {
        let mut command = emulate(&["--", wrapper, "sh", "-c", SCRIPT]);
        let mut keyboard = attach_terminal(&mut command);
        let ended = stopped(command, |_| keyboard.write_all(b"\x03").unwrap());
        assert_eq!(ended, (Some(5), String::new()), "{wrapper}");
    }
}

#[test]
fn a_request_to_stop_reaches_the_command() {
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        assert_eq!(signalled(signal), (Some(5), String::new()), "{signal}");
    }
}

#[test]
fn the_command_dies_with_a_run_that_is_killed() {
    assert_eq!(signalled(SIGKILL), (None, String::new()));
}
