//! torch's intra-op thread pool, as the kernels' parallel-for.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once};

use ascend_ops::Parallel;

use super::torch;

/// OpenMP's threads do not survive a fork, and a child that waits for them hangs.
static FORKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The threads of this thread's last parallel region. OpenMP keeps a team for each caller.
    static TEAM: Cell<usize> = const { Cell::new(1) };
}

/// Whether this process is a fork of the one that made a [`TorchPool`].
pub(crate) fn is_forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}

/// Follows `torch.set_num_threads`, and is serial in a forked child or where its threads would not
/// fit in memory.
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

/// Whether a parallel region can have `threads`. OpenMP ends the process if it cannot start one.
fn can_start(threads: usize) -> bool {
    let missing = threads.saturating_sub(TEAM.get());
    let fits = missing == 0 || has_room_for_stacks(missing);
    if fits {
        TEAM.set(threads);
    }
    fits
}

#[cold]
fn has_room_for_stacks(count: usize) -> bool {
    /// What a thread needs besides: a guard page, thread-local storage and its first allocations.
    const MARGIN: usize = 1 << 20;
    let mut stack = 0;
    let mut attributes = MaybeUninit::uninit();
    // SAFETY: the attributes are initialised before they are read, and are not used afterwards.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut stack);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    let bytes = count.saturating_mul(stack + MARGIN);
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping is new, and is removed untouched.
    unsafe {
        let start = libc::mmap(ptr::null_mut(), bytes, access, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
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
        let parallel_for = torch().shim.torch_parallel_for;
        let context = &raw const work;
        // SAFETY: `worker` only reads `work`, and the call returns when all workers have. As they
        // throw nothing, it fails only if it could not start.
        let ran = tasks > 1
            && !is_forked()
            && can_start(self.threads())
            && unsafe { parallel_for(0, tasks as i64, 1, worker, context.cast_mut().cast()) } == 0;
        if !ran {
            (0..tasks).for_each(task);
        }
        if let Ok(Some(panic)) = work.panic.into_inner() {
            resume_unwind(panic);
        }
    }
}
