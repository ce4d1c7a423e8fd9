//! `scatter_nd_update` on bytes.

use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len, invalid};
use crate::slices::{Indices, row};

/// Overwrites the items of a tensor that `indices` name. Of equal indices, the last wins.
///
/// An item is everything below the indexed axes, and is contiguous. Those axes may have any strides.
#[derive(Clone, Copy, Debug)]
pub struct ScatterNdUpdate<'a> {
    /// The size of each indexed axis.
    pub sizes: &'a [usize],
    /// The stride of each indexed axis, in bytes.
    pub strides: &'a [usize],
    /// The size of an item.
    pub item_bytes: usize,
    /// The number of updates.
    pub count: usize,
    /// `[count, sizes.len()]`.
    pub indices: Indices<'a>,
    /// `[count, item_bytes]`.
    pub updates: &'a [u8],
}

impl ScatterNdUpdate<'_> {
    /// Updates `data`, which starts at the tensor's first item.
    pub fn run(&self, cpu: Cpu, data: &mut [u8]) -> Result {
        self.check(data.len())?;
        if self.updates.is_empty() {
            return Ok(());
        }
        // Each thread owns a stretch of `data` and goes through all the updates in order.
        let threads = if self.item_bytes < 256 {
            1
        } else {
            cpu.threads_for(self.updates.len() / 4)
        };
        let stretch = data.len().div_ceil(threads);
        cpu.for_each(
            threads,
            spans(data.len(), stretch).zip(data.chunks_mut(stretch)),
            |(owned, data)| {
                for update in 0..self.count {
                    let at = self.offset(update);
                    let (start, end) = (at.max(owned.start), (at + self.item_bytes).min(owned.end));
                    if start < end {
                        let bytes =
                            &row(self.updates, update, self.item_bytes)[start - at..end - at];
                        data[start - owned.start..end - owned.start].copy_from_slice(bytes);
                    }
                }
            },
        );
        Ok(())
    }

    /// Where an update goes. It saturates, and then lies outside any slice.
    fn offset(&self, update: usize) -> usize {
        self.strides
            .iter()
            .enumerate()
            .fold(0, |offset: usize, (axis, stride)| {
                let index = self.indices.get(update * self.sizes.len() + axis) as usize;
                offset.saturating_add(index.saturating_mul(*stride))
            })
    }

    fn check(&self, data_len: usize) -> Result {
        let axes = self.sizes.len();
        check_len("strides", self.strides.len(), &[axes])?;
        check_len("indices", self.indices.len(), &[self.count, axes])?;
        check_len(
            "updates",
            self.updates.len(),
            &[self.count, self.item_bytes],
        )?;
        for position in 0..self.indices.len() {
            let (index, axis) = (self.indices.get(position), position % axes);
            if !usize::try_from(index).is_ok_and(|index| index < self.sizes[axis]) {
                return invalid(
                    "indices",
                    format!(
                        "holds {index} for axis {axis}, which has size {}",
                        self.sizes[axis]
                    ),
                );
            }
        }
        let is_outside = |update| self.offset(update).saturating_add(self.item_bytes) > data_len;
        if self.item_bytes > 0 && (0..self.count).any(is_outside) {
            return invalid(
                "data",
                format!("has {data_len} bytes, too few for its sizes and strides"),
            );
        }
        Ok(())
    }
}
