//! The thread that each rank of a communicator has, so that its peers never depend on its host.
//!
//! It runs each call as soon as that is queued, and first the work that the call follows. All of
//! that stays in its stream until the host waits for it.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use super::results;
use crate::device::{Address, Pages};
use crate::fabric::{
    Awaited, Cause, Detector, Exchange, Failure, Member, Message, Status, Step, TICK,
};
use crate::handle::Handle;
use crate::objects::{Collective, Pending};
use crate::slots::{self, Locked};
use crate::state::State;
use crate::status::*;
use crate::{task_queue, thread as this_thread};

/// As a main thread has, since any kernel may run here.
const STACK: usize = 8 << 20;

pub(super) fn start(
    slot: usize,
    handle: Handle,
    member: Arc<Member>,
) -> io::Result<JoinHandle<()>> {
    let server = Server {
        slot,
        handle,
        member,
    };
    let builder = thread::Builder::new().name("hccl".into()).stack_size(STACK);
    builder.spawn(move || while server.serve_next().is_some() {})
}

struct Server {
    slot: usize,
    handle: Handle,
    member: Arc<Member>,
}

impl Server {
    /// `None` once the communicator or the emulator has ended.
    fn enter<T>(&self, body: impl FnOnce(&mut Locked) -> Option<T>) -> Option<T> {
        let entered = slots::enter(self.slot, "HCCL's thread", |state| {
            let is_live = state.communicators.find(self.handle).is_some() && !state.is_ending;
            Ok(is_live.then(|| body(state)).flatten())
        });
        entered.ok().flatten()
    }

    fn serve_next(&self) -> Option<()> {
        let next = self.enter(|state| {
            let own = state.communicators.find(self.handle)?;
            Some((own.pending.front().cloned(), own.completed))
        });
        let (Some(pending), number) = next? else {
            thread::park();
            return Some(());
        };
        let outcome = self.run(&pending, number).unwrap_or_else(|| {
            let problem = format!("the emulator of rank {} has ended", self.member.rank);
            Err(self.member.fail(Cause::Lost, problem))
        });
        self.enter(|state| {
            state.complete(self.handle, outcome);
            state.wake_sleepers();
            Some(())
        })
    }

    fn run(&self, pending: &Pending, number: u64) -> Option<Result<(), Failure>> {
        let member = &*self.member;
        let call = &pending.collective.call;
        let located = self.enter(|state| {
            let is_reached = state.run_ahead_to(pending);
            is_reached.then(|| state.locate(pending))
        })?;
        if let Some(failure) = member.region.failure() {
            return Some(Err(failure));
        }
        let (steps, _pages) = match located {
            Ok(located) => located,
            Err(fault) => {
                let problem = format!("rank {} cannot run {call}: {fault}", member.rank);
                return Some(Err(member.fail(Cause::Lost, problem)));
            }
        };
        let mut exchange = Exchange::new(member, steps);
        let outcome = self.exchange(pending, number, &mut exchange);
        member.show_nothing();
        outcome
    }

    fn exchange(
        &self,
        pending: &Pending,
        number: u64,
        exchange: &mut Exchange,
    ) -> Option<Result<(), Failure>> {
        let member = &*self.member;
        let call = &pending.collective.call;
        let started = Instant::now();
        let mut detector = Detector::default();
        let mut next_tick = started + TICK;
        loop {
            let rings = member.doorbell().rings();
            let is_tick = Instant::now() >= next_tick;
            // A rank may do its part and then end, so look for its end first.
            let absence =
                is_tick.then(|| member.find_absence(exchange.needed(), started.elapsed()));
            let moves = exchange.moves;
            match self.enter(|state| state.move_data(pending, exchange))? {
                Ok(false) => {}
                done => return Some(done.map(drop)),
            }
            if let Some(absence) = absence {
                let missing = exchange.missing();
                let absence = absence.or_else(|| member.find_delay(&missing, started.elapsed()));
                if let Some((cause, problem)) = absence.filter(|_| exchange.moves == moves) {
                    let problem = format!("{problem}, and rank {} waits in {call}", member.rank);
                    return Some(Err(member.fail(cause, problem)));
                }
                member.show(&Status {
                    text: format!("{member} waits in {call} for the ranks {missing:?}"),
                    progress: [number, exchange.moves],
                    awaited: Awaited::Peers(missing),
                });
                detector.look(member);
                next_tick = Instant::now() + TICK;
            }
            let until_tick = next_tick.saturating_duration_since(Instant::now());
            member.doorbell().wait(rings, until_tick);
        }
    }
}

impl State {
    /// Hands a call to its communicator's thread. It is about to become the last work of `stream`.
    pub fn submit(&mut self, collective: &Arc<Collective>, stream: Handle) -> Outcome {
        self.communicator(collective.communicator)?;
        let position = self.streams.get(stream)?.submitted() + 1;
        let own = self.communicators.get_mut(collective.communicator)?;
        own.pending.push_back(Pending {
            collective: collective.clone(),
            stream,
            position,
        });
        // That queue's thread only passes on what others give it.
        own.caller = (!task_queue::is_this_thread()).then(this_thread::id);
        own.wake();
        Ok(())
    }

    /// The steps of a call in the host's addresses, and what keeps those mapped.
    fn locate(&mut self, pending: &Pending) -> Outcome<(Vec<Step<*mut u8>>, Vec<Pages>)> {
        if let Some(fault) = self.streams.get(pending.stream)?.fault_that_spreads() {
            return Err(fault.clone());
        }
        let mut pages = Vec::new();
        let mut locate = |message: &Message<Address>| {
            let Message {
                peer, start, len, ..
            } = *message;
            let mut pointer = std::ptr::dangling_mut();
            if len > 0 {
                pages.push(self.heap.device_allocation(start, len)?.1.pages());
                pointer = self.heap.pointer(start, len)?;
            }
            Ok(Message {
                peer,
                start: pointer,
                len,
                call: message.call.clone(),
            })
        };
        let steps = pending.collective.steps.iter().map(|step| {
            Ok(Step {
                sends: step.sends.iter().map(&mut locate).collect::<Outcome<_>>()?,
                receives: step
                    .receives
                    .iter()
                    .map(&mut locate)
                    .collect::<Outcome<_>>()?,
                fold: step.fold,
            })
        });
        Ok((steps.collect::<Outcome<_>>()?, pages))
    }

    /// Ends a communicator's oldest call. A failure is reported now, since the host may never ask.
    pub(super) fn complete(&mut self, handle: Handle, outcome: Result<(), Failure>) {
        let own = self.communicators.find_mut(handle);
        let own = own.expect("a communicator is destroyed only when it has no calls");
        let pending = own
            .pending
            .pop_front()
            .expect("a call is pending until it ends");
        own.completed += 1;
        let is_news = outcome.is_err() && !std::mem::replace(&mut own.has_failed, true);
        let outcome = outcome.map_err(|failure| {
            let status = match failure.cause {
                Cause::Mismatch => RT_PARAM_INVALID,
                Cause::Deadlock | Cause::Late => TASK_TIMEOUT,
                Cause::Lost => REMOTE_ERROR,
            };
            let fault = results::refusal(failure, status);
            if is_news {
                self.rules.record_unasked(pending.collective.name, &fault);
            }
            Refusal::new(status, fault.to_string())
        });
        if let Some(stream) = self.streams.find_mut(pending.stream) {
            stream.end_collective(outcome);
        }
    }
}

impl Locked {
    /// One turn of an exchange, which counts as a running kernel. `None` if the emulator ends.
    fn move_data(
        &mut self,
        pending: &Pending,
        exchange: &mut Exchange,
    ) -> Option<Result<bool, Failure>> {
        while self.meets_running_kernel(&pending.collective.accesses) || slots::is_fork_pending() {
            self.sleep();
        }
        // SAFETY: `locate` has checked the bytes, and its caller keeps them mapped. No kernel is
        // running on them, and as a kernel it keeps all other work off them.
        self.as_kernel(pending.stream, || unsafe { exchange.advance() })
    }
}
