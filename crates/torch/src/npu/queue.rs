//! A launch as a job on torch_npu's task queue.

use std::ffi::{CStr, CString, c_char, c_long};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::time::Duration;

use ascend_ops::runtime::{DetachedLaunch, Queue};
use ascend_ops::sys;

use super::bridge::{self, Job, returned};
use super::pending::{Owner, Pending};
use super::torch_npu::{Joining, TorchNpu};
use crate::abi::c_text;
use crate::error::Error;

/// A queue can be held up for minutes, by a compilation or a collective's slowest rank. But one that
/// has failed may keep its jobs, and cannot be asked, so a thread that ends does not wait for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

thread_local! {
    /// CANN ties an executor to the thread that made it.
    static OWNER: Owner = Owner::new(patience());
}

/// The main thread ends with the process, once torch_npu has run all that it is going to.
fn patience() -> Duration {
    // SAFETY: neither call has a precondition.
    let is_main = unsafe { libc::syscall(libc::SYS_gettid) == c_long::from(libc::getpid()) };
    if is_main {
        Duration::ZERO
    } else {
        LONGEST_WAIT
    }
}

struct Queued {
    launch: Option<Pending<DetachedLaunch>>,
    failure: Option<CString>,
}

/// The queue of one stream, which is its NPU's current one whenever this is used.
pub(super) struct TaskQueue {
    torch_npu: &'static TorchNpu,
    joining: Joining,
    index: i32,
    /// Its exposed address.
    stream: usize,
}

impl TaskQueue {
    /// `None` if this torch_npu lets no one join its queue.
    pub(super) fn of(
        torch_npu: &'static TorchNpu,
        index: i32,
        stream: sys::aclrtStream,
    ) -> Option<Self> {
        Some(Self {
            torch_npu,
            joining: torch_npu.joining?,
            index,
            stream: stream.expose_provenance(),
        })
    }
}

// SAFETY: torch_npu runs jobs in order, or at once if its queue is off. `OWNER` holds a thread back
// until its launches are gone, and has those leaked that it gives up on.
unsafe impl Queue for TaskQueue {
    fn push(&self, launch: DetachedLaunch) -> ascend_ops::Result<()> {
        let name = launch.entry_point();
        let job = Box::new(Queued {
            launch: Some(OWNER.with(|owner| owner.hand_over(launch))),
            failure: None,
        });
        // SAFETY: the bridge takes over the job, and passes it to `run` and in the end to `release`.
        let normally = unsafe {
            bridge::ascend_ops_npu_enqueue(
                self.joining.enqueue,
                self.joining.limit_cores,
                ptr::with_exposed_provenance_mut(self.stream),
                name.as_ptr(),
                name.len(),
                Box::into_raw(job).cast(),
                run,
                release,
            )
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
    if let Some(launch) = job.launch.take() {
        job.failure = launch.consume(submit).unwrap_or_else(|| {
            Some(c"the thread that queued this launch ended before the queue reached it".into())
        });
    }
    job.failure.as_deref().map_or(ptr::null(), CStr::as_ptr)
}

/// The message, if it fails.
fn submit(launch: DetachedLaunch) -> Option<CString> {
    let outcome = catch_unwind(AssertUnwindSafe(|| Ok(launch.submit()?)));
    let outcome = outcome.unwrap_or_else(|panic| Err(Error::from_panic(panic)));
    outcome.err().map(|error| c_text(&error.to_string()))
}

unsafe extern "C" fn release(job: *mut Job) {
    // SAFETY: `push` made the job, and this is its last use.
    drop(unsafe { Box::from_raw(job.cast::<Queued>()) });
}
