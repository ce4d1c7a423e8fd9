//! One thread's connection to the worker.
//!
//! A request is JSON after its length. A reply is a tag, a length and that many bytes. Any other
//! text is a traceback, which the worker writes as it dies.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::time::{Duration, Instant};
use std::{env, process, ptr};

use memmap2::{MmapMut, UncheckedAdvice};

use crate::json::{Json, array};
use crate::{ADDRESS_VARIABLE, Call, Error, host, own, sys};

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

const DONE: u8 = 0;
const FAILED: u8 = 1;
const REFUSED: u8 = 2;
const UNAVAILABLE: u8 = 3;

thread_local! {
    static IDLE: Cell<Option<Client>> = const { Cell::new(None) };
}

/// For each tensor of the outputs: the shape that the reference gave it, unless it was left as it is.
pub type Written = Vec<Option<Vec<usize>>>;

/// Runs calls, one at a time.
pub struct Client {
    /// A forked child must not use its parent's.
    process: u32,
    limit_seconds: f64,
    file: File,
    memory: MmapMut,
    connection: Option<Connection>,
}

struct Connection {
    socket: BufReader<UnixStream>,
    /// The addresses of the references that the worker has been sent. Their positions name them.
    known: Vec<usize>,
}

impl Client {
    /// Gives `body` this thread's client, with memory for `call`.
    pub fn with<T>(call: &Call<'_>, body: impl FnOnce(&mut Self) -> T) -> Result<T, Error> {
        // A thread that is ending has none, and keeps none.
        let idle = IDLE.try_with(Cell::take).ok().flatten();
        let idle = idle.filter(|client| client.process == process::id());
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
    pub fn run(&mut self, call: &Call<'_>) -> Result<Written, Error> {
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
                Reply::Closed(last_words) => {
                    return Err(failure(call, self.death(start.elapsed(), &last_words)));
                }
                Reply::Interrupted => {
                    // It may hang. The worker of a run is not ours to end, and has its time limit.
                    own::stop();
                    self.process = 0;
                    return Err(failure(call, "its reference was interrupted".into()));
                }
                Reply::Silence => {
                    // It may yet write the results of this call.
                    self.process = 0;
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

    fn death(&self, waited: Duration, last_words: &[u8]) -> String {
        let (limit, last_words) = (self.limit_seconds, text(last_words));
        let is_late = waited.as_secs_f64() >= limit && !last_words.starts_with("Fatal");
        let what = match (is_late, last_words.is_empty()) {
            (true, _) => {
                format!("ran for over {limit} s and was stopped; {LIMIT_VARIABLE} sets that limit")
            }
            (_, true) => {
                "died with no traceback: it left the process, or was killed, as for lack of memory"
                    .into()
            }
            _ => "died".into(),
        };
        let is_noise = |line: &str| {
            line.is_empty()
                || line.starts_with("Extension modules:")
                || line.starts_with("  File \"<")
        };
        let traceback = last_words.lines().filter(|line| !is_noise(line));
        traceback.fold(format!("its reference {what}"), |all, line| {
            all + "\n" + line
        })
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
        let patience = Some(Duration::from_secs_f64(2.0 * self.limit_seconds) + START_UP);
        socket.set_read_timeout(patience)?;
        socket.set_write_timeout(patience)?;
        // As for a request: the reply tells.
        _ = sys::send_file(&socket, &self.file);
        Ok(Connection {
            socket: BufReader::new(socket),
            known: Vec::new(),
        })
    }
}

enum Reply {
    Tagged(u8, Vec<u8>),
    /// With the worker's last words.
    Closed(Vec<u8>),
    Silence,
    /// By a signal that the host takes as the end of the call.
    Interrupted,
}

impl Connection {
    fn send(&mut self, call: &Call<'_>, size: usize, limit_seconds: f64) -> io::Result<()> {
        let address = ptr::from_ref(call.reference).addr();
        let position = self.known.iter().position(|known| *known == address);
        let reference: &dyn Json = match &position {
            Some(position) => position,
            None => {
                self.known.push(address);
                call.reference
            }
        };
        let mut request = String::with_capacity(1024);
        array(&mut request, &[reference, &size, &limit_seconds, call]);
        send(self.socket.get_ref(), &[], request.as_bytes())
    }

    fn receive(&mut self) -> Reply {
        // The reads below would carry on after any signal.
        while let Err(error) = self.socket.fill_buf() {
            match error.kind() {
                ErrorKind::Interrupted if host::is_interrupted() => return Reply::Interrupted,
                ErrorKind::Interrupted => {}
                ErrorKind::WouldBlock => return Reply::Silence,
                _ => break,
            }
        }
        let mut bytes = Vec::new();
        let mut read = |count: u64, bytes: &mut Vec<u8>| {
            let read = self.socket.by_ref().take(count).read_to_end(bytes);
            read.map(|read| read as u64 == count)
        };
        let outcome = read(5, &mut bytes).and_then(|_| match bytes[..] {
            [tag @ (DONE | FAILED | REFUSED | UNAVAILABLE), a, b, c, d] => {
                bytes.clear();
                let is_whole = read(u32::from_le_bytes([a, b, c, d]).into(), &mut bytes)?;
                Ok(is_whole.then_some(tag))
            }
            _ => read(1 << 16, &mut bytes).map(|_| None),
        });
        match outcome {
            Ok(Some(tag)) => Reply::Tagged(tag, bytes),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Reply::Silence,
            _ => Reply::Closed(bytes),
        }
    }
}

/// A message with no traceback is told where the reference is.
fn failure(call: &Call<'_>, message: String) -> Error {
    Error::Failed(match message.contains("\n  File \"") {
        true => message,
        false => format!("{message}\n  The reference is {}", call.reference),
    })
}

/// Tells a client that there is no worker.
pub(crate) fn turn_away(client: UnixStream, why: &str) {
    _ = send(&client, &[UNAVAILABLE], why.as_bytes());
}

fn send(socket: &UnixStream, tag: &[u8], body: &[u8]) -> io::Result<()> {
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    sys::send_all(socket, &[tag, &length.to_le_bytes(), body].concat())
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

/// Each is its rank and its sizes, or -1.
fn shapes(bytes: &[u8]) -> Written {
    let mut numbers = bytes.as_chunks().0.iter().copied().map(i64::from_ne_bytes);
    let mut shapes = Vec::new();
    while let Some(rank) = numbers.next() {
        let sizes = |rank| (numbers.by_ref().take(rank).map(|size| size as usize)).collect();
        shapes.push(usize::try_from(rank).ok().map(sizes));
    }
    shapes
}
