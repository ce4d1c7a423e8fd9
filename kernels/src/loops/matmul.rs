//! The batched matrix product: its shapes, its tiles, and what becomes of the sums.

use std::ops::Range;

use super::block::{Blocks, Buffer, typed, typed_mut};
use super::dequantize::{Dequantizer, Scales};
use super::elements::{Grid, Source, Tile};
use super::function::tuned;
use super::int4_rows;
use super::integer_weights::integer_weights;
use super::number::{Number, Wide};
use super::operands::Operand;
use super::panels::{FEW_ROWS, Method, Multiplier, Reading, has_int4_rows, sizes};
use super::view::{Layout, View, ViewMut};
use super::walk::Walk;
use super::{Scalar, with_number};
use crate::error::{Result, invalid};
use crate::simd::{columns_per_job, int4};
use crate::{Cpu, Level};

/// The most rows and columns of a tile. Its sums and packed rows stay in the second-level cache.
const TILE: [usize; 2] = [528, 288];

/// The most columns for a few rows, whose time goes into reading long stretches of weights.
const FEW_ROWS_COLUMNS: usize = 4096;

/// Reading a matrix from memory takes about as long as multiplying this many rows with it.
const READING_ROWS: usize = 6;

/// `out = beta * c + alpha * a @ b`, rounded once.
///
/// The sums are f64 if a factor is, f32 for other floats, and else integers that wrap around. The
/// order of their terms depends on the shapes and strides. Where the processor multiplies bf16
/// itself, it may take subnormals as zero.
#[derive(Clone, Copy, Debug)]
pub struct Matmul<'a> {
    /// `[.., M, K]`. The batch axes are broadcast to those of `out`.
    pub a: View<'a>,
    /// `[.., K, N]`, likewise.
    pub b: View<'a>,
    /// The factor of the product.
    pub alpha: Scalar,
    /// `beta` and `c`, which is broadcast. If `beta` is 0, even a NaN in `c` has no effect.
    pub addend: Option<(Scalar, Operand<'a>)>,
}

impl<'a> Matmul<'a> {
    /// Just `a @ b`.
    pub fn new(a: View<'a>, b: View<'a>) -> Self {
        Self {
            a,
            b,
            alpha: Scalar::Int(1),
            addend: None,
        }
    }

    /// Writes `out`, `[.., M, N]`.
    pub fn run(&self, cpu: Cpu, out: ViewMut) -> Result {
        self.multiply(cpu, None, out)
    }

    /// [`run`](Self::run) for matrices, with `(b + offset) * scale` in the place of `b`. That is never
    /// built whole, nor rounded to less than f32. A group's sum must fit f32 before it is scaled.
    ///
    /// `b` is int8 or int4, or has eight int4 in each i32, the first lowest: `[K, N / 8]` or `[K / 8, N]`.
    pub fn run_dequantized(&self, cpu: Cpu, scales: Scales, out: ViewMut) -> Result {
        let mut buffer = Buffer::default();
        let b = integer_weights(cpu, self.a, self.b, &mut buffer)?;
        let mut tables = Default::default();
        let dequantizer = Dequantizer::new(cpu, self.a, b, scales, &mut tables)?;
        out.expect_shape("out", &[self.a.shape()[0], b.shape()[1]])?;
        Matmul { b, ..*self }.multiply(cpu, Some(&dequantizer), out)
    }

    fn multiply(&self, cpu: Cpu, dequantizer: Option<&Dequantizer>, mut out: ViewMut) -> Result {
        let (&[.., m, k], &[.., depth, n]) = (self.a.shape(), self.b.shape()) else {
            return invalid("a", "and `b` must have at least two axes");
        };
        if k != depth || !out.shape().ends_with(&[m, n]) {
            let a = self.a.shape();
            let b = self.b.shape();
            let out = out.shape();
            return invalid(
                "out",
                format!("is {out:?}, which is not the product of {a:?} and {b:?}"),
            );
        }
        let wide = match [Wide::of(self.a.dtype)?, Wide::of(self.b.dtype)?] {
            both if both.contains(&Wide::F64) => Wide::F64,
            both if both.contains(&Wide::F32) => Wide::F32,
            [Wide::U64, _] | [_, Wide::U64] => Wide::U64,
            _ => Wide::I64,
        };
        let [rows, columns] = [out.layout.rank - 2, out.layout.rank - 1];
        let broadcast = |name, view: View<'a>, matrix: [usize; 2]| {
            let shape = [&out.shape()[..rows], &matrix].concat();
            Ok(view.with(view.layout.broadcast(name, &shape)?))
        };
        let mut a = broadcast("a", self.a, [m, k])?;
        let mut b = broadcast("b", self.b, [k, n])?;
        let mut addend = self.addend.filter(|(beta, _)| beta.is_true());
        if let Some((_, Operand::Tensor(c))) = &mut addend {
            *c = broadcast("c", *c, [m, n])?;
        }
        if out.numel() == 0 {
            return Ok(());
        }
        // A few columns are a few rows of the transposed product.
        if n <= FEW_ROWS && n < m && dequantizer.is_none() {
            let transposed = |view: View<'a>| view.with(view.layout.swapped(rows, columns));
            (a, b) = (transposed(b), transposed(a));
            out.layout = out.layout.swapped(rows, columns);
            if let Some((_, Operand::Tensor(c))) = &mut addend {
                *c = transposed(*c);
            }
        }
        let mut a = Batch::new(a);
        let b = Batch::new(b);
        if b.starts.even_stride() == Some(0) {
            a.stack();
        }
        let has_offsets = dequantizer.is_some_and(Dequantizer::has_offsets);
        let plan = Plan {
            method: Method::choose(cpu.level, wide, [a.first, b.first], has_offsets),
            a,
            b,
            wide,
            alpha: self.alpha,
            addend,
            dequantizer,
        };
        let mut grid = plan.grid(cpu, out.numel());
        let mut summed = None;
        if let Some(dequantizer) = dequantizer
            && has_int4_rows(self.b)
            && m <= int4::FEW_ROWS
        {
            summed = Some(int4_rows::sums(
                cpu,
                grid.threads,
                [self.a, self.b],
                dequantizer,
            )?);
            // Only rounding is left, which one tile does.
            grid.tile = [m, n];
            grid.threads = 1;
        }
        let summed = summed.as_deref().map(bytemuck::cast_slice);
        grid.run(cpu, &mut [out], &|tiles| {
            with_number!(wide, |T| plan.fill::<T>(cpu.level, summed, &mut tiles[0]))
        })
    }
}

/// Matrices that differ only in where they start.
struct Batch<'a> {
    all: Layout,
    first: View<'a>,
    starts: Walk,
}

impl<'a> Batch<'a> {
    fn new(view: View<'a>) -> Self {
        let all = view.layout;
        let [rows, columns] = [all.rank - 2, all.rank - 1];
        let mut first = Layout {
            rank: 2,
            ..all.swapped(0, rows).swapped(1, columns)
        };
        first.sizes[2..].fill(1);
        let starts = Walk::new(&all.narrow(rows, 0..1).narrow(columns, 0..1));
        Self {
            all,
            first: view.with(first),
            starts,
        }
    }

    /// Makes them one tall matrix, if their rows are evenly spaced.
    fn stack(&mut self) {
        let rows = self.all.narrow(self.all.rank - 1, 0..1);
        if let Some(stride) = Walk::new(&rows).even_stride() {
            (self.first.layout.sizes[0], self.first.layout.strides[0]) = (rows.numel(), stride);
        }
    }

    fn matrix(&self, index: usize) -> View<'a> {
        self.first.with(Layout {
            offset: self.starts.offset(index),
            ..self.first.layout
        })
    }
}

/// A product whose output counts as one matrix, with the rows of the whole batch.
struct Plan<'a> {
    a: Batch<'a>,
    b: Batch<'a>,
    wide: Wide,
    method: Method,
    alpha: Scalar,
    addend: Option<(Scalar, Operand<'a>)>,
    dequantizer: Option<&'a Dequantizer<'a>>,
}

impl Plan<'_> {
    /// `[M, K, N]`.
    fn sizes(&self) -> [usize; 3] {
        sizes(self.a.first, self.b.first)
    }

    fn grid(&self, cpu: Cpu, numel: usize) -> Grid {
        let [m, k, n] = self.sizes();
        let rows = numel / n;
        let work = (k.saturating_mul(n) / 16).saturating_mul(rows + READING_ROWS * (rows / m));
        let threads = cpu.threads_for(work.saturating_add(numel));
        // Unpacked weights must fit the cache, and along the depth a narrow tile reads as well.
        let is_narrow = self.dequantizer.is_some() && matches!(self.method, Method::Dots);
        let widest = if m <= FEW_ROWS && !is_narrow {
            FEW_ROWS_COLUMNS
        } else {
            TILE[1]
        };
        let tile_rows = if m > TILE[0] {
            m.div_ceil(m.div_ceil(TILE[0]))
        } else {
            m * (TILE[0] / m).min((rows / m).div_ceil(threads))
        };
        let across = threads.div_ceil(rows.div_ceil(tile_rows));
        let tile_columns = columns_per_job(cpu.level, n, widest, across);
        Grid {
            rows,
            tile: [tile_rows, tile_columns],
            threads,
        }
    }

    /// Computes the sums of `tile` unless they are `summed`, by [`int4_rows::sums`], and writes it.
    fn fill<T: Number>(&self, level: Level, summed: Option<&[u8]>, tile: &mut Tile) -> Result {
        let [m, _, n] = self.sizes();
        let dtype = self.wide.dtype();
        let Range {
            start: mut row,
            end,
        } = tile.rows();
        let columns = tile.columns();
        let mut multiplier = Multiplier::new(level, self.wide, &self.method);
        let mut reader = Blocks::new(level, dtype);
        let mut writer = Blocks::new(level, dtype);
        let mut constant = Buffer::default();
        let mut scaled = Buffer::default();
        let alpha = T::from_scalar(self.alpha);
        let (beta, c) = self.addend.unzip();
        let beta = beta.map_or(T::ZERO, T::from_scalar);
        let source = match c {
            Some(Operand::Tensor(c)) => Some(Source::new(c)),
            _ => None,
        };
        while row < end {
            let index = row / m;
            let first = row % m;
            let rows = first..m.min(first + end - row);
            let a = self.a.matrix(index);
            let a = a.with(a.layout.narrow(0, rows.clone()));
            let b = self.b.matrix(index);
            let b = b.with(b.layout.narrow(1, columns.clone()));
            let (sums, strip) = match (summed, self.dequantizer) {
                (Some(sums), _) => (sums, int4::STRIP),
                (None, Some(weights)) => {
                    weights.sums(&mut multiplier, [a, b], columns.start, &mut scaled)?
                }
                (None, None) => multiplier.sums(a, b, Reading::Plain)?,
            };
            for within in 0..rows.len() {
                let range = row * n + columns.start..row * n + columns.end;
                let c: &[T] = typed(match (&source, c) {
                    (Some(source), _) => reader.read(source, range.clone())?,
                    (_, Some(Operand::Scalar(value))) => {
                        let block = constant.hold(dtype, range.len())?;
                        typed_mut(block).fill(T::from_scalar(value));
                        block
                    }
                    (_, Some(_)) => reader.read_copy(tile, range.clone())?,
                    (_, None) => &[],
                });
                let out: &mut [T] = typed_mut(writer.open(tile, &range)?);
                let strips = typed::<T>(sums).chunks(rows.len() * strip);
                tuned::<T, _>(
                    level,
                    #[inline(always)]
                    move || {
                        for (out, sums) in out.chunks_mut(strip).zip(strips) {
                            for (out, &sum) in out.iter_mut().zip(&sums[within * strip..]) {
                                *out = alpha * sum;
                            }
                        }
                        for (out, &c) in out.iter_mut().zip(c) {
                            *out = *out + beta * c;
                        }
                    },
                );
                writer.close(tile, range)?;
                row += 1;
            }
        }
        Ok(())
    }
}
