//! A frontend's own queue of launches, which stands between the caller and a lent stream.

use super::{DetachedLaunch, Stream};
use crate::Result;

/// A queue whose thread submits a frontend's work to its stream, as torch_npu's task queue does.
/// See [`Cann::device_from_queued_stream`](super::Cann::device_from_queued_stream).
///
/// # Safety
///
/// Launches are submitted in the order in which they were pushed, or dropped. A thread that pushes
/// one does not end before that, as [`Launch::detach`](super::Launch::detach) demands, or else the
/// launch is leaked: never submitted, and never dropped.
pub unsafe trait Queue: Send + Sync {
    /// Has the queue's thread call [`DetachedLaunch::submit`], after all that is queued already.
    fn push(&self, launch: DetachedLaunch) -> Result<()>;

    /// Waits until all that is queued has reached the stream.
    fn drain(&self) -> Result<()>;
}

impl Stream {
    /// Comes before work that goes straight to the stream. No lock may be held, since the queue's
    /// thread needs them.
    #[inline]
    pub(super) fn drain_queue(&self) -> Result<()> {
        self.queue.as_ref().map_or(Ok(()), |queue| queue.drain())
    }
}
