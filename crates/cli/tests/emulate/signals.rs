//! Signals that are sent to `emulate` alone.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};

use crate::emulate;

/// Signals a run once its script is ready. Gives its status, and what the script printed after that.
fn signalled(signal: i32) -> (Option<i32>, String) {
    let script = "trap 'exit 5' HUP INT QUIT TERM; echo ready; \
        for each in $(seq 400); do sleep 0.05; done; echo survived";
    let mut command = emulate(&["--", "sh", "-c", script]);
    // SAFETY: `signal` is safe between fork and exec. A background job starts with some ignored.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut run = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(run.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    // SAFETY: the process is our own child, and has not been waited for.
    unsafe { libc::kill(run.id() as i32, signal) };
    let mut rest = String::new();
    output.read_to_string(&mut rest).unwrap();
    (run.wait().unwrap().code(), rest)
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
