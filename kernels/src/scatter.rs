//! `scatter_nd_update` on bytes.

use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len, invalid};
use crate::slices::Indices;

/// Shorter runs cost more to locate than to copy, and every thread would locate them all.
const LEAST_SHARED_RUN: usize = 256;

/// Starts a position that stands for no slice.
const PADDING: i64 = -1;

/// Overwrites the slices of a strided tensor that `indices` name. Of equal indices, the last wins.
/// A position that starts with -1 is padding, and its update is skipped.
#[derive(Clone, Copy, Debug)]
pub struct ScatterNdUpdate<'a> {
    /// The size of each axis.
    pub sizes: &'a [usize],
    /// The stride of each axis, in bytes.
    pub strides: &'a [usize],
    /// The size of an element.
    pub element_bytes: usize,
    /// How many of the leading axes are indexed.
    pub depth: usize,
    /// The number of updates.
    pub count: usize,
    /// `[count, depth]`.
    pub indices: Indices<'a>,
    /// `count` packed slices.
    pub updates: &'a [u8],
}

impl ScatterNdUpdate<'_> {
    /// Updates `data`, which starts at the tensor's first element.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length, `depth` is above the rank, or an index is out of range.
    pub fn run(&self, cpu: Cpu, data: &mut [u8]) -> Result {
        self.check(data.len())?;
        if self.updates.is_empty() {
            return Ok(());
        }
        // The axes from `outer` on are contiguous, and are copied as one run.
        let mut outer = self.sizes.len();
        let mut run = self.element_bytes;
        while outer > self.depth && (self.strides[outer - 1] == run || self.sizes[outer - 1] == 1) {
            outer -= 1;
            run *= self.sizes[outer];
        }
        // Each thread owns a stretch of `data` and goes through all the updates in order.
        let threads = if run < LEAST_SHARED_RUN {
            1
        } else {
            cpu.threads_for(self.updates.len() / 4)
        };
        let stretch = data.len().div_ceil(threads);
        let jobs = spans(data.len(), stretch).zip(data.chunks_mut(stretch));
        cpu.for_each(threads, jobs, |(owned, data)| {
            for (index, bytes) in self.updates.chunks_exact(run).enumerate() {
                let Some(at) = self.offset(outer, index) else {
                    continue;
                };
                let start = at.max(owned.start);
                let end = (at + run).min(owned.end);
                if start < end {
                    data[start - owned.start..end - owned.start]
                        .copy_from_slice(&bytes[start - at..end - at]);
                }
            }
        });
        Ok(())
    }

    /// Where run number `run` of the updates goes, unless it is padding.
    fn offset(&self, outer: usize, run: usize) -> Option<usize> {
        let mut update = run;
        let mut offset = 0;
        for axis in (self.depth..outer).rev() {
            offset += update % self.sizes[axis] * self.strides[axis];
            update /= self.sizes[axis];
        }
        for (axis, stride) in self.strides[..self.depth].iter().enumerate() {
            offset += usize::try_from(self.indices.get(update * self.depth + axis)).ok()? * stride;
        }
        Some(offset)
    }

    fn check(&self, data_len: usize) -> Result {
        let Some((indexed, slice)) = self.sizes.split_at_checked(self.depth) else {
            return invalid("depth", format!("is above the rank, {}", self.sizes.len()));
        };
        check_len("strides", self.strides.len(), &[self.sizes.len()])?;
        check_len("indices", self.indices.len(), &[self.count, self.depth])?;
        let slice_len = slice
            .iter()
            .fold(1_usize, |len, &size| len.saturating_mul(size));
        check_len(
            "updates",
            self.updates.len(),
            &[self.count, slice_len, self.element_bytes],
        )?;
        for position in 0..self.indices.len() {
            let index = self.indices.get(position);
            let axis = position % self.depth;
            let size = indexed[axis];
            let is_padding = index == PADDING && self.indices.get(position - axis) == PADDING;
            if !is_padding && !usize::try_from(index).is_ok_and(|index| index < size) {
                return invalid(
                    "indices",
                    format!("holds {index} for axis {axis}, which has size {size}"),
                );
            }
        }
        let axes = self.sizes.iter().zip(self.strides);
        let extent = axes.fold(self.element_bytes, |extent, (size, &stride)| {
            extent.saturating_add(size.saturating_sub(1).saturating_mul(stride))
        });
        if extent > data_len && !self.updates.is_empty() {
            return invalid(
                "data",
                format!("has {data_len} bytes, but its strides reach {extent}"),
            );
        }
        Ok(())
    }
}
