//! Where emulators live. A C function has no `self`, so each emulator takes a numbered slot, and
//! each slot has its own copy of the runtime's functions.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::handle::SLOTS;
use crate::state::State;
use crate::status::{Outcome, Refusal, UNINITIALIZED};

type Guard = MutexGuard<'static, Option<Box<State>>>;

static STATES: [Mutex<Option<Box<State>>>; SLOTS] = [const { Mutex::new(None) }; SLOTS];
/// For each slot: signals that a kernel, a collective or a fork has ended.
static PROGRESS: [Condvar; SLOTS] = [const { Condvar::new() }; SLOTS];
/// How many threads are about to fork.
static FORKS: AtomicUsize = AtomicUsize::new(0);
/// One bit for each slot in use.
static TAKEN: Mutex<u64> = Mutex::new(0);
static VACATED: Condvar = Condvar::new();

thread_local! {
    static LAST_CALLED: Cell<usize> = const { Cell::new(0) };
    /// A kernel or a hook is the user's code, and may fork.
    static POSITION: Cell<Position> = const { Cell::new(Position::Outside) };
}

/// Where a thread is, as far as the emulators' locks go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Outside,
    /// In a C call, with the lock of this slot.
    Locked(usize),
    Kernel,
}

/// The right to a slot. Dropping it ends the emulator.
#[derive(Debug)]
pub(crate) struct Lease(usize);

impl Lease {
    pub fn take(make: impl FnOnce(usize) -> State) -> Option<Self> {
        let (mut taken, _) = VACATED
            .wait_timeout_while(lock(&TAKEN), Duration::from_secs(60), |taken| {
                *taken == u64::MAX
            })
            .unwrap_or_else(PoisonError::into_inner);
        let slot = taken.trailing_ones() as usize;
        *lock(STATES.get(slot)?) = Some(Box::new(make(slot)));
        *taken |= 1 << slot;
        Some(Self(slot))
    }

    pub fn slot(&self) -> usize {
        self.0
    }

    pub fn with<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        with(self.0, action).expect("a leased slot holds an emulator")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut guard = lock(&STATES[self.0]);
        if let Some(state) = guard.as_mut() {
            state.is_ending = true;
        }
        let state = wait_while(self.0, guard, |state| state.unlocked_calls > 0).take();
        drop(state);
        *lock(&TAKEN) &= !(1 << self.0);
        VACATED.notify_one();
    }
}

pub(crate) fn with<T>(slot: usize, action: impl FnOnce(&mut State) -> T) -> Option<T> {
    lock(&STATES[slot]).as_deref_mut().map(action)
}

/// The slot whose functions this thread called last, for a call that carries no handle.
pub(crate) fn last_called() -> usize {
    LAST_CALLED.get()
}

/// Runs the body of the C function `name`. No panic leaves it.
pub(crate) fn enter<T>(
    slot: usize,
    name: &'static str,
    body: impl FnOnce(&mut Locked) -> Outcome<T>,
) -> Result<T, i32> {
    LAST_CALLED.set(slot);
    let mut guard = lock(&STATES[slot]);
    guard.as_mut().ok_or(UNINITIALIZED)?.rules.call = name;
    let mut locked = Locked {
        slot,
        guard: Some(guard),
    };
    let outer = POSITION.replace(Position::Locked(slot));
    let outcome = catch_unwind(AssertUnwindSafe(|| body(&mut locked)));
    POSITION.set(outer);
    outcome
        .unwrap_or_else(|_| Err(Refusal::panicked()))
        .map_err(|refusal| locked.refuse(name, refusal))
}

/// An emulator during a C call.
///
/// A method of [`State`] holds the lock from start to end. A method of this type may give it up,
/// to run a kernel or to wait for one, and then other calls may have changed anything.
pub(crate) struct Locked {
    slot: usize,
    /// `None` only within [`without_lock`](Self::without_lock).
    guard: Option<Guard>,
}

impl Locked {
    /// Runs `kernel` without the lock, and gives its result unless it panicked.
    pub fn unlocked<T>(&mut self, kernel: impl FnOnce() -> T) -> Option<T> {
        let slot = self.slot;
        let mut result = None;
        self.without_lock(|guard| {
            drop(guard);
            let outer = POSITION.replace(Position::Kernel);
            result = catch_unwind(AssertUnwindSafe(kernel)).ok();
            POSITION.set(outer);
            lock(&STATES[slot])
        });
        self.wake_sleepers();
        result
    }

    /// Wakes the calls that sleep, and a fork that waits for kernels.
    pub fn wake_sleepers(&self) {
        // Signalling is a system call, which a program with one thread should not pay for.
        if self.unlocked_calls > 0 || is_fork_pending() {
            PROGRESS[self.slot].notify_all();
        }
    }

    /// Sleeps without the lock until a kernel or a fork ends. It may wake early.
    pub fn sleep(&mut self) {
        let progress = &PROGRESS[self.slot];
        self.without_lock(|guard| progress.wait(guard).unwrap_or_else(PoisonError::into_inner));
    }

    /// As `sleep`, with a limit.
    pub fn sleep_at_most(&mut self, limit: Duration) {
        let progress = &PROGRESS[self.slot];
        self.without_lock(|guard| {
            let woken = progress.wait_timeout(guard, limit);
            woken.unwrap_or_else(PoisonError::into_inner).0
        });
    }

    fn without_lock(&mut self, leave_and_return: impl FnOnce(Guard) -> Guard) {
        let call = self.rules.call;
        self.unlocked_calls += 1;
        self.guard = self.guard.take().map(leave_and_return);
        self.unlocked_calls -= 1;
        self.rules.call = call;
        if self.is_ending {
            PROGRESS[self.slot].notify_all();
        }
    }
}

const OUTLIVES_CALLS: &str = "an emulator ends only after the calls that are in it";

impl Deref for Locked {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        let state = self.guard.as_ref().and_then(|guard| guard.as_deref());
        state.expect(OUTLIVES_CALLS)
    }
}

impl DerefMut for Locked {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        let state = self.guard.as_mut().and_then(|guard| guard.as_deref_mut());
        state.expect(OUTLIVES_CALLS)
    }
}

/// While it is, no kernel may start.
pub(crate) fn is_fork_pending() -> bool {
    // The slots' locks order it: a fork takes each of them after it has counted itself.
    FORKS.load(Ordering::Relaxed) > 0
}

/// Keeps every other thread out of every emulator, for the time of a fork.
pub(crate) struct AllLocks {
    _taken: MutexGuard<'static, u64>,
    states: [Option<Guard>; SLOTS],
}

impl AllLocks {
    /// Lets the running kernels end first, since a child could not finish them. A kernel or a hook
    /// that forks does not, as it would be waiting for itself.
    pub fn take() -> Self {
        FORKS.fetch_add(1, Ordering::Relaxed);
        if POSITION.get() == Position::Outside {
            for (slot, state) in STATES.iter().enumerate() {
                drop(wait_while(slot, lock(state), |state| {
                    !state.running.is_empty()
                }));
            }
        }
        let unless_held =
            |slot| (POSITION.get() != Position::Locked(slot)).then(|| lock(&STATES[slot]));
        Self {
            _taken: lock(&TAKEN),
            states: std::array::from_fn(unless_held),
        }
    }

    pub fn release_in_parent(self) {
        FORKS.fetch_sub(1, Ordering::Relaxed);
        PROGRESS.iter().for_each(Condvar::notify_all);
    }

    /// The threads that slept, or were about to fork too, do not exist here.
    pub fn release_in_child(mut self) {
        FORKS.store(0, Ordering::Relaxed);
        for state in self
            .states
            .iter_mut()
            .flatten()
            .flat_map(|guard| guard.as_mut())
        {
            state.unlocked_calls = state.running.len();
        }
    }
}

fn wait_while(slot: usize, guard: Guard, holds: impl Fn(&State) -> bool) -> Guard {
    PROGRESS[slot]
        .wait_while(guard, |state| state.as_deref().is_some_and(&holds))
        .unwrap_or_else(PoisonError::into_inner)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
