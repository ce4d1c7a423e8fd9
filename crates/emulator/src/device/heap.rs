//! Device and pinned memory.
//!
//! A device address lies outside the host's address space, so dereferencing one crashes as it does
//! on hardware. No address is given out twice, so a dangling one never finds a later allocation.
//! Only a program that maps memory into a reserved range chooses addresses itself.

use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::{MmapOptions, MmapRaw};

use super::address::{Address, DEVICE_SPACE};
use crate::misuse::Rule;
use crate::status::{OUT_OF_MEMORY, Outcome, RT_PARAM_INVALID, Refusal};

/// What fresh memory holds: a NaN in every float type.
pub(crate) const POISON: u8 = 0xFF;
/// Memory is poisoned in pieces of this size when first touched, so an idle allocation costs nothing.
const CHUNK: usize = 1 << 18;
/// The distance kept between allocations, so that an overrun does not land in a neighbour.
const GAP: usize = 4096;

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
    /// Whether it is a region of a reserved range: one mapping, or several with no gap between them.
    pub is_mapped: bool,
    pages: Pages,
    /// Where it starts in `pages`.
    skipped: usize,
    poisoned: Vec<bool>,
}

/// What physical memory holds while it is not mapped: each chunk that has been touched, by position.
#[derive(Default)]
pub(crate) struct SavedChunks(Vec<(usize, Box<[u8]>)>);

impl Allocation {
    pub fn end(&self) -> Address {
        self.start.plus(self.size)
    }

    pub fn pages(&self) -> Pages {
        self.pages.clone()
    }

    fn base(&self) -> *mut u8 {
        self.pages.as_mut_ptr().wrapping_add(self.skipped)
    }

    /// Leaves the first `size` bytes of a mapped region, which are whole chunks, and gives the rest.
    fn split_off(&mut self, size: usize) -> Self {
        let rest = Self {
            start: self.start.plus(size),
            size: self.size - size,
            pages: self.pages(),
            skipped: self.skipped + size,
            poisoned: self.poisoned.split_off(size / CHUNK),
            ..*self
        };
        self.size = size;
        rest
    }

    fn append(&mut self, mut next: Self) {
        self.size += next.size;
        self.poisoned.append(&mut next.poisoned);
    }

    fn touch(&mut self, offset: usize, len: usize) -> *mut u8 {
        let base = self.base();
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
            .filter(|allocation| !allocation.is_mapped && wanted(allocation.device))
            .count()
    }

    pub fn allocate(&mut self, device: Option<usize>, size: usize) -> Outcome<Address> {
        let (start, pages) = match device {
            Some(device) => {
                self.require_room(device, size)?;
                reserve(size, GAP)?
            }
            None => {
                let pages = map_pages(&mut MmapOptions::new(), size)?;
                (Address(pages.as_mut_ptr().expose_provenance()), pages)
            }
        };
        let mut allocation = Allocation {
            start,
            size,
            device,
            is_mapped: false,
            pages,
            skipped: 0,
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

    fn require_room(&self, device: usize, size: usize) -> Outcome {
        let free = self.capacity - self.used[device];
        if size > free {
            let message = format!("{size} bytes are needed, and device {device} has {free} free");
            return Err(Refusal::new(OUT_OF_MEMORY, message));
        }
        Ok(())
    }

    /// Takes memory of a device that has no address yet.
    pub fn take(&mut self, device: usize, size: usize) -> Outcome {
        self.require_room(device, size)?;
        self.used[device] += size;
        Ok(())
    }

    pub fn give_back(&mut self, device: usize, size: usize) {
        self.used[device] -= size;
    }

    /// Makes `size` bytes at `start` memory of `device`, with `contents`. They are `skipped` bytes
    /// into a [reserved](reserve) range with these `pages`, and not mapped. Both are whole chunks.
    pub fn map(
        &mut self,
        device: usize,
        start: Address,
        size: usize,
        pages: Pages,
        skipped: usize,
        contents: SavedChunks,
    ) {
        assert!(skipped + size <= pages.len() && (skipped | size).is_multiple_of(CHUNK));
        let mut region = Allocation {
            start,
            size,
            device: Some(device),
            is_mapped: true,
            pages,
            skipped,
            poisoned: vec![false; size / CHUNK],
        };
        for (chunk, bytes) in contents.0 {
            region.poisoned[chunk] = true;
            // SAFETY: the chunk is one of the region's, which lies in the pages. It is not in the
            // heap yet, so nothing points into it.
            unsafe {
                region
                    .base()
                    .add(chunk * CHUNK)
                    .copy_from(bytes.as_ptr(), CHUNK)
            };
        }
        // Reserved ranges never touch, so a neighbour is part of the same one.
        if let Some(next) = self.allocations.remove(&region.end()) {
            region.append(next);
        }
        match self.allocations.range_mut(..start).next_back() {
            Some((_, before)) if before.end() == start => before.append(region),
            _ => drop(self.allocations.insert(start, region)),
        }
    }

    /// Undoes one call of [`map`](Self::map), and gives the contents if they are to be `kept`.
    /// No queued work uses that memory.
    pub fn unmap(&mut self, start: Address, size: usize, kept: bool) -> SavedChunks {
        let first = self.allocation(start).expect("it is mapped").start;
        let mut before = self.allocations.remove(&first).expect("it was just found");
        let mut region = before.split_off(start.0 - first.0);
        let after = region.split_off(size);
        let rest = [before, after].into_iter().filter(|part| part.size > 0);
        self.allocations.extend(rest.map(|part| (part.start, part)));
        let touched = (0..size / CHUNK).filter(|&chunk| kept && region.poisoned[chunk]);
        // SAFETY: the chunk lies in the pages, and no kernel is running on it.
        let bytes =
            |chunk| unsafe { slice::from_raw_parts(region.base().add(chunk * CHUNK), CHUNK) };
        let contents = SavedChunks(touched.map(|chunk| (chunk, bytes(chunk).into())).collect());
        // SAFETY: nothing points into these pages any more. They are written before their next use,
        // so a failure only keeps the host from having them back.
        unsafe { libc::madvise(region.base().cast(), size, libc::MADV_DONTNEED) };
        contents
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

    /// Frees a device's allocations, and returns their number. What is mapped stays.
    pub fn release_device(&mut self, device: usize) -> usize {
        let is_freed = |it: &Allocation| it.device == Some(device) && !it.is_mapped;
        let freed = self.allocations.extract_if(.., |_, it| is_freed(it));
        let sizes: Vec<_> = freed.map(|(_, it)| it.size).collect();
        self.used[device] -= sizes.iter().sum::<usize>();
        sizes.len()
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
        if self.memory_kind(address, len)?.is_device()
            && let Some((start, allocation)) = self.allocations.range_mut(..=address).next_back()
        {
            return Ok(allocation.touch(address.0 - start.0, len));
        }
        Ok(std::ptr::with_exposed_provenance_mut(address.0))
    }

    /// The device allocation that holds all `len` bytes at `address`.
    #[inline]
    pub fn device_allocation(&self, address: Address, len: usize) -> Outcome<(usize, &Allocation)> {
        let allocation = self.allocation(address);
        match allocation.and_then(|allocation| Some((allocation.device?, allocation))) {
            Some((_, allocation)) if address.plus(len) > allocation.end() => {
                Err(overrun(allocation, address, len))
            }
            Some(found) => Ok(found),
            None if address.is_device() => Err(dangling(address)),
            None => {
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

/// Device addresses that nothing has had, from a multiple of `alignment` on, and pages to stand for
/// them, which cost the host nothing until they are touched.
pub(crate) fn reserve(size: usize, alignment: usize) -> Outcome<(Address, Pages)> {
    static NEXT: AtomicUsize = AtomicUsize::new(DEVICE_SPACE);
    let pages = map_pages(MmapOptions::new().no_reserve_swap(), size)?;
    let room = size.next_multiple_of(GAP) + alignment;
    let first = NEXT.fetch_add(room, Ordering::Relaxed);
    Ok((Address(first.next_multiple_of(alignment)), pages))
}

fn map_pages(options: &mut MmapOptions, size: usize) -> Outcome<Pages> {
    let pages = options.len(size).map_anon().map_err(|error| {
        let message = format!("the host cannot map {size} bytes: {error}");
        Refusal::new(OUT_OF_MEMORY, message)
    })?;
    Ok(Pages::new(pages.into()))
}

#[cold]
fn dangling(address: Address) -> Refusal {
    let message = format!("{address} is in no live allocation; it may have been freed or unmapped");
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
