//! Sends and receives: single, in a batch, and in a group. A send ends when it has been received.

use std::cmp::Reverse;

use super::buffers::{Caller, Segment};
use super::results::{NOT_SUPPORTED, PARAMETER};
use crate::device::Address;
use crate::fabric::Step;
use crate::handle::Handle;
use crate::pointer::{Array, bad_argument, null};
use crate::slots::Locked;
use crate::state::State;
use crate::status::{Outcome, Refusal};
use crate::thread;

const SEND: i32 = 0;
const RECEIVE: i32 = 1;

/// `HcclSendRecvItem`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct SendRecvItem {
    direction: i32,
    buffer: Address,
    count: u64,
    dtype: i32,
    peer: u32,
}

impl SendRecvItem {
    pub fn send(buffer: Address, count: u64, dtype: i32, peer: u32) -> Self {
        Self {
            direction: SEND,
            buffer,
            count,
            dtype,
            peer,
        }
    }

    pub fn receive(buffer: Address, count: u64, dtype: i32, peer: u32) -> Self {
        Self {
            direction: RECEIVE,
            ..Self::send(buffer, count, dtype, peer)
        }
    }
}

impl State {
    fn batch(&self, caller: &Caller, items: &[SendRecvItem]) -> Outcome<Step<Address>> {
        let rank = caller.member.rank;
        let mut sends = Vec::new();
        let mut receives = Vec::new();
        for item in items {
            let dtype = self.data_type(item.dtype)?;
            let peer = caller.rank(item.peer)?;
            let segment = Segment::of(item.buffer, 0, item.count, dtype)?;
            let message =
                |from, to| segment.message(peer, caller.transfer(segment.len, dtype, from, to));
            match item.direction {
                _ if item.count == 0 => {}
                SEND => sends.push(message(rank, peer)),
                RECEIVE => receives.push(message(peer, rank)),
                other => {
                    let message = format!("{other} is neither HCCL_SEND nor HCCL_RECV");
                    return Err(bad_argument(PARAMETER, message));
                }
            }
        }
        Ok(Step {
            sends,
            receives,
            fold: None,
        })
    }

    pub fn is_in_group(&self) -> bool {
        self.groups.contains_key(&thread::id())
    }

    pub fn start_group(&mut self) -> Outcome {
        self.groups.entry(thread::id()).or_default().depth += 1;
        Ok(())
    }
}

impl Locked {
    pub fn send_or_receive(
        &mut self,
        item: SendRecvItem,
        communicator: Handle,
        stream: Handle,
    ) -> Outcome {
        if item.count == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let step = self.batch(&caller, &[item])?;
        if item.peer as usize == caller.member.rank && !self.is_in_group() {
            let message = format!("{} cannot be its own peer", caller.member);
            return Err(Refusal::new(NOT_SUPPORTED, message));
        }
        self.queue_or_group(&caller, step)
    }

    pub fn send_and_receive(
        &mut self,
        items: Array<SendRecvItem>,
        len: u32,
        communicator: Handle,
        stream: Handle,
    ) -> Outcome {
        if len == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let items = items.get(len.into()).ok_or_else(|| null("the items"))?;
        // HCCL pairs the items between two ranks in this order, not in the caller's.
        let mut items = items.to_vec();
        items.sort_by_key(|item| Reverse((item.count, item.dtype)));
        let step = self.batch(&caller, &items)?;
        self.queue_or_group(&caller, step)
    }

    pub fn end_group(&mut self) -> Outcome {
        let Some(mut group) = self.groups.remove(&thread::id()) else {
            return Err(bad_argument(PARAMETER, "this thread has started no group"));
        };
        group.depth -= 1;
        if group.depth > 0 {
            self.groups.insert(thread::id(), group);
            return Ok(());
        }
        for (communicator, stream, step) in group.batches {
            // The stream was checked under its own context, which need not be current now.
            let caller = Caller {
                function: self.rules.call,
                communicator,
                stream,
                member: self.communicator(communicator)?.member.clone(),
            };
            self.queue_batch(&caller, step)?;
        }
        Ok(())
    }

    fn queue_or_group(&mut self, caller: &Caller, step: Step<Address>) -> Outcome {
        let Some(group) = self.groups.get_mut(&thread::id()) else {
            return self.queue_batch(caller, step);
        };
        let on = (caller.communicator, caller.stream);
        match group.batches.iter_mut().find(|it| (it.0, it.1) == on) {
            Some((.., batch)) => {
                batch.sends.extend(step.sends);
                batch.receives.extend(step.receives);
            }
            None => group.batches.push((on.0, on.1, step)),
        }
        Ok(())
    }

    fn queue_batch(&mut self, caller: &Caller, step: Step<Address>) -> Outcome {
        let call = match (&step.sends[..], &step.receives[..]) {
            ([one], []) | ([], [one]) => one.call.clone(),
            (sends, receives) => {
                let sends = sends.len();
                let receives = receives.len();
                caller.call(format_args!("{sends} to send, {receives} to receive"))
            }
        };
        self.queue_call(caller, &call, vec![step])
    }
}
