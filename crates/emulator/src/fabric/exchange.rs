//! Moves one rank's data for one call, as far as the other ranks let it. It never waits.

use std::collections::VecDeque;
use std::sync::Arc;

use super::failure::{Cause, Failure};
use super::fold::Fold;
use super::member::Member;

/// The calls whose messages may meet each other.
const POINT_TO_POINT: [&str; 3] = ["HcclSend", "HcclRecv", "HcclBatchSendRecv"];

/// Bytes that go to a rank or come from it. An empty message still shows that the calls match.
#[derive(Clone)]
pub(crate) struct Message<At> {
    pub peer: usize,
    pub start: At,
    pub len: usize,
    /// The function, and in parentheses all that both ends must agree on.
    pub call: Arc<str>,
}

/// Messages that travel at the same time. Those between the same two ranks keep their order.
#[derive(Clone)]
pub(crate) struct Step<At> {
    pub sends: Vec<Message<At>>,
    pub receives: Vec<Message<At>>,
    /// With it, one message comes from each rank, and all are combined into the same bytes.
    pub fold: Option<Fold>,
}

/// What is left of a step's messages to one rank, or from it.
struct PeerQueue {
    peer: usize,
    messages: VecDeque<Message<*mut u8>>,
    /// The bytes of the first message that have arrived.
    done: usize,
    /// Whether the channel holds the next of them: put there by us, or found to match.
    is_in_channel: bool,
}

impl PeerQueue {
    fn all(messages: Vec<Message<*mut u8>>, size: usize) -> Vec<Self> {
        let empty = |peer| Self {
            peer,
            messages: VecDeque::new(),
            done: 0,
            is_in_channel: false,
        };
        let mut queues: Vec<_> = (0..size).map(empty).collect();
        for message in messages {
            queues[message.peer].messages.push_back(message);
        }
        queues.retain(|queue| !queue.messages.is_empty());
        queues
    }

    /// The bytes that go into the next chunk.
    fn next(&self, room: usize) -> (*mut u8, usize) {
        let message = &self.messages[0];
        let start = message.start.wrapping_add(self.done);
        (start, room.min(message.len - self.done))
    }

    fn pass_chunk(&mut self, room: usize) {
        self.is_in_channel = false;
        self.done += self.next(room).1;
        if self.done == self.messages[0].len {
            self.messages.pop_front();
            self.done = 0;
        }
    }
}

pub(crate) struct Exchange<'a> {
    member: &'a Member,
    steps: std::vec::IntoIter<Step<*mut u8>>,
    sends: Vec<PeerQueue>,
    receives: Vec<PeerQueue>,
    fold: Option<Fold>,
    /// Copies of the messages whose bytes this step also receives into.
    copies: Vec<Vec<u8>>,
    /// It grows with all progress.
    pub moves: u64,
}

impl<'a> Exchange<'a> {
    pub fn new(member: &'a Member, steps: Vec<Step<*mut u8>>) -> Self {
        Self {
            member,
            steps: steps.into_iter(),
            sends: Vec::new(),
            receives: Vec::new(),
            fold: None,
            copies: Vec::new(),
            moves: 0,
        }
    }

    /// Does what can be done now, and says whether that was all.
    ///
    /// # Safety
    ///
    /// The messages' bytes are valid. Until it returns, nothing else writes them, or reads those
    /// that are received.
    pub unsafe fn advance(&mut self) -> Result<bool, Failure> {
        loop {
            if self.sends.is_empty() && self.receives.is_empty() {
                let Some(step) = self.steps.next() else {
                    return Ok(true);
                };
                // SAFETY: the step is one of those whose bytes the caller keeps valid and to itself.
                unsafe { self.begin(step) };
            }
            let before = self.moves;
            // SAFETY: the queues hold that step's messages, or copies of them that `self` owns.
            unsafe {
                self.send();
                self.match_arrivals()?;
                self.receive()?;
            }
            self.sends.retain(|queue| !queue.messages.is_empty());
            self.receives.retain(|queue| !queue.messages.is_empty());
            if self.moves == before {
                return self.member.region.failure().map_or(Ok(false), Err);
            }
        }
    }

    /// The ranks that it still needs something from.
    pub fn needed(&self) -> Vec<usize> {
        ranks(self.sends.iter().chain(&self.receives))
    }

    /// Those of them that have not come to this call yet.
    pub fn missing(&self) -> Vec<usize> {
        // A rank that is in a reduction takes no message until all have come.
        let is_point_to_point =
            |queue: &&PeerQueue| parse_call(&queue.messages[0].call).0.is_none();
        let untaken = self.sends.iter().filter(is_point_to_point);
        let unsent = self.receives.iter().filter(|queue| !queue.is_in_channel);
        ranks(untaken.chain(unsent).filter(|queue| queue.done == 0))
    }

    /// # Safety
    ///
    /// As for [`advance`](Self::advance).
    unsafe fn begin(&mut self, mut step: Step<*mut u8>) {
        self.moves += 1;
        self.copies.clear();
        let rank = self.member.rank;
        for send in step.sends.iter_mut().filter(|send| send.len > 0) {
            let overwrites = |receive: &Message<*mut u8>| {
                let end = |message: &Message<*mut u8>| message.start.wrapping_add(message.len);
                // There, each chunk leaves before the same chunk arrives.
                let is_in_place = send.peer == rank
                    && send.start == receive.start
                    && (step.fold.is_some() || receive.peer == rank);
                !is_in_place && send.start.max(receive.start) < end(send).min(end(receive))
            };
            if step.receives.iter().any(overwrites) {
                // SAFETY: the caller vouches for the message's bytes.
                let mut copy = unsafe { std::slice::from_raw_parts(send.start, send.len) }.to_vec();
                send.start = copy.as_mut_ptr();
                self.copies.push(copy);
            }
        }
        self.sends = PeerQueue::all(step.sends, self.member.size);
        self.receives = PeerQueue::all(step.receives, self.member.size);
        self.fold = step.fold;
    }

    /// # Safety
    ///
    /// As for [`advance`](Self::advance).
    unsafe fn send(&mut self) {
        let Member { region, rank, .. } = self.member;
        for queue in &mut self.sends {
            let channel = region.channel(*rank, queue.peer);
            if channel.is_full() {
                continue;
            }
            self.moves += 1;
            let (chunk, room) = region.chunk(*rank, queue.peer);
            if queue.is_in_channel {
                queue.pass_chunk(room);
            }
            let Some(message) = queue.messages.front() else {
                continue;
            };
            if queue.done == 0 {
                channel.call.write(&message.call);
            }
            let (start, len) = queue.next(room);
            // SAFETY: an empty channel's chunk is ours, and the caller vouches for the message.
            unsafe { chunk.copy_from_nonoverlapping(start, len) };
            queue.is_in_channel = true;
            channel.set_full(true);
            ring(self.member, queue.peer);
        }
    }

    fn match_arrivals(&mut self) -> Result<(), Failure> {
        let Member { region, rank, .. } = self.member;
        for queue in self
            .receives
            .iter_mut()
            .filter(|queue| !queue.is_in_channel)
        {
            let channel = region.channel(queue.peer, *rank);
            if !channel.is_full() {
                continue;
            }
            if queue.done == 0 {
                let ours = &*queue.messages[0].call;
                let theirs = channel.call.read();
                let theirs = theirs.as_deref().unwrap_or_default();
                if parse_call(ours) != parse_call(theirs) {
                    let mut calls = [(*rank, ours), (queue.peer, theirs)];
                    calls.sort_unstable();
                    let [one, other] =
                        calls.map(|(rank, call)| format!("rank {rank} calls {call}"));
                    let problem = format!("{one}, but {other}");
                    return Err(self.member.fail(Cause::Mismatch, problem));
                }
            }
            queue.is_in_channel = true;
            self.moves += 1;
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`advance`](Self::advance).
    unsafe fn receive(&mut self) -> Result<(), Failure> {
        let Member { region, rank, .. } = self.member;
        if let (Some(fold), Some(first)) = (self.fold, self.receives.first()) {
            if !self.receives.iter().all(|queue| queue.is_in_channel) {
                return Ok(());
            }
            let (chunks, room) = region.chunk(0, *rank);
            let (start, len) = first.next(room);
            if len > 0 {
                assert_eq!(self.receives.len(), self.member.size);
                // SAFETY: every channel to this rank is full, so their chunks are ours. The caller
                // vouches for the message.
                let (rows, out) = unsafe {
                    let rows = std::slice::from_raw_parts_mut(chunks, room * self.member.size);
                    (rows, std::slice::from_raw_parts_mut(start, len))
                };
                fold.run(rows, room, out).map_err(|error| {
                    let problem = format!("rank {rank} cannot compute a reduction: {error}");
                    self.member.fail(Cause::Lost, problem)
                })?;
            }
        }
        for queue in self.receives.iter_mut().filter(|queue| queue.is_in_channel) {
            let (chunk, room) = region.chunk(queue.peer, *rank);
            if self.fold.is_none() {
                let (start, len) = queue.next(room);
                // SAFETY: a full channel's chunk is ours, and the caller vouches for the message.
                unsafe { start.copy_from_nonoverlapping(chunk, len) };
            }
            queue.pass_chunk(room);
            region.channel(queue.peer, *rank).set_full(false);
            ring(self.member, queue.peer);
            self.moves += 1;
        }
        Ok(())
    }
}

fn ring(member: &Member, peer: usize) {
    if peer != member.rank {
        member.region.ranks()[peer].doorbell.ring();
    }
}

/// A call's function, unless it is point to point, and its terms.
fn parse_call(call: &str) -> (Option<&str>, &str) {
    let (function, terms) = call.split_once('(').unwrap_or((call, ""));
    let is_collective = !POINT_TO_POINT.contains(&function);
    (is_collective.then_some(function), terms)
}

fn ranks<'a>(queues: impl Iterator<Item = &'a PeerQueue>) -> Vec<usize> {
    let mut ranks: Vec<_> = queues.map(|queue| queue.peer).collect();
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}
