//! The shared memory of one communicator. That of a sub-communicator follows its parent's, in the
//! same file. All zeros is a communicator that nobody has joined.

use std::io::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64};

use memmap2::MmapRaw;

use super::failure::Failure;
use super::file::{Locator, SharedFile};
use super::futex::Doorbell;
use super::shared_text::SharedText;

pub(crate) const MAX_RANKS: usize = 64;
/// Of one file, destroyed ones included.
const MAX_SUB_COMMUNICATORS: usize = 4096;
/// The channels' chunks start here, after the [`Header`].
const CHUNKS_AT: usize = size_of::<Header>().next_multiple_of(1 << 20);
/// What the chunks of all channels share. Pages cost nothing until they are used.
const CHUNKS_LEN: usize = 32 << 20;
const LEN: usize = CHUNKS_AT + CHUNKS_LEN;
/// Small enough to stay in a cache between its writer and its reader.
const LARGEST_CHUNK: usize = 1 << 20;

const JOINED: u32 = 1;
const LEFT: u32 = 2;

#[repr(C)]
struct Header {
    /// The number of ranks, as the first to join gave it.
    size: AtomicU32,
    failure: SharedText,
    /// In a file's first region: what identifies each later one.
    keys: [AtomicU64; MAX_SUB_COMMUNICATORS],
    ranks: [RankState; MAX_RANKS],
    /// By receiver, then by sender.
    channels: [[Channel; MAX_RANKS]; MAX_RANKS],
}

/// What a rank shows to the others.
#[repr(C)]
pub(super) struct RankState {
    pid: AtomicU32,
    descriptor: AtomicI32,
    presence: AtomicU32,
    pub doorbell: Doorbell,
    /// How often it has found its `status` still true.
    pub heartbeats: AtomicU64,
    pub status: SharedText,
}

impl RankState {
    /// Says no if it was taken.
    pub fn take(&self, own: Locator) -> bool {
        let is_free = self
            .pid
            .compare_exchange(0, own.pid, SeqCst, SeqCst)
            .is_ok();
        if is_free {
            self.descriptor.store(own.descriptor, SeqCst);
            self.presence.store(JOINED, SeqCst);
        }
        is_free
    }

    pub fn has_joined(&self) -> bool {
        self.presence.load(SeqCst) >= JOINED
    }

    pub fn has_left(&self) -> bool {
        self.presence.load(SeqCst) == LEFT
    }
}

/// The way from one rank to another. Its chunk is the receiver's while it is full, else the sender's.
#[repr(C)]
pub(super) struct Channel {
    is_full: AtomicU32,
    /// The call that the chunk's message is part of.
    pub call: SharedText,
}

impl Channel {
    pub fn is_full(&self) -> bool {
        self.is_full.load(SeqCst) != 0
    }

    pub fn set_full(&self, is_full: bool) {
        self.is_full.store(is_full.into(), SeqCst);
    }
}

pub(crate) struct Region {
    file: Arc<SharedFile>,
    pub(super) index: usize,
    memory: MmapRaw,
}

impl Region {
    /// The first region of a new file.
    pub fn create() -> Result<Self> {
        Self::map(SharedFile::create()?.into(), 0)
    }

    pub fn open(locator: Locator, index: usize) -> Result<Self> {
        Self::map(locator.open()?.into(), index)
    }

    fn map(file: Arc<SharedFile>, index: usize) -> Result<Self> {
        let memory = file.map(index * LEN, LEN)?;
        Ok(Self {
            file,
            index,
            memory,
        })
    }

    /// The region of this file that all ranks get for the same `key`.
    pub(super) fn sibling(&self, key: u64) -> Result<Self> {
        let first = Self::map(self.file.clone(), 0)?;
        let key = key | 1;
        let claim = |known: &AtomicU64| match known.compare_exchange(0, key, SeqCst, SeqCst) {
            Ok(_) => true,
            Err(known) => known == key,
        };
        let position = first.header().keys.iter().position(claim).ok_or_else(|| {
            Error::other(format!(
                "{MAX_SUB_COMMUNICATORS} sub-communicators have been made, which is the limit"
            ))
        })?;
        Self::map(self.file.clone(), position + 1)
    }

    fn header(&self) -> &Header {
        // SAFETY: the mapping is aligned and long enough, and a header has only atomic integers.
        unsafe { &*self.memory.as_ptr().cast() }
    }

    pub fn locator(&self) -> Locator {
        self.file.locator
    }

    /// Sets the number of ranks unless another rank has, and gives the number that holds.
    pub(super) fn settle_size(&self, size: usize) -> usize {
        let known = &self.header().size;
        match known.compare_exchange(0, size as u32, SeqCst, SeqCst) {
            Ok(_) => size,
            Err(known) => known as usize,
        }
    }

    pub(super) fn ranks(&self) -> &[RankState] {
        let header = self.header();
        &header.ranks[..MAX_RANKS.min(header.size.load(SeqCst) as usize)]
    }

    /// Where a rank that has joined holds the file.
    pub(super) fn locator_of(&self, rank: usize) -> Option<Locator> {
        let state = self.ranks().get(rank).filter(|state| state.has_joined())?;
        Some(Locator {
            pid: state.pid.load(SeqCst),
            descriptor: state.descriptor.load(SeqCst),
            inode: self.locator().inode,
        })
    }

    /// Whether every rank has joined.
    pub fn is_complete(&self) -> bool {
        !self.ranks().is_empty() && self.ranks().iter().all(RankState::has_joined)
    }

    pub(super) fn channel(&self, from: usize, to: usize) -> &Channel {
        &self.header().channels[to][from]
    }

    /// A channel's chunk and its length. Those to one rank follow each other, in the senders' order.
    pub(super) fn chunk(&self, from: usize, to: usize) -> (*mut u8, usize) {
        let size = self.ranks().len();
        assert!(from < size && to < size);
        let len = (CHUNKS_LEN / size.next_power_of_two().pow(2)).min(LARGEST_CHUNK);
        let offset = CHUNKS_AT + (to * size + from) * len;
        (self.memory.as_mut_ptr().wrapping_add(offset), len)
    }

    pub(super) fn ring_all(&self) {
        self.ranks().iter().for_each(|state| state.doorbell.ring());
    }

    pub fn failure(&self) -> Option<Failure> {
        Failure::decode(&self.header().failure.read()?)
    }

    /// Ends the communicator for every rank, and gives the first failure that it had.
    pub fn fail(&self, failure: Failure) -> Failure {
        self.note_failure(&failure);
        self.ring_all();
        self.failure().unwrap_or(failure)
    }

    /// As [`fail`](Self::fail), but wakes no rank.
    pub(super) fn note_failure(&self, failure: &Failure) {
        self.header().failure.write_first(&failure.encode());
    }

    pub(super) fn leave(&self, rank: usize) {
        self.ranks()[rank].presence.store(LEFT, SeqCst);
        self.ring_all();
        if self.ranks().iter().all(RankState::has_left) {
            // Other regions may keep the file for long. If this fails, the memory ends with them.
            let _ = self.file.discard(self.index * LEN + CHUNKS_AT, CHUNKS_LEN);
        }
    }
}
