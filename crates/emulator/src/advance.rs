//! Runs queued work, on the thread of whichever call needs it done.
//!
//! Only a kernel runs outside the lock. Its stream counts as running meanwhile: a thread that
//! needs that stream, or the kernel's memory, sleeps until the kernel ends.
//!
//! Other ranks cannot wait for this host, so a communicator's thread runs work ahead of it. That
//! work stays queued, and what the host could see of it is kept back, until the host waits.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use smallvec::{SmallVec, smallvec};

use crate::argument::Content;
use crate::device::{Access, POISON, Transfer};
use crate::handle::Handle;
use crate::kernel::Kernel;
use crate::misuse::Rule;
use crate::objects::{EarlyResult, Stream, Work};
use crate::slots::{self, Locked};
use crate::state::State;
use crate::status::{INTERNAL, KERNEL_FAULT, Outcome, Refusal, STREAM_TIMEOUT};
use crate::variant::OutputShapes;
use crate::watchdog;

/// How long the host waits for another thread to set a flag that a stream waits for.
const FLAG_TIMEOUT: Duration = Duration::from_secs(5);

/// For whom work is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunMode {
    /// It leaves its queue.
    Host,
    /// It stays queued.
    Ahead,
}

/// What another thread must finish first.
pub(crate) enum Blocker {
    Kernel,
    /// A call of this communicator.
    Collective(Handle),
    /// The write to a flag that this stream waits for.
    Flag(Handle),
}

/// What must happen next for a stream to reach a position.
enum Next {
    Reached,
    /// Another stream must reach a position first.
    Follow(Handle, u64),
    Await(Blocker),
    AwaitFork,
    Run,
}

impl Locked {
    /// Whether a stream has reached `position`. Work finishes once it has been asked about before,
    /// so a polling loop ends, and a caller who ignores a "not yet" is caught. It does not wait for
    /// another thread's kernel, or for other ranks.
    pub fn poll(&mut self, handle: Handle, position: u64) -> bool {
        let Some(stream) = self.streams.find_mut(handle) else {
            return true;
        };
        let asked_before = if stream.finished < position && watchdog::is_this_thread() {
            watchdog::poll(stream)
        } else {
            let polled = stream.polled.max(position);
            std::mem::replace(&mut stream.polled, polled)
        };
        let _ = self.try_run_until(handle, asked_before.min(position), RunMode::Host);
        let stream = self.streams.find(handle);
        stream.is_none_or(|stream| stream.finished >= position)
    }

    /// Runs the work that these streams have now. What other threads add meanwhile stays queued.
    pub fn drain(&mut self, streams: &[Handle]) {
        self.drain_before(streams, None);
    }

    /// As `drain`, but says no if other ranks or threads keep it waiting past `deadline`.
    pub fn drain_before(&mut self, streams: &[Handle], deadline: Option<Instant>) -> bool {
        let end = |&handle: &Handle| Some((handle, self.streams.find(handle)?.submitted()));
        let ends: SmallVec<[_; 4]> = streams.iter().filter_map(end).collect();
        ends.into_iter()
            .all(|(handle, position)| self.run_before(handle, position, deadline))
    }

    /// Runs a stream's work up to `position`, and whatever that waits for.
    pub fn run_until(&mut self, handle: Handle, position: u64) {
        self.run_before(handle, position, None);
    }

    /// As `run_until`, but says no if other ranks or threads keep it waiting past `deadline`.
    pub fn run_before(&mut self, handle: Handle, position: u64, deadline: Option<Instant>) -> bool {
        loop {
            match self.try_run_until(handle, position, RunMode::Host) {
                Ok(()) => return true,
                Err(Blocker::Kernel) => self.sleep(),
                Err(Blocker::Flag(stream)) => {
                    let left = deadline.map_or(Duration::MAX, |it| {
                        it.saturating_duration_since(Instant::now())
                    });
                    if left.is_zero() {
                        return false;
                    }
                    let timeout = self.time_left_for_flag(stream);
                    self.sleep_at_most(timeout.min(left));
                }
                Err(Blocker::Collective(_)) => {
                    return self.await_ranks(handle, position, deadline);
                }
            }
        }
    }

    /// Stops where another thread's work is in the way.
    pub fn try_run_until(
        &mut self,
        handle: Handle,
        position: u64,
        mode: RunMode,
    ) -> Result<(), Blocker> {
        let mut goals: SmallVec<[_; 4]> = smallvec![(handle, position)];
        while let Some(&(handle, position)) = goals.last() {
            match self.next(handle, position, mode) {
                Next::Reached => drop(goals.pop()),
                // Only waits for flags can close a circle.
                Next::Follow(other, _) if goals.iter().any(|(goal, _)| *goal == other) => {
                    let stream = self.stream_with_work(handle);
                    stream.queue[stream.ran.len()] = Work::OpenWait;
                }
                Next::Follow(other, until) => goals.push((other, until)),
                Next::Await(Blocker::Flag(stream)) if self.close_wait_by_memory(stream) => {}
                Next::Await(blocker) => return Err(blocker),
                Next::AwaitFork => self.sleep(),
                Next::Run => self.step(handle, mode),
            }
        }
        Ok(())
    }

    fn step(&mut self, handle: Handle, mode: RunMode) {
        let waiting_call = self.rules.call;
        if mode == RunMode::Ahead {
            let outcome = self.run_next(handle, mode);
            self.stream_with_work(handle).note_ran(outcome);
        } else {
            let outcome = match self.stream_with_work(handle).ran.pop_front() {
                Some(ran) => self.reveal_oldest(handle, ran),
                None => self.run_next(handle, mode),
            };
            self.finish_oldest(handle, outcome);
        }
        self.rules.call = waiting_call;
    }

    fn run_next(&mut self, handle: Handle, mode: RunMode) -> Outcome<OutputShapes> {
        let started = catch_unwind(AssertUnwindSafe(|| self.start_next(handle, mode)));
        match started.unwrap_or_else(|_| Err(panicked()))? {
            None => Ok(OutputShapes::new()),
            Some(kernel) => self.run_kernel(handle, kernel),
        }
    }

    /// Runs a stream's next work, or a part of it, without the lock. `None` if it panicked.
    pub fn as_kernel<T>(&mut self, handle: Handle, run: impl FnOnce() -> T) -> Option<T> {
        self.running.push(handle);
        let result = self.unlocked(run);
        self.running.retain(|running| *running != handle);
        result
    }

    fn run_kernel(&mut self, handle: Handle, kernel: Kernel) -> Outcome<OutputShapes> {
        // SAFETY: `next` found no running kernel on this one's memory. From now on `running` makes
        // every kernel, copy and fill that meets that memory wait.
        let computed = self.as_kernel(handle, || unsafe { kernel.run() });
        let computed = computed.ok_or_else(panicked)??;
        if let Some(message) = computed.unreliable {
            self.rules
                .report(Rule::UnreliableInput, KERNEL_FAULT, message)?;
        }
        Ok(computed.shapes)
    }
}

impl State {
    /// Whether the order of `accesses` and a running kernel could matter. Gaps count, unlike in a
    /// race, since a kernel borrows each tensor from its first byte to its last.
    #[inline]
    pub fn meets_running_kernel(&self, accesses: &[Access]) -> bool {
        let work = |&handle: &Handle| self.streams.find(handle)?.next_to_run();
        let mut held = self
            .running
            .iter()
            .filter_map(work)
            .flat_map(Work::accesses);
        held.any(|theirs| accesses.iter().any(|ours| ours.span_conflicts_with(theirs)))
    }

    /// How much longer the host waits for a stream's first open wait. After that, the wait fails.
    pub fn time_left_for_flag(&mut self, handle: Handle) -> Duration {
        let waits = &mut self.stream_with_work(handle).open_waits;
        let since = waits[0].awaited_since.get_or_insert_with(Instant::now);
        let left = FLAG_TIMEOUT.saturating_sub(since.elapsed());
        if left.is_zero() {
            waits.remove(0);
        }
        left
    }

    fn next(&self, handle: Handle, position: u64, mode: RunMode) -> Next {
        // The stream's first work that has not come so far, and whether that has run.
        let short_of = |handle, position| {
            let stream = self.streams.find(handle)?;
            let index = match mode {
                RunMode::Host => 0,
                RunMode::Ahead => stream.ran.len(),
            };
            let work = stream.queue.get(index)?;
            (stream.finished + (index as u64) < position)
                .then_some((work, index < stream.ran.len()))
        };
        let Some((work, has_run)) = short_of(handle, position) else {
            return Next::Reached;
        };
        let is_open = |stream: &Stream| stream.settled() == stream.executed() + 1;
        match work {
            &Work::Wait(other, until) if short_of(other, until).is_some() => {
                Next::Follow(other, until)
            }
            _ if has_run => Next::Run,
            Work::OpenWait if self.streams.find(handle).is_some_and(is_open) => {
                Next::Await(Blocker::Flag(handle))
            }
            Work::Collective(it) => Next::Await(Blocker::Collective(it.communicator)),
            _ if self.running.contains(&handle) => Next::Await(Blocker::Kernel),
            _ if self.meets_running_kernel(work.accesses()) => Next::Await(Blocker::Kernel),
            Work::Store(word, _) if self.meets_running_kernel(std::slice::from_ref(word)) => {
                Next::Await(Blocker::Kernel)
            }
            Work::Launch(_) if slots::is_fork_pending() => Next::AwaitFork,
            _ => Next::Run,
        }
    }

    /// Does the part of a stream's next work that needs the lock, and gives the kernel that is left.
    fn start_next(&mut self, handle: Handle, mode: RunMode) -> Outcome<Option<Kernel>> {
        let stream = self.streams.get(handle)?;
        let work = stream.next_to_run().expect("`next` has found work");
        let position = stream.executed() + 1;
        self.rules.call = work.name();
        match work {
            Work::Record(event) => {
                if let (Some(event), RunMode::Host) = (self.events.find_mut(*event), mode) {
                    event.reach(handle, position, Instant::now());
                }
            }
            &Work::Wait(other, until) => {
                let broken = self.streams.find(other).and_then(|it| it.broken.clone());
                if let Some((_, fault)) = broken.filter(|(at, _)| *at <= until) {
                    self.stream_with_work(handle).break_with(&fault);
                    return Err(fault);
                }
            }
            Work::OpenWait => {
                let message = "the external event or the value is never set, \
                               or only after work that waits for it";
                return Err(Refusal::misuse(Rule::EventUse, STREAM_TIMEOUT, message));
            }
            Work::Update(_) => {}
            Work::Store(word, value) => self.store_word(word.start, *value)?,
            Work::Collective(_) => unreachable!("its communicator's thread runs it"),
            _ if stream.stopping_fault().is_some() => {}
            Work::Transfer(transfer) if mode == RunMode::Ahead => {
                let heap = &mut self.heap;
                let rules = &self.rules;
                self.held_writes
                    .run_ahead(transfer, (handle, position), heap, rules)?;
            }
            Work::Transfer(transfer) => transfer.run_queued(&mut self.heap, &self.rules)?,
            Work::Launch(launch) => {
                if let Some(status) = self.next_fault.take() {
                    return Err(Refusal::new(status, "injected kernel fault"));
                }
                if self.settings.compute {
                    // A kernel may leave anything there, so whatever else lived in that memory is lost.
                    let workspace = &launch.accesses[0];
                    if workspace.len() > 0 {
                        Transfer::fill(workspace.start, POISON, workspace.len())
                            .run(&mut self.heap, &self.rules)?;
                    }
                    return Kernel::start(launch, &self.settings, &mut self.heap).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// Lets the host see what a stream's oldest work did when it ran ahead.
    fn reveal_oldest(&mut self, handle: Handle, ran: EarlyResult) -> Outcome<OutputShapes> {
        let stream = self.streams.get(handle)?;
        let work = &stream.queue[0];
        let position = stream.finished + 1;
        self.rules.call = work.name();
        let shapes = ran.outcome?;
        match work {
            Work::Record(event) => {
                if let Some(event) = self.events.find_mut(*event) {
                    event.reach(handle, position, ran.at);
                }
            }
            Work::Transfer(transfer) => {
                let heap = &mut self.heap;
                let rules = &self.rules;
                self.held_writes
                    .release(transfer, (handle, position), heap, rules)?;
            }
            _ => {}
        }
        Ok(shapes)
    }

    fn stream_with_work(&mut self, handle: Handle) -> &mut Stream {
        let stream = self.streams.find_mut(handle);
        stream.expect("a stream is destroyed only when it has no work")
    }

    fn finish_oldest(&mut self, handle: Handle, outcome: Outcome<OutputShapes>) {
        let stream = self.streams.find_mut(handle);
        let stream = stream.expect("a stream is destroyed only when it has no work");
        let work = stream
            .queue
            .pop_front()
            .expect("work is queued until it ends");
        stream.finished += 1;
        if stream.queue.is_empty() {
            self.busy.retain(|busy| *busy != handle);
        }
        let shapes = outcome.unwrap_or_else(|fault| {
            self.rules.record(&fault);
            let fault = Refusal::new(fault.status, format!("{}: {fault}", work.name()));
            stream.fault.get_or_insert(fault);
            OutputShapes::new()
        });
        let Work::Launch(launch) = work else { return };
        for (position, shape) in shapes {
            if let [view] = launch.args[position].views()
                && let Some(descriptor) = self.descriptors.find_mut(view.descriptor)
                && let Content::Tensor(tensor) = &mut descriptor.content
            {
                tensor.reshape(&shape);
            }
        }
        self.recycle(launch);
    }
}

fn panicked() -> Refusal {
    Refusal::new(INTERNAL, "the kernel panicked")
}
