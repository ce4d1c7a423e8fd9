//! torch's intra-op thread pool, as the kernels' parallel-for.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, Once};

use ascend_ops::Parallel;

use super::torch;

/// OpenMP's threads do not survive a fork, and a child that waits for them hangs.
static FORKED: AtomicBool = AtomicBool::new(false);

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

/// Threads take tasks in turn, so that a slow one holds up no fixed share.
struct Work<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    tasks: usize,
    next: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Work<'_> {
    fn drain(&self) {
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            if index >= self.tasks {
                return;
            }
            (self.task)(index);
        }
    }
}

unsafe extern "C" fn worker(_begin: i64, _end: i64, work: *mut c_void) {
    // SAFETY: `run` passes its `Work`, which outlives the parallel region.
    let work = unsafe { &*work.cast::<Work<'_>>() };
    if let (Err(panic), Ok(mut slot)) = (
        catch_unwind(AssertUnwindSafe(|| work.drain())),
        work.panic.lock(),
    ) {
        *slot = Some(panic);
    }
}

impl Parallel for TorchPool {
    fn threads(&self) -> usize {
        let mut threads = 1;
        if !FORKED.load(Ordering::Relaxed) {
            // SAFETY: it writes one integer, or nothing if it fails.
            unsafe { (torch().shim.torch_get_num_threads)(&mut threads) };
        }
        threads as usize
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        let work = Work {
            task,
            tasks,
            next: AtomicUsize::new(0),
            panic: Mutex::new(None),
        };
        let workers = if tasks > 1 {
            self.threads().min(tasks)
        } else {
            1
        };
        if workers > 1 {
            let context = (&raw const work).cast_mut().cast();
            // SAFETY: `worker` only reads `work`, and the call returns when all workers have.
            unsafe { (torch().shim.torch_parallel_for)(0, workers as i64, 1, worker, context) };
        }
        // All of the work if the pool was not used or could not start, and otherwise none.
        work.drain();
        if let Ok(Some(panic)) = work.panic.into_inner() {
            resume_unwind(panic);
        }
    }
}
