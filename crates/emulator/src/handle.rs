//! Opaque handles. They are never real addresses, so a stale or swapped one is always noticed.

use std::fmt;

use crate::misuse::Rule;
use crate::status::{INVALID_HANDLE, OUT_OF_MEMORY, Outcome, Refusal};

/// How many emulators can exist at once. A handle holds the slot of its own.
pub(crate) const SLOTS: usize = 64;

const SERIAL_BITS: u32 = 28;
const INDEX_BITS: u32 = 22;
const SLOT_SHIFT: u32 = SERIAL_BITS + INDEX_BITS;
const KIND_SHIFT: u32 = 56;

/// A context, stream, event, descriptor or executor, passed wherever C has a pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(pub(crate) usize);

impl Handle {
    pub(crate) const NULL: Self = Self(0);

    pub(crate) fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// The slot of the emulator that made it.
    pub(crate) fn slot(self) -> Option<usize> {
        (self.0 >> KIND_SHIFT != 0).then_some((self.0 >> SLOT_SHIFT) % SLOTS)
    }

    /// A small number that no other live object of its kind has.
    pub(crate) fn index(self) -> usize {
        (self.0 >> SERIAL_BITS) % (1 << INDEX_BITS)
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum HandleKind {
    Context = 1,
    Stream,
    Event,
    Descriptor,
    Executor,
    Graph,
    Communicator,
    PhysicalMemory,
    TaskGroup,
}

/// The live objects of one kind.
pub(crate) struct Table<T> {
    kind: HandleKind,
    slot: usize,
    serial: usize,
    entries: Vec<Option<(Handle, T)>>,
    vacant: Vec<usize>,
}

impl<T> Table<T> {
    pub fn new(kind: HandleKind, slot: usize) -> Self {
        Self {
            kind,
            slot,
            serial: 0,
            entries: Vec::new(),
            vacant: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len() - self.vacant.len()
    }

    // Inlined, as is `remove`, so that a large value is not copied on its way.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Outcome<Handle> {
        let index = match self.vacant.pop() {
            Some(index) => index,
            None if self.entries.len() < 1 << INDEX_BITS => {
                self.entries.push(None);
                self.entries.len() - 1
            }
            None => {
                let message = format!("{} objects of kind {:?} are live", self.len(), self.kind);
                return Err(Refusal::new(OUT_OF_MEMORY, message));
            }
        };
        self.serial = (self.serial + 1) % (1 << SERIAL_BITS);
        let owner = (self.kind as usize) << KIND_SHIFT | self.slot << SLOT_SHIFT;
        let handle = Handle(owner | index << SERIAL_BITS | self.serial);
        self.entries[index] = Some((handle, value));
        Ok(handle)
    }

    pub fn find(&self, handle: Handle) -> Option<&T> {
        let (live, value) = self.entries.get(handle.index())?.as_ref()?;
        (*live == handle).then_some(value)
    }

    pub fn find_mut(&mut self, handle: Handle) -> Option<&mut T> {
        let (live, value) = self.entries.get_mut(handle.index())?.as_mut()?;
        (*live == handle).then_some(value)
    }

    pub fn get(&self, handle: Handle) -> Outcome<&T> {
        self.find(handle).ok_or_else(|| dead(self.kind, handle))
    }

    pub fn get_mut(&mut self, handle: Handle) -> Outcome<&mut T> {
        let kind = self.kind;
        self.find_mut(handle).ok_or_else(|| dead(kind, handle))
    }

    #[inline(always)]
    pub fn remove(&mut self, handle: Handle) -> Outcome<T> {
        let entry = self.entries.get_mut(handle.index());
        let removed = entry.and_then(|entry| entry.take_if(|(live, _)| *live == handle));
        let (_, value) = removed.ok_or_else(|| dead(self.kind, handle))?;
        self.vacant.push(handle.index());
        Ok(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.entries
            .iter()
            .flatten()
            .map(|(handle, value)| (*handle, value))
    }

    pub fn handles_where(&self, wanted: impl Fn(&T) -> bool) -> Vec<Handle> {
        self.iter()
            .filter(|(_, value)| wanted(value))
            .map(|(handle, _)| handle)
            .collect()
    }
}

#[cold]
fn dead(kind: HandleKind, handle: Handle) -> Refusal {
    let kind = match kind {
        HandleKind::PhysicalMemory => "handle of physical memory".into(),
        _ => format!("{kind:?}").to_lowercase(),
    };
    Refusal::misuse(
        Rule::DeadHandle,
        INVALID_HANDLE,
        format!("{handle} is not a live {kind}"),
    )
}
