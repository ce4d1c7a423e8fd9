//! A launch as a job on torch_npu's task queue.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use ascend_ops::runtime::{DetachedLaunch, Queue};

use super::torch_npu::{Function, TorchNpu, returned};
use crate::abi::c_text;
use crate::error::Error;

/// A queue that has failed keeps its jobs, so a thread that ends cannot wait for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

unsafe extern "C" {
    fn ascend_ops_npu_enqueue(
        enqueue: Function,
        name: *const u8,
        name_length: usize,
        job: *mut Job,
        run: unsafe extern "C" fn(*mut Job) -> *const c_char,
        release: unsafe extern "C" fn(*mut Job),
    ) -> bool;
}

/// Opaque to C++.
type Job = c_void;

struct Queued {
    /// The launch, and its share in its thread's [`Pending`].
    launch: Option<(DetachedLaunch, Arc<()>)>,
    failure: Option<CString>,
}

/// CANN ties an executor to the thread that made it, so that thread outlives its queued launches.
#[derive(Default)]
struct Pending(Arc<()>);

impl Drop for Pending {
    fn drop(&mut self) {
        let start = Instant::now();
        while Arc::strong_count(&self.0) > 1 && start.elapsed() < LONGEST_WAIT {
            thread::sleep(Duration::from_micros(100));
        }
    }
}

thread_local! {
    static PENDING: Pending = Pending::default();
}

/// The queue of whichever stream is current on one NPU.
pub(super) struct TaskQueue {
    torch_npu: &'static TorchNpu,
    index: i32,
    enqueue: Function,
}

impl TaskQueue {
    /// `None` if this torch_npu lets no one join its queue.
    pub(super) fn of(torch_npu: &'static TorchNpu, index: i32) -> Option<Self> {
        Some(Self {
            torch_npu,
            index,
            enqueue: torch_npu.enqueue()?,
        })
    }
}

// SAFETY: torch_npu runs jobs in order, or at once if its queue is off, and `PENDING` holds a
// thread back until its launches are gone.
unsafe impl Queue for TaskQueue {
    fn push(&self, launch: DetachedLaunch) -> ascend_ops::Result<()> {
        let name = launch.entry_point();
        let launch = Some((launch, PENDING.with(|pending| pending.0.clone())));
        let job = Box::into_raw(Box::new(Queued {
            launch,
            failure: None,
        }))
        .cast();
        // SAFETY: the bridge takes over the job, and passes it to `run` and in the end to `release`.
        let normally = unsafe {
            ascend_ops_npu_enqueue(self.enqueue, name.as_ptr(), name.len(), job, run, release)
        };
        returned(normally).map_err(Error::into_library)
    }

    fn drain(&self) -> ascend_ops::Result<()> {
        self.torch_npu
            .drain(self.index)
            .map(drop)
            .map_err(Error::into_library)
    }
}

unsafe extern "C" fn run(job: *mut Job) -> *const c_char {
    // SAFETY: `push` made the job, and the queue runs it on one thread.
    let job = unsafe { &mut *job.cast::<Queued>() };
    // An executor is good for one launch, so a job that is tried again only repeats its outcome.
    if let Some((launch, _pending)) = job.launch.take() {
        let outcome = catch_unwind(AssertUnwindSafe(|| Ok(launch.submit()?)));
        let error = outcome
            .unwrap_or_else(|panic| Err(Error::from_panic(panic)))
            .err();
        job.failure = error.as_ref().map(|error| c_text(&error.to_string()));
    }
    job.failure.as_deref().map_or(ptr::null(), CStr::as_ptr)
}

unsafe extern "C" fn release(job: *mut Job) {
    // SAFETY: `push` made the job, and this is its last use.
    drop(unsafe { Box::from_raw(job.cast::<Queued>()) });
}
