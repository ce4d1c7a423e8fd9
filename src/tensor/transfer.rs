//! Reading, writing and copying a tensor's elements.

use std::ops::Range;
use std::slice;

use ascend_ops_dtype::{load_nibble, store_nibble};
use ascend_ops_kernels::Serial;

use super::HostAccess;
use super::fallible::{CollectFallibly, zeroed};
use super::layout::invalid;
use crate::{DType, Device, DeviceKind, Element, Error, Result, Shape, Tensor};

impl Tensor {
    /// The elements in row-major order. `T` must match the dtype. Waits for queued work.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        if T::DTYPE != self.dtype {
            return Err(Error::DTypeMismatch {
                expected: T::DTYPE,
                actual: self.dtype,
            });
        }
        self.read_packed(T::collect)?
    }

    /// The elements in row-major order, packed and little-endian. Waits for queued work.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if self.is_nz {
            return self.untiled()?.contiguous()?.to_bytes();
        }
        match self.read_on_host(|span| self.packed_from(span)) {
            Some(packed) => packed,
            None => self.download(),
        }
    }

    /// The elements in row-major order, as by [`DType::decode`]. Waits for queued work.
    pub fn to_f64(&self) -> Result<Vec<f64>> {
        let decode = |bytes: &[u8]| {
            let values = (0..self.numel()).map(|index| self.dtype.decode(bytes, index));
            values.collect_or_fail()
        };
        self.read_packed(decode)?
    }

    /// A contiguous copy on `device`, even if the tensor is there already.
    ///
    /// A copy within one NPU is queued, whatever the strides. Every other copy to or from
    /// an NPU waits; a [`PinnedBuffer`](crate::runtime::PinnedBuffer) avoids that.
    pub fn to(&self, device: &Device) -> Result<Self> {
        if self.is_nz {
            return self.untiled()?.to(device);
        }
        // SAFETY: one of the two copies below writes every element before the tensor is returned.
        let copy = unsafe { Self::empty(device, self.dtype, self.shape()) }?;
        if device.kind() != DeviceKind::Meta && !copy.copy_directly(self, device)? {
            // Nobody else has the copy, so locking it second cannot deadlock.
            self.read_packed(|bytes| copy.write_packed(bytes))??;
        }
        Ok(copy)
    }

    /// This tensor if it is plain and contiguous, or else a [copy](Self::to) that is, on its own device.
    pub fn contiguous(&self) -> Result<Self> {
        match self.layout.is_contiguous() && !self.is_nz {
            true => Ok(self.clone()),
            false => self.to(&self.running_device()),
        }
    }

    /// The same elements in another shape: a [view](Self::view) if the strides allow, or else a copy.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        match self.view(shape) {
            Err(_) if Shape::new(shape)?.numel() == self.numel() => self.contiguous()?.view(shape),
            viewed => viewed,
        }
    }

    /// Overwrites the elements with those of `source`, which has the same dtype and shape and may
    /// be on any device. It waits when [`to`](Self::to) does.
    pub fn copy_from(&mut self, source: &Tensor) -> Result<()> {
        self.require_writable()?;
        if source.dtype != self.dtype {
            return Err(Error::DTypeMismatch {
                expected: self.dtype,
                actual: source.dtype,
            });
        }
        if source.shape() != self.shape() || self.overlaps_itself() {
            let reason = format!(
                "{} cannot be written to {}",
                source.layout.shape(),
                self.layout
            );
            return Err(invalid("copy_from", reason));
        }
        if source.is_nz {
            return self.copy_from(&source.untiled()?);
        }
        let device = self.running_device();
        let overlaps = self.overlaps(source);
        if !overlaps && self.copy_directly(source, &device)? {
            return Ok(());
        }
        // A packed copy beside this tensor spares the host from editing device memory.
        let is_wanted = if source.is_on(&device) {
            overlaps
        } else {
            self.packed_range().is_none()
        };
        if is_wanted && (self.packed_on_npu().is_some() || self.has_strided_copies(&device)) {
            let packed = source.to(&device)?;
            if self.queue_copy_from(&packed, &device)? {
                return Ok(());
            }
        }
        self.write_packed(&source.to_bytes()?)
    }

    /// Copies with no stop on the way, and says whether it could. This tensor is on `device`, and
    /// shares no memory with `source`.
    fn copy_directly(&self, source: &Tensor, device: &Device) -> Result<bool> {
        if device.stream().is_some() {
            return self.queue_copy_from(source, device);
        }
        let is_strided = !(self.layout.is_contiguous() && source.layout.is_contiguous());
        Ok(is_strided && self.convert_on_host(source, &Serial)?)
    }

    /// Sets every element to zero, in the order of `device`'s stream.
    pub(crate) fn fill_zero(&self, device: &Device) -> Result<()> {
        self.require_writable()?;
        if self.addresses.is_empty() {
            return Ok(());
        }
        let (length, starts) = self.layout.in_storage_order().runs();
        let whole_bytes = self.dtype != DType::Int4 || self.packed_range().is_some();
        let bytes_of = |start| self.dtype.bytes_for(start)..self.dtype.bytes_for(start + length);
        match device.stream() {
            Some(stream) if whole_bytes => {
                stream.fill_zero(self.storage_on(device)?, starts.map(bytes_of))
            }
            None if whole_bytes => {
                let first = self.span().start;
                self.modify(|span| {
                    for bytes in starts.map(bytes_of) {
                        span[bytes.start - first..bytes.end - first].fill(0);
                    }
                })
            }
            _ => self.write_packed(&zeroed(self.dtype.bytes_for(self.numel()))?),
        }
    }

    /// The bytes of the storage from the view's first to its last.
    pub(crate) fn span(&self) -> Range<usize> {
        match &self.storage {
            Some(storage) if !self.addresses.is_empty() => {
                let base = storage.base.addr();
                self.addresses.start - base..self.addresses.end - base
            }
            _ => 0..0,
        }
    }

    /// The view's bytes in the storage, if they are its packed elements and nothing else.
    pub(crate) fn packed_range(&self) -> Option<Range<usize>> {
        let whole_bytes =
            self.dtype != DType::Int4 || (self.layout.offset() | self.numel()).is_multiple_of(2);
        (self.layout.is_contiguous() && whole_bytes && !self.is_nz).then(|| self.span())
    }

    /// Calls `read` with the packed elements, which are not copied if they lie so on the host.
    pub(crate) fn read_packed<R>(&self, read: impl Fn(&[u8]) -> R) -> Result<R> {
        match self.packed_range().and_then(|_| self.read_on_host(&read)) {
            Some(result) => Ok(result),
            None => Ok(read(&self.to_bytes()?)),
        }
    }

    /// [`read_packed`](Self::read_packed) for an operator's rules, which also see the inputs of a
    /// graph: each replay applies them again.
    pub(crate) fn read_to_check<R>(&self, read: impl Fn(&[u8]) -> R) -> Result<R> {
        let input = self.fixed().filter(|fixed| fixed.graph_input.is_some());
        if input.is_some() {
            self.refuse_foreign_input()?;
        }
        match input.and_then(|fixed| fixed.host_copy.as_ref()) {
            None => self.read_packed(read),
            Some(copy) if self.packed_range().is_some() => Ok(read(&copy[self.span()])),
            Some(copy) => Ok(read(&self.packed_from(&copy[self.span()])?)),
        }
    }

    /// Calls `read` with the span of a host tensor, or of a read-only one's host copy.
    fn read_on_host<R>(&self, read: impl FnOnce(&[u8]) -> R) -> Option<R> {
        let span = self.span();
        // What a closure made of its graph's input would not follow the next replay.
        let fixed = self.fixed().filter(|fixed| fixed.graph_input.is_none());
        if let Some(copy) = fixed.and_then(|fixed| fixed.host_copy.as_ref()) {
            return Some(read(&copy[span]));
        }
        let base = self.host_base()?;
        let _access = HostAccess::lock([self], []);
        // SAFETY: the span lies in the storage, which is locked for reading.
        Some(read(unsafe {
            slice::from_raw_parts(base.add(span.start), span.len())
        }))
    }

    fn download(&self) -> Result<Vec<u8>> {
        let storage = self.storage.as_ref().ok_or(Error::NoData)?;
        let span = self.span();
        let mut bytes = zeroed(span.len())?;
        storage.download(span.start, &mut bytes)?;
        match self.packed_range() {
            Some(_) => Ok(bytes),
            None => self.packed_from(&bytes),
        }
    }

    pub(super) fn write_packed(&self, packed: &[u8]) -> Result<()> {
        self.require_writable()?;
        if let Some((storage, bytes)) = self.packed_on_npu() {
            return storage.upload(bytes.start, packed);
        }
        self.modify(|span| {
            self.for_each_run(|strided, next, length| {
                copy_elements(self.dtype, (packed, next), (span, strided), length);
            });
        })
    }

    /// Lets `change` edit the span, wherever it is.
    fn modify(&self, change: impl FnOnce(&mut [u8])) -> Result<()> {
        let span = self.span();
        let Some(base) = self.host_base() else {
            let storage = self.storage.as_ref().ok_or(Error::NoData)?;
            return storage.edit(span.start, &mut zeroed(span.len())?, change);
        };
        let _access = HostAccess::lock([], [self]);
        // SAFETY: the span lies in the storage, which is locked for writing.
        change(unsafe { slice::from_raw_parts_mut(base.add(span.start), span.len()) });
        Ok(())
    }

    fn packed_from(&self, span: &[u8]) -> Result<Vec<u8>> {
        let mut packed = zeroed(self.dtype.bytes_for(self.numel()))?;
        self.for_each_run(|strided, next, length| {
            copy_elements(self.dtype, (span, strided), (&mut packed, next), length);
        });
        Ok(packed)
    }

    /// Visits each run of neighbours: its start in the span, its start when packed, its length.
    fn for_each_run(&self, mut visit: impl FnMut(usize, usize, usize)) {
        let first = self.dtype.count_in(self.span().start);
        let (length, starts) = self.layout.runs();
        for (run, start) in starts.enumerate() {
            visit(start - first, run * length, length);
        }
    }
}

#[inline]
fn copy_elements(
    dtype: DType,
    (source, from): (&[u8], usize),
    (target, to): (&mut [u8], usize),
    count: usize,
) {
    if dtype == DType::Int4 && !(from | to | count).is_multiple_of(2) {
        for index in 0..count {
            store_nibble(target, to + index, load_nibble(source, from + index));
        }
    } else {
        let from = dtype.bytes_for(from);
        let to = dtype.bytes_for(to);
        let len = dtype.bytes_for(count);
        target[to..to + len].copy_from_slice(&source[from..from + len]);
    }
}
