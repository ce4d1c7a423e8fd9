//! Threads that wait for a communicator's call, and what they tell the search for deadlocks.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Instant;

use crate::advance::{Blocker, RunMode};
use crate::fabric::{Awaited, Cause, Failure, Member, Status, TICK};
use crate::handle::Handle;
use crate::objects::{Communicator, Pending};
use crate::slots::Locked;
use crate::thread;

/// Shows, for as long as a thread waits, which ranks it holds up.
struct WaitReport {
    next_tick: Instant,
    shown: Vec<Arc<Member>>,
}

impl WaitReport {
    fn new() -> Self {
        Self {
            next_tick: Instant::now() + TICK,
            shown: Vec::new(),
        }
    }

    /// At a tick, shows that the `held` ranks cannot go on before the oldest call of `blocker` ends.
    fn tick<'a>(
        &mut self,
        held: impl Iterator<Item = &'a Communicator>,
        blocker: Option<&Communicator>,
    ) {
        let Some(blocker) = blocker.filter(|_| Instant::now() >= self.next_tick) else {
            return;
        };
        self.next_tick = Instant::now() + TICK;
        for own in held {
            let member = &own.member;
            let other = &blocker.member;
            let text = match own.pending.front() {
                Some(next) => format!(
                    "{member} has queued {} behind {other}",
                    next.collective.call
                ),
                None => format!("{member} has made no call, since its host waits for {other}"),
            };
            member.show(&Status {
                text,
                progress: [own.completed, blocker.completed],
                awaited: Awaited::Neighbour(other.id()),
            });
            if !self.shown.iter().any(|shown| Arc::ptr_eq(shown, member)) {
                self.shown.push(member.clone());
            }
        }
    }
}

impl Drop for WaitReport {
    fn drop(&mut self) {
        self.shown.iter().for_each(|member| member.show_nothing());
    }
}

impl Locked {
    /// Takes over a host's wait that has met a collective. Says no if `deadline` came first.
    #[cold]
    pub fn await_ranks(
        &mut self,
        stream: Handle,
        position: u64,
        deadline: Option<Instant>,
    ) -> bool {
        let mut report = WaitReport::new();
        let device = self.streams.find(stream).map(|stream| stream.device);
        let is_this_threads = |own: &Communicator| {
            Some(own.device) == device && own.caller.is_none_or(|caller| caller == thread::id())
        };
        loop {
            let blocker = match self.try_run_until(stream, position, RunMode::Host) {
                Ok(()) => return true,
                Err(Blocker::Kernel) => None,
                Err(Blocker::Flag(stream)) => {
                    self.time_left_for_flag(stream);
                    None
                }
                Err(Blocker::Collective(blocker)) => Some(blocker),
            };
            let is_inherited = |blocker: &Handle| {
                let own = self.communicators.find(*blocker);
                own.is_some_and(|own| own.member.is_inherited())
            };
            if let Some(blocker) = blocker.filter(is_inherited) {
                let text = "a forked child cannot finish a call that its parent has queued";
                self.complete(blocker, Err(Failure::new(Cause::Lost, text)));
                continue;
            }
            let left = deadline.map_or(TICK, |it| it.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                return false;
            }
            let all = self.communicators.iter().map(|(_, own)| own);
            // Another thread may yet make the call that the peers wait for, unless it is this one's
            // to make, or there is no other.
            let is_alone = LazyCell::new(|| self.program_has_one_thread());
            let is_held = |own: &&Communicator| {
                own.pending.is_empty()
                    && !own.member.is_inherited()
                    && deadline.is_none()
                    && (is_this_threads(own) || *is_alone)
            };
            let blocker = blocker.and_then(|blocker| self.communicators.find(blocker));
            report.tick(all.filter(is_held), blocker);
            self.sleep_at_most(left.min(TICK));
        }
    }

    /// Whether all other threads of the process are those of our communicators.
    fn program_has_one_thread(&self) -> bool {
        let all = self.communicators.iter();
        let ours = all.filter(|(_, own)| !own.member.is_inherited()).count();
        thread::count() == Some(ours + 1)
    }

    /// Runs all that a call follows. Says no if the emulator is ending.
    pub(super) fn run_ahead_to(&mut self, pending: &Pending) -> bool {
        let mut report = WaitReport::new();
        while !self.is_ending {
            match self.try_run_until(pending.stream, pending.position - 1, RunMode::Ahead) {
                Ok(()) => return true,
                Err(Blocker::Kernel | Blocker::Flag(_)) => {}
                Err(Blocker::Collective(blocker)) => {
                    let own = self.communicators.find(pending.collective.communicator);
                    report.tick(own.into_iter(), self.communicators.find(blocker));
                }
            }
            self.sleep_at_most(TICK);
        }
        false
    }
}
