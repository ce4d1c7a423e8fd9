//! Making tensors.

use std::sync::Arc;

use super::Storage;
use super::fallible::zeroed;
use super::host_memory::HostMemory;
use crate::runtime::DeviceMemory;
use crate::{Allocator, DType, Device, DeviceKind, Element, Error, Layout, Result, Shape, Tensor};

impl Tensor {
    /// A tensor with no data, which is enough to check a call and to learn its outputs.
    ///
    /// # Errors
    ///
    /// [`Error::RankTooHigh`] or [`Error::Overflow`], if no tensor can have `shape`.
    #[inline]
    pub fn meta(dtype: DType, shape: &[usize]) -> Result<Self> {
        Self::new(None, dtype, Layout::contiguous(shape)?)
    }

    /// A contiguous tensor whose elements may have any value.
    ///
    /// # Safety
    ///
    /// It must be written before an operator reads it: an NPU kernel may trust what it finds.
    pub unsafe fn empty(device: &Device, dtype: DType, shape: &[usize]) -> Result<Self> {
        // SAFETY: the caller promises to write the tensor before an operator reads it.
        unsafe { Self::empty_of(device, dtype, &Shape::new(shape)?) }
    }

    /// # Safety
    ///
    /// As for [`empty`](Self::empty).
    #[inline]
    pub(crate) unsafe fn empty_of(device: &Device, dtype: DType, shape: &Shape) -> Result<Self> {
        match device.allocator() {
            Some(allocator) => Self::from_allocator(allocator, device, dtype, shape),
            None => Self::from_pool(device, dtype, (*shape).into()),
        }
    }

    pub(super) fn from_pool(device: &Device, dtype: DType, layout: Layout) -> Result<Self> {
        let len = dtype.bytes_for(layout.numel());
        let storage = match (device.stream(), device.kind()) {
            (Some(stream), _) => {
                let (memory, base) = DeviceMemory::allocate(stream, len)?;
                Some(Storage::on_npu(base, len, memory))
            }
            (_, DeviceKind::Meta) => None,
            _ => Some(Storage::host(HostMemory::any(len)?, len).made_on(device)),
        };
        Self::new(storage.map(Arc::new), dtype, layout)
    }

    #[inline]
    fn from_allocator(
        allocator: &dyn Allocator,
        device: &Device,
        dtype: DType,
        shape: &Shape,
    ) -> Result<Self> {
        // Checked where it lies, since a tensor is large enough for its moves to show.
        let mut result = allocator.allocate(dtype, shape);
        if let Ok(tensor) = &result {
            let fits = tensor.dtype == dtype && tensor.shape().iter().eq(shape.iter());
            if !(fits && tensor.layout.is_contiguous() && tensor.is_on(device)) {
                let reason = format!("asked for {dtype}{shape} on {device}, it made {tensor:?}");
                result = Err(Error::Allocator(reason.into()));
            }
        }
        result
    }

    /// A contiguous tensor of zeros.
    ///
    /// # Errors
    ///
    /// [`Error::RankTooHigh`] or [`Error::Overflow`], if no tensor can have `shape`.
    pub fn zeros(device: &Device, dtype: DType, shape: &[usize]) -> Result<Self> {
        let on_host = matches!(device.kind(), DeviceKind::Reference | DeviceKind::Cpu);
        if on_host && device.allocator().is_none() {
            let layout = Layout::contiguous(shape)?;
            let len = dtype.bytes_for(layout.numel());
            let storage = Storage::host(HostMemory::zeroed(len)?, len).made_on(device);
            return Self::new(Some(Arc::new(storage)), dtype, layout);
        }
        // SAFETY: `fill_zero` writes every element before the tensor is returned.
        let tensor = unsafe { Self::empty(device, dtype, shape) }?;
        tensor.fill_zero(device)?;
        Ok(tensor)
    }

    /// A tensor with a copy of `values`, which are in row-major order.
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`], if `shape` has another number of elements.
    pub fn from_slice<T: Element>(device: &Device, values: &[T], shape: &[usize]) -> Result<Self> {
        check_length(T::DTYPE, shape, "elements", |numel| numel, values.len())?;
        Self::from_bytes(device, T::DTYPE, shape, bytemuck::cast_slice(values))
    }

    /// A tensor with a copy of `bytes`: packed little-endian elements in row-major order.
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`], if `dtype` and `shape` take another number of bytes.
    pub fn from_bytes(
        device: &Device,
        dtype: DType,
        shape: &[usize],
        bytes: &[u8],
    ) -> Result<Self> {
        check_length(
            dtype,
            shape,
            "bytes",
            |numel| dtype.bytes_for(numel),
            bytes.len(),
        )?;
        // SAFETY: `write_packed` writes every element before the tensor is returned.
        let tensor = unsafe { Self::empty(device, dtype, shape) }?;
        if tensor.storage.is_some() {
            tensor.write_packed(bytes)?;
        }
        Ok(tensor)
    }

    /// A tensor of `values`, each rounded to `dtype` as by [`DType::encode`].
    ///
    /// ```
    /// use ascend_ops::{DType, Device, Tensor};
    ///
    /// let x = Tensor::from_f64(&Device::cpu(), DType::I8, &[3], &[0.5, 1.5, 300.0])?;
    /// assert_eq!(x.to_vec::<i8>()?, [0, 2, 127]);
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`], if `shape` has another number of elements.
    pub fn from_f64(
        device: &Device,
        dtype: DType,
        shape: &[usize],
        values: &[f64],
    ) -> Result<Self> {
        check_length(dtype, shape, "elements", |numel| numel, values.len())?;
        let mut bytes = zeroed(dtype.bytes_for(values.len()))?;
        for (index, &value) in values.iter().enumerate() {
            dtype.encode(value, &mut bytes, index);
        }
        Self::from_bytes(device, dtype, shape, &bytes)
    }
}

fn check_length(
    dtype: DType,
    shape: &[usize],
    unit: &'static str,
    length_of: impl Fn(usize) -> usize,
    actual: usize,
) -> Result<()> {
    let shape = Shape::new(shape)?;
    let expected = length_of(shape.numel());
    if expected == actual {
        return Ok(());
    }
    Err(Error::LengthMismatch {
        dtype,
        shape: Box::new(shape),
        unit,
        expected,
        actual,
    })
}
