//! torch's intra-op thread pool, as the kernels' parallel-for.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once};

use ascend_ops::Parallel;

use super::torch;

/// OpenMP's threads do not survive a fork, and a child that waits for them hangs.
static FORKED: AtomicBool = AtomicBool::new(false);

/// Whether this process is a fork of the one that made a [`TorchPool`].
pub(crate) fn is_forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}

/// Follows `torch.set_num_threads`, and is serial in a forked child.
pub(crate) struct TorchPool(());

impl TorchPool {
    pub(crate) fn new() -> Self {
        extern "C" fn in_child() {
            FORKED.store(true, Ordering::Relaxed);
        }
        static WATCH: Once = Once::new();
        // SAFETY: the handler only stores to an atomic, and this library is never unloaded.
        WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
        Self(())
    }
}

struct Work<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

unsafe extern "C" fn worker(begin: i64, end: i64, work: *mut c_void) {
    // SAFETY: `run` passes its `Work`, which outlives the parallel region.
    let work = unsafe { &*work.cast::<Work<'_>>() };
    let share = || (begin as usize..end as usize).for_each(work.task);
    if let Err(panic) = catch_unwind(AssertUnwindSafe(share))
        && let Ok(mut slot) = work.panic.lock()
    {
        *slot = Some(panic);
    }
}

impl Parallel for TorchPool {
    fn threads(&self) -> usize {
        let mut threads = 1;
        if !is_forked() {
            // SAFETY: it writes one integer, or nothing if it fails.
            unsafe { (torch().shim.torch_get_num_threads)(&mut threads) };
        }
        threads as usize
    }

    /// torch gives each thread the same share of the tasks every time, as it does of its own rows.
    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        let work = Work {
            task,
            panic: Mutex::new(None),
        };
        let (parallel_for, context) = (torch().shim.torch_parallel_for, &raw const work);
        // SAFETY: `worker` only reads `work`, and the call returns when all workers have. As they
        // throw nothing, it fails only if it could not start.
        let ran = tasks > 1
            && !is_forked()
            && unsafe { parallel_for(0, tasks as i64, 1, worker, context.cast_mut().cast()) } == 0;
        if !ran {
            (0..tasks).for_each(task);
        }
        if let Ok(Some(panic)) = work.panic.into_inner() {
            resume_unwind(panic);
        }
    }
}
