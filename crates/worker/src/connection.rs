//! The socket between a client and the worker. `python/server.py` is the other side.
//!
//! A request is JSON after its length. A reply is a tag, a length and that many bytes. Any other
//! text is a traceback, which the worker writes as it dies.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::ptr;

use crate::json::{Json, array};
use crate::{Call, host, sys};

pub(crate) const DONE: u8 = 0;
pub(crate) const FAILED: u8 = 1;
const REFUSED: u8 = 2;
pub(crate) const UNAVAILABLE: u8 = 3;

/// For each tensor of the outputs: the shape that the reference gave it, unless it was left as it is.
pub type ResultShapes = Vec<Option<Vec<usize>>>;

pub(crate) struct Connection {
    socket: BufReader<UnixStream>,
    /// The addresses of the references that the worker has been sent. Their positions name them.
    known: Vec<usize>,
}

pub(crate) enum Reply {
    Tagged(u8, Vec<u8>),
    /// With what the worker wrote as it died.
    Closed(Vec<u8>),
    TimedOut,
    /// By a signal that the host takes as the end of the call.
    Interrupted,
}

impl Connection {
    pub fn new(socket: UnixStream) -> Self {
        Self {
            socket: BufReader::new(socket),
            known: Vec::new(),
        }
    }

    pub fn send(&mut self, call: &Call<'_>, size: usize, limit_seconds: f64) -> io::Result<()> {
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

    pub fn receive(&mut self) -> Reply {
        // The reads below would carry on after any signal.
        while let Err(error) = self.socket.fill_buf() {
            match error.kind() {
                ErrorKind::Interrupted if host::is_interrupted() => return Reply::Interrupted,
                ErrorKind::Interrupted => {}
                ErrorKind::WouldBlock => return Reply::TimedOut,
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
            Err(error) if error.kind() == ErrorKind::WouldBlock => Reply::TimedOut,
            _ => Reply::Closed(bytes),
        }
    }
}

/// Tells a client that there is no worker.
pub(crate) fn turn_away(client: UnixStream, why: &str) {
    _ = send(&client, &[UNAVAILABLE], why.as_bytes());
}

fn send(socket: &UnixStream, tag: &[u8], body: &[u8]) -> io::Result<()> {
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    sys::send_all(socket, &[tag, &length.to_le_bytes(), body].concat())
}

/// Reads the body of a [`DONE`]. Each shape is its rank and its sizes, or -1.
pub(crate) fn shapes(bytes: &[u8]) -> ResultShapes {
    let mut numbers = bytes.as_chunks().0.iter().copied().map(i64::from_ne_bytes);
    let mut shapes = Vec::new();
    while let Some(rank) = numbers.next() {
        let sizes = |rank| (numbers.by_ref().take(rank).map(|size| size as usize)).collect();
        shapes.push(usize::try_from(rank).ok().map(sizes));
    }
    shapes
}
