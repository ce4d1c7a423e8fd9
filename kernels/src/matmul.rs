//! The int8 matrix product with per-token and per-channel scales.

use std::ops::Range;

use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len};
use crate::norm::widened;
use crate::scratch::{Scratch, panel_stride, try_collect};
use crate::simd::int8::{FEW_ROWS, Product};
use crate::simd::{Level, columns_per_job, rows};
use crate::slices::{Floats, FloatsMut, row};

/// The most rows that share one pass over the weights.
const BLOCK_ROWS: usize = 528;

/// The most columns of a block. Its sums and packed operands stay in the second-level cache, so one
/// with more than half of the rows has half as many.
const BLOCK_COLUMNS: usize = 576;

/// The same for a few rows, whose time goes into reading long stretches of weights.
const FEW_ROWS_COLUMNS: usize = 2048;

/// Reading the weights from memory takes about as long as multiplying this many rows with them.
const READING_ROWS: usize = 6;

/// A value for each output column.
#[derive(Clone, Copy, Debug)]
pub enum Bias<'a> {
    /// Added to the integer sum, before it is scaled.
    Integer(&'a [i32]),
    /// Added last. It may have any format.
    Float(Floats<'a>),
}

/// `out[m, n] = (Σ_k x[m, k] * weights[k, n]) * scale[n] * token_scale[m]`, with a bias.
///
/// The sum is exact in 32 bits, which no `K` below 2¹⁷ can overflow; beyond that it wraps around.
#[derive(Clone, Copy, Debug)]
pub struct QuantMatmul<'a> {
    /// `[M, K, N]`.
    pub sizes: [usize; 3],
    /// `[M, K]`.
    pub x: &'a [i8],
    /// `[K, N]`, or `[N, K]` if `transposed`.
    pub weights: &'a [i8],
    /// Whether each output column's weights are contiguous.
    pub transposed: bool,
    /// `[N]` or `[1]`, in any format.
    pub scale: Floats<'a>,
    /// `[M]`.
    pub token_scale: Option<&'a [f32]>,
    /// `[N]`.
    pub bias: Option<Bias<'a>>,
}

/// What the elements of an output are.
#[derive(Clone, Copy)]
enum Results {
    Scaled,
    /// The bits of i32 values, in the place of f32 ones.
    Sums,
}

impl QuantMatmul<'_> {
    /// Writes `out`, `[M, N]`, in any format.
    ///
    /// # Errors
    ///
    /// If a slice does not have the length that `sizes` give it, or there is no working memory.
    pub fn run(&self, cpu: Cpu, out: FloatsMut) -> Result {
        self.in_blocks(cpu, out, Results::Scaled)
    }

    /// Writes the sums, `[M, N]`, with an integer bias but no scale.
    #[doc(hidden)]
    pub fn sums(&self, cpu: Cpu, out: &mut [i32]) -> Result {
        let words = FloatsMut::F32(bytemuck::cast_slice_mut(out));
        self.in_blocks(cpu, words, Results::Sums)
    }

    fn in_blocks(&self, cpu: Cpu, mut out: FloatsMut, results: Results) -> Result {
        let [m, k, n] = self.sizes;
        self.check()?;
        check_len("out", out.shared().len(), &[m, n])?;
        if m == 0 || n == 0 {
            return Ok(());
        }
        let threads = cpu.threads_for((k * n / 16).saturating_mul(m + READING_ROWS) + m * n);
        let block_rows = m.div_ceil(m.div_ceil(BLOCK_ROWS));
        let widest = if m <= FEW_ROWS {
            FEW_ROWS_COLUMNS
        } else if block_rows > BLOCK_ROWS / 2 {
            BLOCK_COLUMNS / 2
        } else {
            BLOCK_COLUMNS
        };
        let block_columns = columns_per_job(cpu.level, n, widest, threads);
        let jobs = spans(m, block_rows).flat_map(|rows| {
            let mut rest = try_collect(rows.clone().map(|_| out.take(n)));
            spans(n, block_columns).map(move |columns| {
                let rest = rest.as_mut().map_err(|error| error.clone())?;
                let pieces = try_collect(rest.iter_mut().map(|row| row.take(columns.len())))?;
                Ok((rows.clone(), columns, pieces))
            })
        });
        cpu.try_for_each(threads, jobs, |job: Result<_>| {
            let (rows, columns, out) = job?;
            self.block(cpu.level, rows, columns, out, results)
        })
    }

    fn check(&self) -> Result {
        let [m, k, n] = self.sizes;
        check_len("x", self.x.len(), &[m, k])?;
        check_len("weights", self.weights.len(), &[k, n])?;
        if self.scale.len() != 1 {
            check_len("scale", self.scale.len(), &[n])?;
        }
        check_len(
            "token_scale",
            self.token_scale.map_or(m, <[f32]>::len),
            &[m],
        )?;
        match self.bias {
            None => Ok(()),
            Some(Bias::Integer(bias)) => check_len("bias", bias.len(), &[n]),
            Some(Bias::Float(bias)) => check_len("bias", bias.len(), &[n]),
        }
    }

    fn block(
        &self,
        level: Level,
        rows: Range<usize>,
        columns: Range<usize>,
        out: Vec<FloatsMut>,
        results: Results,
    ) -> Result {
        let [_, depth, width] = self.sizes;
        let product = Product {
            x: &self.x[rows.start * depth..rows.end * depth],
            weights: self.weights,
            transposed: self.transposed,
            rows: rows.len(),
            depth,
            width,
            columns: columns.clone(),
        };
        let sums = product.sums(level)?;

        let len = columns.len();
        let mut scale = Scratch::new(len)?;
        if self.scale.len() == 1 {
            scale.fill(self.scale.get(0) as f32);
        } else {
            rows::widen(level, self.scale.slice(columns.clone()), None, &mut scale);
        }
        let mut before = Scratch::<i32>::zeroed(len)?;
        let mut after = Scratch::<f32>::zeroed(len)?;
        match self.bias {
            None => {}
            Some(Bias::Integer(bias)) => before.copy_from_slice(&bias[columns]),
            Some(Bias::Float(bias)) => after = widened(level, bias.slice(columns), None)?,
        }
        for (index, out) in out.into_iter().enumerate() {
            let token_scale = self
                .token_scale
                .map_or(1.0, |scales| scales[rows.start + index]);
            let sums = &row(&sums, index, panel_stride(len))[..len];
            match results {
                Results::Scaled => {
                    rows::dequantize(level, [sums, &before], [&scale, &after], token_scale, out);
                }
                Results::Sums => {
                    for ((out, sum), &bias) in out.like(sums).iter_mut().zip(sums).zip(&*before) {
                        *out = sum.wrapping_add(bias);
                    }
                }
            }
        }
        Ok(())
    }
}
