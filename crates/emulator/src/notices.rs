//! How the processes of a run tell `ascend-ops emulate` what happened.
//!
//! Each notice is a datagram to an abstract socket. That needs no disk space and no permission, and
//! keeps no descriptor open in the program. A test runner can also have them in a file, its journal.

use std::fs::OpenOptions;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use serde::{Deserialize, Serialize};

use crate::misuse::{Misuse, Rule};

/// The exit status that stands for misuse.
pub const MISUSE_STATUS: u8 = 86;
/// Names a file that gets each [`Notice`] of the process, as a line of JSON. It is read at each notice.
pub const JOURNAL_VARIABLE: &str = "ASCEND_OPS_EMULATOR_JOURNAL";
const MAX_DATAGRAM: usize = 1 << 16;
/// Short enough for a datagram, however JSON spells it.
const MAX_TEXT_CHARS: usize = 4096;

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
    fn send(&self, notice: Option<&Notice>) -> io::Result<()> {
        let datagram = serde_json::to_vec(&(self.token, notice))?;
        let address = SocketAddr::from_abstract_name(&self.name)?;
        let socket = UnixDatagram::unbound()?;
        uninterrupted(|| socket.send_to_addr(&datagram, &address)).map(drop)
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
                let len = uninterrupted(|| socket.recv(&mut datagram))?;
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

fn uninterrupted<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// Tells of each notice at once, since the process may not end in good order.
pub(crate) struct Notices(pub Option<InboxAddress>);

impl Notices {
    /// A test runner may capture or close stderr, so the inbox is what decides the run. A process
    /// that cannot reach it ends here, since nothing else would keep the run from passing.
    pub fn misuse(&self, misuse: &Misuse) {
        print("misuse", misuse);
        let notice = match misuse.rule {
            Rule::ExecutorLeak => Notice::Leak(shortened(misuse)),
            _ => Notice::Misuse(shortened(misuse)),
        };
        journal(&notice);
        if let Some(inbox) = &self.0
            && let Err(error) = inbox.send(Some(&notice))
        {
            print("cannot record that, so this process ends", error);
            // SAFETY: `_exit` has no precondition. Unlike `exit`, it runs none of the program's
            // code, which could call into the locked emulator.
            unsafe { libc::_exit(MISUSE_STATUS.into()) }
        }
    }

    pub fn not_emulated(&self, call: &str, what: &str) {
        let text = format!("{call}: {what}");
        print("lacking", &text);
        self.deliver(&Notice::NotEmulated(shortened(text)));
    }

    /// The summary has no room for the traceback, between the first line and the last.
    pub fn reference_failed(&self, call: &str, message: &str) {
        let text = format!("{call}: {message}");
        print("error", &text);
        let mut lines = text.lines();
        let ends = Vec::from_iter(lines.next().into_iter().chain(lines.next_back()));
        self.deliver(&Notice::ReferenceFailed(shortened(ends.join(": "))));
    }

    /// It is printed, and does not decide the run.
    pub fn error(&self, call: &str, message: &str) {
        print("error", format_args!("{call}: {message}"));
    }

    /// The end of the run prints it, once for all processes.
    pub fn warning(&self, warning: &Misuse) {
        if !self.deliver(&Notice::Warning(warning.rule, shortened(warning))) {
            print("warning", warning);
        }
    }

    /// torch_npu has its own warning, so nothing is printed.
    pub fn cpu_fallback(&self, operator: &str) {
        self.deliver(&Notice::CpuFallback(shortened(operator)));
    }

    pub fn dead_queue(&self, call: &str, message: &str) {
        let text = format!("{call}: {}", message.lines().next().unwrap_or_default());
        let label = "torch_npu's task queue has died, and drops all later work";
        print(label, &text);
        self.deliver(&Notice::DeadQueue(shortened(text)));
    }

    fn deliver(&self, notice: &Notice) -> bool {
        journal(notice);
        self.0
            .as_ref()
            .is_some_and(|inbox| inbox.send(Some(notice)).is_ok())
    }
}

/// The inbox decides the run, so a journal that cannot be written is passed over.
fn journal(notice: &Notice) {
    if let Some(path) = std::env::var_os(JOURNAL_VARIABLE)
        && let Ok(mut file) = OpenOptions::new().append(true).open(path)
        && let Ok(line) = serde_json::to_string(notice)
    {
        let _ = file.write_all((line + "\n").as_bytes());
    }
}

fn shortened(text: impl ToString) -> String {
    text.to_string().chars().take(MAX_TEXT_CHARS).collect()
}

fn print(label: &str, text: impl std::fmt::Display) {
    // One write, so that the lines of several processes never mix.
    let line = format!("ascend-ops emulator: {label}: {text}\n");
    let _ = io::stderr().write_all(line.as_bytes());
}
