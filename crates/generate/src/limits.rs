//! The sizes of an engine: of its batch, its context and its cache.

use anyhow::{Result, ensure};

use crate::config::Config;

/// How much an engine takes on at once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The most requests that run together. Others wait for one to end.
    pub sequences: usize,
    /// The most tokens of a prompt and its reply. A reply ends there.
    pub context: usize,
    /// The blocks in the cache.
    pub blocks: usize,
    /// The tokens in a block. Every chip takes 128.
    pub block_size: usize,
    /// The most tokens of prompts in one step, which bounds the memory for activations.
    pub prefill_tokens: usize,
}

impl Limits {
    /// With blocks for that many requests at their longest.
    pub fn new(sequences: usize, context: usize) -> Self {
        let block_size = 128;
        Self {
            sequences,
            context,
            blocks: sequences.saturating_mul(context.div_ceil(block_size)),
            block_size,
            prefill_tokens: 2048,
        }
    }

    /// Those for prompts of these `lengths`, with no more blocks than they can use at once.
    pub fn for_prompts(
        config: &Config,
        lengths: &[usize],
        max_tokens: usize,
        sequences: usize,
    ) -> Self {
        let total = |length: &usize| length.saturating_add(max_tokens).min(config.context);
        let mut totals: Vec<usize> = lengths.iter().map(total).collect();
        totals.sort_unstable_by(|first, second| second.cmp(first));
        totals.truncate(sequences);
        let mut limits = Self::new(totals.len(), totals.first().copied().unwrap_or(0));
        limits.blocks = totals.iter().map(|&total| limits.blocks_for(total)).sum();
        limits
    }

    pub(crate) fn check(&self, config: &Config) -> Result<()> {
        let Self {
            sequences,
            context,
            blocks,
            block_size,
            prefill_tokens,
        } = *self;
        let all = [sequences, context, blocks, block_size, prefill_tokens];
        ensure!(
            all.iter()
                .all(|&limit| limit > 0 && i32::try_from(limit).is_ok()),
            "each limit must be from 1 to {}, got {self:?}",
            i32::MAX
        );
        ensure!(
            context <= config.context,
            "a context of {context} tokens is longer than the model's, {}",
            config.context
        );
        Ok(())
    }

    pub(crate) fn blocks_for(&self, tokens: usize) -> usize {
        tokens.div_ceil(self.block_size)
    }
}
