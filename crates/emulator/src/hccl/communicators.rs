//! Making and destroying communicators, and what they tell about themselves.

use std::collections::{HashMap, VecDeque};
use std::ffi::{CString, c_char};
use std::io;
use std::sync::Arc;

use super::progress;
use super::results::{self, INTERNAL, PARAMETER, REMOTE, SYSTEM_CALL, TIMEOUT};
use crate::fabric::{Cause, Failure, Locator, MAX_RANKS, Member, Region};
use crate::handle::Handle;
use crate::objects::{Communicator, Work};
use crate::pointer::{Array, Out, bad_argument, null};
use crate::release::Release;
use crate::slots::Locked;
use crate::state::State;
use crate::status::{Outcome, Refusal};
use crate::thread;

/// `HcclRootInfo`. Ours is a [`Locator`] as JSON, padded with spaces.
pub(crate) type RootInfo = [u8; 4108];

/// What `HcclCommConfigInit` writes after the size of an `HcclCommConfig`.
const CONFIG_MAGIC: [u8; 4] = [0xF0; 4];
/// Where that has the communicator's name.
const CONFIG_NAME: std::ops::Range<usize> = 32..160;
const DETERMINISTIC: i32 = 0;

/// The name in an `HcclCommConfig`. Its other fields tune a network that is not there.
fn configured_name(config: Array<u8>) -> Outcome<Option<String>> {
    let start = config.get(12).ok_or_else(|| null("the configuration"))?;
    let size = start.first_chunk().copied().map_or(0, usize::from_ne_bytes);
    if start[8..] != CONFIG_MAGIC {
        let message = "the configuration does not come from HcclCommConfigInit";
        return Err(bad_argument(PARAMETER, message));
    }
    if size < CONFIG_NAME.end {
        return Ok(None);
    }
    let field = &config.get(CONFIG_NAME.end as u64).unwrap_or_default()[CONFIG_NAME];
    let name = field.split(|byte| *byte == 0).next().unwrap_or_default();
    let name = String::from_utf8_lossy(name);
    // `HcclGetCommName` must fit it into a field of the same size.
    let name = &name[..name.floor_char_boundary(CONFIG_NAME.len() - 1)];
    Ok((!name.is_empty()).then(|| name.to_owned()))
}

fn check_rank(rank: u32, size: u32) -> Outcome<(usize, usize)> {
    if rank >= size {
        let message = format!("there is no rank {rank} among {size}");
        return Err(bad_argument(PARAMETER, message));
    }
    if size as usize > MAX_RANKS {
        let what = format!("a communicator of more than {MAX_RANKS} ranks");
        return Err(Refusal::not_emulated(what));
    }
    Ok((rank as usize, size as usize))
}

fn has_repeats(numbers: &[usize]) -> bool {
    (0..numbers.len()).any(|at| numbers[..at].contains(&numbers[at]))
}

fn no_memory(error: io::Error) -> Refusal {
    let message = format!("cannot get shared memory: {error}");
    Refusal::new(SYSTEM_CALL, message)
}

fn not_joined(failure: Failure) -> Refusal {
    let status = match failure.cause {
        Cause::Mismatch | Cause::Deadlock => PARAMETER,
        Cause::Lost => REMOTE,
        Cause::Late => TIMEOUT,
    };
    results::refusal(failure, status)
}

impl State {
    pub fn communicator(&self, handle: Handle) -> Outcome<&Communicator> {
        if handle.is_null() {
            return Err(null("the communicator"));
        }
        let communicator = self.communicators.get(handle)?;
        if communicator.member.is_inherited() {
            let message = "a forked child cannot use its parent's communicator";
            return Err(bad_argument(PARAMETER, message));
        }
        Ok(communicator)
    }

    pub fn make_root_info(&mut self, info: Out<RootInfo>) -> Outcome {
        let hand_out = info.required()?;
        self.current()?;
        let region = Region::create().map_err(no_memory)?;
        let mut bytes = [b' '; size_of::<RootInfo>()];
        serde_json::to_writer(&mut bytes[..], &region.locator())
            .map_err(|error| no_memory(error.into()))?;
        self.release_roots();
        self.roots.push(region);
        hand_out(bytes);
        Ok(())
    }

    /// Lets go of each root info's memory that no further rank is to open.
    fn release_roots(&mut self) {
        let is_awaited = |root: &Region| !root.is_complete() && root.failure().is_none();
        self.roots.retain(is_awaited);
    }

    pub fn init_all(&mut self, size: u32, devices: Array<i32>, handles: Out<Handle>) -> Outcome {
        let hand_out = handles.required_array()?;
        check_rank(0, size)?;
        let devices = devices
            .get(size.into())
            .ok_or_else(|| null("the devices"))?;
        let devices = devices.iter().map(|device| self.device_index(*device));
        let devices = devices.collect::<Outcome<Vec<_>>>()?;
        if has_repeats(&devices) {
            let message = format!("a device is named twice in {devices:?}");
            return Err(bad_argument(PARAMETER, message));
        }
        let root = Region::create().map_err(no_memory)?;
        let mut made = Vec::new();
        for (rank, device) in devices.iter().enumerate() {
            let region = Region::open(root.locator(), 0).map_err(no_memory)?;
            let member = Member::new(region, rank, devices.len(), None);
            member.join().map_err(not_joined)?;
            made.push(self.add_communicator(member, *device, None)?);
        }
        hand_out(&made);
        Ok(())
    }

    /// It waits for no other rank. Their first call together does.
    pub fn split_communicator(
        &mut self,
        parent: Array<Handle>,
        (size, ranks): (u32, Array<u32>),
        (id, rank): (u64, u32),
        config: Array<u8>,
        handle: Out<Handle>,
    ) -> Outcome {
        let hand_out = handle.required()?;
        let name = configured_name(config)?;
        let parent = parent.get(1).ok_or_else(|| null("the communicator"))?[0];
        let (rank, _) = check_rank(rank, size)?;
        let ranks = ranks.get(size.into()).ok_or_else(|| null("the ranks"))?;
        let ranks: Vec<_> = ranks.iter().map(|rank| *rank as usize).collect();
        let whole = &self.communicator(parent)?.member;
        if has_repeats(&ranks) || ranks.iter().any(|rank| *rank >= whole.size) {
            let message = format!("{ranks:?} are not distinct ranks among {}", whole.size);
            return Err(bad_argument(PARAMETER, message));
        }
        if ranks[rank] != whole.rank {
            let message = format!("{whole} is not number {rank} of {ranks:?}");
            return Err(bad_argument(PARAMETER, message));
        }
        let parent = self.communicators.get_mut(parent)?;
        let splits = parent.splits.entry((id, ranks.clone())).or_default();
        *splits += 1;
        let member = parent.member.sub_member(&ranks, (id, *splits), rank, name);
        let member = member.map_err(no_memory)?;
        let device = parent.device;
        member.join().map_err(not_joined)?;
        self.add_communicator(member, device, Some(thread::id()))
            .map(hand_out)
    }

    fn add_communicator(
        &mut self,
        member: Member,
        device: usize,
        caller: Option<u64>,
    ) -> Outcome<Handle> {
        let member = Arc::new(member);
        let handle = self.communicators.insert(Communicator {
            member: member.clone(),
            device,
            pending: VecDeque::new(),
            completed: 0,
            caller,
            has_failed: false,
            splits: HashMap::new(),
            thread: None,
        })?;
        match progress::start(self.slot, handle, member) {
            Ok(thread) => self.communicators.get_mut(handle)?.thread = Some(thread),
            Err(error) => {
                self.communicators.remove(handle)?;
                let message = format!("cannot start a thread: {error}");
                return Err(Refusal::new(SYSTEM_CALL, message));
            }
        }
        Ok(handle)
    }

    pub fn communicator_name(&self, handle: Handle, name: Out<c_char>) -> Outcome {
        let own = &*self.communicator(handle)?.member.name;
        name.set_text(&CString::new(own).unwrap_or_default())
    }

    /// A rank that is lost shows here. A wrong call only fails the wait for it.
    pub fn asynchronous_error(&self, handle: Handle, result: Out<i32>) -> Outcome {
        let communicator = self.communicator(handle)?;
        let failure = communicator.member.region.failure();
        let is_lost = failure.is_some_and(|failure| failure.cause == Cause::Lost);
        result.set(if is_lost { REMOTE } else { 0 })
    }

    /// How many fields of `HcclCommConfig` the release knows.
    pub fn config_capability(&self) -> u32 {
        match self.settings.release {
            Release::V8_1 => 5,
            _ => 12,
        }
    }

    /// The one option asks for sums in a fixed order, which ours always have.
    pub fn hccl_option(&mut self, option: i32) -> Outcome<&mut i32> {
        match option {
            DETERMINISTIC => Ok(&mut self.hccl_deterministic),
            _ => Err(Refusal::not_emulated(format!("HCCL's option {option}"))),
        }
    }
}

impl Locked {
    /// It waits for all ranks, unless the thread is in a group.
    pub fn init_from_root(
        &mut self,
        (size, rank): (u32, u32),
        info: Array<RootInfo>,
        config: Option<Array<u8>>,
        handle: Out<Handle>,
    ) -> Outcome {
        let hand_out = handle.required()?;
        let info = &info.get(1).ok_or_else(|| null("the root info"))?[0];
        let name = config.map(configured_name).transpose()?.flatten();
        let (rank, size) = check_rank(rank, size)?;
        let device = self.current()?.1.device;
        let maker: Locator = serde_json::from_slice(info).map_err(|_| {
            let message = "the root info does not come from the emulator's HcclGetRootInfo";
            bad_argument(PARAMETER, message)
        })?;
        let region = Region::open(maker, 0).map_err(|error| {
            let message = format!(
                "rank {rank} cannot open the memory of the root info: it has been used, or process \
                 {} has ended, or is not this user's on this machine ({error})",
                maker.pid
            );
            Refusal::new(REMOTE, message)
        })?;
        let member = Member::new(region, rank, size, name);
        let mut joined = Some(member.join());
        if matches!(joined, Some(Ok(()))) && !self.is_in_group() {
            joined = self.unlocked(|| member.await_others(maker));
        }
        self.release_roots();
        let joined = joined.ok_or_else(|| Refusal::panicked().with_status(INTERNAL))?;
        joined.map_err(not_joined)?;
        self.add_communicator(member, device, Some(thread::id()))
            .map(hand_out)
    }

    /// Its queued calls run first, since torch_npu does not always wait for them.
    pub fn destroy_communicator(&mut self, handle: Handle) -> Outcome {
        if handle.is_null() {
            return Err(null("the communicator"));
        }
        // A forked child only lets go of its copy.
        while !self.communicators.get(handle)?.member.is_inherited()
            && let Some((stream, position)) = self.last_call_of(handle)
        {
            self.run_until(stream, position);
        }
        let communicator = self.communicators.remove(handle)?;
        self.unlocked(|| drop(communicator));
        self.release_roots();
        Ok(())
    }

    /// A stream that has calls of this communicator, and the position of the last.
    fn last_call_of(&self, handle: Handle) -> Option<(Handle, u64)> {
        let is_own =
            |work: &Work| matches!(work, Work::Collective(it) if it.communicator == handle);
        self.streams.iter().find_map(|(stream, own)| {
            let index = own.queue.iter().rposition(is_own)?;
            Some((stream, own.finished + index as u64 + 1))
        })
    }
}
