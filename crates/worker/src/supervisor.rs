//! Starts the worker when a client first connects, and again after it has died.

use std::env;
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use crate::{connection, host, sys};

/// The environment variable in which the processes of a run find [`Supervisor::address`].
pub const ADDRESS_VARIABLE: &str = "ASCEND_OPS_WORKER";
const PYTHON_VARIABLE: &str = "ASCEND_OPS_PYTHON";

/// The source goes through the environment, so that no file is needed and `ps` stays readable.
const START: &str =
    "import os; exec(compile(os.environ.pop('ASCEND_OPS_SERVER'), '<ascend-ops worker>', 'exec'))";
const SOURCES: [(&str, &str); 3] = [
    (
        "ASCEND_OPS_NEIGHBOURS",
        include_str!("../python/neighbours.py"),
    ),
    ("ASCEND_OPS_SERVER", include_str!("../python/server.py")),
    (
        "ASCEND_OPS_REFERENCES",
        include_str!("../python/references.py"),
    ),
];
/// The worker prints this once it has torch, and otherwise why it has not.
const READY: u8 = 0;

/// The owner of a worker. Dropping it ends the worker, and so does the end of this process.
pub struct Supervisor {
    address: String,
    stop: UnixStream,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Supervisor {
    /// Listens under a fresh name. If `program` is a Python, that is the first to be tried.
    pub fn start(program: Option<&OsStr>) -> io::Result<Self> {
        let address = format!("ascend-ops-{:016x}", RandomState::new().hash_one(()));
        let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&address)?)?;
        let (stop, stopped) = UnixStream::pair()?;
        let pythons = pythons(program);
        let thread = std::thread::Builder::new()
            .name("ascend-ops-python".into())
            .spawn(move || supervise(&listener, &stopped, &pythons))?;
        Ok(Self {
            address,
            stop,
            thread: Some(thread),
        })
    }

    /// The name of its abstract socket.
    pub fn address(&self) -> &str {
        &self.address
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        if self.stop.shutdown(Shutdown::Both).is_ok() {
            _ = self.thread.take().map(JoinHandle::join);
        }
    }
}

/// The interpreters to try, in order. The command of the wheel runs in one itself.
fn pythons(program: Option<&OsStr>) -> Vec<OsString> {
    if let Some(chosen) = env::var_os(PYTHON_VARIABLE).filter(|name| !name.is_empty()) {
        return vec![chosen];
    }
    let is_python = |program: &OsString| {
        let name = Path::new(program).file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(b"python")
    };
    let known = [program.map(OsString::from), env::args_os().next()];
    let mut pythons = Vec::from_iter(host::python());
    pythons.extend(known.into_iter().flatten().filter(is_python));
    pythons.push("python3".into());
    pythons.dedup();
    pythons
}

fn supervise(listener: &UnixListener, stop: &UnixStream, pythons: &[OsString]) -> io::Result<()> {
    'waiting: while sys::wait_for(listener.as_fd(), stop.as_fd())? {
        let mut reasons = Vec::new();
        for python in pythons {
            match serve(python, listener, stop) {
                Ok(()) => continue 'waiting,
                Err(reason) => reasons.push(format!("{}: {reason}", python.display())),
            }
        }
        let message = format!(
            "it is computed by PyTorch, but no Python with torch was found ({}); install torch, or \
             name a Python that has it in {PYTHON_VARIABLE}",
            reasons.join("; ")
        );
        connection::turn_away(listener.accept()?.0, &message);
    }
    Ok(())
}

/// Runs a worker until it dies or is to stop. It is an error if it ends before it is ready.
fn serve(python: &OsStr, listener: &UnixListener, stop: &UnixStream) -> io::Result<()> {
    let mut worker = spawn(python, listener)?;
    let guard = spawn_guard(&worker);
    let output = read_output(&mut worker, stop);
    // That includes whatever a reference has started.
    sys::kill_group(&worker);
    let status = worker.wait();
    _ = guard.and_then(|mut guard| guard.wait());
    match output? {
        Some(output) if output.is_empty() => {
            Err(io::Error::other(format!("it ended with {}", status?)))
        }
        Some(output) if !output.contains(&READY) => {
            Err(io::Error::other(String::from_utf8_lossy(&output).trim()))
        }
        _ => Ok(()),
    }
}

/// All that the worker prints until it ends, or `None` if it is to stop first.
fn read_output(worker: &mut Child, stop: &UnixStream) -> io::Result<Option<Vec<u8>>> {
    let pipe = worker.stdout.as_mut().expect("it was started with one");
    let mut output = Vec::new();
    let mut buffer = [0; 1024];
    while sys::wait_for(pipe.as_fd(), stop.as_fd())? {
        match pipe.read(&mut buffer)? {
            0 => return Ok(Some(output)),
            count => output.extend(&buffer[..count]),
        }
    }
    Ok(None)
}

/// Ends the worker's process group if this process is killed, which closes the guard's input. The
/// kernel would end only the worker, and not what a reference has started.
fn spawn_guard(worker: &Child) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", "read -r _; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(worker.id().cast_signed())
        .spawn()
}

/// It must not use `pre_exec`, and so `fork`: an emulator holds a fork back until its kernels end,
/// and one of those is waiting for this.
fn spawn(python: &OsStr, listener: &UnixListener) -> io::Result<Child> {
    let mut command = Command::new(python);
    command
        .args(["-c", START, &std::process::id().to_string()])
        .envs(SOURCES)
        .env_remove(ADDRESS_VARIABLE)
        .env("TORCH_DEVICE_BACKEND_AUTOLOAD", "0")
        .stdin(OwnedFd::from(listener.try_clone()?))
        .stdout(Stdio::piped())
        // What is typed at a terminal is for the clients.
        .process_group(0);
    if env::var_os("OMP_WAIT_POLICY").is_none() {
        // Otherwise its threads spin after each call, on the cores that the client needs next.
        command.env("OMP_WAIT_POLICY", "passive");
    }
    command.spawn()
}
