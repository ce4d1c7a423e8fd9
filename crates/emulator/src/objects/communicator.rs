//! Communicators, and their calls.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::thread::JoinHandle;

use crate::device::{Access, Address};
use crate::fabric::{Member, Step};
use crate::handle::Handle;

/// One rank's part in a collective, or its sends and receives that travel together.
pub(crate) struct Collective {
    pub name: &'static str,
    pub communicator: Handle,
    /// The function and its arguments, for messages.
    pub call: String,
    /// The rank and its communicator, for messages.
    pub caller: String,
    pub steps: Vec<Step<Address>>,
    pub accesses: Vec<Access>,
}

/// A call that has yet to run, and how far its stream has come when it has.
#[derive(Clone)]
pub(crate) struct Pending {
    pub collective: Arc<Collective>,
    pub stream: Handle,
    pub position: u64,
}

/// One rank's end of a communicator. Its calls run in the order in which they were queued.
pub(crate) struct Communicator {
    pub member: Arc<Member>,
    pub device: usize,
    pub pending: VecDeque<Pending>,
    /// How many calls have run.
    pub completed: u64,
    /// The thread that is expected to make the next call, if it is known.
    pub caller: Option<u64>,
    /// Whether its failure has been reported.
    pub has_failed: bool,
    /// How many sub-communicators it has had, by their identifier and their ranks.
    pub splits: HashMap<(u64, Vec<usize>), u64>,
    /// It runs the calls, and ends when it no longer finds the communicator.
    pub thread: Option<JoinHandle<()>>,
}

impl Communicator {
    pub fn wake(&self) {
        if let Some(thread) = &self.thread {
            thread.thread().unpark();
        }
    }
}

/// The emulator must not be locked, since the thread has to look into it.
impl Drop for Communicator {
    fn drop(&mut self) {
        if self.member.is_inherited() {
            return std::mem::forget(self.thread.take());
        }
        self.wake();
        self.member.doorbell().ring();
        drop(self.thread.take().map(JoinHandle::join));
        self.member.leave();
    }
}

/// The sends and receives that a thread has made since `HcclGroupStart`.
#[derive(Default)]
pub(crate) struct Group {
    pub depth: usize,
    /// One for each communicator and stream.
    pub batches: Vec<(Handle, Handle, Step<Address>)>,
}
