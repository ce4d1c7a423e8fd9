//! The calls that move parts of any size between ranks.

use super::Communicator;
use super::elements::moved;
use crate::runtime::Buffer::{Read, Written};
use crate::sharding::RaggedShard;
use crate::{DType, Error, Result, Tensor};

/// # Uneven parts
impl Communicator {
    /// Sends consecutive parts of axis 0 to the ranks in turn, `sent[r]` rows to rank `r`, and joins
    /// the `received[r]` rows that come from each. Any count may be 0.
    pub fn all_to_all_uneven(
        &self,
        x: &Tensor,
        sent: &[usize],
        received: &[usize],
    ) -> Result<Tensor> {
        const OPERATION: &str = "all_to_all_uneven";
        let total = |rows: &[usize]| {
            if rows.len() != self.size {
                let reason = format!(
                    "expected a count for each of {} ranks, got {rows:?}",
                    self.size
                );
                return Err(Error::collective(OPERATION, reason));
            }
            Ok(rows.iter().copied().fold(0, usize::saturating_add))
        };
        if x.shape().first() != Some(&total(sent)?) {
            let reason = format!("{sent:?} do not add up to axis 0 of {:?}", x.shape());
            return Err(Error::collective(OPERATION, reason));
        }
        let row = &x.shape()[1..];
        // SAFETY: the call writes every row before the tensor is returned.
        let y = unsafe {
            Tensor::empty(
                &self.device,
                x.dtype(),
                &[&[total(received)?], row].concat(),
            )
        }?;

        let parts = |rows: &[usize], whole: &Tensor| {
            let width = whole.numel().checked_div(whole.shape()[0]).unwrap_or(0);
            let mut counts = Vec::new();
            let mut starts = Vec::new();
            let mut end = 0;
            for rows in rows {
                let (count, _) = moved(OPERATION, x.dtype(), rows * width)?;
                counts.push(count);
                starts.push(end);
                end += count;
            }
            Ok::<_, Error>([counts, starts])
        };
        let lists = [parts(sent, x)?, parts(received, &y)?];
        let [[sent, sent_at], [received, received_at]] =
            (lists.each_ref()).map(|side| side.each_ref().map(|list| list.as_ptr().cast()));
        let (_, dtype) = moved(OPERATION, x.dtype(), 0)?;
        let from = self.with_address(self.input(x)?)?;
        let to = self.with_address(y.clone())?;
        // SAFETY: each list has an entry for each rank, and its parts add up to its tensor. HCCL has
        // read the lists when it returns.
        unsafe {
            hccl!(
                self,
                [x = Read(&from), y = Written(&to)],
                HcclAlltoAllV(x, sent, sent_at, dtype, y, received, received_at, dtype)
            )
        }?;
        Ok(y)
    }

    /// Cuts a tensor of the global `shape` anew. `local` has this rank's elements under `source`,
    /// and the flat result has those under `target`. It is one all-to-all, and no rank holds more
    /// than its two intervals.
    pub fn resplit(
        &self,
        local: &Tensor,
        shape: &[u64],
        source: &RaggedShard,
        target: &RaggedShard,
    ) -> Result<Tensor> {
        if source.local_units().len() != self.size {
            let reason = format!("{source} is not for {} ranks", self.size);
            return Err(Error::collective("resplit", reason));
        }
        let splits = source.all_to_all_splits(target, shape, self.rank)?;
        let held = splits.input_splits.iter().sum::<u64>();
        let given = local.numel();
        if held != given as u64 {
            let rank = self.rank;
            let reason = format!(
                "under {source}, rank {rank} holds {held} elements of {shape:?}, but has {given}"
            );
            return Err(Error::collective("resplit", reason));
        }
        let counts = |splits: &[u64]| Vec::from_iter(splits.iter().map(|&count| count as usize));
        let flat = self.input(local)?.view(&[given])?;
        self.all_to_all_uneven(
            &flat,
            &counts(&splits.input_splits),
            &counts(&splits.output_splits),
        )
    }

    /// A rank with no elements still takes part. Its buffers must differ, and may have to be non-null.
    fn with_address(&self, x: Tensor) -> Result<Tensor> {
        match x.numel() {
            // SAFETY: nothing reads it.
            0 => unsafe { Tensor::empty(&self.device, DType::U8, &[1]) },
            _ => Ok(x),
        }
    }
}
