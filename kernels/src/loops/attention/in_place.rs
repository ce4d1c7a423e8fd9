//! A few rows, as in decoding. The time goes into reading the cache, so nothing of it is packed.

use std::ops::Range;
use std::{iter, mem};

use super::matrix::Matrix;
use super::part::{Part, Tile, Visibility};
use super::{NO_KEYS, columns};
use crate::Level;
use crate::error::Result;
use crate::loops::DType;
use crate::loops::block::floats;
use crate::loops::view::View;
use crate::scratch::{Scratch, try_with_capacity};
use crate::simd::attention::in_place::{KeyRows, ROWS, weigh};
use crate::simd::attention::{KEYS, Row, Scoring};

/// More rows are worth packing the keys and values for.
const MOST_ROWS: usize = 16;

/// A tile of so many heads is prefetched at a time, and must fit the second-level cache.
const MOST_HEADS: usize = 4;

/// Fewer jobs would leave threads waiting, when sequences differ in length.
const JOBS_PER_THREAD: usize = 4;

/// Whether [`attend`] is the way for `queries`.
pub(super) fn suits(part: Part, queries: &Range<usize>) -> bool {
    let has_packed_rows = |view: View| view.layout.strides[3] == 1 && columns(view) > 0;
    let mut cached = part.call.key_views().chain([part.call.value]);
    part.rows_of(queries).len() <= MOST_ROWS && cached.all(has_packed_rows)
}

/// How many key heads of `part`'s sequence go through the cache together, if there are `parts` in all.
///
/// In a paged cache a token's heads lie side by side, and memory is far faster read in order.
pub(super) fn heads_together(part: Part, parts: usize, threads: usize) -> usize {
    if !suits(part, &part.queries()) {
        return 1;
    }
    match threads {
        1 => MOST_HEADS,
        _ => (parts / (JOBS_PER_THREAD * threads)).clamp(1, MOST_HEADS),
    }
}

/// Where a tile's keys lie in one tensor, for some consecutive heads.
struct Cached<'a> {
    first_head: KeyRows<'a>,
    head_stride: usize,
    heads: usize,
}

impl<'a> Cached<'a> {
    fn new(parts: &[Part<'a>], view: View<'a>, keys: &Range<usize>) -> Self {
        let mut starts = [0; KEYS];
        for (places, run) in parts[0].of_keys(view, keys) {
            for (token, start) in starts[places].iter_mut().enumerate() {
                *start = run.layout.offset + token * run.layout.strides[1];
            }
        }
        let bytes = view.dtype.bytes_for(view.layout.end());
        Self {
            first_head: KeyRows {
                data: floats(view.dtype, &view.bytes[..bytes]),
                starts,
                count: keys.len(),
                width: columns(view),
            },
            head_stride: view.layout.strides[2],
            heads: parts.len(),
        }
    }

    fn of_head(&self, head: usize) -> KeyRows<'a> {
        let data = self.first_head.data;
        KeyRows {
            data: data.slice(head * self.head_stride..data.len()),
            ..self.first_head
        }
    }

    /// One of as many equal shares as there are heads, with all heads of a token before the next.
    fn share(&self, index: usize) -> KeyRows<'a> {
        let mut share = self.of_head(0);
        let mut token = index * share.count / self.heads;
        let mut head = index * share.count % self.heads;
        for start in &mut share.starts[..share.count] {
            *start = self.first_head.starts[token] + head * self.head_stride;
            head += 1;
            if head == self.heads {
                head = 0;
                token += 1;
            }
        }
        share
    }
}

/// The rows of one key head, on their way through the keys.
struct Head {
    /// The queries, and their rope parts.
    queries: Vec<Matrix>,
    sums: Matrix,
    statistics: Scratch<[f32; 2]>,
}

impl Head {
    /// With `room` for so many rows.
    fn new(level: Level, part: Part, queries: &Range<usize>, room: usize) -> Result<Self> {
        let packed = |view: View| Matrix::new(room, columns(view), columns(view));
        let widened = |view: View| {
            let mut matrix = packed(view)?;
            matrix.load(level, DType::F32, part.of_queries(view, queries), [0, 0])?;
            Ok(matrix)
        };
        let mut statistics = Scratch::new(part.rows_of(queries).len())?;
        statistics.fill(NO_KEYS);
        Ok(Self {
            queries: part
                .call
                .query_views()
                .map(widened)
                .collect::<Result<_>>()?,
            sums: packed(part.call.value)?,
            statistics,
        })
    }
}

/// Gives `finish` the sums of weighted values for some queries of each of `parts`, and their
/// statistics. The parts are consecutive heads of one sequence.
pub(super) fn attend<'a>(
    level: Level,
    parts: &[Part<'a>],
    queries: &Range<usize>,
    finish: impl Fn(Part, Matrix, Scratch<[f32; 2]>) -> Result,
) -> Result {
    let call = parts[0].call;
    let rows = parts[0].rows_of(queries);
    // A register tile with a row of zeros is still faster than three rows one by one.
    let room = match rows.len() {
        few @ ..3 => few,
        more => more.next_multiple_of(ROWS),
    };
    let mut heads = try_with_capacity(parts.len())?;
    for &part in parts {
        heads.push(Head::new(level, part, queries, room)?);
    }
    let mut weights = Scratch::<Row>::new(room)?;
    let mut bias = Scratch::<Row>::new(rows.len())?;

    // The values, the keys, and their rope parts.
    let locate = |keys: &Range<usize>, cached: &mut Vec<Cached<'a>>| {
        let views = iter::once(call.value).chain(call.key_views());
        cached.clear();
        cached.extend(views.map(|view| Cached::new(parts, view, keys)));
    };
    let tiles = parts[0].key_tiles(rows.clone(), &parts[0].keys());
    let mut tiles = tiles.map(|tile| tile.keys).peekable();
    let view_count = 1 + call.key_views().count();
    let mut current = try_with_capacity(view_count)?;
    let mut next = try_with_capacity(view_count)?;
    locate(tiles.peek().unwrap_or(&(0..0)), &mut next);
    // Later tiles are prefetched during the arithmetic on the one before.
    for cached in next.iter().rev() {
        (0..parts.len()).for_each(|index| cached.share(index).prefetch_all());
    }
    while let Some(keys) = tiles.next() {
        mem::swap(&mut current, &mut next);
        locate(tiles.peek().unwrap_or(&(0..0)), &mut next);
        let rows = rows.clone();
        let tile = Tile { rows, keys };
        for (index, (part, head)) in parts.iter().zip(&mut heads).enumerate() {
            let bias = match part.bias(level, &tile, &mut bias) {
                Visibility::Hidden => continue,
                Visibility::Plain => None,
                Visibility::Biased => Some(bias.as_flattened()),
            };
            weights.fill([0.0; KEYS]);
            for (view, query) in (1..).zip(&head.queries) {
                let keys = current[view].of_head(index);
                keys.add_dots(level, &query.words, &next[view].share(index), &mut weights);
            }
            let scale = call.scale as f32;
            let scoring = Scoring { scale, bias };
            let Matrix { words, width, .. } = &mut head.sums;
            weigh(
                level,
                scoring,
                &mut head.statistics,
                &mut weights,
                words,
                *width,
            );
            part.drop_out(&tile, weights.as_flattened_mut(), [KEYS, 1]);
            let values = current[0].of_head(index);
            values.add_weighted(level, &weights, &next[0].share(index), words);
        }
    }
    let mut results = parts.iter().zip(heads);
    results.try_for_each(|(&part, head)| finish(part, head.sums, head.statistics))
}
