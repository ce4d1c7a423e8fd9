//! Attention, a tile of scores at a time. Keys and values are read where they lie.

mod backward;
mod dropout;
mod forward;
mod in_place;
mod matrix;
mod merge;
mod part;
mod strips;

use std::iter;
use std::ops::Range;

pub use backward::Saved;
pub use dropout::{Dropout, Kept};
pub use merge::merge_attention;

use super::DType;
use super::block::typed;
use super::view::View;
use crate::error::{Result, invalid};

/// `softmax(scale * query @ key.T + bias) @ value`, over the keys that each query sees.
///
/// Tensors of heads are `[batch, token, head, column]`. Query heads share the key heads in
/// consecutive runs. Scores, weights and sums are f32, and each result is rounded once. The order
/// of a sum's terms depends on the number of queries in the sequence.
#[derive(Clone, Debug)]
pub struct Attention<'a> {
    /// `[batch, token, head, D]`.
    pub query: View<'a>,
    /// `[batch, token, key head, D]`. With `pages`, the first two axes are the block and the slot.
    pub key: View<'a>,
    /// Like `key`, with any number of columns.
    pub value: View<'a>,
    /// More columns of `query`, and of `key`.
    pub rope: Option<[View<'a>; 2]>,
    /// They must not share queries or, for gradients, keys.
    pub sequences: Vec<Sequence>,
    /// i32 `[sequence, entry]`: the blocks that hold each one's keys.
    pub pages: Option<View<'a>>,
    /// The factor of each product.
    pub scale: f64,
    /// The keys that a query may see.
    pub window: Window,
    /// Bytes `[batch, head, query, key]`, by place in the sequence. One that is not 0 hides a key.
    pub mask: Option<View<'a>>,
    /// Floats with the same axes, and their factor.
    pub bias: Option<(View<'a>, f64)>,
    /// `[head]`: one more score for each row, which has no value.
    pub sinks: Option<View<'a>>,
    /// Which weights are dropped after the softmax.
    pub dropout: Option<Dropout<'a>>,
}

/// The queries that attend to some keys.
#[derive(Clone, Debug)]
pub struct Sequence {
    /// Its index along the first axis of each tensor that is not paged.
    pub batch: usize,
    /// Its tokens in `query`.
    pub queries: Range<usize>,
    /// Its tokens in `key`, or its slots in its own blocks.
    pub keys: Range<usize>,
}

/// A query sees the keys from `before` places before its own to `after` places after it.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// It may be negative.
    pub before: i64,
    /// Likewise.
    pub after: i64,
    /// Whether the last query is at the place of the last key, rather than the first at the first.
    pub from_end: bool,
}

impl Window {
    /// Every key.
    pub const ALL: Self = Self {
        before: i64::MAX,
        after: i64::MAX,
        from_end: false,
    };
}

/// The greatest score of a row that sees no key, and the sum of its weights.
pub const NO_KEYS: [f32; 2] = [f32::MIN, 0.0];

/// Of a tensor of heads.
fn columns(view: View) -> usize {
    view.layout.sizes[3]
}

impl Attention<'_> {
    /// The number of query heads, and of key heads.
    fn heads(&self) -> [usize; 2] {
        [self.query.layout.sizes[2], self.key.layout.sizes[2]]
    }

    /// The shape of the result.
    fn out_shape(&self) -> [usize; 4] {
        let [batch, tokens, heads, ..] = self.query.layout.sizes;
        [batch, tokens, heads, columns(self.value)]
    }

    /// `query`, and its rope part.
    fn query_views(&self) -> impl Iterator<Item = View<'_>> + Clone {
        iter::once(self.query).chain(self.rope.map(|[query, _]| query))
    }

    /// `key`, and its rope part.
    fn key_views(&self) -> impl Iterator<Item = View<'_>> + Clone {
        iter::once(self.key).chain(self.rope.map(|[_, key]| key))
    }

    /// The block at an `entry` of a sequence's row of `pages`, unless that is negative.
    fn block(pages: View, sequence: usize, entry: usize) -> Option<usize> {
        let layout = pages.layout;
        let offset = layout.offset + sequence * layout.strides[0] + entry * layout.strides[1];
        usize::try_from(typed::<i32>(&pages.bytes[4 * offset..][..4])[0]).ok()
    }

    fn check(&self, statistics: usize) -> Result {
        let (&[batch, tokens, heads, width], &[blocks, slots, key_heads, _]) =
            (self.query.shape(), self.key.shape())
        else {
            return invalid("query", "and `key` must have four axes");
        };
        if width == 0 || key_heads == 0 || heads == 0 || !heads.is_multiple_of(key_heads) {
            return invalid(
                "query",
                "must have columns, and a multiple of the key heads",
            );
        }
        if statistics != batch * tokens * heads {
            return invalid("statistics", "must have an entry for each row of `query`");
        }
        let like_key = |columns| [blocks, slots, key_heads, columns];
        self.expect_like_query("query", self.query, self.query.shape())?;
        self.expect_like_query("key", self.key, &like_key(width))?;
        self.expect_like_query("value", self.value, &like_key(columns(self.value)))?;
        if let Some([query, key]) = self.rope {
            self.expect_like_query("rope", query, &[batch, tokens, heads, columns(query)])?;
            self.expect_like_query("rope", key, &like_key(columns(query)))?;
        }
        if let Some(sinks) = self.sinks {
            sinks.expect_shape("sinks", &[heads])?;
        }
        if self.mask.is_some_and(|mask| mask.dtype.bits() != 8) {
            return invalid("mask", "must have a byte for each element");
        }
        let mut scores = 0_usize;
        for (number, sequence) in self.sequences.iter().enumerate() {
            self.check_sequence(number, sequence)?;
            let own = sequence.queries.len().saturating_mul(sequence.keys.len());
            scores = scores.saturating_add(own.saturating_mul(heads));
        }
        if let Some(Kept::Bits(bits)) = self.dropout.map(|dropout| dropout.kept)
            && bits.len() < scores.div_ceil(8)
        {
            return invalid("dropout", format!("must have {scores} bits"));
        }
        Ok(())
    }

    fn expect_like_query(&self, name: &'static str, view: View, shape: &[usize]) -> Result {
        let is_float = matches!(view.dtype, DType::F16 | DType::BF16 | DType::F32);
        if !is_float || view.dtype != self.query.dtype {
            return invalid(name, "must be f16, bf16 or f32, as `query` is");
        }
        view.expect_shape(name, shape)
    }

    fn check_sequence(&self, number: usize, sequence: &Sequence) -> Result {
        let batch = sequence.batch..sequence.batch.saturating_add(1);
        let keys = &sequence.keys;
        self.query
            .narrow(0, batch.clone())?
            .narrow(1, sequence.queries.clone())?;
        let needed = [
            batch.end,
            self.heads()[0],
            sequence.queries.len(),
            keys.len(),
        ];
        for table in self.mask.into_iter().chain(self.bias.map(|(bias, _)| bias)) {
            let shape = table.shape();
            let strides = table.layout.strides;
            let covers =
                shape.len() == 4 && shape.iter().zip(needed).all(|(&has, needs)| has >= needs);
            if !covers || (strides[3] != 1 && shape[3] > 1 && table.numel() > 0) {
                return invalid(
                    "mask",
                    format!("and `bias` must cover {needed:?} in packed rows"),
                );
            }
        }
        let Some(pages) = self.pages else {
            return self.key.narrow(0, batch)?.narrow(1, keys.clone()).map(drop);
        };
        let [blocks, slots, ..] = self.key.layout.sizes;
        let entries = keys.end.div_ceil(slots.max(1));
        let has_row = matches!(*pages.shape(), [rows, width] if number < rows && entries <= width);
        let is_block =
            |entry| Self::block(pages, number, entry).is_some_and(|block| block < blocks);
        if pages.dtype != DType::I32 || slots == 0 || !has_row || !(0..entries).all(is_block) {
            return invalid(
                "pages",
                format!("must name {entries} of the {blocks} blocks for sequence {number}"),
            );
        }
        Ok(())
    }
}
