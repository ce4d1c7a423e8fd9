//! What all calls that move data share: their checks, and their way into a stream.

use std::sync::Arc;

use super::results::PARAMETER;
use super::types::DataType;
use crate::device::{Access, Address};
use crate::fabric::{Member, Message, Step};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Collective, Work};
use crate::pointer::{Array, bad_argument, null};
use crate::slots::Locked;
use crate::state::State;
use crate::status::Outcome;

/// A rank that is making a call, and the stream for it.
pub(super) struct Caller {
    pub function: &'static str,
    pub communicator: Handle,
    pub stream: Handle,
    pub member: Arc<Member>,
}

impl Caller {
    pub fn rank(&self, rank: u32) -> Outcome<usize> {
        let size = self.member.size;
        if rank as usize >= size {
            let message = format!("there is no rank {rank} among {size}");
            return Err(bad_argument(PARAMETER, message));
        }
        Ok(rank as usize)
    }

    /// An argument with a number for each rank.
    pub fn per_rank(&self, numbers: Array<u64>, name: &str) -> Outcome<Vec<u64>> {
        let numbers = numbers.get(self.member.size as u64);
        numbers.map(Vec::from).ok_or_else(|| null(name))
    }

    /// The call as messages show it, with the `terms` on which the ranks must agree.
    pub fn call(&self, terms: impl std::fmt::Display) -> Arc<str> {
        format!("{}({terms})", self.function).into()
    }

    /// The call, for `len` bytes that only two ranks must agree on.
    pub fn transfer(&self, len: usize, dtype: DataType, from: usize, to: usize) -> Arc<str> {
        let count = len / dtype.width;
        self.call(format_args!(
            "{count} {dtype} from rank {from} to rank {to}"
        ))
    }
}

/// Some bytes of a buffer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Segment {
    pub start: Address,
    pub len: usize,
}

impl Segment {
    /// `count` elements from `offset` on. The buffer of none may be null.
    pub fn of(buffer: Address, offset: u64, count: u64, dtype: DataType) -> Outcome<Self> {
        if count == 0 {
            return Ok(Self::default());
        }
        if buffer.is_null() {
            return Err(null("a buffer"));
        }
        Ok(Self {
            start: buffer.plus((offset as usize).saturating_mul(dtype.width)),
            len: dtype.bytes(count)?,
        })
    }

    pub fn each(
        buffer: Address,
        offsets: &[u64],
        counts: &[u64],
        dtype: DataType,
    ) -> Outcome<Vec<Self>> {
        let segment = |(offset, count): (&u64, &u64)| Self::of(buffer, *offset, *count, dtype);
        offsets.iter().zip(counts).map(segment).collect()
    }

    /// Segments that follow each other.
    pub fn packed(buffer: Address, counts: &[u64], dtype: DataType) -> Outcome<Vec<Self>> {
        let mut end = 0_u64;
        let mut offsets = Vec::with_capacity(counts.len());
        for count in counts {
            offsets.push(end);
            end = end.saturating_add(*count);
        }
        Self::each(buffer, &offsets, counts, dtype)
    }

    pub fn message(self, peer: usize, call: Arc<str>) -> Message<Address> {
        Message {
            peer,
            start: self.start,
            len: self.len,
            call,
        }
    }
}

impl State {
    pub(super) fn caller(&self, communicator: Handle, stream: Handle) -> Outcome<Caller> {
        let own = self.communicator(communicator)?;
        if stream.is_null() {
            return Err(null("the stream"));
        }
        let (stream, device) = self.own_stream(stream)?;
        if device != own.device {
            let message = format!(
                "{} is on device {}, but the stream on device {device}",
                own.member, own.device
            );
            self.rules.report(Rule::WrongContext, PARAMETER, message)?;
        }
        Ok(Caller {
            function: self.rules.call,
            communicator,
            stream,
            member: own.member.clone(),
        })
    }

    pub(super) fn data_type(&self, code: i32) -> Outcome<DataType> {
        DataType::new(code, self.settings.chip)
    }

    /// The bytes that `steps` touch, which must be the device's.
    fn accesses(&self, device: usize, steps: &[Step<Address>]) -> Outcome<Vec<Access>> {
        let mut accesses: Vec<Access> = Vec::new();
        for step in steps {
            let reads = step.sends.iter().map(|it| (it, false));
            let writes = step.receives.iter().map(|it| (it, true));
            for (message, writes) in reads.chain(writes).filter(|(it, _)| it.len > 0) {
                let (owner, _) = self.heap.device_allocation(message.start, message.len)?;
                let mut access = Access::read(message.start, message.len);
                access.writes = writes;
                self.check_peer(device, owner)?;
                let alike = accesses.last_mut().filter(|it| it.writes == writes);
                match alike {
                    Some(last) if (last.start..=last.end).contains(&access.start) => {
                        last.end = last.end.max(access.end);
                    }
                    _ => accesses.push(access),
                }
            }
        }
        Ok(accesses)
    }
}

impl Locked {
    pub(super) fn queue_call(
        &mut self,
        caller: &Caller,
        call: &str,
        steps: Vec<Step<Address>>,
    ) -> Outcome {
        let device = self.communicator(caller.communicator)?.device;
        let queued = self.accesses(device, &steps).and_then(|accesses| {
            let collective = Collective {
                name: caller.function,
                communicator: caller.communicator,
                call: call.into(),
                caller: caller.member.to_string(),
                steps,
                accesses,
            };
            self.enqueue(caller.stream, Work::Collective(collective.into()))
        });
        queued.map_err(|refusal| refusal.about(&caller.member.to_string()))
    }
}
