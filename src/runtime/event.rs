//! Points in a stream's work.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{fmt, ptr};

use super::{Stream, capture};
use crate::{Device, Error, Result, sys};

const IN_A_GRAPH: &str = "an event: its work runs in the order of the calls";

/// An event that is recorded on a stream which it does not keep alive. Each method takes that
/// stream.
pub(super) struct RawEvent {
    handle: sys::aclrtEvent,
    /// The stream's work up to here comes before the event.
    pub(super) position: u64,
}

// SAFETY: ACL lets any thread query, wait for or destroy an event.
unsafe impl Send for RawEvent {}
// SAFETY: the event is recorded once, before it can be shared, and destroying it takes `&mut self`.
// A shared one is only queried and waited for.
unsafe impl Sync for RawEvent {}

impl RawEvent {
    pub(super) fn record(stream: &Stream, flags: u32) -> Result<Self> {
        let _context = stream.enter()?;
        let mut raw = Self {
            handle: ptr::null_mut(),
            position: stream.queued.load(Ordering::Acquire),
        };
        // SAFETY: the stream's context is current, and the event is made before it is recorded.
        let recorded = unsafe {
            acl!(
                stream.cann,
                aclrtCreateEventExWithFlag(&mut raw.handle, flags)
            )?;
            acl!(stream.cann, aclrtRecordEvent(raw.handle, stream.handle))
        };
        recorded.inspect_err(|_| raw.destroy(stream))?;
        Ok(raw)
    }

    pub(super) fn is_reached(&self, stream: &Stream) -> Result<bool> {
        let _context = stream.enter()?;
        let mut status = sys::ACL_EVENT_RECORDED_STATUS_NOT_READY;
        // SAFETY: only `destroy` ends the event, and its owner calls that last.
        unsafe { acl!(stream.cann, aclrtQueryEventStatus(self.handle, &mut status)) }?;
        let reached = status == sys::ACL_EVENT_RECORDED_STATUS_COMPLETE;
        if reached {
            stream.finished.fetch_max(self.position, Ordering::Release);
        }
        Ok(reached)
    }

    /// ACL puts off the release of an event that is still pending.
    pub(super) fn destroy(&mut self, stream: &Stream) {
        let handle = std::mem::replace(&mut self.handle, ptr::null_mut());
        let destroyed = stream.enter_to_release().and_then(|_context| {
            // SAFETY: the event is ours, and its handle is forgotten.
            unsafe { acl!(stream.cann, aclrtDestroyEvent(handle)) }
        });
        stream.failure.keep(destroyed);
    }
}

/// A point in a stream's work, from [`Device::record_event`].
///
/// ```
/// use ascend_ops::Tensor;
///
/// let npu = ascend_ops_emulator::open_device("emulator")?;
/// let y = Tensor::from_slice(&npu, &[1.0f32, 4.0], &[2])?.sqrt()?;
/// let done = npu.record_event()?;
/// done.synchronize()?;
/// assert!(done.is_complete()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Event {
    raw: RawEvent,
    pub(super) stream: Arc<Stream>,
}

impl Event {
    pub(super) fn record(stream: &Arc<Stream>, flags: u32) -> Result<Self> {
        Ok(Self {
            raw: RawEvent::record(stream, flags)?,
            stream: stream.clone(),
        })
    }

    /// Whether the work before the event is done. It does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Acl`] if CANN refuses the query.
    pub fn is_complete(&self) -> Result<bool> {
        self.raw.is_reached(&self.stream)
    }

    /// Waits for the work before the event.
    ///
    /// # Errors
    ///
    /// [`Error::Acl`] if that work failed. While a graph is captured, the wait is refused.
    pub fn synchronize(&self) -> Result<()> {
        capture::refuse("a wait for an event")?;
        self.wait()
    }

    pub(super) fn wait(&self) -> Result<()> {
        let Self { raw, stream } = self;
        let _context = stream.enter()?;
        // SAFETY: `self` owns the event, which lives until it is dropped.
        unsafe { acl!(stream.cann, aclrtSynchronizeEvent(raw.handle)) }?;
        stream.finished.fetch_max(raw.position, Ordering::Release);
        Ok(())
    }

    /// The device's time from `start`, an earlier event of the same stream, to this one. It waits
    /// for both.
    ///
    /// # Errors
    ///
    /// [`Error::WrongDevice`], if `start` is of another stream.
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        if !Arc::ptr_eq(&self.stream, &start.stream) {
            return Err(Error::WrongDevice {
                what: "the start event",
                expected: "the stream of the end event".into(),
                actual: format!("another stream of {}", start.stream.device()),
            });
        }
        start.synchronize()?;
        self.synchronize()?;
        let _context = self.stream.enter()?;
        let mut milliseconds = 0.0;
        let start = start.as_raw();
        let end = self.as_raw();
        // SAFETY: `self` and `start` own their events, and the call writes only to `milliseconds`.
        unsafe {
            acl!(
                self.stream.cann,
                aclrtEventElapsedTime(&mut milliseconds, start, end)
            )
        }?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }

    /// The event's handle, which is valid while it lives. It must not be recorded again.
    pub fn as_raw(&self) -> sys::aclrtEvent {
        self.raw.handle
    }

    /// Makes the later work of `waiting` wait until the event is reached.
    pub(super) fn make_wait(&self, waiting: &Stream) -> Result<()> {
        let _context = waiting.enter()?;
        // SAFETY: the borrows keep the event and the stream alive, and the stream's context is
        // current.
        unsafe {
            acl!(
                waiting.cann,
                aclrtStreamWaitEvent(waiting.handle, self.as_raw())
            )
        }?;
        waiting.note_awaited(&self.stream, self.raw.position);
        Ok(())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.raw.destroy(&self.stream);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event(on {})", self.stream.device())
    }
}

impl Device {
    /// An event after the work queued on this NPU stream so far.
    ///
    /// # Errors
    ///
    /// [`Error::NotAnNpu`], or [`Error::NotCapturable`] inside the closure of a
    /// [`Graph`](crate::Graph).
    pub fn record_event(&self) -> Result<Event> {
        capture::refuse(IN_A_GRAPH)?;
        let flags = sys::ACL_EVENT_SYNC | sys::ACL_EVENT_TIME_LINE;
        let stream = self.require_stream()?;
        stream.drain_queue()?;
        Event::record(stream, flags)
    }

    /// Holds up this stream's later work until `event`, of the same NPU, is reached. The host
    /// does not wait.
    ///
    /// Tensors need no events to be safe. But a stream that meets a tensor without one waits for
    /// all that the other stream has queued, whereas after an event it waits for nothing more.
    ///
    /// # Errors
    ///
    /// Those of [`record_event`](Self::record_event), and [`Error::WrongDevice`] for an event of
    /// another NPU.
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        capture::refuse(IN_A_GRAPH)?;
        let stream = self.require_stream()?;
        if !stream.shares_npu_with(&event.stream) {
            return Err(self.misplaced("the event", &event.stream.device()));
        }
        stream.drain_queue()?;
        event.make_wait(stream)
    }

    /// As [`wait_event`](Self::wait_event), for an event that someone else owns.
    ///
    /// # Safety
    ///
    /// `event` is a live event of this NPU that streams may wait for.
    pub unsafe fn wait_raw_event(&self, event: sys::aclrtEvent) -> Result<()> {
        capture::refuse(IN_A_GRAPH)?;
        let stream = self.require_stream()?;
        stream.drain_queue()?;
        let _context = stream.enter()?;
        // SAFETY: the caller promises a live event of this NPU, and the stream's context is
        // current.
        unsafe { acl!(stream.cann, aclrtStreamWaitEvent(stream.handle, event)) }
    }
}
