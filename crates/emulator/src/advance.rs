//! Runs queued work, on the thread of whichever call needs it done.
//!
//! Only a kernel runs outside the lock. Its stream counts as running meanwhile: a thread that
//! needs that stream, or the kernel's memory, sleeps until the kernel ends.

use std::panic::{AssertUnwindSafe, catch_unwind};

use smallvec::{SmallVec, smallvec};

use crate::argument::Content;
use crate::device::{Access, POISON, Transfer};
use crate::form::FoundShapes;
use crate::handle::Handle;
use crate::kernel::Kernel;
use crate::misuse::Rule;
use crate::objects::Work;
use crate::slots::{self, Locked};
use crate::state::State;
use crate::status::{INTERNAL, KERNEL_FAULT, Outcome, Refusal};

/// What must happen next for a stream to reach a position.
enum Next {
    Reached,
    /// Another stream must reach a position first.
    Follow(Handle, u64),
    AwaitKernel,
    AwaitFork,
    Run,
}

impl Locked {
    /// Whether a stream has reached `position`. Work finishes once it has been asked about before,
    /// so a polling loop ends, and a caller who ignores a "not yet" is caught. It does not wait for
    /// another thread's kernel.
    pub fn poll(&mut self, handle: Handle, position: u64) -> bool {
        let Some(stream) = self.streams.find_mut(handle) else {
            return true;
        };
        let asked_before = stream.polled.min(position);
        stream.polled = stream.polled.max(position);
        self.try_run_until(handle, asked_before);
        let stream = self.streams.find(handle);
        stream.is_none_or(|stream| stream.finished >= position)
    }

    /// Runs the work that these streams have now. What other threads add meanwhile stays queued.
    pub fn drain(&mut self, streams: &[Handle]) {
        let end = |&handle: &Handle| Some((handle, self.streams.find(handle)?.submitted()));
        let ends: SmallVec<[_; 4]> = streams.iter().filter_map(end).collect();
        for (handle, position) in ends {
            self.run_until(handle, position);
        }
    }

    /// Runs a stream's work up to `position`, and whatever that waits for.
    pub fn run_until(&mut self, handle: Handle, position: u64) {
        while !self.try_run_until(handle, position) {
            self.sleep();
        }
    }

    /// Stops, and says no, where another thread's kernel is in the way.
    fn try_run_until(&mut self, handle: Handle, position: u64) -> bool {
        let mut goals: SmallVec<[_; 4]> = smallvec![(handle, position)];
        while let Some(&(handle, position)) = goals.last() {
            match self.next(handle, position) {
                Next::Reached => drop(goals.pop()),
                Next::Follow(other, until) => goals.push((other, until)),
                Next::AwaitKernel => return false,
                Next::AwaitFork => self.sleep(),
                Next::Run => self.run_oldest(handle),
            }
        }
        true
    }

    fn run_oldest(&mut self, handle: Handle) {
        let waiting_call = self.rules.call;
        let started = catch_unwind(AssertUnwindSafe(|| self.start_oldest(handle)));
        let outcome = match started.unwrap_or_else(|_| Err(panicked())) {
            Ok(None) => Ok(FoundShapes::new()),
            Ok(Some(kernel)) => self.run_kernel(handle, kernel),
            Err(fault) => Err(fault),
        };
        self.finish_oldest(handle, outcome);
        self.rules.call = waiting_call;
    }

    fn run_kernel(&mut self, handle: Handle, kernel: Kernel) -> Outcome<FoundShapes> {
        self.running.push(handle);
        // SAFETY: `next` found no running kernel on this one's memory. From now on `running` makes
        // every kernel, copy and fill that meets that memory wait.
        let computed = self.unlocked(|| unsafe { kernel.run() });
        self.running.retain(|running| *running != handle);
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
        let oldest = |&handle: &Handle| self.streams.find(handle)?.queue.front();
        let mut held = self
            .running
            .iter()
            .filter_map(oldest)
            .flat_map(Work::accesses);
        held.any(|theirs| accesses.iter().any(|ours| ours.span_conflicts_with(theirs)))
    }

    fn next(&self, handle: Handle, position: u64) -> Next {
        let short_of = |handle, position| {
            let stream = self.streams.find(handle)?;
            stream.queue.front().filter(|_| stream.finished < position)
        };
        match short_of(handle, position) {
            None => Next::Reached,
            Some(&Work::Wait(other, until)) if short_of(other, until).is_some() => {
                Next::Follow(other, until)
            }
            Some(_) if self.running.contains(&handle) => Next::AwaitKernel,
            Some(work) if self.meets_running_kernel(work.accesses()) => Next::AwaitKernel,
            Some(Work::Launch(_)) if slots::is_fork_pending() => Next::AwaitFork,
            Some(_) => Next::Run,
        }
    }

    /// Does the part of a stream's oldest work that needs the lock, and gives the kernel that is left.
    fn start_oldest(&mut self, handle: Handle) -> Outcome<Option<Kernel>> {
        let stream = self.streams.get(handle)?;
        let work = stream.queue.front().expect("`next` has found work");
        self.rules.call = work.name();
        match work {
            Work::Record(event) => {
                if let Some(event) = self.events.find_mut(*event) {
                    event.reach(handle, stream.finished + 1);
                }
            }
            Work::Wait(..) => {}
            _ if stream.stops_on_fault && stream.fault.is_some() => {}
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

    fn finish_oldest(&mut self, handle: Handle, outcome: Outcome<FoundShapes>) {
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
            FoundShapes::new()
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
