//! The sequences of a call, from its lists of lengths and its `sparse_mode`.

use std::ops::Range;

use ascend_ops_kernels::loops::{Attention, Sequence, Window};

/// Where a sequence lies on an axis, from where each ends.
pub(super) fn span(ends: &[i64], sequence: usize) -> Range<usize> {
    let start = sequence.checked_sub(1).map_or(0, |before| ends[before]);
    start as usize..ends[sequence].max(start) as usize
}

/// The start of an axis of `size`, from a length for each sequence, one for all, or none.
pub(super) fn prefix(lengths: &[i64], sequence: usize, size: usize) -> Range<usize> {
    0..lengths
        .get(sequence)
        .or(lengths.first())
        .map_or(size, |&length| length as usize)
}

pub(super) fn window(sparse_mode: i64, pre_tokens: i64, next_tokens: i64) -> Window {
    let (before, after) = match sparse_mode {
        0 | 1 => return Window::ALL,
        2 | 3 => (i64::MAX, 0),
        _ => (pre_tokens, next_tokens),
    };
    Window {
        before,
        after,
        from_end: sparse_mode > 2,
    }
}

/// Each row of each sequence: its batch, its token and its head.
pub(crate) fn rows<'a>(
    attention: &'a Attention,
) -> impl Iterator<Item = (&'a Sequence, [usize; 3])> {
    let heads = attention.query.shape()[2];
    attention.sequences.iter().flat_map(move |sequence| {
        let row = move |token, head| (sequence, [sequence.batch, token, head]);
        let tokens = sequence.queries.clone();
        tokens.flat_map(move |token| (0..heads).map(move |head| row(token, head)))
    })
}
