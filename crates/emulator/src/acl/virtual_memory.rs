//! Virtual memory: reserving addresses, and mapping physical memory to them.
//!
//! CANN hands these calls to the driver, so they need no context.

use std::collections::BTreeMap;

use crate::device::{Access, Address, SavedChunks, reserve};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Mapping, Physical, Reservation};
use crate::pointer::{Array, Out, bad_argument, null};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;

const HUGE_PAGE: usize = 2 << 20;
const GIANT_PAGE: usize = 1 << 30;

/// `aclrtPhysicalMemProp`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct MemoryProperties {
    handle_type: i32,
    allocation_type: i32,
    attribute: i32,
    location_id: u32,
    location_type: i32,
    _reserved: u64,
}

impl MemoryProperties {
    fn at(pointer: Array<Self>) -> Outcome<Self> {
        Ok(pointer.get(1).ok_or_else(|| null("`prop`"))?[0])
    }

    fn page_size(&self) -> Outcome<usize> {
        const HOST: i32 = 0;
        const DEVICE: i32 = 1;
        const HOST_NUMA: i32 = 4;
        match (self.location_type, self.attribute) {
            (HOST | HOST_NUMA, _) => Err(Refusal::not_emulated("physical memory of the host")),
            // The `aclrtMemAttr` that end in HUGE1G.
            (DEVICE, 10 | 11 | 14 | 17) => Ok(GIANT_PAGE),
            // The others that do not name DDR.
            (DEVICE, 4 | 5 | 8 | 9 | 12 | 13 | 15 | 16) => Ok(HUGE_PAGE),
            (location, attribute) => Err(bad_argument(
                INVALID_PARAM,
                format!("location type {location} has no memory of attribute {attribute}"),
            )),
        }
    }
}

impl State {
    pub fn granularity(
        &self,
        properties: Array<MemoryProperties>,
        option: i32,
        granularity: Out<usize>,
    ) -> Outcome {
        let properties = MemoryProperties::at(properties)?;
        let page_size = properties.page_size()?;
        self.device_index(properties.location_id as i32)?;
        // The least and the recommended one.
        if !matches!(option, 0 | 1) {
            let message = format!("there is no granularity {option}");
            return Err(bad_argument(RT_PARAM_INVALID, message));
        }
        granularity.set(page_size)
    }

    pub fn reserve_addresses(
        &mut self,
        address: Out<Address>,
        size: usize,
        alignment: usize,
        wanted: Address,
        flags: u64,
    ) -> Outcome {
        let hand_out = address.required()?;
        if size == 0 || alignment != 0 || flags > 1 {
            let message = format!(
                "the size must be above 0, the alignment 0 and the flags 0 or 1, \
                 got {size}, {alignment} and {flags}"
            );
            return Err(bad_argument(INVALID_PARAM, message));
        }
        if !wanted.is_null() {
            return Err(Refusal::not_emulated("reserving at a given address"));
        }
        let size = size.checked_next_multiple_of(HUGE_PAGE).unwrap_or(size);
        let (start, pages) = reserve(size, GIANT_PAGE)?;
        let reservation = Reservation {
            size,
            pages,
            mappings: BTreeMap::new(),
        };
        self.reservations.insert(start, reservation);
        hand_out(start);
        Ok(())
    }

    pub fn release_addresses(&mut self, start: Address) -> Outcome {
        let problem = match self.reservations.get(&start) {
            None => "does not start a reserved range",
            Some(reserved) if !reserved.mappings.is_empty() => "still has memory mapped to it",
            Some(_) => {
                self.reservations.remove(&start);
                return Ok(());
            }
        };
        Err(bad_release(start, problem))
    }

    pub fn malloc_physical(
        &mut self,
        handle: Out<Handle>,
        size: usize,
        properties: Array<MemoryProperties>,
        flags: u64,
    ) -> Outcome {
        let hand_out = handle.required()?;
        let properties = MemoryProperties::at(properties)?;
        if size == 0 || flags != 0 || properties.handle_type != 0 || properties.allocation_type != 0
        {
            let message =
                "the size must be above 0, and the flags, `handleType` and `allocationType` 0";
            return Err(bad_argument(INVALID_PARAM, message));
        }
        let page_size = properties.page_size()?;
        let device = self.device_index(properties.location_id as i32)?;
        let size = size.checked_next_multiple_of(page_size).unwrap_or(size);
        self.heap.take(device, size)?;
        let made = self.physical.insert(Physical {
            device,
            size,
            page_size,
            contents: Some(SavedChunks::default()),
        });
        hand_out(made.inspect_err(|_| self.heap.give_back(device, size))?);
        self.totals.mallocs += 1;
        Ok(())
    }

    /// Memory that is mapped lives on until it is unmapped.
    pub fn free_physical(&mut self, handle: Handle) -> Outcome {
        if handle.is_null() {
            return Err(null("the handle"));
        }
        let physical = self.physical.remove(handle)?;
        if physical.contents.is_some() {
            self.heap.give_back(physical.device, physical.size);
        }
        Ok(())
    }

    pub fn map_memory(
        &mut self,
        start: Address,
        size: usize,
        offset: usize,
        handle: Handle,
        flags: u64,
    ) -> Outcome {
        if start.is_null() || handle.is_null() || size == 0 || flags != 0 {
            let message = "the address, the size and the handle must not be 0, and the flags must";
            return Err(bad_argument(INVALID_PARAM, message));
        }
        let bad = |message: String| Err(bad_argument(RT_PARAM_INVALID, message));
        let physical = self.physical.get_mut(handle)?;
        let device = physical.device;
        let page_size = physical.page_size;
        if size != physical.size || offset != 0 {
            let whole = physical.size;
            return bad(format!(
                "all {whole} bytes of the physical memory must be mapped, got {size} from {offset}"
            ));
        }
        let around = self.reservations.range_mut(..=start).next_back();
        let Some((first, reserved)) =
            around.filter(|(first, reserved)| start.plus(size) <= first.plus(reserved.size))
        else {
            return bad(format!(
                "{size} bytes at {start} are not in a reserved range"
            ));
        };
        if !start.0.is_multiple_of(page_size) {
            return bad(format!(
                "{start} does not start a page of {page_size} bytes"
            ));
        }
        let last_before_end = reserved.mappings.range(..start.plus(size)).next_back();
        if let Some((other, _)) = last_before_end.filter(|(at, it)| at.plus(it.size) > start) {
            return bad(format!(
                "{size} bytes at {start} meet the mapping at {other}"
            ));
        }
        if let Some(other) = reserved
            .mappings
            .values()
            .next()
            .filter(|it| it.device != device)
        {
            let owner = other.device;
            return bad(format!("the range at {first} has memory of device {owner}"));
        }
        let contents = physical.contents.take();
        let contents = contents.ok_or_else(|| Refusal::not_emulated("mapping memory twice"))?;
        let mapping = Mapping {
            size,
            device,
            physical: handle,
        };
        reserved.mappings.insert(start, mapping);
        let pages = reserved.pages.clone();
        self.heap
            .map(device, start, size, pages, start.0 - first.0, contents);
        Ok(())
    }

    fn mappings_around(&mut self, address: Address) -> Option<&mut BTreeMap<Address, Mapping>> {
        let (_, reserved) = self.reservations.range_mut(..=address).next_back()?;
        Some(&mut reserved.mappings)
    }
}

impl Locked {
    pub fn unmap_memory(&mut self, start: Address) -> Outcome {
        let unmapped = || bad_release(start, "does not start a mapping");
        let found = self.mappings_around(start).and_then(|all| all.get(&start));
        let whole = [Access::write(start, found.ok_or_else(unmapped)?.size)];
        self.settle_races(&whole, None, Rule::FreeInUse, RT_PARAM_INVALID, |race| {
            format!("{start} is still used by {race}")
        })?;
        // Another thread may have unmapped it during that wait.
        let found = self
            .mappings_around(start)
            .and_then(|all| all.remove(&start));
        let Mapping {
            size,
            device,
            physical,
        } = found.ok_or_else(unmapped)?;
        let is_kept = self.physical.find(physical).is_some();
        let contents = self.heap.unmap(start, size, is_kept);
        match self.physical.find_mut(physical) {
            Some(physical) => physical.contents = Some(contents),
            None => self.heap.give_back(device, size),
        }
        Ok(())
    }
}

fn bad_release(address: Address, problem: &str) -> Refusal {
    let status = if address.is_null() {
        INVALID_PARAM
    } else {
        RT_PARAM_INVALID
    };
    Refusal::misuse(Rule::BadFree, status, format!("{address} {problem}"))
}
