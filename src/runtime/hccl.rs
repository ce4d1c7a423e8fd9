//! One rank's handle of an HCCL communicator, and the way of its calls into a stream.

use std::ffi::c_void;
use std::sync::Arc;
use std::{fmt, ptr};

use smallvec::SmallVec;

use super::context::ContextGuard;
use super::copy::Region;
use super::{Cann, Stream, capture, lock};
use crate::sys::{self, Hccl};
use crate::{Device, Error, Result, Tensor};

const ROOT_INFO_BYTES: usize = size_of::<sys::HcclRootInfo>();

/// What the ranks of a new [`Communicator`](crate::Communicator) find each other by.
///
/// One rank makes it, and sends its bytes to the others by any means. It serves once.
#[derive(Clone)]
pub struct RootInfo(Box<[u8; ROOT_INFO_BYTES]>);

impl RootInfo {
    /// A meeting place at `device`. This process must live until all ranks have joined.
    ///
    /// # Errors
    ///
    /// [`Error::NotAnNpu`], or [`Error::MissingSymbol`] if this CANN has no HCCL.
    pub fn new(device: &Device) -> Result<Self> {
        let stream = device.require_stream()?;
        let hccl = stream.cann.hccl()?;
        let mut info = Self(Box::new([0; ROOT_INFO_BYTES]));
        let _context = stream.enter()?;
        // SAFETY: an `HcclRootInfo` is that many bytes, and the call writes nothing else.
        let status = unsafe { (hccl.HcclGetRootInfo)(info.0.as_mut_ptr().cast()) };
        stream.cann.check("HcclGetRootInfo", status)?;
        Ok(info)
    }

    /// What to send to the other ranks.
    pub fn as_bytes(&self) -> &[u8] {
        &*self.0
    }

    /// From the [bytes](Self::as_bytes) of another process.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidCollective`], if they have another length.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let whole = bytes.try_into().map_err(|_| {
            let reason = format!("expected {ROOT_INFO_BYTES} bytes, got {}", bytes.len());
            Error::collective("RootInfo::from_bytes", reason)
        })?;
        Ok(Self(Box::new(whole)))
    }
}

impl fmt::Debug for RootInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RootInfo").finish_non_exhaustive()
    }
}

/// All its calls go to one stream, since HCCL leaves it to the caller to run them in turn.
pub(crate) struct RawCommunicator {
    handle: sys::HcclComm,
    stream: Arc<Stream>,
}

// SAFETY: any thread may use a communicator under its context, which each call enters.
unsafe impl Send for RawCommunicator {}
// SAFETY: its calls take turns, under the NPU's lock.
unsafe impl Sync for RawCommunicator {}

/// The arguments that every queued call of HCCL's has.
pub(crate) struct CommonArgs<'a, const N: usize> {
    pub(crate) hccl: &'a Hccl,
    pub(crate) buffers: [*mut c_void; N],
    pub(crate) communicator: sys::HcclComm,
    pub(crate) stream: sys::aclrtStream,
}

/// A tensor that a call reads or writes. Its elements are packed.
pub(crate) enum Buffer<'a> {
    Read(&'a Tensor),
    Written(&'a Tensor),
}

impl RawCommunicator {
    /// A rank for each of `streams`, which are on distinct NPUs of `cann`.
    pub(crate) fn for_streams(cann: &Cann, streams: &[&Arc<Stream>]) -> Result<Vec<Self>> {
        let hccl = cann.hccl()?;
        let mut indices: Vec<_> = streams.iter().map(|it| it.npu.index as i32).collect();
        let mut handles = vec![ptr::null_mut(); streams.len()];
        // In one order for all callers, so that no two wait for each other.
        let mut npus: Vec<_> = streams.iter().map(|stream| &stream.npu).collect();
        npus.sort_by_key(|npu| npu.index);
        let _joining: Vec<_> = npus.iter().map(|npu| lock(&npu.joining)).collect();
        let _context = ContextGuard::current(cann);
        let count = streams.len() as u32;
        // SAFETY: both lists have `count` entries.
        let status =
            unsafe { (hccl.HcclCommInitAll)(count, indices.as_mut_ptr(), handles.as_mut_ptr()) };
        cann.check("HcclCommInitAll", status)?;
        let own = |(handle, &stream): (_, &&Arc<Stream>)| Self {
            handle,
            stream: stream.clone(),
        };
        Ok(handles.into_iter().zip(streams).map(own).collect())
    }

    pub(crate) fn join(
        stream: &Arc<Stream>,
        root: &RootInfo,
        rank: u32,
        size: u32,
    ) -> Result<Self> {
        let hccl = stream.cann.hccl()?;
        let mut handle = ptr::null_mut();
        let _joining = lock(&stream.npu.joining);
        let _context = stream.enter()?;
        // SAFETY: an `HcclRootInfo` is that many bytes, and the call writes only to `handle`.
        let status =
            unsafe { (hccl.HcclCommInitRootInfo)(size, root.0.as_ptr().cast(), rank, &mut handle) };
        stream.cann.check("HcclCommInitRootInfo", status)?;
        Ok(Self {
            handle,
            stream: stream.clone(),
        })
    }

    /// Lets `call` queue the C function `name`, in order with all other uses of `buffers`. Their
    /// memory goes to nobody else before the stream has passed the call.
    pub(crate) fn queue<const N: usize>(
        &self,
        name: &str,
        buffers: [Buffer<'_>; N],
        call: impl FnOnce(CommonArgs<'_, N>) -> sys::HcclResult,
    ) -> Result<()> {
        capture::refuse("a collective")?;
        let own = &self.stream;
        let mut accesses = SmallVec::<[_; 2]>::new();
        let hccl = own.cann.hccl()?;
        let device = own.device();
        let mut addresses = [ptr::null_mut(); N];
        for (buffer, address) in buffers.iter().zip(&mut addresses) {
            let (Buffer::Read(tensor) | Buffer::Written(tensor)) = *buffer;
            let writes = matches!(buffer, Buffer::Written(_));
            let region = Region::new(tensor.storage_on(&device)?, tensor.span(), writes)?;
            *address = region.start;
            accesses.push(region.access);
        }
        own.drain_queue()?;
        let _context = own.enter()?;
        own.enqueue(&accesses, |_, stream| {
            let _turn = lock(&own.npu.collectives);
            let status = call(CommonArgs {
                hccl,
                buffers: addresses,
                communicator: self.handle,
                stream,
            });
            own.cann.check(name, status)
        })
    }

    fn destroy(&self) -> Result<()> {
        let stream = &self.stream;
        let _context = stream.enter_to_release()?;
        // One that queued calls may still use is leaked.
        if !stream.wait_deferring_errors() {
            return Ok(());
        }
        // SAFETY: the communicator is ours, and its only stream is idle.
        let status = unsafe { (stream.cann.hccl()?.HcclCommDestroy)(self.handle) };
        stream.cann.check("HcclCommDestroy", status)
    }
}

impl Drop for RawCommunicator {
    fn drop(&mut self) {
        self.stream.failure.keep(self.destroy());
    }
}
