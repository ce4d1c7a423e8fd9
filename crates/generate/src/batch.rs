//! What the model reads and writes in a step, beside its weights.

use ascend_ops::ops::fused_infer_attention_score as attention;
use ascend_ops::{Device, Result, Tensor};

/// One layer's keys and values, each as `[blocks, block size, heads, head size]`.
#[derive(Clone)]
pub(crate) struct Cache {
    pub keys: Tensor,
    pub values: Tensor,
}

impl Cache {
    /// The keys and the values, in the shape that attention takes.
    pub fn with_heads_joined(&self) -> Result<[Tensor; 2]> {
        let [blocks, block_size, heads, head_size] = self.keys.dims()?;
        let shape = [blocks, block_size, heads * head_size];
        Ok([self.keys.view(&shape)?, self.values.view(&shape)?])
    }
}

/// A [`Step`](crate::Step) on the device. Its indices are read-only, so checking them needs no wait.
pub(crate) struct Batch<'a> {
    pub device: &'a Device,
    pub tokens: &'a Tensor,
    pub positions: &'a Tensor,
    pub slots: &'a Tensor,
    pub block_table: &'a Tensor,
    pub block_size: usize,
    pub query_ends: &'a [i64],
    pub key_lengths: &'a [i64],
    /// Absent if all are.
    pub wanted_rows: Option<Tensor>,
    /// The cosines and sines of every position.
    pub angles: &'a Tensor,
    /// Absent if each sequence has a single query, which sees all its keys.
    pub causal_mask: Option<&'a Tensor>,
}

impl Batch<'_> {
    /// Where each sequence's queries and keys are.
    pub fn attention_options(&self) -> attention::Options<'_> {
        /// The `sparse_mode` in which the last query lines up with the last key.
        const CAUSAL: i64 = 3;
        let options = attention::Options::new()
            .input_layout("TND")
            .actual_seq_lengths(self.query_ends)
            .actual_seq_lengths_kv(self.key_lengths)
            .block_table(self.block_table)
            .block_size(self.block_size as i64);
        match self.causal_mask {
            Some(mask) => options.atten_mask(mask).sparse_mode(CAUSAL),
            None => options,
        }
    }
}
