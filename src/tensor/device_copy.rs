//! Copies within one NPU, which are queued on a stream.

use std::ops::Range;
use std::sync::Arc;

use super::Storage;
use crate::runtime::{AclArg, EntrySymbol, Launch};
use crate::{DType, Device, Error, Result, Tensor, phase_one};

static COPY: EntrySymbol = EntrySymbol::new("aclnnInplaceCopy");

impl Tensor {
    /// Queues a copy of `source` on `device`, which holds this tensor, and says whether it could.
    /// The two have one dtype and shape, and share no memory.
    pub(super) fn queue_copy_from(&self, source: &Tensor, device: &Device) -> Result<bool> {
        let Some(stream) = device.stream().filter(|_| source.is_on(device)) else {
            return Ok(false);
        };
        if let Some((from, to)) = source.packed_on_npu().zip(self.packed_on_npu()) {
            return stream.copy(from, to).map(|()| true);
        }
        if !(self.has_strided_copies(device) && source.has_strided_copies(device)) {
            return Ok(false);
        }
        if self.numel() > 0 {
            self.prepare_copy_from(source, device)?.submit()?;
        }
        Ok(true)
    }

    /// Whether `device` can copy from and to this view. A CANN may lack its operator libraries.
    pub(super) fn has_strided_copies(&self, device: &Device) -> bool {
        device.stream().is_some() && self.as_copyable().is_ok() && device.has_entry(&COPY)
    }

    /// The first phase of a copy. The two have one dtype and shape, and share no memory.
    pub(crate) fn prepare_copy_from(&self, source: &Tensor, device: &Device) -> Result<Launch> {
        let target = self.as_copyable()?;
        let source = source.as_copyable()?;
        let args = [AclArg::Output(&target), AclArg::Input(&source)];
        // SAFETY: it takes the tensor to write, then the one to read, and honours the strides of both.
        unsafe { device.prepare_launch(&COPY, phase_one!(ptr, ptr), &args) }
    }

    /// A copy only moves bits, and an A2 cannot write these dtypes with every stride.
    fn as_copyable(&self) -> Result<Tensor> {
        match self.dtype {
            DType::F8E4M3 | DType::F8E5M2 => self.view_dtype(DType::I8),
            DType::U16 => self.view_dtype(DType::I16),
            DType::U32 => self.view_dtype(DType::I32),
            DType::U64 => self.view_dtype(DType::I64),
            DType::Int4 => self
                .view_dtype(DType::I8)
                .map_err(|_| Error::InvalidLaunch {
                    entry_point: COPY.name(),
                    reason: "an int4 output must be contiguous, or have rows of whole bytes".into(),
                }),
            _ => Ok(self.clone()),
        }
    }

    pub(super) fn packed_on_npu(&self) -> Option<(&Arc<Storage>, Range<usize>)> {
        self.home()?;
        self.storage.as_ref().zip(self.packed_range())
    }
}
