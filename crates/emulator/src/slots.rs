//! Where emulators live. A C function has no `self`, so each emulator takes a numbered slot, and
//! each slot has its own copy of the runtime's functions.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::handle::SLOTS;
use crate::state::State;
use crate::status::{INTERNAL, Outcome, Refusal, UNINITIALIZED};

static STATES: [Mutex<Option<Box<State>>>; SLOTS] = [const { Mutex::new(None) }; SLOTS];
/// One bit for each slot in use.
static TAKEN: Mutex<u64> = Mutex::new(0);
static VACATED: Condvar = Condvar::new();

thread_local! {
    static LAST_CALLED: Cell<usize> = const { Cell::new(0) };
    /// The slot whose call this thread is in. A kernel or a hook is the user's code, and may fork.
    static ENTERED: Cell<Option<usize>> = const { Cell::new(None) };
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
        let state = lock(&STATES[self.0]).take();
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
    body: impl FnOnce(&mut State) -> Outcome<T>,
) -> Result<T, i32> {
    LAST_CALLED.set(slot);
    let mut guard = lock(&STATES[slot]);
    let state = guard.as_deref_mut().ok_or(UNINITIALIZED)?;
    state.rules.call = name;
    let outer = ENTERED.replace(Some(slot));
    let outcome = catch_unwind(AssertUnwindSafe(|| body(state)));
    ENTERED.set(outer);
    outcome
        .unwrap_or_else(|_| Err(Refusal::new(INTERNAL, "the emulator panicked")))
        .map_err(|refusal| state.refuse(name, refusal))
}

/// Keeps every other thread out of every emulator.
pub(crate) struct AllLocks {
    _taken: MutexGuard<'static, u64>,
    _states: [Option<MutexGuard<'static, Option<Box<State>>>>; SLOTS],
}

pub(crate) fn lock_all() -> AllLocks {
    let unless_held = |slot| (ENTERED.get() != Some(slot)).then(|| lock(&STATES[slot]));
    AllLocks {
        _taken: lock(&TAKEN),
        _states: std::array::from_fn(unless_held),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
