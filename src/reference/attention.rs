//! Attention over packed sequences, whose keys may be in a paged cache.

use std::ops::Range;

use super::{dot, size_from_end, zeros};
use crate::op::Strided;
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

type Call<'a> = ops::fused_infer_attention_score::Call<'a>;

/// Where a sequence lies on an axis, from where each ends.
fn span(ends: &[i64], sequence: usize) -> Range<usize> {
    let start = sequence.checked_sub(1).map_or(0, |before| ends[before]);
    start as usize..ends[sequence] as usize
}

/// The keys and values of one sequence and key head.
struct Keys<'a, 'b> {
    call: &'a Call<'b>,
    sequence: usize,
    head: usize,
}

impl Keys<'_, '_> {
    fn lengths(&self) -> &[i64] {
        self.call.actual_seq_lengths_kv.unwrap_or_default()
    }

    fn count(&self) -> usize {
        match self.call.block_table {
            Some(_) => self.lengths()[self.sequence] as usize,
            None => span(self.lengths(), self.sequence).len(),
        }
    }

    /// Those that a query sees, where `later` queries of its sequence follow it.
    fn visible(&self, later: usize) -> Range<usize> {
        let count = self.count() as i128;
        let (before, after) = match self.call.sparse_mode {
            0 => return 0..self.count(),
            3 => (i64::MAX, 0),
            _ => (self.call.pre_tokens, self.call.next_tokens),
        };
        let own = count - 1 - later as i128;
        let bounds = [own - i128::from(before), own + i128::from(after) + 1];
        let [start, end] = bounds.map(|bound| bound.clamp(0, count) as usize);
        start..end
    }

    /// The `width` elements of the key or the value at `position`.
    fn read(&self, tensor: Strided<'_>, position: usize, width: usize) -> Vec<f64> {
        let element = |column| {
            let Some(table) = self.call.block_table else {
                let token = span(self.lengths(), self.sequence).start + position;
                return tensor.at(&[token, self.head, column]);
            };
            let block_size = self.call.block_size as usize;
            let entry = self.sequence * size_from_end(table.shape(), 1) + position / block_size;
            let (block, slot) = (table.get(entry) as usize, position % block_size);
            match tensor.shape().len() {
                3 => tensor.at(&[block, slot, self.head * width + column]),
                _ => tensor.at(&[block, self.head, slot, column]),
            }
        };
        (0..width).map(element).collect_or_unwind()
    }

    /// The output for one query, of `width` elements, and the logarithm of its denominator.
    fn attend(&self, query: &[f64], later: usize, width: usize) -> (Vec<f64>, f64) {
        let (positions, mut out) = (self.visible(later), zeros(width));
        if positions.is_empty() {
            return (out, f64::INFINITY);
        }
        let score = |at| self.call.scale * dot(query, &self.read(self.call.key, at, query.len()));
        let scores = positions.clone().map(score).collect_or_unwind();
        let greatest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = scores.iter().map(|score| (score - greatest).exp()).sum();
        for (position, score) in positions.zip(scores) {
            let weight = (score - greatest).exp() / total;
            for (sum, value) in out
                .iter_mut()
                .zip(self.read(self.call.value, position, width))
            {
                *sum += weight * value;
            }
        }
        (out, greatest + total.ln())
    }
}

pub(crate) fn fused_infer_attention_score(mut call: Call<'_>) -> Result<()> {
    let heads = call.num_heads as usize;
    let heads_per_key = match call.num_key_value_heads {
        0 => 1,
        key_heads => heads / key_heads as usize,
    };
    let query_width = size_from_end(call.query.shape(), 1);
    let out_width = size_from_end(call.attention_out.shape(), 1);
    let ends = call.actual_seq_lengths.unwrap_or_default();
    for sequence in 0..ends.len() {
        for (later, token) in span(ends, sequence).rev().enumerate() {
            for head in 0..heads {
                let row = token * heads + head;
                let keys = Keys {
                    call: &call,
                    sequence,
                    head: head / heads_per_key,
                };
                let (out, lse) = keys.attend(&call.query.row(row, query_width), later, out_width);
                call.attention_out.set_row(row, &out);
                if let Some(softmax_lse) = &mut call.softmax_lse {
                    softmax_lse.set(row, lse);
                }
            }
        }
    }
    Ok(())
}
