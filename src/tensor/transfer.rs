//! Reading, writing and copying a tensor's elements.

use ascend_ops_kernels::Serial;

use super::fallible::{CollectFallibly, zeroed};
use super::layout::invalid;
use crate::{DType, Device, DeviceKind, Element, Error, Result, Shape, Tensor};

impl Tensor {
    /// The elements in row-major order. `T` must match the dtype. Waits for queued work.
    ///
    /// # Errors
    ///
    /// [`Error::DTypeMismatch`], or [`Error::NoData`] for a meta tensor.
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
    ///
    /// # Errors
    ///
    /// [`Error::NoData`], for a meta tensor.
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
    ///
    /// # Errors
    ///
    /// [`Error::NoData`], for a meta tensor.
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
    ///
    /// # Errors
    ///
    /// [`Error::NoData`], for a meta tensor, unless `device` is the meta device too.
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
        if self.layout.is_contiguous() && !self.is_nz {
            Ok(self.clone())
        } else {
            self.to(&self.running_device())
        }
    }

    /// The same elements in another shape: a [view](Self::view) if the strides allow, or else a copy.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLayout`], if `shape` has another number of elements.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        match self.view(shape) {
            Err(_) if Shape::new(shape)?.numel() == self.numel() => self.contiguous()?.view(shape),
            viewed => viewed,
        }
    }

    /// Overwrites the elements with those of `source`, which has the same dtype and shape and may
    /// be on any device. It waits when [`to`](Self::to) does.
    ///
    /// ```
    /// use ascend_ops::{DType, Device, Tensor};
    ///
    /// let cache = Tensor::zeros(&Device::cpu(), DType::I32, &[2, 2])?;
    /// let column = Tensor::from_slice(&Device::cpu(), &[7, 8], &[2])?;
    /// cache.select(1, 1)?.copy_from(&column)?;
    /// assert_eq!(cache.to_vec::<i32>()?, [0, 7, 0, 8]);
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DTypeMismatch`]; [`Error::ReadOnly`]; and [`Error::InvalidLayout`] if the shapes
    /// differ or this view repeats an element.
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
            !self.is_packed()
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
        let whole_bytes = self.dtype != DType::Int4 || self.is_packed();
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
}
