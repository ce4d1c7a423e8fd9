//! What the scheduler hands to the runner.

use std::ops::Range;

use crate::limits::Limits;

/// One pass through the model: parts of prompts, or else the newest token of each request.
#[derive(Clone, Debug)]
pub struct Step {
    pub(crate) is_decode: bool,
    pub(crate) tokens: Vec<i64>,
    pub(crate) positions: Vec<i64>,
    /// Where the keys and values of each token go.
    pub(crate) slots: Vec<i64>,
    /// A row for each sequence. Its width is the same in every step.
    pub(crate) block_table: Vec<i32>,
    pub(crate) query_ends: Vec<i64>,
    pub(crate) key_lengths: Vec<i64>,
    /// The tokens whose logits are needed.
    pub(crate) wanted_rows: Vec<i64>,
}

impl Step {
    pub(crate) fn new(is_decode: bool) -> Self {
        Self {
            is_decode,
            tokens: Vec::new(),
            positions: Vec::new(),
            slots: Vec::new(),
            block_table: Vec::new(),
            query_ends: Vec::new(),
            key_lengths: Vec::new(),
            wanted_rows: Vec::new(),
        }
    }

    /// A decode step of at least `size` sequences. Those that are added write nothing to the cache.
    pub(crate) fn padded(&self, size: usize) -> Self {
        let mut step = self.clone();
        let width = step.block_table.len() / step.tokens.len();
        while step.tokens.len() < size {
            step.tokens.push(0);
            step.positions.push(0);
            step.slots.push(-1);
            step.block_table.resize(step.tokens.len() * width, 0);
            step.query_ends.push(step.tokens.len() as i64);
            step.key_lengths.push(1);
        }
        step
    }

    /// Adds the `range` of a sequence whose keys are in `blocks`.
    pub(crate) fn push(
        &mut self,
        tokens: &[u32],
        range: Range<usize>,
        blocks: &[i32],
        limits: &Limits,
    ) {
        for position in range.clone() {
            let block = blocks[position / limits.block_size] as usize;
            self.tokens.push(tokens[position].into());
            self.positions.push(position as i64);
            self.slots
                .push((block * limits.block_size + position % limits.block_size) as i64);
        }
        self.query_ends.push(self.tokens.len() as i64);
        self.key_lengths.push(range.end as i64);
        self.block_table.extend(blocks);
        let width = limits.blocks_for(limits.context);
        self.block_table.resize(self.query_ends.len() * width, 0);
    }
}
