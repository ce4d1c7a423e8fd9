//! One thread's calls to the worker: their shared memory, their time limit, and their retries.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::time::{Duration, Instant};
use std::{env, process};

use memmap2::{MmapMut, UncheckedAdvice};

use crate::connection::{Connection, DONE, FAILED, Reply, ResultShapes, UNAVAILABLE, shapes};
use crate::{ADDRESS_VARIABLE, Call, Error, own, sys};

const LIMIT_VARIABLE: &str = "ASCEND_OPS_PYTHON_TIMEOUT";
const DEFAULT_LIMIT_SECONDS: f64 = 300.0;
const MAX_LIMIT_SECONDS: f64 = 1e8;
/// Importing torch can take this long on a busy machine.
const START_UP: Duration = Duration::from_secs(120);

/// Memory beyond this is given back after each call.
const KEPT_BYTES: usize = 256 << 20;
/// The worker sets this byte of the memory when it starts on a call.
const STARTED: usize = 0;
/// A call that the worker has not started is sent again, since another's may have killed it.
const ATTEMPTS: usize = 8;

thread_local! {
    static IDLE: Cell<Option<Client>> = const { Cell::new(None) };
}

/// Runs calls, one at a time.
pub struct Client {
    /// A forked child must not use its parent's.
    process: u32,
    /// Whether a worker may still write to its memory, so that it must serve no other call.
    is_spent: bool,
    limit_seconds: f64,
    file: File,
    memory: MmapMut,
    connection: Option<Connection>,
}

impl Client {
    /// Gives `body` this thread's client, with memory for `call`.
    pub fn with<T>(call: &Call<'_>, body: impl FnOnce(&mut Self) -> T) -> Result<T, Error> {
        // A thread that is ending has none, and keeps none.
        let idle = IDLE.try_with(Cell::take).ok().flatten();
        let idle = idle.filter(|client| client.process == process::id() && !client.is_spent);
        let mut client = idle.map_or_else(Self::new, Ok)?;
        if call.size() > client.memory.len() {
            client.memory = map(&client.file, call.size())?;
        }
        let result = body(&mut client);
        if let Some(surplus @ 1..) = call.size().checked_sub(KEPT_BYTES) {
            let remove = UncheckedAdvice::Remove;
            // SAFETY: nothing borrows the memory now, and no call relies on what an earlier one left.
            _ = unsafe { (client.memory).unchecked_advise_range(remove, KEPT_BYTES, surplus) };
        }
        _ = IDLE.try_with(|idle| idle.set(Some(client)));
        Ok(result)
    }

    fn new() -> Result<Self, Error> {
        let file = sys::anonymous_file()?;
        Ok(Self {
            process: process::id(),
            is_spent: false,
            limit_seconds: limit_seconds()?,
            memory: map(&file, 1)?,
            file,
            connection: None,
        })
    }

    /// Where the slots of the call lie.
    pub fn memory(&mut self) -> &mut [u8] {
        &mut self.memory
    }

    /// Has the worker run `call`, whose arguments are in the memory, and waits for that.
    pub fn run(&mut self, call: &Call<'_>) -> Result<ResultShapes, Error> {
        for _ in 0..ATTEMPTS {
            self.memory[STARTED] = 0;
            let mut connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
            let start = Instant::now();
            // If that fails the worker has hung up, and the reply may say why.
            _ = connection.send(call, self.memory.len(), self.limit_seconds);
            match connection.receive() {
                Reply::Tagged(UNAVAILABLE, why) => return Err(Error::Unavailable(text(&why))),
                Reply::Tagged(tag, bytes) => {
                    self.connection = Some(connection);
                    return match tag {
                        DONE => Ok(shapes(&bytes)),
                        FAILED => Err(failure(call, text(&bytes))),
                        _ => Err(Error::Refused(text(&bytes))),
                    };
                }
                Reply::Closed(_) if self.memory[STARTED] == 0 => {}
                Reply::Closed(traceback) => {
                    let cause = self.cause_of_death(start.elapsed(), &traceback);
                    return Err(failure(call, cause));
                }
                Reply::Interrupted => {
                    // It may hang. The worker of a run is not ours to end, and has its time limit.
                    own::stop();
                    self.is_spent = true;
                    return Err(failure(call, "its reference was interrupted".into()));
                }
                Reply::TimedOut => {
                    // It may yet write the results of this call.
                    self.is_spent = true;
                    return Err(Error::Failed(format!(
                        "the Python worker has not answered for {:.0?}",
                        start.elapsed()
                    )));
                }
            }
        }
        Err(Error::Failed(format!(
            "the Python worker died {ATTEMPTS} times before it came to this call"
        )))
    }

    /// Why the worker died during a call, from how long that took and what it wrote as it did.
    fn cause_of_death(&self, waited: Duration, traceback: &[u8]) -> String {
        let limit = self.limit_seconds;
        let traceback = text(traceback);
        let what = if waited.as_secs_f64() >= limit && !traceback.starts_with("Fatal") {
            format!("ran for over {limit} s and was stopped; {LIMIT_VARIABLE} sets that limit")
        } else if traceback.is_empty() {
            "died with no traceback: it left the process, or was killed, as for lack of memory"
                .into()
        } else {
            "died".into()
        };
        let is_noise = |line: &str| {
            line.is_empty()
                || line.starts_with("Extension modules:")
                || line.starts_with("  File \"<")
        };
        let mut message = format!("its reference {what}");
        for line in traceback.lines().filter(|line| !is_noise(line)) {
            message.push('\n');
            message.push_str(line);
        }
        message
    }

    /// To the worker of the run, or failing that to one of this process.
    fn connect(&self) -> Result<Connection, Error> {
        let to = |name: &str| UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?);
        let shared = env::var(ADDRESS_VARIABLE)
            .ok()
            .and_then(|name| to(&name).ok());
        let socket = match shared.filter(sys::is_own) {
            Some(socket) => socket,
            None => to(&own::address()?)?,
        };
        // The worker applies the limit itself. This is for one that cannot, behind another's call.
        let timeout = Some(Duration::from_secs_f64(2.0 * self.limit_seconds) + START_UP);
        socket.set_read_timeout(timeout)?;
        socket.set_write_timeout(timeout)?;
        // As for a request: the reply tells.
        _ = sys::send_file(&socket, &self.file);
        Ok(Connection::new(socket))
    }
}

/// A message with no traceback is told where the reference is.
fn failure(call: &Call<'_>, message: String) -> Error {
    if message.contains("\n  File \"") {
        return Error::Failed(message);
    }
    Error::Failed(format!("{message}\n  The reference is {}", call.reference))
}

fn limit_seconds() -> Result<f64, Error> {
    let Some(text) = env::var_os(LIMIT_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_LIMIT_SECONDS);
    };
    let seconds = text.to_str().and_then(|text| text.trim().parse().ok());
    let seconds = seconds
        .filter(|&seconds: &f64| seconds > 0.0)
        .ok_or_else(|| {
            Error::Unavailable(format!(
                "{LIMIT_VARIABLE} must be a number of seconds above 0, got `{}`",
                text.display()
            ))
        })?;
    Ok(seconds.min(MAX_LIMIT_SECONDS))
}

/// Grows `file` to hold at least `size` bytes. Only the pages that are touched take memory.
fn map(file: &File, size: usize) -> io::Result<MmapMut> {
    let size = size.max(1 << 20).checked_next_power_of_two();
    file.set_len(size.ok_or(ErrorKind::OutOfMemory)? as u64)?;
    // SAFETY: only the worker shares the file. It never shrinks it, and writes only while the client
    // waits in `run`.
    unsafe { MmapMut::map_mut(file) }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
