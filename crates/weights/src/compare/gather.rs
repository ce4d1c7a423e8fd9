//! Reading one side of a tile into consecutive bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u16x8, u32x4, u64x2};

use super::prefetch::{CACHE_LINE, prefetch};
use crate::geometry::{Axis, FlatBlock, Side};

/// Elements in a tile: both sides stay in the cache while they are gathered and compared.
const TILE: u64 = 1 << 14;
/// The width of a transposed tile. It is square, so that both sides use whole cache lines.
const STRIP: u64 = 1 << 7;

/// How many runs ahead memory is asked for.
const AHEAD: usize = 8;

/// Cuts a block, whose axes are in the reference's order, into tiles.
pub(super) fn tiles(block: FlatBlock) -> impl Iterator<Item = FlatBlock> {
    let width = match block.axes[..] {
        [.., rows, columns] if rows.stride[Side::Model] < columns.stride[Side::Model] => {
            columns.length
        }
        _ => 0,
    };
    let strips = (0..width.max(1))
        .step_by(STRIP as usize)
        .map(move |start| match width {
            0 => block.clone(),
            _ => block.narrowed(block.axes.len() - 1, start..width.min(start + STRIP)),
        });
    strips.flat_map(|strip| strip.tiles(TILE))
}

/// The elements of one side of a tile, in row-major order of its axes.
pub(super) fn gather<'a>(
    data: &'a [u8],
    size: usize,
    tile: &FlatBlock,
    side: Side,
    scratch: &'a mut Vec<u8>,
) -> &'a [u8] {
    let data = &data[tile.start[side] as usize * size..];
    let mut axes = &tile.axes[..];
    let mut run = 1;
    while let [outer @ .., inner] = axes
        && inner.stride[side] == run
    {
        axes = outer;
        run *= inner.length;
    }
    let run = run as usize * size;
    let total = tile.volume() as usize * size;
    if axes.is_empty() {
        return &data[..total];
    }
    if scratch.len() < total {
        scratch.resize(total, 0);
    }
    Runs { size, run, side }.copy(data, axes, &mut scratch[..total]);
    &scratch[..total]
}

/// Strided runs of `run` bytes, of elements of `size` bytes.
struct Runs {
    size: usize,
    run: usize,
    side: Side,
}

impl Runs {
    fn stride(&self, axis: &Axis) -> usize {
        axis.stride[self.side] as usize * self.size
    }

    fn copy(&self, data: &[u8], axes: &[Axis], out: &mut [u8]) {
        match axes {
            [] => out.copy_from_slice(&data[..self.run]),
            [only] => match self.run {
                1 => copy_strided(data, self.stride(only), 1, out),
                2 => copy_strided(data, self.stride(only), 2, out),
                4 => copy_strided(data, self.stride(only), 4, out),
                run => copy_strided(data, self.stride(only), run, out),
            },
            [rows, columns]
                if self.stride(rows) == self.run && matches!(self.run, 1 | 2 | 4 | 8) =>
            {
                let matrix = Transposed {
                    data,
                    stride: self.stride(columns),
                    rows: rows.length as usize,
                    columns: columns.length as usize,
                };
                dispatch!(Level::new(), simd => matrix.copy(simd, self.run, out));
            }
            [outer, inner @ ..] => {
                let part = out.len() / outer.length as usize;
                for (step, out) in out.chunks_exact_mut(part).enumerate() {
                    self.copy(&data[step * self.stride(outer)..], inner, out);
                }
            }
        }
    }
}

/// Inlined, so that a constant `run` becomes one move.
#[inline(always)]
fn copy_strided(data: &[u8], stride: usize, run: usize, out: &mut [u8]) {
    for (step, out) in out.chunks_exact_mut(run).enumerate() {
        if run >= CACHE_LINE {
            prefetch(data, (step + AHEAD) * stride, run);
        }
        out.copy_from_slice(&data[step * stride..][..run]);
    }
}

/// A matrix whose columns are consecutive in memory, and `stride` bytes apart.
struct Transposed<'a> {
    data: &'a [u8],
    stride: usize,
    rows: usize,
    columns: usize,
}

impl Transposed<'_> {
    #[inline(always)]
    fn copy<S: Simd>(&self, simd: S, size: usize, out: &mut [u8]) {
        match size {
            1 => self.copy_squares::<S, u8x16<S>, 16>(simd, out),
            2 => self.copy_squares::<S, u16x8<S>, 8>(simd, out),
            4 => self.copy_squares::<S, u32x4<S>, 4>(simd, out),
            _ => self.copy_squares::<S, u64x2<S>, 2>(simd, out),
        }
    }

    /// Transposes squares of `N` by `N` elements in registers, and the edges one by one.
    #[inline(always)]
    fn copy_squares<S: Simd, V: SimdBase<S, ByteVector = u8x16<S>>, const N: usize>(
        &self,
        simd: S,
        out: &mut [u8],
    ) {
        let size = 16 / N;
        let full_rows = self.rows / N * N;
        let full_columns = self.columns / N * N;
        let row_bytes = self.columns * size;
        let squares = self.rows / N;
        for first in (0..full_columns).step_by(N) {
            // Cut to size here, so that the inner loop needs no bounds checks.
            let mut columns: [&[[u8; 16]]; N] = [&[]; N];
            for (at, column) in columns.iter_mut().enumerate() {
                *column = &self.data[(first + at) * self.stride..].as_chunks().0[..squares];
                prefetch(self.data, (first + at + AHEAD) * self.stride, 16 * squares);
            }
            for (nth, band) in (0..squares).zip(out.chunks_exact_mut(N * row_bytes)) {
                let mut square = [V::from_bytes(u8x16::splat(simd, 0)); N];
                for (vector, column) in square.iter_mut().zip(columns) {
                    *vector = V::from_bytes(u8x16::from_slice(simd, &column[nth]));
                }
                for _ in 0..N.ilog2() {
                    let before = square;
                    for at in 0..N / 2 {
                        square[2 * at] = before[at].zip_low(before[at + N / 2]);
                        square[2 * at + 1] = before[at].zip_high(before[at + N / 2]);
                    }
                }
                for (at, vector) in square.into_iter().enumerate() {
                    vector
                        .to_bytes()
                        .store_slice(&mut band[at * row_bytes + first * size..][..16]);
                }
            }
        }
        for (row, out) in out.chunks_exact_mut(row_bytes).enumerate() {
            let done = if row < full_rows { full_columns } else { 0 };
            if done < self.columns {
                copy_strided(
                    &self.data[done * self.stride + row * size..],
                    self.stride,
                    size,
                    &mut out[done * size..],
                );
            }
        }
    }
}
