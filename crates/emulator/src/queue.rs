//! Queued work. It runs only when the host learns that it has finished, so whatever is still
//! queued here is exactly what a correct program must assume to be in flight.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::argument::Content;
use crate::device::{Access, POISON, Transfer};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Launch, Stream, StreamPoint, Work};
use crate::state::State;
use crate::status::{INTERNAL, Outcome, RT_PARAM_INVALID, Refusal};

/// A full stream makes room by running its oldest work, as a full hardware queue blocks the caller.
const DEPTH: usize = 2048;
const MAX_SPARES: usize = 4096;

/// Queued work that collides with something.
pub(crate) struct Race {
    stream: Handle,
    /// How far that stream must run for the work to be done.
    position: u64,
    work: &'static str,
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} queued on stream {}", self.work, self.stream)
    }
}

impl State {
    /// Finds queued work that conflicts with `accesses`, made by the host or at the end of a stream.
    pub fn race(&self, accesses: &[Access], by: Option<Handle>) -> Option<Race> {
        let mut others = self
            .busy
            .iter()
            .filter(|other| Some(**other) != by && !accesses.is_empty());
        others.find_map(|&handle| {
            let other = self.streams.find(handle)?;
            let ordered = by
                .and_then(|by| self.streams.find(by))
                .map_or(0, |by| by.after.position(handle));
            let mut unordered = (other.finished + 1..)
                .zip(&other.queue)
                .skip(ordered.saturating_sub(other.finished) as usize);
            let conflicts =
                |theirs: &Access| accesses.iter().any(|ours| ours.conflicts_with(theirs));
            let (position, work) =
                unordered.find(|(_, work)| work.accesses().iter().any(conflicts))?;
            Some(Race {
                stream: handle,
                position,
                work: work.name(),
            })
        })
    }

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

    /// Watches the source of a copy, unless earlier work is still to fill it.
    pub fn watch_source(&self, mut transfer: Transfer) -> Transfer {
        if self.race(transfer.source(), None).is_none() {
            transfer.watch_source();
        }
        transfer
    }

    pub fn enqueue(&mut self, handle: Handle, work: Work) -> Outcome {
        if let Some(graph) = self.streams.get(handle)?.capture {
            return self.capture(graph, work);
        }
        self.settle_races(
            work.accesses(),
            Some(handle),
            Rule::StreamRace,
            RT_PARAM_INVALID,
            |race| format!("on stream {handle} it races with {race}"),
        )?;
        let stream = self.streams.get_mut(handle)?;
        if stream.queue.is_empty() {
            self.busy.push(handle);
        }
        stream.queue.push_back(work);
        if stream.queue.len() > DEPTH {
            let oldest = stream.finished + 1;
            self.run_until(handle, oldest);
        }
        Ok(())
    }

    fn capture(&mut self, graph: Handle, work: Work) -> Outcome {
        if matches!(work, Work::Record(_) | Work::Wait(..)) {
            return Err(Refusal::not_emulated("an event in a captured graph"));
        }
        self.graphs
            .get_mut(graph)
            .map(|graph| graph.work.push(work))
    }

    /// Makes later work on `handle` follow `point`.
    pub fn order_after(&mut self, handle: Handle, point: &StreamPoint) -> Outcome {
        self.enqueue(handle, Work::Wait(point.stream, point.position))?;
        let mut after = std::mem::take(&mut self.streams.get_mut(handle)?.after);
        after.advance(point.stream, point.position);
        point
            .after
            .0
            .iter()
            .for_each(|(stream, position)| after.advance(*stream, *position));
        after.0.retain(|(stream, _)| self.busy.contains(stream));
        self.streams.get_mut(handle)?.after = after;
        Ok(())
    }

    /// Whether a stream has reached `position`. Work finishes once it has been asked about before,
    /// so a polling loop ends, and a caller who ignores a "not yet" is caught.
    pub fn poll(&mut self, handle: Handle, position: u64) -> bool {
        let Some(stream) = self.streams.find_mut(handle) else {
            return true;
        };
        let asked_before = stream.polled.min(position);
        stream.polled = stream.polled.max(position);
        let complete = stream.finished.max(asked_before) >= position;
        self.run_until(handle, asked_before);
        complete
    }

    pub fn drain(&mut self, stream: Handle) {
        self.run_until(stream, u64::MAX);
    }

    /// Runs a stream's work up to `position`, and whatever that waits for.
    pub fn run_until(&mut self, handle: Handle, position: u64) {
        let mut goals = smallvec::SmallVec::<[_; 4]>::from_slice(&[(handle, position)]);
        while let Some(&(handle, position)) = goals.last() {
            let unfinished = |stream: &&Stream| stream.finished < position;
            match self
                .streams
                .find(handle)
                .filter(unfinished)
                .and_then(|stream| stream.queue.front())
            {
                None => drop(goals.pop()),
                Some(&Work::Wait(other, until))
                    if self
                        .streams
                        .find(other)
                        .is_some_and(|other| other.finished < until) =>
                {
                    goals.push((other, until));
                }
                Some(_) => self.run_next(handle),
            }
        }
    }

    fn run_next(&mut self, handle: Handle) {
        let Some(stream) = self.streams.find_mut(handle) else {
            return;
        };
        let Some(mut work) = stream.queue.pop_front() else {
            return;
        };
        stream.finished += 1;
        if stream.queue.is_empty() {
            self.busy.retain(|busy| *busy != handle);
        }
        let position = stream.finished;
        let stopped = stream.stops_on_fault && stream.fault.is_some();
        let waiting_call = std::mem::replace(&mut self.rules.call, work.name());
        let outcome = catch_unwind(AssertUnwindSafe(|| match &mut work {
            Work::Record(event) => {
                self.events
                    .find_mut(*event)
                    .into_iter()
                    .for_each(|event| event.reach(handle, position));
                Ok(())
            }
            Work::Launch(launch) if !stopped => self.run_launch(launch),
            Work::Transfer(transfer) if !stopped => {
                transfer.run_queued(&mut self.heap, &self.rules)
            }
            _ => Ok(()),
        }));
        if let Err(fault) =
            outcome.unwrap_or_else(|_| Err(Refusal::new(INTERNAL, "the kernel panicked")))
        {
            self.rules.record(&fault);
            let fault = Refusal::new(fault.status, format!("{}: {fault}", work.name()));
            if let Some(stream) = self.streams.find_mut(handle) {
                stream.fault.get_or_insert(fault);
            }
        }
        self.rules.call = waiting_call;
        if let Work::Launch(launch) = work {
            self.recycle(launch);
        }
    }

    fn run_launch(&mut self, launch: &Launch) -> Outcome {
        if let Some(status) = self.next_fault.take() {
            return Err(Refusal::new(status, "injected kernel fault"));
        }
        if !self.settings.compute {
            return Ok(());
        }
        // A kernel may leave anything there, so whatever else lived in that memory is lost.
        let workspace = &launch.accesses[0];
        if workspace.len() > 0 {
            Transfer::fill(workspace.start, POISON, workspace.len())
                .run(&mut self.heap, &self.rules)?;
        }
        let found = launch.entry.compute(
            launch.form,
            self.settings.chip,
            self.settings.release,
            &self.rules,
            &launch.args,
            &mut self.heap,
        )?;
        for (position, shape) in found {
            if let [view] = launch.args[position].views()
                && let Some(descriptor) = self.descriptors.find_mut(view.descriptor)
                && let Content::Tensor(tensor) = &mut descriptor.content
            {
                tensor.reshape(&shape);
            }
        }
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
        self.streams
            .find_mut(stream)
            .and_then(|stream| stream.fault.take())
            .map_or(Ok(()), Err)
    }
}
