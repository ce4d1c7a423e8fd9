//! The parallel-for that kernels run on.

/// A thread pool that kernels spread their work over. Results never depend on it.
pub trait Parallel: Send + Sync {
    /// How many tasks can run at once.
    fn threads(&self) -> usize;

    /// Calls `task` once for each index below `tasks`, and returns when all calls have.
    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync));
}

/// Runs on rayon's current pool.
#[derive(Clone, Copy, Debug)]
pub struct Rayon;

impl Parallel for Rayon {
    fn threads(&self) -> usize {
        rayon::current_num_threads()
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        // The caller takes a task itself, so work starts before the pool has woken up.
        rayon::in_place_scope(|scope| {
            for index in 1..tasks {
                scope.spawn(move |_| task(index));
            }
            if tasks > 0 {
                task(0);
            }
        });
    }
}

/// Runs on the calling thread.
#[derive(Clone, Copy, Debug)]
pub struct Serial;

impl Parallel for Serial {
    fn threads(&self) -> usize {
        1
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..tasks).for_each(task);
    }
}
