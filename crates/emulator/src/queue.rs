//! Queued work. It leaves its queue only when the host learns that it has finished, so whatever is
//! still queued here is exactly what a correct program must assume to be in flight.

use std::fmt;
use std::sync::Arc;

use crate::device::{Access, Transfer};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Collective, Launch, Node, StreamPoint, Work};
use crate::slots::Locked;
use crate::state::State;
use crate::status::{Outcome, RT_PARAM_INVALID};

/// A full stream makes room by running its oldest work, as a full hardware queue blocks the caller.
const DEPTH: usize = 2048;
const MAX_SPARES: usize = 4096;

/// Queued work that collides with something.
pub(crate) struct Race {
    stream: Handle,
    /// How far that stream must run for the work to be done.
    position: u64,
    work: &'static str,
    collective: Option<Arc<Collective>>,
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.collective {
            Some(it) => write!(f, "{} of {},", it.call, it.caller)?,
            None => f.write_str(self.work)?,
        }
        write!(f, " queued on stream {}", self.stream)
    }
}

impl State {
    /// Finds queued work that conflicts with `accesses`, made by the host or at the end of a stream.
    /// Between streams, work behind an open wait races with nothing.
    pub fn race(&self, accesses: &[Access], by: Option<Handle>) -> Option<Race> {
        let mut others = self
            .busy
            .iter()
            .filter(|other| Some(**other) != by && !accesses.is_empty());
        others.find_map(|&handle| {
            let other = self.streams.find(handle)?;
            let (ordered, end) = match by.and_then(|by| self.streams.find(by)) {
                None => (0, u64::MAX),
                Some(by) if by.open_waits.is_empty() => {
                    (by.after.position(handle), other.settled())
                }
                Some(_) => return None,
            };
            let mut unordered = (other.finished + 1..end)
                .zip(&other.queue)
                .skip(ordered.saturating_sub(other.finished) as usize);
            let (position, work) = unordered.find(|(_, work)| work.conflicts_with(accesses))?;
            Some(Race {
                stream: handle,
                position,
                work: work.name(),
                collective: match work {
                    Work::Collective(collective) => Some(collective.clone()),
                    _ => None,
                },
            })
        })
    }

    /// Watches the source of a copy, unless earlier work is still to fill it.
    pub fn watch_source(&self, mut transfer: Transfer) -> Transfer {
        if self.race(transfer.source(), None).is_none() {
            transfer.watch_source();
        }
        transfer
    }

    #[inline]
    fn append(&mut self, handle: Handle, work: Work) -> Outcome {
        if let Work::Collective(collective) = &work {
            self.submit(collective, handle)?;
        }
        let stream = self.streams.get_mut(handle)?;
        if stream.queue.is_empty() {
            self.busy.push(handle);
        }
        stream.queue.push_back(work);
        Ok(())
    }

    /// Keeps a finished launch's buffers, so that a steady stream of calls allocates nothing.
    pub fn recycle(&mut self, launch: Launch) {
        if self.spare_launches.len() < MAX_SPARES {
            self.spare_launches.push(launch);
        }
    }

    /// Reports, once, the first fault in the work that a stream has run.
    pub fn take_fault(&mut self, stream: Handle) -> Outcome {
        let Some(stream) = self.streams.find_mut(stream) else {
            return Ok(());
        };
        stream.broken.take_if(|(at, _)| *at <= stream.finished);
        stream.fault.take().map_or(Ok(()), Err)
    }
}

impl Locked {
    /// Reports each race of `accesses` under `rule`. If that is waived, the queued work runs
    /// first, as it does on hardware when the program is lucky.
    pub fn settle_races(
        &mut self,
        accesses: &[Access],
        by: Option<Handle>,
        rule: Rule,
        status: i32,
        describe: impl Fn(&Race) -> String,
    ) -> Outcome {
        while let Some(race) = self.race(accesses, by) {
            self.rules.report(rule, status, describe(&race))?;
            self.run_until(race.stream, race.position);
        }
        Ok(())
    }

    /// Waits, within a call that copies or fills at once, until no work is in the way. Work that
    /// other threads add meanwhile to the call's `own` stream just goes first.
    pub fn settle_host_races(&mut self, accesses: &[Access], own: Option<Handle>) -> Outcome {
        loop {
            if let Some(race) = self.race(accesses, None) {
                if Some(race.stream) != own {
                    let message = format!("it races with {race}; synchronise first");
                    self.rules
                        .report(Rule::HostRace, RT_PARAM_INVALID, message)?;
                }
                self.run_until(race.stream, race.position);
            } else if self.meets_running_kernel(accesses) {
                self.sleep();
            } else {
                return Ok(());
            }
        }
    }

    /// Any wait comes first, so on return `work` is the last of its stream.
    pub fn enqueue(&mut self, handle: Handle, work: Work) -> Outcome {
        let stream = self.streams.get(handle)?;
        match (stream.capture, stream.update) {
            (Some(graph), _) => self
                .capture(graph, handle, Some(Node::Work(work)))
                .map(drop),
            (_, Some(update)) => self.update_task(handle, update, work),
            _ => self.enqueue_checked(handle, work),
        }
    }

    /// Queues `work` on the stream itself.
    #[inline]
    pub fn enqueue_checked(&mut self, handle: Handle, work: Work) -> Outcome {
        let stream = self.streams.get(handle)?;
        // A replay is one item to hardware, and the host must get to the record that it waits for.
        if stream.queued() >= DEPTH && stream.open_waits.is_empty() {
            let room = stream.submitted() + 1 - DEPTH as u64;
            self.run_until(handle, room);
        }
        self.settle_races(
            work.accesses(),
            Some(handle),
            Rule::StreamRace,
            RT_PARAM_INVALID,
            |race| format!("on stream {handle} it races with {race}"),
        )?;
        self.append(handle, work)
    }

    /// Makes later work on `handle` follow `point`.
    pub fn order_after(&mut self, handle: Handle, point: &StreamPoint) -> Outcome {
        self.enqueue(handle, Work::Wait(point.stream, point.position))?;
        let mut after = std::mem::take(&mut self.streams.get_mut(handle)?.after);
        after.follow(point);
        after.0.retain(|(stream, _)| self.busy.contains(stream));
        self.streams.get_mut(handle)?.after = after;
        Ok(())
    }
}
