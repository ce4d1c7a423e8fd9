//! The small dense products of the mHC family.
//!
//! Each result has an accumulator of its own and a fixed order of summation, so it is the same
//! in a tile of any shape.

use fearless_simd::prelude::*;

use super::block::for_blocks;
use super::isa::{Element, Isa, prefetch};
use super::level::{Level, dispatch};
use super::rows::SUM_SPAN;
use super::tile::{self, Panel};
use crate::cpu::spans;
use crate::slices::{Floats, FloatsMut, typed};

/// `out[j] = Σ_i weights[i * outputs + j] * inputs[i]` for rows of `width`, where the inputs are
/// the rows of `rows` and then `extra`.
pub(crate) fn combine(
    level: Level,
    width: usize,
    rows: Floats,
    extra: Option<Floats>,
    weights: &[f32],
    out: FloatsMut,
) {
    #[inline(always)]
    fn group<S: Isa, T: Element, const N: usize>(
        simd: S,
        rows: &[T],
        extra: Option<&[T]>,
        weights: Panel<f32>,
        out: &mut [T],
    ) {
        let width = out.len() / N;
        let count = rows.len() / width;
        for_blocks!(width, 2 * S::LANES, |block| {
            let mut sums = [[simd.splat(0.0); 2]; N];
            for i in 0..count + usize::from(extra.is_some()) {
                let row = match extra {
                    Some(extra) if i == count => extra,
                    _ => &rows[i * width..(i + 1) * width],
                };
                prefetch(row, block.at + 512);
                let values = [block.load(simd, row, 0), block.load(simd, row, 1)];
                let [weights] = weights.rows(i, N);
                for j in 0..N {
                    sums[j] = [
                        values[0].mul_add(weights[j], sums[j][0]),
                        values[1].mul_add(weights[j], sums[j][1]),
                    ];
                }
            }
            for (j, sums) in sums.into_iter().enumerate() {
                block.store(simd, sums, &mut out[j * width..(j + 1) * width]);
            }
        });
    }

    #[inline(always)]
    fn run<S: Isa, T: Element>(
        simd: S,
        width: usize,
        rows: &[T],
        extra: Option<&[T]>,
        weights: &[f32],
        out: &mut [T],
    ) {
        let outputs = out.len() / width;
        let mut j = 0;
        while j < outputs {
            let weights = Panel {
                data: &weights[j..],
                stride: outputs,
            };
            if j + 4 <= outputs {
                group::<S, T, 4>(
                    simd,
                    rows,
                    extra,
                    weights,
                    &mut out[j * width..(j + 4) * width],
                );
                j += 4;
            } else {
                group::<S, T, 1>(
                    simd,
                    rows,
                    extra,
                    weights,
                    &mut out[j * width..(j + 1) * width],
                );
                j += 1;
            }
        }
    }
    if width > 0 {
        typed!(Floats, rows, |rows| dispatch!(level, |simd| {
            run(
                simd,
                width,
                rows,
                extra.map(|extra| extra.like(rows)),
                weights,
                out.like(rows),
            )
        }));
    }
}

/// The lane-wise dot products of every left row with every right row.
#[inline(always)]
fn dot_tile<S: Isa, T: Element, const LEFT: usize, const RIGHT: usize>(
    simd: S,
    left: [&[T]; LEFT],
    right: [&[T]; RIGHT],
) -> [[S::f32s; RIGHT]; LEFT] {
    let mut sums = [[simd.splat(0.0); RIGHT]; LEFT];
    for_blocks!(left[0].len(), S::LANES, |block| {
        let mut held = [simd.splat(0.0); LEFT];
        for l in 0..LEFT {
            held[l] = block.load(simd, left[l], 0);
        }
        for r in 0..RIGHT {
            let value = block.load(simd, right[r], 0);
            for l in 0..LEFT {
                sums[l][r] = held[l].mul_add(value, sums[l][r]);
            }
        }
    });
    sums
}

/// Four rows from `first` on. The last of the `count` rows stands in for those past it.
#[inline(always)]
fn four_rows<T>(panel: Panel<'_, T>, first: usize, count: usize, len: usize) -> [&[T]; 4] {
    let mut rows: [&[T]; 4] = [&[]; 4];
    for (i, row) in rows.iter_mut().enumerate() {
        [*row] = panel.rows((first + i).min(count - 1), len);
    }
    rows
}

/// `out[j] = row · others[j]`.
pub(crate) fn dots(level: Level, row: Floats, others: Floats, out: &mut [f32]) {
    #[inline(always)]
    fn run<S: Isa, T: Element>(simd: S, row: &[T], others: &[T], out: &mut [f32]) {
        for group in spans(out.len(), 4) {
            let mut totals = [0.0; 4];
            for span in spans(row.len(), SUM_SPAN / 4) {
                let others = Panel {
                    data: &others[span.start..],
                    stride: row.len(),
                };
                let row = &row[span];
                let [sums] = dot_tile(
                    simd,
                    [row],
                    four_rows(others, group.start, out.len(), row.len()),
                );
                for j in 0..4 {
                    totals[j] += f64::from(sums[j].reduce_sum());
                }
            }
            for (out, total) in out[group].iter_mut().zip(totals) {
                *out = total as f32;
            }
        }
    }
    typed!(Floats, row, |row| dispatch!(level, |simd| run(
        simd,
        row,
        others.like(row),
        out
    )))
}

/// `out[t] += weights[m] · tokens[t]` over `len` columns, for up to four rows `m` of weights.
///
/// `tokens` and `weights` come with their strides; `out` has a row of four for each token.
pub(crate) fn project(
    level: Level,
    len: usize,
    tokens: (&[f32], usize),
    weights: (&[f32], usize),
    rows: usize,
    out: &mut [[f64; 4]],
) {
    #[inline(always)]
    fn tile<S: Isa, const N: usize>(
        simd: S,
        tokens: [&[f32]; N],
        weights: [&[f32]; 4],
        out: &mut [[f64; 4]],
    ) {
        let sums = dot_tile(simd, tokens, weights);
        for t in 0..N {
            for m in 0..4 {
                out[t][m] += f64::from(sums[t][m].reduce_sum());
            }
        }
    }

    #[inline(always)]
    fn run<S: Isa>(
        simd: S,
        len: usize,
        tokens: Panel<f32>,
        weights: Panel<f32>,
        rows: usize,
        out: &mut [[f64; 4]],
    ) {
        let weights = four_rows(weights, 0, rows, len);
        let mut t = 0;
        while t < out.len() {
            if t + 3 <= out.len() {
                tile::<S, 3>(simd, tokens.rows(t, len), weights, &mut out[t..t + 3]);
                t += 3;
            } else {
                tile::<S, 1>(simd, tokens.rows(t, len), weights, &mut out[t..=t]);
                t += 1;
            }
        }
    }
    let [tokens, weights] = [tokens, weights].map(|(data, stride)| Panel { data, stride });
    dispatch!(level, |simd| run(simd, len, tokens, weights, rows, out))
}

/// `sums += left × right`, for `[rows, depth, columns]`. `left` is contiguous; `right` and `sums`
/// have a [`panel_stride`](crate::scratch::panel_stride).
pub(crate) fn accumulate(
    level: Level,
    sizes: [usize; 3],
    left: &[f32],
    right: &[f32],
    stride: usize,
    sums: &mut [f32],
) {
    #[inline(always)]
    fn run<S: Isa>(
        simd: S,
        sizes: [usize; 3],
        left: Panel<f32>,
        right: Panel<f32>,
        sums: &mut [f32],
    ) {
        tile::accumulate::<S, S::f32s, 6>(
            simd,
            sizes,
            left,
            right,
            sums,
            #[inline(always)]
            |sum, a, b| a.mul_add(b, sum),
        );
    }
    let (left, right) = (
        Panel {
            data: left,
            stride: sizes[1],
        },
        Panel {
            data: right,
            stride,
        },
    );
    dispatch!(level, |simd| run(simd, sizes, left, right, sums))
}
