//! rayon's pool as a parallel-for that is safe to call under a lock.
//!
//! A rayon thread that waits for a scope runs the pool's other jobs meanwhile, and one of those may
//! want the lock that the thread holds. Any other thread waits until the pool gets round to its
//! tasks, which is never if the pool's threads are all waiting for that lock. So here the caller
//! takes every task that no helper has started, and then waits until the started ones are done.
//!
//! A model makes its calls microseconds apart, so a helper waits a little for the caller's next.

use std::any::Any;
use std::error::Error;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::{Parallel, Serial};

/// How long a thread waits for another before it sleeps. Being woken can take as long as a small
/// kernel.
const WAIT_AWAKE: Duration = Duration::from_micros(200);

/// How much of that it keeps its core. Yielding takes a microsecond, but the thread that it waits
/// for may need the core.
const WAIT_SPINNING: Duration = Duration::from_micros(20);

/// A helper that has held its thread this long waits for no more calls: the pool has other users.
const LONGEST_STAY: Duration = Duration::from_millis(10);

thread_local! {
    static TEAM: Arc<Team> = Arc::default();
}

/// Runs on rayon's current pool, or on the calling thread if the global pool cannot be started,
/// or was started before a `fork`.
#[derive(Clone, Copy, Debug)]
pub struct Rayon;

impl Parallel for Rayon {
    fn threads(&self) -> usize {
        if has_pool() {
            rayon::current_num_threads()
        } else {
            1
        }
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        let team = TEAM.try_with(Arc::clone).ok();
        let Some(team) = team.filter(|_| tasks > 1 && has_pool()) else {
            return Serial.run(tasks, task);
        };
        // SAFETY: only the lifetime changes. The reference is reached through `Progress` alone,
        // for a task that counts as running. `Finish`, which is dropped on every way out of this
        // function, takes it out of there and waits until no task runs.
        let task = unsafe { std::mem::transmute::<&(dyn Fn(usize) + Sync), Task>(task) };
        let call = Arc::new(Call {
            progress: Mutex::new(Progress {
                task: Some(task),
                unstarted: 0..tasks,
                running: 0,
                is_caller_asleep: false,
                panic: None,
            }),
            idle: Condvar::new(),
        });
        let finish = Finish(&call);
        // A caller within the pool may run its own helper later, which would wait in vain.
        let stay = match rayon::current_thread_index() {
            Some(_) => Duration::ZERO,
            None => LONGEST_STAY,
        };
        for _ in 0..team.post(&call, tasks - 1) {
            let team = team.clone();
            rayon::spawn(move || team.help(stay));
        }
        call.take_tasks();
        drop(finish);
        let panic = call.progress().panic.take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }
}

/// Starts the global pool if this thread needs it. Left to itself, rayon panics where that fails.
fn has_pool() -> bool {
    static IS_STARTED: OnceLock<bool> = OnceLock::new();
    /// A forked child has none of the pool's threads, only their locks, perhaps held.
    static IS_FORKED: AtomicBool = AtomicBool::new(false);
    extern "C" fn in_child() {
        IS_FORKED.store(true, Relaxed);
    }
    let start = || {
        // SAFETY: the handler only stores to an atomic, and is removed if this library is unloaded.
        let is_watched = unsafe { libc::pthread_atfork(None, None, Some(in_child)) } == 0;
        let failure = rayon::ThreadPoolBuilder::new().build_global().err();
        // With no error of the system behind it, a failure says that the pool is there already.
        is_watched && failure.is_none_or(|error| error.source().is_none())
    };
    rayon::current_thread_index().is_some()
        || (!IS_FORKED.load(Relaxed) && *IS_STARTED.get_or_init(start))
}

/// One thread's helpers.
#[derive(Default)]
struct Team {
    roster: Mutex<Roster>,
    /// How many calls there have been. It changes only under the lock, and is polled without it.
    posted: AtomicUsize,
}

#[derive(Default)]
struct Roster {
    latest: Option<Arc<Call>>,
    /// Queued, working or waiting. Each looks at the latest call before it leaves.
    helpers: usize,
}

impl Team {
    fn roster(&self) -> MutexGuard<'_, Roster> {
        self.roster.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Offers `call` to the helpers. Returns how many more must be spawned to make up `wanted`.
    fn post(&self, call: &Arc<Call>, wanted: usize) -> usize {
        let mut roster = self.roster();
        roster.latest = Some(call.clone());
        let missing = wanted.saturating_sub(roster.helpers);
        roster.helpers += missing;
        self.posted.fetch_add(1, Relaxed);
        missing
    }

    fn help(&self, stay: Duration) {
        let start = Instant::now();
        let mut seen = 0;
        while let Some(call) = self.call_after(&mut seen) {
            call.take_tasks();
            wait_awake(|| self.posted.load(Relaxed) == seen && start.elapsed() < stay);
        }
    }

    /// The latest call, if it is new. If not, the helper has left.
    fn call_after(&self, seen: &mut usize) -> Option<Arc<Call>> {
        let mut roster = self.roster();
        let posted = self.posted.load(Relaxed);
        if std::mem::replace(seen, posted) == posted {
            roster.helpers -= 1;
            return None;
        }
        roster.latest.clone()
    }
}

/// Waits while `condition` holds, for at most [`WAIT_AWAKE`].
fn wait_awake(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while condition() {
        match start.elapsed() {
            waited if waited < WAIT_SPINNING => std::hint::spin_loop(),
            waited if waited < WAIT_AWAKE => std::thread::yield_now(),
            _ => return,
        }
    }
}

type Task = &'static (dyn Fn(usize) + Sync);

/// One parallel-for. A helper that comes late keeps it, and finds nothing to do.
struct Call {
    progress: Mutex<Progress>,
    /// Signals that no task is running.
    idle: Condvar,
}

struct Progress {
    /// `None` once the caller is on its way out.
    task: Option<Task>,
    unstarted: Range<usize>,
    running: usize,
    is_caller_asleep: bool,
    panic: Option<Box<dyn Any + Send>>,
}

impl Call {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_tasks(&self) {
        let mut progress = self.progress();
        while let Some((task, index)) = progress.task.zip(progress.unstarted.next()) {
            progress.running += 1;
            drop(progress);
            let outcome = catch_unwind(AssertUnwindSafe(|| task(index)));
            progress = self.progress();
            progress.running -= 1;
            if let Err(panic) = outcome {
                progress.panic.get_or_insert(panic);
            }
        }
        if progress.is_caller_asleep && progress.running == 0 {
            self.idle.notify_one();
        }
    }
}

/// Ends the helpers' use of the task when it is dropped.
struct Finish<'a>(&'a Call);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        let call = self.0;
        call.progress().task = None;
        wait_awake(|| call.progress().running > 0);
        let mut progress = call.progress();
        progress.is_caller_asleep = progress.running > 0;
        drop(call.idle.wait_while(progress, |now| now.running > 0));
    }
}
