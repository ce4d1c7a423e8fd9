//! Allocation, copies and fills.

use ascend_ops::Chip;

use crate::device::{Access, Address, MemoryKind, Transfer};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::Work;
use crate::pointer::{Out, bad_argument, null};
use crate::release::Release;
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;

const COPY_KINDS: [&str; 4] = [
    "host to host",
    "host to device",
    "device to host",
    "device to device",
];
const HOST_TO_HOST: usize = 0;
const DEVICE_TO_DEVICE: usize = 3;
const INFERRED_KIND: i32 = 4;

impl State {
    /// The bytes that hardware may touch of a buffer of `size`.
    pub fn padded(&self, size: usize) -> usize {
        let extra = if self.settings.chip == Chip::Ascend950 {
            0
        } else {
            32
        };
        round_up(size).saturating_add(extra)
    }

    pub fn malloc(
        &mut self,
        address: Out<Address>,
        size: usize,
        policy: i32,
        pad: bool,
    ) -> Outcome {
        let hand_out = address.required()?;
        check_size(size)?;
        if policy < 0 {
            return Err(bad_argument(
                INVALID_PARAM,
                format!("there is no allocation policy {policy}"),
            ));
        }
        let device = self.current()?.1.device;
        let size = if pad {
            self.padded(size)
        } else {
            round_up(size)
        };
        hand_out(self.heap.allocate(Some(device), size)?);
        self.totals.mallocs += 1;
        Ok(())
    }

    pub fn malloc_host(&mut self, address: Out<Address>, size: usize) -> Outcome {
        let hand_out = address.required()?;
        check_size(size)?;
        self.current()?;
        hand_out(self.heap.allocate(None, size)?);
        self.totals.mallocs += 1;
        Ok(())
    }

    pub fn memory_info(&self, attribute: i32, free: Out<usize>, total: Out<usize>) -> Outcome {
        let device = self.current()?.1.device;
        // `ACL_HBM_MEM`, and its huge and its normal pages.
        let is_hbm = matches!(attribute, 1 | 4 | 5);
        let capacity = if is_hbm { self.settings.memory } else { 0 };
        free.set(capacity.saturating_sub(self.heap.used(device)))?;
        total.set(capacity)
    }

    fn run_transfer(&mut self, transfer: &Transfer) -> Outcome {
        transfer.run(&mut self.heap, &self.rules)
    }

    fn check_empty_transfer(&self) -> Outcome {
        if self.settings.release >= Release::V9_1 {
            return Ok(());
        }
        let message = "the count is zero, which CANN takes from 9.1 on";
        self.rules
            .report(Rule::BadArgument, RT_PARAM_INVALID, message)
    }

    fn destination(&self, to: Address, room: usize, count: usize) -> Outcome<MemoryKind> {
        self.current()?;
        if count > room && !to.is_null() {
            let message = format!("{count} bytes do not fit a destination of {room}");
            return Err(Refusal::misuse(
                Rule::OutOfBounds,
                RT_PARAM_INVALID,
                message,
            ));
        }
        self.memory_kind(to, count, "the destination")
    }

    fn memory_kind(&self, address: Address, count: usize, role: &str) -> Outcome<MemoryKind> {
        if address.is_null() {
            return Err(null(role));
        }
        self.heap
            .memory_kind(address, count)
            .map_err(|refusal| refusal.about(role))
    }

    fn has_access(&self, device: usize, owner: usize) -> bool {
        device == owner || self.devices[device].peers >> owner & 1 == 1
    }

    /// Whether `device` may touch the memory of `owner`.
    pub fn check_peer(&self, device: usize, owner: usize) -> Outcome {
        if self.has_access(device, owner) {
            return Ok(());
        }
        let message = format!("device {device} has no peer access to the memory of device {owner}");
        self.rules
            .report(Rule::WrongMemory, RT_PARAM_INVALID, message)
    }
}

impl Locked {
    pub fn free(&mut self, address: Address, on_device: bool) -> Outcome {
        let bad = |status, problem: &str| {
            Refusal::misuse(Rule::BadFree, status, format!("{address} {problem}"))
        };
        if address.is_null() {
            return Err(bad(INVALID_PARAM, "is null"));
        }
        let allocation = self
            .heap
            .allocation(address)
            .ok_or_else(|| bad(FREE_FAILED, "is not allocated"))?;
        if allocation.is_mapped {
            return Err(bad(FREE_FAILED, "is mapped memory: use aclrtUnmapMem"));
        }
        if allocation.start != address {
            return Err(bad(FREE_FAILED, "is inside an allocation"));
        }
        if allocation.device.is_some() != on_device {
            let message = if on_device {
                format!("{address} is pinned memory: use aclrtFreeHost")
            } else {
                format!("{address} is device memory: use aclrtFree")
            };
            self.rules.report(Rule::BadFree, FREE_FAILED, message)?;
        }
        let whole = [Access::write(address, allocation.size)];
        self.settle_races(&whole, None, Rule::FreeInUse, FREE_FAILED, |race| {
            format!("{address} is still used by {race}")
        })?;
        self.heap.release(address);
        Ok(())
    }

    /// Synchronous without a stream.
    pub fn memcpy(
        &mut self,
        to: Address,
        room: usize,
        from: Address,
        count: usize,
        kind: i32,
        stream: Option<Handle>,
    ) -> Outcome {
        if count == 0 {
            return self.check_empty_transfer();
        }
        if !(0..=INFERRED_KIND).contains(&kind) {
            return Err(bad_argument(
                INVALID_PARAM,
                format!("there is no copy kind {kind}"),
            ));
        }
        let target = self.destination(to, room, count)?;
        let source = self.memory_kind(from, count, "the source")?;
        if let (MemoryKind::Device(target), MemoryKind::Device(source)) = (target, source)
            && !self.has_access(source, target)
        {
            self.check_peer(target, source)?;
        }
        let transfer = Transfer::copy(to, from, count);
        let Some(stream) = stream else {
            return self.transfer_now(&transfer, None);
        };

        let (stream, _) = self.own_stream(stream)?;
        // A position in `COPY_KINDS`.
        let actual = usize::from(target.is_device()) + 2 * usize::from(source.is_device());
        if actual == HOST_TO_HOST {
            return Err(bad_argument(
                FEATURE_NOT_SUPPORTED,
                "an asynchronous copy cannot go from host to host",
            ));
        }
        let pageable = target == MemoryKind::Pageable || source == MemoryKind::Pageable;
        if let Some(claimed) = COPY_KINDS
            .get(kind as usize)
            .filter(|_| kind as usize != actual)
        {
            let message = format!(
                "the kind is {claimed}, but the pointers go {}",
                COPY_KINDS[actual]
            );
            // CANN corrects the kind for memory that it allocated, and lets one other kind pass.
            let rule = if pageable && kind as usize != DEVICE_TO_DEVICE {
                Rule::WrongMemory
            } else {
                Rule::CopyKind
            };
            self.rules.report(rule, RT_PARAM_INVALID, message)?;
        }
        if pageable {
            self.refuse_if_capturing(stream, RT_PARAM_INVALID)?;
            self.totals.synchronizations += 1;
            self.drain(&[stream]);
            return self.transfer_now(&transfer, Some(stream));
        }
        // A captured copy reads whatever its source holds at each replay.
        let watched = source == MemoryKind::Pinned && self.streams.get(stream)?.capture.is_none();
        let transfer = if watched {
            self.watch_source(transfer)
        } else {
            transfer
        };
        self.enqueue(stream, Work::Transfer(transfer))
    }

    pub fn memset(
        &mut self,
        to: Address,
        room: usize,
        value: i32,
        count: usize,
        stream: Option<Handle>,
    ) -> Outcome {
        if count == 0 {
            return self.check_empty_transfer();
        }
        let transfer = Transfer::fill(to, value as u8, count);
        let target = self.destination(to, room, count)?;
        let stream = stream.map(|stream| self.own_stream(stream)).transpose()?;
        if target == MemoryKind::Pageable {
            let message = format!("{to} is host memory that aclrtMallocHost did not allocate");
            // The asynchronous call fills it at once. The other hands it to the driver.
            let rule = stream.map_or(Rule::WrongMemory, |_| Rule::PageableFill);
            self.rules.report(rule, INVALID_PARAM, message)?;
            return self.run_transfer(&transfer);
        }
        match stream {
            None => self.transfer_now(&transfer, None),
            Some((stream, _)) => self.enqueue(stream, Work::Transfer(transfer)),
        }
    }

    /// Copies or fills at once. Like hardware, this waits for no stream but the call's `own`.
    fn transfer_now(&mut self, transfer: &Transfer, own: Option<Handle>) -> Outcome {
        self.refuse_during_capture()?;
        let accesses = transfer.accesses();
        // Pinned memory that is freed during a wait would pass for pageable.
        let allocated = [&accesses[0], &accesses[1]]
            .map(|access| self.heap.allocation(access.start).map(|_| access.start));
        self.settle_host_races(accesses, own)?;
        for address in allocated.into_iter().flatten() {
            self.heap.require_live(address)?;
        }
        self.run_transfer(transfer)
    }
}

fn round_up(size: usize) -> usize {
    size.checked_next_multiple_of(32).unwrap_or(usize::MAX)
}

fn check_size(size: usize) -> Outcome {
    if size == 0 {
        Err(bad_argument(INVALID_PARAM, "the size is zero"))
    } else {
        Ok(())
    }
}
