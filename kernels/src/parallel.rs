//! The parallel-for that kernels run on.

/// A thread pool that kernels spread their work over. Results never depend on it.
pub trait Parallel: Send + Sync {
    /// How many tasks can run at once.
    fn threads(&self) -> usize;

    /// Calls `task` once for each index below `tasks`, and returns when all calls have.
    ///
    /// The caller may hold locks on its tensors, which the pool's other jobs may want. So this must
    /// neither run such a job on the calling thread, nor wait for a thread to become free. rayon's
    /// `scope`, `join` and `par_iter` do both: call [`Rayon`](crate::Rayon) instead.
    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync));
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
