//! One sequence and key head: where its rows lie, and which keys each of them sees.

use std::iter;
use std::ops::Range;

use super::{Attention, Sequence};
use crate::Level;
use crate::loops::DType;
use crate::loops::view::{Layout, View};
use crate::loops::walk::within;
use crate::simd::attention::{HIDDEN, KEYS, Row};
use crate::simd::convert::convert;

/// About as many rows go through the keys together. Their sums stay in the second-level cache.
const ROWS: usize = 288;

/// Queries and keys are numbered within the sequence. A query has a row for each head of the group.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) call: &'a Attention<'a>,
    pub(super) sequence: &'a Sequence,
    number: usize,
    pub(super) key_head: usize,
    /// The query heads that share it.
    pub(super) group: usize,
    /// Where the sequence starts among the bits of dropout.
    first_bit: usize,
}

/// What a tile needs besides its products.
pub(super) enum Visibility {
    Hidden,
    Plain,
    Biased,
}

impl<'a> Part<'a> {
    /// Those of one sequence after another.
    pub(super) fn all(call: &'a Attention<'a>) -> impl Iterator<Item = Self> + Clone {
        let [heads, key_heads] = call.heads();
        let sequences =
            (call.sequences.iter().enumerate()).scan(0, move |bits: &mut usize, each| {
                let scores = each.1.queries.len().saturating_mul(each.1.keys.len());
                let next = bits.saturating_add(scores.saturating_mul(heads));
                Some((each, std::mem::replace(bits, next)))
            });
        sequences.flat_map(move |((number, sequence), first_bit)| {
            (0..key_heads).map(move |key_head| Self {
                call,
                sequence,
                number,
                key_head,
                group: heads / key_heads,
                first_bit,
            })
        })
    }

    pub(super) fn queries(&self) -> Range<usize> {
        0..self.sequence.queries.len()
    }

    pub(super) fn keys(&self) -> Range<usize> {
        0..self.sequence.keys.len()
    }

    pub(super) fn heads(&self) -> Range<usize> {
        self.key_head * self.group..(self.key_head + 1) * self.group
    }

    /// Its time, in elements read.
    pub(super) fn work(&self) -> usize {
        let width = self.call.key.layout.sizes[3] + self.call.value.layout.sizes[3];
        let passes = self.queries().len().saturating_mul(self.group).div_ceil(16);
        (self.keys().len().saturating_mul(width)).saturating_mul(passes)
    }

    /// The queries that go through the keys together.
    pub(super) fn query_tiles(
        &self,
        queries: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        within(queries, (ROWS / self.group).max(1))
    }

    /// The tiles of those `keys` that any of `queries` may see, each with the queries that may.
    pub(super) fn key_tiles(
        &self,
        queries: Range<usize>,
        keys: Range<usize>,
    ) -> impl Iterator<Item = [Range<usize>; 2]> + use<> {
        let start = self.visible(queries.start).start.max(keys.start);
        let end = self.visible(queries.end - 1).end.min(keys.end);
        let [nearest, furthest] = self.reach();
        let tiles = (start / KEYS..end.div_ceil(KEYS)).map(move |tile| {
            let keys = (tile * KEYS).max(start)..((tile + 1) * KEYS).min(end);
            let seeing = [keys.start as i128 - furthest, keys.end as i128 - nearest];
            [clamped(seeing, &queries), keys]
        });
        tiles.filter(|[queries, keys]| !queries.is_empty() && !keys.is_empty())
    }

    /// The rows of `queries`, among those of the `tile` that they belong to.
    pub(super) fn rows(&self, queries: &Range<usize>, tile: &Range<usize>) -> Range<usize> {
        (queries.start - tile.start) * self.group..(queries.end - tile.start) * self.group
    }

    /// The query and the head of each row.
    pub(super) fn each_row(
        &self,
        queries: Range<usize>,
    ) -> impl Iterator<Item = [usize; 2]> + use<> {
        let heads = self.heads();
        queries.flat_map(move |query| heads.clone().map(move |head| [query, head]))
    }

    /// The place of a row among all those of `query`.
    pub(super) fn row_number(&self, [query, head]: [usize; 2]) -> usize {
        let [_, tokens, heads, ..] = self.call.query.layout.sizes;
        (self.sequence.batch * tokens + self.sequence.queries.start + query) * heads + head
    }

    /// How far from a query's number those of its first and last keys are.
    fn reach(&self) -> [i128; 2] {
        let window = self.call.window;
        let surplus = self.keys().len() as i128 - self.queries().len() as i128;
        let own = if window.from_end { surplus } else { 0 };
        [
            own - i128::from(window.before),
            own + i128::from(window.after),
        ]
    }

    fn visible(&self, query: usize) -> Range<usize> {
        let [first, last] = self.reach().map(|reach| query as i128 + reach);
        clamped([first, last + 1], &self.keys())
    }

    /// Where `queries` are along the first three axes of a tensor like `query`.
    pub(super) fn query_place(&self, queries: &Range<usize>) -> [Range<usize>; 3] {
        let (batch, start) = (self.sequence.batch, self.sequence.queries.start);
        [
            batch..batch + 1,
            start + queries.start..start + queries.end,
            self.heads(),
        ]
    }

    /// Likewise for `keys`, if they are not paged.
    pub(super) fn key_place(&self, keys: &Range<usize>) -> [Range<usize>; 3] {
        let (batch, start) = (self.sequence.batch, self.sequence.keys.start);
        [
            batch..batch + 1,
            start + keys.start..start + keys.end,
            self.key_head..self.key_head + 1,
        ]
    }

    /// The rows of `queries` in a tensor like `query`.
    pub(super) fn of_queries(&self, view: View<'a>, queries: &Range<usize>) -> View<'a> {
        view.with(narrowed(view.layout, self.query_place(queries)))
    }

    /// The rows of `keys` in a tensor like `key`, a block at a time, each with its place among them.
    pub(super) fn of_keys(
        self,
        view: View<'a>,
        keys: &Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, View<'a>)> + use<'a> {
        let [batch, tokens, head] = self.key_place(keys);
        let (block_size, mut next) = (view.layout.sizes[1], tokens.start);
        iter::from_fn(move || {
            let left = Some(tokens.end - next).filter(|&left| left > 0)?;
            let (outer, first) = match self.call.pages {
                Some(pages) => (
                    Attention::block(pages, self.number, next / block_size)?,
                    next % block_size,
                ),
                None => (batch.start, next),
            };
            let (done, len) = (next - tokens.start, left.min(block_size - first));
            next += len;
            let place = [outer..outer + 1, first..first + len, head.clone()];
            Some((done..done + len, view.with(narrowed(view.layout, place))))
        })
    }

    /// Fills the `bias` of each row, unless the tile needs none.
    pub(super) fn bias(
        &self,
        level: Level,
        [queries, keys]: &[Range<usize>; 2],
        bias: &mut [Row],
    ) -> Visibility {
        let Attention {
            mask, bias: added, ..
        } = *self.call;
        let is_inside = self.visible(queries.end - 1).start <= keys.start
            && keys.end <= self.visible(queries.start).end;
        if is_inside && keys.len() == KEYS && mask.is_none() && added.is_none() {
            return Visibility::Plain;
        }
        let mut is_seen = false;
        for (query, rows) in queries.clone().zip(bias.chunks_mut(self.group)) {
            let Range { start, end } = self.visible(query);
            let seen = clamped([start as i128, end as i128], keys);
            for (head, row) in self.heads().zip(rows) {
                *row = [HIDDEN; KEYS];
                let place = [self.sequence.batch, head, query];
                let hidden = mask.map(|mask| stretch(mask, place, &seen));
                if seen.is_empty() || hidden.is_some_and(|hidden| !hidden.contains(&0)) {
                    continue;
                }
                is_seen = true;
                let row = &mut row[seen.start - keys.start..seen.end - keys.start];
                if let Some((added, factor)) = added {
                    let values = stretch(added, place, &seen);
                    convert(
                        level,
                        added.dtype,
                        values,
                        DType::F32,
                        bytemuck::cast_slice_mut(row),
                    );
                    row.iter_mut().for_each(|value| *value *= factor as f32);
                } else {
                    row.fill(0.0);
                }
                for (value, &hides) in row.iter_mut().zip(hidden.unwrap_or_default()) {
                    *value = if hides == 0 { *value } else { HIDDEN };
                }
            }
        }
        if is_seen {
            Visibility::Biased
        } else {
            Visibility::Hidden
        }
    }

    /// Applies dropout, if there is any, to the rows of a tile.
    pub(super) fn drop_out(&self, [queries, keys]: &[Range<usize>; 2], rows: &mut [Row]) {
        let Some(dropout) = self.call.dropout else {
            return;
        };
        let factors = [0.0, (1.0 / dropout.probability) as f32];
        for ([query, head], row) in self.each_row(queries.clone()).zip(rows) {
            let first = self.first_bit + (head * self.queries().len() + query) * self.keys().len();
            for (bit, value) in (first + keys.start..first + keys.end).zip(row) {
                *value *= factors[usize::from(dropout.keeps(bit))];
            }
        }
    }
}

fn clamped(bounds: [i128; 2], to: &Range<usize>) -> Range<usize> {
    let [start, end] = bounds.map(|bound| bound.clamp(to.start as i128, to.end as i128) as usize);
    start..end.max(start)
}

pub(super) fn narrowed(layout: Layout, [first, second, third]: [Range<usize>; 3]) -> Layout {
    layout.narrow(0, first).narrow(1, second).narrow(2, third)
}

/// The bytes of some `keys` in one row of a mask or a bias.
fn stretch<'a>(table: View<'a>, row: [usize; 3], keys: &Range<usize>) -> &'a [u8] {
    let steps = row
        .iter()
        .zip(table.layout.strides)
        .map(|(index, stride)| index * stride);
    let start = table.layout.offset + steps.sum::<usize>();
    let bytes = |key| table.dtype.bytes_for(start + key);
    &table.bytes[bytes(keys.start)..bytes(keys.end)]
}
