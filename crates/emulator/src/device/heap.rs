//! Device and pinned memory.
//!
//! A device address lies outside the host's address space, so dereferencing one crashes as it does
//! on hardware. No address is given out twice, so a dangling one never finds a later allocation.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::{MmapOptions, MmapRaw};

use crate::misuse::Rule;
use crate::status::{OUT_OF_MEMORY, Outcome, RT_PARAM_INVALID, Refusal};

/// What fresh memory holds: a NaN in every float type.
pub(crate) const POISON: u8 = 0xFF;
/// Memory is poisoned in pieces of this size when first touched, so an idle allocation costs nothing.
const CHUNK: usize = 1 << 18;
const DEVICE_SPACE: usize = 0x00C0 << 48;
/// The distance kept between allocations, so that an overrun does not land in a neighbour.
const GAP: usize = 4096;

/// A device or host address, passed wherever C has `void *`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Address(pub(crate) usize);

impl Address {
    pub(crate) fn is_null(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn is_device(self) -> bool {
        // The top byte of a host pointer may be a tag.
        self.0 % (1 << 56) >= DEVICE_SPACE
    }

    pub(crate) fn plus(self, bytes: usize) -> Self {
        Self(self.0.saturating_add(bytes))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemoryKind {
    Device(usize),
    Pinned,
    Pageable,
}

impl MemoryKind {
    pub fn is_device(self) -> bool {
        matches!(self, Self::Device(_))
    }
}

/// Keeps an allocation's memory mapped.
pub(crate) type Pages = Arc<MmapRaw>;

pub(crate) struct Allocation {
    pub start: Address,
    pub size: usize,
    /// `None` for pinned host memory.
    pub device: Option<usize>,
    pages: Pages,
    poisoned: Vec<bool>,
}

impl Allocation {
    pub fn end(&self) -> Address {
        self.start.plus(self.size)
    }

    pub fn pages(&self) -> Pages {
        self.pages.clone()
    }

    fn touch(&mut self, offset: usize, len: usize) -> *mut u8 {
        let base = self.pages.as_mut_ptr();
        for chunk in offset / CHUNK..(offset + len).div_ceil(CHUNK) {
            if !std::mem::replace(&mut self.poisoned[chunk], true) {
                let start = chunk * CHUNK;
                // SAFETY: the range lies in the mapping, and nothing has pointed into it yet.
                unsafe {
                    base.add(start)
                        .write_bytes(POISON, CHUNK.min(self.size - start))
                };
            }
        }
        base.wrapping_add(offset)
    }
}

pub(crate) struct Heap {
    allocations: BTreeMap<Address, Allocation>,
    capacity: usize,
    used: Vec<usize>,
}

impl Heap {
    pub fn new(devices: usize, capacity: usize) -> Self {
        Self {
            allocations: BTreeMap::new(),
            capacity,
            used: vec![0; devices],
        }
    }

    pub fn used(&self, device: usize) -> usize {
        self.used[device]
    }

    pub fn count(&self, wanted: impl Fn(Option<usize>) -> bool) -> usize {
        self.allocations
            .values()
            .filter(|allocation| wanted(allocation.device))
            .count()
    }

    pub fn allocate(&mut self, device: Option<usize>, size: usize) -> Outcome<Address> {
        static NEXT: AtomicUsize = AtomicUsize::new(DEVICE_SPACE);
        let mut options = MmapOptions::new();
        if let Some(device) = device {
            let free = self.capacity - self.used[device];
            if size > free {
                let message =
                    format!("{size} bytes are needed, and device {device} has {free} free");
                return Err(Refusal::new(OUT_OF_MEMORY, message));
            }
            options.no_reserve_swap();
        }
        let pages = options.len(size).map_anon().map_err(|error| {
            Refusal::new(
                OUT_OF_MEMORY,
                format!("the host cannot map {size} bytes: {error}"),
            )
        })?;
        let pages = Pages::new(pages.into());
        let start = Address(match device {
            Some(_) => NEXT.fetch_add(size.next_multiple_of(GAP) + GAP, Ordering::Relaxed),
            None => pages.as_mut_ptr().expose_provenance(),
        });
        let mut allocation = Allocation {
            start,
            size,
            device,
            pages,
            poisoned: vec![false; size.div_ceil(CHUNK)],
        };
        match device {
            Some(device) => self.used[device] += size,
            // The host touches pinned memory without telling us.
            None => drop(allocation.touch(0, size)),
        }
        self.allocations.insert(start, allocation);
        Ok(start)
    }

    pub fn release(&mut self, start: Address) {
        if let Some(Allocation {
            device: Some(device),
            size,
            ..
        }) = self.allocations.remove(&start)
        {
            self.used[device] -= size;
        }
    }

    /// Frees all of a device's memory, and returns the number of allocations.
    pub fn release_device(&mut self, device: usize) -> usize {
        self.used[device] = 0;
        self.allocations
            .extract_if(.., |_, allocation| allocation.device == Some(device))
            .count()
    }

    /// The allocation that holds `address`.
    #[inline]
    pub fn allocation(&self, address: Address) -> Option<&Allocation> {
        let (_, allocation) = self.allocations.range(..=address).next_back()?;
        (address < allocation.end()).then_some(allocation)
    }

    /// Refuses an address that is in no allocation, on a device or pinned.
    pub fn require_live(&self, address: Address) -> Outcome {
        self.allocation(address)
            .map(drop)
            .ok_or_else(|| dangling(address))
    }

    /// Where `len` bytes at `address` lie. They must not leave their allocation.
    pub fn memory_kind(&self, address: Address, len: usize) -> Outcome<MemoryKind> {
        let Some(allocation) = self.allocation(address) else {
            return if address.is_device() {
                Err(dangling(address))
            } else {
                Ok(MemoryKind::Pageable)
            };
        };
        if address.plus(len) > allocation.end() {
            return Err(overrun(allocation, address, len));
        }
        Ok(allocation
            .device
            .map_or(MemoryKind::Pinned, MemoryKind::Device))
    }

    /// The host's pointer to `len` bytes at `address`. Host addresses are their own pointers.
    pub fn pointer(&mut self, address: Address, len: usize) -> Outcome<*mut u8> {
        match (
            self.memory_kind(address, len)?,
            self.allocations.range_mut(..=address).next_back(),
        ) {
            (MemoryKind::Device(_), Some((start, allocation))) => {
                Ok(allocation.touch(address.0 - start.0, len))
            }
            _ => Ok(std::ptr::with_exposed_provenance_mut(address.0)),
        }
    }

    /// The device allocation that holds all `len` bytes at `address`.
    #[inline]
    pub fn device_allocation(&self, address: Address, len: usize) -> Outcome<(usize, &Allocation)> {
        match self.allocation(address) {
            Some(allocation)
                if allocation.device.is_some() && address.plus(len) > allocation.end() =>
            {
                Err(overrun(allocation, address, len))
            }
            Some(
                allocation @ Allocation {
                    device: Some(device),
                    ..
                },
            ) => Ok((*device, allocation)),
            _ if address.is_device() => Err(dangling(address)),
            _ => {
                let message = format!("{address} is not a device address");
                Err(Refusal::misuse(
                    Rule::WrongMemory,
                    RT_PARAM_INVALID,
                    message,
                ))
            }
        }
    }
}

#[cold]
fn dangling(address: Address) -> Refusal {
    let message = format!("{address} is in no live allocation; it may have been freed");
    Refusal::misuse(Rule::WrongMemory, RT_PARAM_INVALID, message)
}

#[cold]
fn overrun(allocation: &Allocation, address: Address, len: usize) -> Refusal {
    let offset = address.0 - allocation.start.0;
    let message = format!(
        "{len} bytes at offset {offset} leave an allocation of {}",
        allocation.size
    );
    Refusal::misuse(Rule::OutOfBounds, RT_PARAM_INVALID, message)
}
