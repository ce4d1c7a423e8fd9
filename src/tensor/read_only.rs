//! Tensors whose values never change, so that the host can check them without asking the device.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Device, Element, Error, Result, Tensor};

/// What makes a storage read-only.
pub(super) struct ReadOnlyValues {
    /// Stands for the values in what is remembered about them. Unlike an address, never used again.
    id: u64,
    /// The bytes of a storage on an NPU.
    pub(super) host_copy: Option<Vec<u8>>,
    /// Which input of a graph it is. That graph replaces the values, while nobody else has them.
    pub(super) graph_input: Option<usize>,
}

impl ReadOnlyValues {
    pub(super) fn new(host_copy: Option<Vec<u8>>, graph_input: Option<usize>) -> Box<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Box::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            host_copy,
            graph_input,
        })
    }
}

impl Tensor {
    /// A tensor of `values` that cannot be written: the form for indices, block tables and masks.
    ///
    /// On an NPU the upload is queued, and the host keeps a copy. Operators check that copy, so
    /// neither this nor a safe call that takes the tensor, or a view of it, waits for the device.
    ///
    /// ```
    /// use ascend_ops::{DType, Tensor, ops::scatter_nd_update};
    ///
    /// let npu = ascend_ops_emulator::open_device("emulator")?;
    /// let mut cache = Tensor::zeros(&npu, DType::F32, &[4])?;
    /// let keys = Tensor::from_slice(&npu, &[7.0f32, 8.0], &[2])?;
    /// let slots = Tensor::read_only(&npu, &[3, 1], &[2, 1])?;
    /// scatter_nd_update::call(&npu, &mut cache, &slots, &keys, &Default::default())?;
    /// assert_eq!(cache.to_vec::<f32>()?, [0.0, 8.0, 0.0, 7.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`], if `shape` has another number of elements.
    pub fn read_only<T: Element>(device: &Device, values: &[T], shape: &[usize]) -> Result<Self> {
        Self::from_slice(&Device::cpu(), values, shape)?.to_read_only(device)
    }

    /// A contiguous, [read-only](Self::read_only) copy on `device`. It waits only if it has to
    /// fetch the values from an NPU.
    pub fn to_read_only(&self, device: &Device) -> Result<Self> {
        // Not from the device's allocator, whose other tensors may be views of the same storage.
        let mut copy = Self::from_pool(device, self.dtype, (*self.layout.shape()).into())?;
        let Some(storage) = copy.storage.as_ref() else {
            return Ok(copy);
        };
        let bytes = self.to_bytes()?;
        match device.stream() {
            Some(stream) => stream.queue_upload(storage, &bytes)?,
            None => copy.write_packed(&bytes)?,
        }
        let storage = copy.storage.as_mut().and_then(Arc::get_mut);
        let host_copy = device.stream().map(|_| bytes);
        storage.expect("the storage is new").read_only = Some(ReadOnlyValues::new(host_copy, None));
        Ok(copy)
    }

    /// Whether this is a [read-only](Self::read_only) tensor, or a view of one.
    #[inline]
    pub fn is_read_only(&self) -> bool {
        self.read_only_values().is_some()
    }

    /// A number for the values in a read-only tensor's storage.
    pub(crate) fn values_id(&self) -> Option<u64> {
        self.read_only_values().map(|values| values.id)
    }

    #[inline]
    pub(super) fn read_only_values(&self) -> Option<&ReadOnlyValues> {
        self.storage.as_ref()?.read_only.as_deref()
    }

    #[inline]
    pub(crate) fn require_writable(&self) -> Result<()> {
        if self.is_read_only() {
            return Err(self.written_though_read_only());
        }
        if self.is_nz {
            return Err(self.written_though_tiled());
        }
        Ok(())
    }

    #[cold]
    fn written_though_read_only(&self) -> Error {
        let tensor = format!("{self:?}");
        Error::ReadOnly { tensor }
    }
}
