//! Page-locked host memory, and the copies that run while the host goes on.

use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::{fmt, slice};

use super::copy::Region;
use super::{Event, Stream, capture};
use crate::{Device, Error, Result, Tensor, sys};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Upload,
    Download,
}

/// Page-locked host memory for [`Device::upload`] and [`Device::download`]. It starts out zeroed,
/// and is aligned to 64 bytes.
///
/// Looking at the bytes, or dropping the buffer, waits for the copy that is using it. No copy can
/// be queued while they are borrowed:
///
/// ```compile_fail,E0499
/// # use ascend_ops::{Device, Result, Tensor, runtime::PinnedBuffer};
/// # fn race(npu: &Device, tensor: &Tensor, buffer: &mut PinnedBuffer) -> Result<u8> {
/// let bytes = buffer.bytes()?;
/// npu.download(tensor, buffer)?;
/// Ok(bytes[0])
/// # }
/// ```
pub struct PinnedBuffer {
    base: NonNull<u8>,
    len: usize,
    /// Keeps the context that the memory came from.
    home: Arc<Stream>,
    pending: Option<PendingCopy>,
}

struct PendingCopy {
    stream: Arc<Stream>,
    /// If none could be recorded, the whole stream is waited for.
    done: Option<Event>,
}

// SAFETY: the buffer owns its memory, which any thread may use or free.
unsafe impl Send for PinnedBuffer {}
// SAFETY: the bytes are reached only through `&mut self`, so a shared buffer gives no access to
// them.
unsafe impl Sync for PinnedBuffer {}

impl PinnedBuffer {
    /// `len` zero bytes, for copies with any stream of this NPU.
    ///
    /// # Errors
    ///
    /// [`Error::NotAnNpu`], on any other device.
    pub fn new(device: &Device, len: usize) -> Result<Self> {
        let home = device.require_stream()?;
        let _context = home.enter()?;
        let mut address = ptr::null_mut();
        // SAFETY: the call writes only to `address`, a local. ACL refuses a size of zero.
        unsafe { acl!(home.cann, aclrtMallocHost(&mut address, len.max(1))) }?;
        let base = NonNull::new(address.cast::<u8>());
        let base = base.ok_or_else(|| home.cann.failure("aclrtMallocHost", None))?;
        // SAFETY: the allocation is host memory of at least this length.
        unsafe { base.write_bytes(0, len) };
        Ok(Self {
            base,
            len,
            home: home.clone(),
            pending: None,
        })
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the length is zero.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes, once the last copy is done.
    ///
    /// # Errors
    ///
    /// [`Error::Acl`] if that copy failed. While a graph is captured, the wait is refused.
    pub fn bytes(&mut self) -> Result<&mut [u8]> {
        capture::refuse("a wait for a pinned buffer")?;
        self.wait()?;
        // SAFETY: the memory is initialised, and no copy uses it or can while it is borrowed.
        Ok(unsafe { slice::from_raw_parts_mut(self.base.as_ptr(), self.len) })
    }

    fn wait(&mut self) -> Result<()> {
        match &self.pending {
            Some(PendingCopy {
                done: Some(event), ..
            }) => event.wait()?,
            Some(PendingCopy { stream, .. }) => stream.wait_until_idle()?,
            None => {}
        }
        self.pending = None;
        Ok(())
    }

    /// Queues a copy between the start of the buffer and `tensor`.
    fn copy(&mut self, device: &Device, tensor: &Tensor, direction: Direction) -> Result<()> {
        let upload = direction == Direction::Upload;
        capture::refuse("a copy with a pinned buffer: queue it before or after the replay")?;
        let stream = device.require_stream()?;
        if !stream.shares_npu_with(&self.home) {
            return Err(device.misplaced("the pinned buffer", &self.home.device()));
        }
        let region = self.region_of(device, tensor, upload)?;
        if self
            .pending
            .as_ref()
            .is_some_and(|last| last.stream.id != stream.id)
        {
            self.wait()?;
        }
        let host = (self.base.as_ptr().cast(), region.len);
        let npu = (region.start, region.len);
        let (to, from, kind) = if upload {
            (npu, host, sys::ACL_MEMCPY_HOST_TO_DEVICE)
        } else {
            (host, npu, sys::ACL_MEMCPY_DEVICE_TO_HOST)
        };
        // SAFETY: the tensor's side is listed in the accesses, and `pending` keeps the host from
        // using or freeing the buffer until the copy is done.
        let queued = unsafe { stream.queue_copy(&[region.access], to, from, kind) };
        self.pending = Some(PendingCopy {
            stream: stream.clone(),
            done: Event::record(stream, sys::ACL_EVENT_CAPTURE_STREAM_PROGRESS).ok(),
        });
        queued
    }

    fn region_of<'a>(
        &self,
        device: &Device,
        tensor: &'a Tensor,
        upload: bool,
    ) -> Result<Region<'a>> {
        let storage = tensor.storage_on(device)?;
        if upload {
            tensor.require_writable()?;
        }
        let refuse = |reason| Error::InvalidLayout {
            operation: if upload { "upload" } else { "download" },
            reason,
        };
        let bytes = tensor
            .packed_range()
            .ok_or_else(|| refuse(format!("{tensor:?} is not contiguous in whole bytes")))?;
        if bytes.len() > self.len {
            let needed = bytes.len();
            let len = self.len;
            return Err(refuse(format!(
                "{tensor:?} has {needed} bytes, but the buffer has {len}"
            )));
        }
        Region::new(storage, bytes, upload)
    }
}

impl Drop for PinnedBuffer {
    fn drop(&mut self) {
        if let Some(stream) = self.pending.as_ref().map(|last| last.stream.clone())
            && stream.failure.keep(self.wait()).is_none()
            && !stream.wait_deferring_errors()
        {
            // The copy may still be running, so the memory is leaked.
            return;
        }
        let freed = self.home.enter_to_release().and_then(|_context| {
            // SAFETY: the memory is ours, and no copy uses it.
            unsafe { acl!(self.home.cann, aclrtFreeHost(self.base.as_ptr().cast())) }
        });
        self.home.failure.keep(freed);
    }
}

impl fmt::Debug for PinnedBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PinnedBuffer({} bytes)", self.len)
    }
}

impl Device {
    /// Queues a copy from the start of `source` to a contiguous tensor on this NPU.
    ///
    /// It waits only if another stream is still copying with the buffer.
    ///
    /// ```
    /// use ascend_ops::runtime::PinnedBuffer;
    /// use ascend_ops::{DType, Tensor};
    ///
    /// let npu = ascend_ops_emulator::open_device("emulator")?;
    /// let mut x = Tensor::zeros(&npu, DType::U8, &[3])?;
    /// let mut buffer = PinnedBuffer::new(&npu, 3)?;
    /// buffer.bytes()?.copy_from_slice(&[1, 2, 3]);
    /// npu.upload(&mut buffer, &mut x)?;
    /// assert_eq!(x.to_vec::<u8>()?, [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLayout`] if the tensor is strided or longer than the buffer,
    /// [`Error::WrongDevice`], or [`Error::ReadOnly`].
    pub fn upload(&self, source: &mut PinnedBuffer, target: &mut Tensor) -> Result<()> {
        source.copy(self, target, Direction::Upload)
    }

    /// Queues a copy from a contiguous tensor on this NPU to the start of `target`.
    ///
    /// It waits only if another stream is still copying with the buffer.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLayout`] if the tensor is strided or longer than the buffer, or
    /// [`Error::WrongDevice`].
    pub fn download(&self, source: &Tensor, target: &mut PinnedBuffer) -> Result<()> {
        target.copy(self, source, Direction::Download)
    }
}
