//! A view's elements as packed bytes, wherever they lie and whatever its strides.

use std::ops::Range;
use std::slice;

use ascend_ops_dtype::{load_nibble, store_nibble};

use super::HostAccess;
use super::fallible::zeroed;
use crate::{DType, Error, Result, Tensor};

impl Tensor {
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

    /// Whether it has a [`packed_range`](Self::packed_range).
    pub(crate) fn is_packed(&self) -> bool {
        self.packed_range().is_some()
    }

    /// Whether it is not packed, but would be with its last two axes swapped.
    pub(crate) fn lies_transposed(&self) -> bool {
        if self.is_nz {
            return !self.layout.is_contiguous();
        }
        self.shape().len() >= 2
            && !self.is_packed()
            && self.t().is_ok_and(|swapped| swapped.is_packed())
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
        let input = self
            .read_only_values()
            .filter(|values| values.graph_input.is_some());
        if input.is_some() {
            self.refuse_foreign_input()?;
        }
        match input.and_then(|values| values.host_copy.as_ref()) {
            None => self.read_packed(read),
            Some(copy) if self.is_packed() => Ok(read(&copy[self.span()])),
            Some(copy) => Ok(read(&self.packed_from(&copy[self.span()])?)),
        }
    }

    /// Calls `read` with the span of a host tensor, or of a read-only one's host copy.
    pub(super) fn read_on_host<R>(&self, read: impl FnOnce(&[u8]) -> R) -> Option<R> {
        let span = self.span();
        // What a closure made of its graph's input would not follow the next replay.
        let constant = self
            .read_only_values()
            .filter(|values| values.graph_input.is_none());
        if let Some(copy) = constant.and_then(|values| values.host_copy.as_ref()) {
            return Some(read(&copy[span]));
        }
        let base = self.host_base()?;
        let _access = HostAccess::lock([self], []);
        // SAFETY: the span lies in the storage, which is locked for reading.
        Some(read(unsafe {
            slice::from_raw_parts(base.add(span.start), span.len())
        }))
    }

    pub(super) fn download(&self) -> Result<Vec<u8>> {
        let storage = self.storage.as_ref().ok_or(Error::NoData)?;
        let span = self.span();
        let mut bytes = zeroed(span.len())?;
        storage.download(span.start, &mut bytes)?;
        if self.is_packed() {
            Ok(bytes)
        } else {
            self.packed_from(&bytes)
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
    pub(super) fn modify(&self, change: impl FnOnce(&mut [u8])) -> Result<()> {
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

    pub(super) fn packed_from(&self, span: &[u8]) -> Result<Vec<u8>> {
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
