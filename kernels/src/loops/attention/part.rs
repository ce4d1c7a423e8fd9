//! One sequence and key head: where its rows lie, and which keys each of them sees.

use std::iter;
use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::{Attention, Sequence};
use crate::Level;
use crate::loops::DType;
use crate::loops::view::{Layout, View};
use crate::simd::attention::{HIDDEN, KEYS, Row};
use crate::simd::convert::convert;

/// About as many rows go through the keys together. Their sums stay in the second-level cache.
const ROWS: usize = 288;

/// Queries, keys and rows are numbered within the sequence. A query has a row for each head of the
/// group.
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

/// Some rows, and up to [`KEYS`] keys.
pub(super) struct Tile {
    pub(super) rows: Range<usize>,
    pub(super) keys: Range<usize>,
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

    pub(super) fn with_key_head(self, key_head: usize) -> Self {
        Self { key_head, ..self }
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

    /// The queries that go through the keys together. Under a causal mask the last take the longest,
    /// so they come first, and no thread is left alone with them at the end.
    pub(super) fn query_tiles(
        &self,
        queries: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let step = (ROWS / self.group).max(1);
        let starts = queries.clone().step_by(step).rev();
        starts.map(move |start| start..queries.end.min(start + step))
    }

    pub(super) fn rows_of(&self, queries: &Range<usize>) -> Range<usize> {
        queries.start * self.group..queries.end * self.group
    }

    /// Those of `keys` that any of `rows` may see.
    pub(super) fn seen_by(&self, rows: &Range<usize>, keys: &Range<usize>) -> Range<usize> {
        let start = self.visible(rows.start).start.max(keys.start);
        let end = self.visible(rows.end - 1).end.min(keys.end);
        start..end.max(start)
    }

    /// The tiles of those `keys` that any of `rows` may see, each with the rows that may.
    pub(super) fn key_tiles(
        &self,
        rows: Range<usize>,
        keys: &Range<usize>,
    ) -> impl Iterator<Item = Tile> + use<> {
        let Range { start, end } = self.seen_by(&rows, keys);
        let [nearest, furthest] = self.reach();
        let group = self.group as i128;
        let tiles = (start / KEYS..end.div_ceil(KEYS)).map(move |tile| {
            let keys = (tile * KEYS).max(start)..((tile + 1) * KEYS).min(end);
            let queries = [keys.start as i128 - furthest, keys.end as i128 - nearest];
            let rows = clamped(queries.map(|query| query.saturating_mul(group)), &rows);
            Tile { rows, keys }
        });
        tiles.filter(|tile| !tile.rows.is_empty() && !tile.keys.is_empty())
    }

    /// The query and the head of a row.
    pub(super) fn query_and_head(&self, row: usize) -> [usize; 2] {
        [row / self.group, self.heads().start + row % self.group]
    }

    /// The place of a row among all those of `query`.
    pub(super) fn row_number(&self, row: usize) -> usize {
        let [query, head] = self.query_and_head(row);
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

    /// The keys within a row's window.
    fn visible(&self, row: usize) -> Range<usize> {
        let query = row / self.group;
        let [first, last] = self.reach().map(|reach| query as i128 + reach);
        clamped([first, last + 1], &self.keys())
    }

    /// Where `queries` are along the first three axes of a tensor like `query`.
    pub(super) fn query_place(&self, queries: &Range<usize>) -> [Range<usize>; 3] {
        let batch = self.sequence.batch;
        let start = self.sequence.queries.start;
        [
            batch..batch + 1,
            start + queries.start..start + queries.end,
            self.heads(),
        ]
    }

    /// Likewise for `keys`, if they are not paged.
    pub(super) fn key_place(&self, keys: &Range<usize>) -> [Range<usize>; 3] {
        let batch = self.sequence.batch;
        let start = self.sequence.keys.start;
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
        let block_size = view.layout.sizes[1];
        let mut next = tokens.start;
        iter::from_fn(move || {
            let left = Some(tokens.end - next).filter(|&left| left > 0)?;
            let (outer, first) = match self.call.pages {
                Some(pages) => (
                    Attention::block(pages, self.number, next / block_size)?,
                    next % block_size,
                ),
                None => (batch.start, next),
            };
            let done = next - tokens.start;
            let len = left.min(block_size - first);
            next += len;
            let place = [outer..outer + 1, first..first + len, head.clone()];
            Some((done..done + len, view.with(narrowed(view.layout, place))))
        })
    }

    /// Fills the `bias` of each row, unless the tile needs none.
    pub(super) fn bias(&self, level: Level, tile: &Tile, bias: &mut [Row]) -> Visibility {
        let Tile { rows, keys } = tile;
        let is_inside = self.visible(rows.end - 1).start <= keys.start
            && keys.end <= self.visible(rows.start).end;
        if is_inside && keys.len() == KEYS && self.call.mask.is_none() && self.call.bias.is_none() {
            return Visibility::Plain;
        }
        let mut visibility = Visibility::Hidden;
        for (row, bias) in rows.clone().zip(bias) {
            *bias = [HIDDEN; KEYS];
            let seen = self.seen_by(&(row..row + 1), keys);
            if seen.is_empty() {
                continue;
            }
            let [query, head] = self.query_and_head(row);
            let place = [self.sequence.batch, head, query];
            let mask = self.call.mask.map(|mask| stretch(mask, place, &seen));
            if mask.is_some_and(|mask| !mask.contains(&0)) {
                continue;
            }
            visibility = Visibility::Biased;
            let bias = &mut bias[seen.start - keys.start..seen.end - keys.start];
            if let Some((table, factor)) = self.call.bias {
                let values = stretch(table, place, &seen);
                convert(level, table.dtype, values, DType::F32, cast_slice_mut(bias));
                bias.iter_mut().for_each(|value| *value *= factor as f32);
            } else {
                bias.fill(0.0);
            }
            for (value, &hides) in bias.iter_mut().zip(mask.unwrap_or_default()) {
                *value = if hides == 0 { *value } else { HIDDEN };
            }
        }
        visibility
    }

    /// Applies dropout, if there is any, to a tile's `values`, with these strides for rows and keys.
    pub(super) fn drop_out(&self, tile: &Tile, values: &mut [f32], strides: [usize; 2]) {
        let Some(dropout) = self.call.dropout else {
            return;
        };
        let factors = [0.0, (1.0 / dropout.probability) as f32];
        for (index, row) in tile.rows.clone().enumerate() {
            let [query, head] = self.query_and_head(row);
            let first = self.first_bit + (head * self.queries().len() + query) * self.keys().len();
            let values = values[index * strides[0]..].iter_mut().step_by(strides[1]);
            for (key, value) in tile.keys.clone().zip(values) {
                *value *= factors[usize::from(dropout.keeps(first + key))];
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
