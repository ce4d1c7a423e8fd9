//! rayon's pool as a parallel-for that is safe to call under a lock.
//!
//! A rayon thread that waits for a scope runs the pool's other jobs meanwhile, and one of those may
//! want the lock that the thread holds. Any other thread waits until the pool gets round to its
//! tasks, which is never if the pool's threads are all waiting for that lock. So here the caller
//! takes every task that no helper has started, and then waits until the started ones are done.

use std::any::Any;
use std::error::Error;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::{Parallel, Serial};

/// A busy pool gets no more helpers from a thread that has queued this many.
const MOST_QUEUED: usize = 4096;

/// How long the caller waits before it sleeps. Being woken can take as long as a small kernel.
const WAIT_AWAKE: Duration = Duration::from_micros(100);

thread_local! {
    /// Each helper that this thread has queued holds a clone until it ends.
    static QUEUED: Arc<()> = Arc::default();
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
        let queued = QUEUED.try_with(Arc::clone).ok();
        let queued = queued.filter(|queued| Arc::strong_count(queued) < MOST_QUEUED);
        let Some(queued) = queued.filter(|_| tasks > 1 && has_pool()) else {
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
                panic: None,
            }),
            idle: Condvar::new(),
        });
        let finish = Finish(&call);
        for _ in 1..tasks {
            let call = call.clone();
            let queued = queued.clone();
            rayon::spawn(move || {
                call.take_tasks();
                drop(queued);
            });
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
    /// The process that has the pool's threads. A forked child has only their locks, perhaps held.
    static OWNER: OnceLock<Option<u32>> = OnceLock::new();
    let start = || {
        let failure = rayon::ThreadPoolBuilder::new().build_global().err();
        // With no error of the system behind it, a failure says that the pool is there already.
        let exists = failure.is_none_or(|error| error.source().is_none());
        exists.then(std::process::id)
    };
    rayon::current_thread_index().is_some() || *OWNER.get_or_init(start) == Some(std::process::id())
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
        if progress.task.is_none() && progress.running == 0 {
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
        let start = Instant::now();
        while call.progress().running > 0 && start.elapsed() < WAIT_AWAKE {
            std::thread::yield_now();
        }
        drop(call.idle.wait_while(call.progress(), |now| now.running > 0));
    }
}
