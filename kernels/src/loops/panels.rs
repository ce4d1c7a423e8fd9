//! The sums of one tile of a matrix product. Its factors are packed a panel at a time, or not at
//! all, so neither is ever widened whole.

use std::ops::Range;

use bytemuck::Pod;

use super::DType;
use super::block::{Blocks, Buffer, typed, typed_mut};
use super::elements::Source;
use super::number::{I64, Wide};
use super::view::View;
use crate::Level;
use crate::cpu::spans;
use crate::error::Result;
use crate::simd::dense::{FewRows, PairProduct, multiply_f64, pair_product};
use crate::simd::int4::Int4Weights;
use crate::simd::pack::{SQUARE, pack};
use crate::simd::{Lookahead, Panel, Product, Sums, mix, vectorized};

/// Up to this many rows, weights are not worth packing.
pub(super) const FEW_ROWS: usize = 8;

/// The columns of a packed panel of `b`: those of the widest register tile.
pub(super) const STRIP: usize = 64;

/// Its bytes along the depth, so that it stays in the first-level cache.
const DEPTH_BYTES: usize = 512;

/// The depth over which a few rows are summed in one chain.
const FEW_ROWS_DEPTH: usize = 8192;

/// How a product is computed. It is the same for all its tiles.
pub(super) enum Method {
    /// `b` is contiguous along its columns, and is read where it lies.
    Rows,
    /// The same along the depth.
    Dots,
    /// Panels of the wide type.
    Panels,
    /// Panels of pairs of bf16.
    Pairs(PairProduct),
}

impl Method {
    pub(super) fn choose(level: Level, wide: Wide, [a, b]: [View; 2], has_offsets: bool) -> Self {
        let is_quantized = matches!(b.dtype, DType::I8 | DType::Int4);
        let is_float = matches!(b.dtype, DType::F32 | DType::F16 | DType::BF16);
        let is_few = a.layout.sizes[0] <= FEW_ROWS && !has_int4_rows(b);
        if wide == Wide::F32 && (is_float || is_quantized) && is_few {
            match b.layout.strides {
                [1, ..] => return Self::Dots,
                [_, 1, ..] => return Self::Rows,
                _ => {}
            }
        }
        // A weight plus an offset need not fit bf16.
        let is_whole = is_quantized && !has_offsets;
        let fit_bf16 = a.dtype == DType::BF16 && (b.dtype == DType::BF16 || is_whole);
        let pairs = fit_bf16.then(|| pair_product(level));
        pairs.flatten().map_or(Self::Panels, Self::Pairs)
    }
}

/// What is done to the values of `b` as they are read.
#[derive(Clone, Copy)]
pub(super) enum Reading<'a> {
    Plain,
    /// `b` is int8, and each column's offset is added.
    Offsets(&'a [f32]),
    /// `b` is int4, and this is the same matrix with its scales and offsets.
    Int4(&'a Int4Weights<'a>),
}

/// `[M, K, N]`.
pub(super) fn sizes(a: View, b: View) -> [usize; 3] {
    [a.layout.sizes[0], a.layout.sizes[1], b.layout.sizes[1]]
}

/// Whether `b` is int4 that is packed along its columns.
pub(super) fn has_int4_rows(b: View) -> bool {
    b.dtype == DType::Int4 && b.layout.strides[1] == 1
}

/// One job's working memory.
pub(super) struct Multiplier<'a> {
    pub(super) level: Level,
    wide: Wide,
    method: &'a Method,
    /// The dtype of the panels.
    dtype: DType,
    left: Factor,
    right: Factor,
    /// Two bf16 values of `b` count as one f32 here.
    pairs: Factor,
    sums: Buffer,
}

impl<'a> Multiplier<'a> {
    pub(super) fn new(level: Level, wide: Wide, method: &'a Method) -> Self {
        let dtype = match method {
            Method::Pairs(_) => DType::BF16,
            _ => wide.dtype(),
        };
        let [left, right, pairs] = [dtype, dtype, DType::F32].map(|dtype| Factor {
            level,
            dtype,
            blocks: Blocks::new(level, dtype),
            panel: Buffer::default(),
        });
        Self {
            level,
            wide,
            method,
            dtype,
            left,
            right,
            pairs,
            sums: Buffer::default(),
        }
    }

    /// Whether [`sums`](Self::sums) takes `b` with [`Reading::Int4`].
    pub(super) fn can_read_int4(&self, b: View) -> bool {
        has_int4_rows(b) && matches!(self.method, Method::Panels)
    }

    /// How many of a tile's `columns` make a strip of its sums.
    pub(super) fn strip(&self, columns: usize) -> usize {
        match self.method {
            Method::Rows | Method::Dots => columns,
            Method::Panels | Method::Pairs(_) => STRIP,
        }
    }

    /// `a @ b` as `[strips, rows, strip]`, and the number of columns in a strip.
    pub(super) fn sums(&mut self, a: View, b: View, reading: Reading) -> Result<(&[u8], usize)> {
        let [rows, depth, columns] = sizes(a, b);
        let strip = self.strip(columns);
        let len = rows * columns.next_multiple_of(strip);
        let mut buffer = std::mem::take(&mut self.sums);
        let sums = buffer.hold(self.wide.dtype(), len)?;
        // The first step of an f32 product replaces them, which saves a pass.
        let are_replaced = matches!(self.method, Method::Panels) && self.wide == Wide::F32;
        if !are_replaced || depth == 0 {
            sums.fill(0);
        }
        match self.method {
            Method::Rows | Method::Dots => self.add_unpacked(a, b, reading, typed_mut(sums))?,
            Method::Panels | Method::Pairs(_) => self.add_panels(a, b, reading, sums)?,
        }
        self.sums = buffer;
        Ok((self.sums.hold(self.wide.dtype(), len)?, strip))
    }

    fn add_unpacked(&mut self, a: View, b: View, reading: Reading, sums: &mut [f32]) -> Result {
        let [rows, depth, columns] = sizes(a, b);
        let offsets = match reading {
            Reading::Offsets(offsets) => offsets,
            _ => &[],
        };
        for steps in spans(depth, FEW_ROWS_DEPTH) {
            let layout = b.layout.narrow(0, steps.clone());
            let is_dots = matches!(self.method, Method::Dots);
            let product = FewRows {
                sizes: [rows, steps.len(), columns],
                left: typed(
                    self.left
                        .pack(a, [0..rows, steps.clone()], [rows, steps.len()])?,
                ),
                weights: b.with(layout).weights(),
                stride: layout.strides[usize::from(is_dots)],
                offsets,
            };
            if is_dots {
                product.add_dots(self.level, sums);
            } else {
                product.add_rows(self.level, sums);
            }
        }
        Ok(())
    }

    fn add_panels(&mut self, a: View, b: View, reading: Reading, sums: &mut [u8]) -> Result {
        let [rows, depth, columns] = sizes(a, b);
        let group = if self.dtype == DType::BF16 { 2 } else { 1 };
        for steps in spans(depth, self.dtype.count_in(DEPTH_BYTES)) {
            let padded = steps.len().next_multiple_of(group);
            let left = self
                .left
                .pack(a, [0..rows, steps.clone()], [rows, padded])?;
            let strips = sums.chunks_mut(self.wide.dtype().bytes_for(rows * STRIP));
            for (columns, sums) in spans(columns, STRIP).zip(strips) {
                let sizes = [rows, padded / group, columns.len()];
                let ahead = &mut [next_panel(b, [&steps, &columns])];
                let part = [steps.clone(), columns];
                if let Method::Pairs(multiply) = self.method {
                    let right = pack_pairs(self.level, b, part, &mut self.right, &mut self.pairs)?;
                    multiply(product(sizes, left, right, ahead), typed_mut(sums));
                    continue;
                }
                let right = match reading {
                    Reading::Plain => self.right.pack(b, part, [steps.len(), STRIP])?,
                    Reading::Offsets(offsets) => self.right.pack_with_offsets(b, part, offsets)?,
                    Reading::Int4(b) => self.right.dequantize(b, part)?,
                };
                match self.wide {
                    Wide::F32 => {
                        let sums = match steps.start {
                            0 => Sums::Replace(typed_mut(sums)),
                            _ => Sums::Increase(typed_mut(sums)),
                        };
                        mix::multiply(self.level, product(sizes, left, right, ahead), sums);
                    }
                    Wide::F64 => multiply_f64(
                        self.level,
                        product(sizes, left, right, ahead),
                        typed_mut(sums),
                    ),
                    Wide::I64 | Wide::U64 => {
                        multiply_integers(product(sizes, left, right, ahead), typed_mut(sums))
                    }
                }
            }
        }
        Ok(())
    }
}

/// Where one factor is packed.
struct Factor {
    level: Level,
    dtype: DType,
    blocks: Blocks,
    panel: Buffer,
}

impl Factor {
    /// Part of `matrix`, padded with zeros to `height` rows of `width`.
    fn pack(
        &mut self,
        matrix: View,
        [rows, columns]: [Range<usize>; 2],
        [height, width]: [usize; 2],
    ) -> Result<&[u8]> {
        let count = rows.len();
        let len = self.dtype.bytes_for(columns.len());
        let part = matrix.with(matrix.layout.narrow(0, rows).narrow(1, columns));
        let can_widen = count == height && self.can_widen(part);
        let panel = self.panel.hold(self.dtype, height * width)?;
        if can_widen {
            let columns = part.layout.sizes[1];
            if columns < width {
                panel.fill(0);
            }
            let [down, across, ..] = part.layout.strides;
            let transposed = across != 1;
            let stride = if transposed { across } else { down };
            let weights = part.weights();
            let out = typed_mut(panel);
            pack(
                self.level,
                weights,
                stride,
                transposed,
                [columns, width],
                out,
            );
            return Ok(panel);
        }
        self.blocks.read_into(
            &Source::new(part),
            0..part.numel(),
            &mut panel[..count * len],
        )?;
        let stride = self.dtype.bytes_for(width);
        if len < stride {
            for row in (0..count).rev() {
                panel.copy_within(row * len..(row + 1) * len, row * stride);
                panel[row * stride..][len..stride].fill(0);
            }
        }
        panel[count * stride..].fill(0);
        Ok(panel)
    }

    /// Whether [`pack`] can make a panel of `part`, in one pass.
    fn can_widen(&self, part: View) -> bool {
        let [rows, columns, ..] = part.layout.sizes;
        let [down, across, ..] = part.layout.strides;
        let has_vectors = across == 1 || (down == 1 && rows.is_multiple_of(SQUARE));
        let widens = matches!(
            part.dtype,
            DType::F32 | DType::F16 | DType::BF16 | DType::I8
        );
        self.dtype == DType::F32 && widens && has_vectors && columns.is_multiple_of(SQUARE)
    }

    /// A strip of `matrix` in f32, with each column's offset added.
    fn pack_with_offsets(
        &mut self,
        matrix: View,
        [rows, columns]: [Range<usize>; 2],
        offsets: &[f32],
    ) -> Result<&[u8]> {
        let height = rows.len();
        let mut padded = [0.0; STRIP];
        padded[..columns.len()].copy_from_slice(&offsets[columns.clone()]);
        self.pack(matrix, [rows, columns], [height, STRIP])?;
        let panel = self.panel.hold(DType::F32, height * STRIP)?;
        vectorized(
            self.level,
            #[inline(always)]
            || {
                for line in typed_mut::<f32>(panel).as_chunks_mut::<STRIP>().0 {
                    for (weight, offset) in line.iter_mut().zip(padded) {
                        *weight += offset;
                    }
                }
            },
        );
        Ok(panel)
    }

    /// A strip of `matrix`, in f32.
    fn dequantize(
        &mut self,
        matrix: &Int4Weights,
        [rows, columns]: [Range<usize>; 2],
    ) -> Result<&[u8]> {
        let panel = self.panel.hold(DType::F32, rows.len() * STRIP)?;
        let lines = typed_mut::<f32>(panel).as_chunks_mut::<STRIP>().0;
        matrix.dequantize(self.level, rows, columns.start, lines);
        Ok(panel)
    }
}

fn product<'a, T: Pod>(
    sizes: [usize; 3],
    left: &'a [u8],
    right: &'a [u8],
    ahead: &'a mut [Lookahead],
) -> Product<'a, T> {
    Product {
        sizes,
        left: Panel::new(typed(left), sizes[1]),
        right: Panel::new(typed(right), STRIP),
        ahead,
    }
}

/// The part of `matrix` that is packed after this one. Its lines are too short for the processor
/// to fetch them ahead by itself.
fn next_panel(matrix: View, [steps, columns]: [&Range<usize>; 2]) -> Lookahead {
    let [depth, width, ..] = matrix.layout.sizes;
    let (steps, first) = if columns.end < width {
        (steps.clone(), columns.end)
    } else {
        (steps.end..depth.min(steps.end + steps.len()), 0)
    };
    let part = (matrix.layout.narrow(0, steps)).narrow(1, first..width.min(first + STRIP));
    let (lines, len, stride) = match (part.sizes, part.strides) {
        ([rows, columns, ..], [down, 1, ..]) => (rows, columns, down),
        ([rows, columns, ..], [1, across, ..]) => (columns, rows, across),
        _ => (0, 0, 0),
    };
    let [start, len, stride] = [part.offset, len, stride].map(|of| matrix.dtype.bytes_for(of));
    Lookahead::new(matrix.bytes, start, [lines, len, stride])
}

/// A strip of `matrix`, with one row of pairs for every two of its rows.
fn pack_pairs<'a>(
    level: Level,
    matrix: View,
    [rows, columns]: [Range<usize>; 2],
    singles: &mut Factor,
    pairs: &'a mut Factor,
) -> Result<&'a [u8]> {
    let height = rows.len().div_ceil(2);
    let [down, across, ..] = matrix.layout.strides;
    // In a transposed matrix the pairs are there already. If aligned, they are moved whole.
    if matrix.dtype == DType::BF16
        && down == 1
        && across.is_multiple_of(2)
        && rows.len().is_multiple_of(2)
    {
        let start = DType::BF16.bytes_for(matrix.layout.offset + rows.start);
        let shape = [height, matrix.layout.sizes[1]];
        if let Ok(words) = View::new(DType::F32, &shape, &[1, across / 2], &matrix.bytes[start..]) {
            return pairs.pack(words, [0..height, columns], [height, STRIP]);
        }
    }
    let singles = singles.pack(matrix, [rows, columns], [2 * height, STRIP])?;
    let panel = pairs.panel.hold(DType::F32, height * STRIP)?;
    interleave(level, typed(singles), typed_mut(panel));
    Ok(panel)
}

/// Makes one row of pairs from every two rows of a strip.
fn interleave(level: Level, rows: &[[[u16; STRIP]; 2]], pairs: &mut [[u32; STRIP]]) {
    vectorized(
        level,
        #[inline(always)]
        || {
            for ([even, odd], pairs) in rows.iter().zip(pairs) {
                for ((&even, &odd), pair) in even.iter().zip(odd).zip(pairs) {
                    *pair = u32::from(even) | u32::from(odd) << 16;
                }
            }
        },
    );
}

/// The bits of a sum that wraps around are the same with a sign and without.
fn multiply_integers(product: Product<I64>, sums: &mut [I64]) {
    let [_, depth, columns] = product.sizes;
    for (left, sums) in product.left.data.chunks(depth).zip(sums.chunks_mut(STRIP)) {
        for (&factor, right) in left.iter().zip(product.right.data.chunks(STRIP)) {
            for (sum, &value) in sums[..columns].iter_mut().zip(right) {
                *sum = *sum + factor * value;
            }
        }
    }
}
