//! Where `ascend-ops emulate` hears what happened in the processes of a run.
//!
//! Each notice is a datagram to an abstract socket. That needs no disk space and no permission, and
//! keeps no descriptor open in the program.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use serde::{Deserialize, Serialize};

use crate::misuse::Rule;

const MAX_DATAGRAM: usize = 1 << 16;

/// Something that the end of a run reports.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// A broken rule.
    Misuse(String),
    /// A broken rule about cleaning up, which a program that gives up cannot be expected to keep.
    Leak(String),
    /// A call that hardware would have served.
    NotEmulated(String),
    /// A call for which Python gave no results.
    ReferenceFailed(String),
    /// A broken rule that does not decide the run.
    Warning(Rule, String),
    /// An operator that torch_npu would run on the CPU on hardware too.
    CpuFallback(String),
    /// The failure that ended torch_npu's task queue.
    DeadQueue(String),
}

/// Where an [`Inbox`] is.
#[derive(Clone, Serialize, Deserialize)]
pub struct InboxAddress {
    name: String,
    /// Every user of the machine can see the name, but only the run knows this.
    token: u64,
}

impl InboxAddress {
    /// `None` closes the inbox.
    pub(crate) fn send(&self, notice: Option<&Notice>) -> io::Result<()> {
        let datagram = serde_json::to_vec(&(self.token, notice))?;
        let address = SocketAddr::from_abstract_name(&self.name)?;
        let socket = UnixDatagram::unbound()?;
        retry_if_interrupted(|| socket.send_to_addr(&datagram, &address)).map(drop)
    }
}

/// Receives the notices of a run.
pub struct Inbox {
    socket: UnixDatagram,
    address: InboxAddress,
}

impl Inbox {
    /// Opens one under a fresh name.
    pub fn open() -> io::Result<Self> {
        let random = || RandomState::new().hash_one(());
        let address = InboxAddress {
            name: format!("ascend-ops-{:016x}", random()),
            token: random(),
        };
        let socket = UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(&address.name)?)?;
        Ok(Self { socket, address })
    }

    /// What the processes need to reach it.
    pub fn address(&self) -> InboxAddress {
        self.address.clone()
    }

    /// Calls `run`, and gives `receive` each notice that is sent before that returns.
    pub fn collect<T>(
        self,
        mut receive: impl FnMut(Notice) + Send,
        run: impl FnOnce() -> T,
    ) -> io::Result<T> {
        let Self { socket, address } = self;
        let read = move || -> io::Result<()> {
            let mut datagram = vec![0; MAX_DATAGRAM];
            loop {
                let len = retry_if_interrupted(|| socket.recv(&mut datagram))?;
                match serde_json::from_slice::<(u64, Option<Notice>)>(&datagram[..len]) {
                    Ok((token, Some(notice))) if token == address.token => receive(notice),
                    Ok((token, None)) if token == address.token => return Ok(()),
                    _ => {}
                }
            }
        };
        std::thread::scope(|scope| {
            let reader = std::thread::Builder::new().spawn_scoped(scope, read)?;
            let result = run();
            address.send(None)?;
            reader.join().expect("the reader does not panic")?;
            Ok(result)
        })
    }
}

fn retry_if_interrupted<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
