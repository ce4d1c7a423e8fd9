//! Strided copies and conversions between host tensors.

use std::slice;

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{View, ViewMut, cast};

use super::HostAccess;
use crate::{DType, Parallel, Result, Tensor};

impl Tensor {
    /// Stores the elements of `source`, which has this shape, converted to this dtype. It does
    /// nothing, and says so, unless both are plain, aligned host tensors whose spans are disjoint.
    pub(crate) fn convert_on_host(&self, source: &Tensor, parallel: &dyn Parallel) -> Result<bool> {
        self.require_writable()?;
        let are_disjoint = self.addresses.end <= source.addresses.start
            || source.addresses.end <= self.addresses.start;
        if !are_disjoint {
            return Ok(false);
        }
        let (Some(to), Some(from)) = (self.first_byte(), source.first_byte()) else {
            return Ok(false);
        };
        let _access = HostAccess::lock([source], [self]);
        // SAFETY: the span lies in its storage, which is locked for reading.
        let from = unsafe { slice::from_raw_parts(from, source.addresses.len()) };
        // SAFETY: the span lies in its storage, which is locked for writing, and is disjoint from `from`.
        let to = unsafe { slice::from_raw_parts_mut(to, self.addresses.len()) };
        let from = View::new(
            source.dtype.into(),
            source.shape(),
            source.layout.strides(),
            from,
        )?;
        let to = ViewMut::new(self.dtype.into(), self.shape(), self.layout.strides(), to)?;
        cast(Cpu::new(parallel)?, from, to)?;
        Ok(true)
    }

    /// Where the first element is, if that is on the host, aligned, and at the start of a byte.
    fn first_byte(&self) -> Option<*mut u8> {
        let starts_a_byte = self.dtype != DType::Int4 || self.layout.offset().is_multiple_of(2);
        let base = self
            .host_base()
            .filter(|_| starts_a_byte && self.is_aligned() && !self.is_nz)?;
        Some(base.wrapping_add(self.span().start))
    }
}
