//! Quantisation with given scales and zero points, alone and after a residual add and RMSNorm.

use std::ops::Range;

use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len, invalid};
use crate::norm::{inverse_rms, widened};
use crate::scratch::Scratch;
use crate::simd::quantize::{ROUNDER, Scaling, affine};
use crate::simd::{Level, rows, vectorized};
use crate::slices::{Floats, FloatsMut, take};

/// The elements that are converted at a time.
const BLOCK: usize = 1024;

/// `x / scale + zero_point` for each channel, saturated to a byte. Ties round to even, and NaN is 0.
#[derive(Clone, Copy, Debug)]
pub struct QuantParams<'a> {
    /// `[channels]`.
    pub scales: &'a [f32],
    /// `[channels]`.
    pub zero_points: &'a [f32],
    /// Whether it divides by the scale, or multiplies.
    pub divides: bool,
    /// Whether the bytes are i8, or u8.
    pub signed: bool,
}

impl QuantParams<'_> {
    fn check(&self, channels: usize) -> Result {
        check_len("scales", self.scales.len(), &[channels])?;
        check_len("zero_points", self.zero_points.len(), &[channels])
    }

    /// Quantises a value for each channel.
    fn encode(self, level: Level, values: &[f32], out: &mut [u8]) {
        let (least, most) = if self.signed {
            (-128.0, 127.0)
        } else {
            (0.0, 255.0)
        };
        vectorized(
            level,
            #[inline(always)]
            move || {
                let channels = self.scales.iter().zip(self.zero_points);
                for ((out, value), (scale, zero)) in out.iter_mut().zip(values).zip(channels) {
                    let scaled = if self.divides {
                        value / scale
                    } else {
                        value * scale
                    };
                    let bounded = (scaled + zero).clamp(least, most);
                    // The addition rounds, and leaves the whole number in the lowest bits.
                    let code = (bounded + ROUNDER).to_bits();
                    *out = if bounded.is_nan() { 0 } else { code as u8 };
                }
            },
        );
    }
}

/// Quantises a tensor that has its channels along one axis.
#[derive(Clone, Copy, Debug)]
pub struct StaticQuant<'a> {
    /// `[before, channels, after]`.
    pub x: Floats<'a>,
    /// The number of elements after the axis.
    pub after: usize,
    /// The channels.
    pub params: QuantParams<'a>,
}

impl StaticQuant<'_> {
    /// Writes `out`, a byte for each element.
    pub fn run(&self, cpu: Cpu, mut out: &mut [u8]) -> Result {
        let len = self.x.len();
        let channels = self.params.scales.len();
        self.params.check(channels)?;
        check_len("out", out.len(), &[len])?;
        let slice = channels.saturating_mul(self.after);
        if !len.is_multiple_of(slice) {
            return invalid("x", format!("must be whole slices of {slice} values"));
        }
        let after = if channels == 1 { len } else { self.after };
        let elements = |blocks: Range<usize>| blocks.start * BLOCK..len.min(blocks.end * BLOCK);
        let claim = |blocks| take(&mut out, elements(blocks).len());
        cpu.try_for_rows(len.div_ceil(BLOCK), BLOCK, claim, |blocks, out| {
            let first = elements(blocks).start;
            let mut buffer = Scratch::new(3 * BLOCK)?;
            for span in spans(out.len(), BLOCK) {
                let start = first + span.start;
                let mut buffer = &mut *buffer;
                let [values, scales, zero_points] = [(); 3].map(|()| take(&mut buffer, span.len()));
                let x = self.x.slice(start..start + span.len());
                rows::widen(cpu.level, x, None, values);
                broadcast(self.params.scales, after, start, scales);
                broadcast(self.params.zero_points, after, start, zero_points);
                let params = QuantParams {
                    scales,
                    zero_points,
                    ..self.params
                };
                params.encode(cpu.level, values, &mut out[span]);
            }
            Ok(())
        })
    }
}

/// Fills `block` with the value that each element from `at` on has in `channels`.
fn broadcast(channels: &[f32], after: usize, mut at: usize, mut block: &mut [f32]) {
    while !block.is_empty() {
        let rest = &channels[at / after % channels.len()..];
        let left = block.len();
        if after == 1 {
            let len = left.min(rest.len());
            take(&mut block, len).copy_from_slice(&rest[..len]);
        } else {
            take(&mut block, left.min(after - at % after)).fill(rest[0]);
        }
        at += left - block.len();
    }
}

/// Quantises `rms_norm(x1 + x2) * gamma + beta`, of which nothing is rounded before.
#[derive(Clone, Copy, Debug)]
pub struct AddRmsNormQuant<'a> {
    /// `[rows, D]`.
    pub x1: Floats<'a>,
    /// Like `x1`.
    pub x2: Floats<'a>,
    /// `[D]`, in any format.
    pub gamma: Floats<'a>,
    /// `[D]`, in any format.
    pub beta: Option<Floats<'a>>,
    /// Added to the mean square.
    pub epsilon: f64,
    /// A channel for each column.
    pub params: QuantParams<'a>,
}

impl AddRmsNormQuant<'_> {
    /// Writes `sum`, like `x1`, and `out`, a byte for each element.
    pub fn run(&self, cpu: Cpu, mut sum: FloatsMut, mut out: &mut [u8]) -> Result {
        let level = cpu.level;
        let width = self.gamma.len();
        let shape @ [count, _] = [self.x1.len().checked_div(width).unwrap_or(0), width];
        check_len("x1", self.x1.len(), &shape)?;
        self.x2.check("x2", self.x1, &shape)?;
        sum.check("sum", self.x1, &shape)?;
        check_len("out", out.len(), &shape)?;
        check_len("beta", self.beta.map_or(width, Floats::len), &[width])?;
        self.params.check(width)?;

        let gamma = &*widened(level, self.gamma, None)?;
        let beta = self.beta.map(|beta| widened(level, beta, None));
        let beta = beta.transpose()?;
        let stores = sum.stores();
        let claim = |range: Range<usize>| {
            let len = range.len() * width;
            (sum.take(len), take(&mut out, len))
        };
        cpu.try_for_rows(count, 2 * width, claim, |range, (mut sum, mut out)| {
            let mut scaled = Scratch::new(width)?;
            let mut normed = Scratch::new(width)?;
            for index in range {
                let x = self.x1.row(index, width);
                let addend = self.x2.row(index, width);
                let scaling = Scaling {
                    x,
                    residual: Some((addend, sum.take(width))),
                    weight: Some(gamma),
                    pending: None,
                };
                let (_, squares) = scaling.run(level, stores, &mut scaled);
                let rstd = inverse_rms(squares, x, Some(addend), self.epsilon) as f32;
                affine(level, &scaled, rstd, [beta.as_deref(), None], &mut normed);
                self.params.encode(level, &normed, take(&mut out, width));
            }
            Ok(())
        })
    }
}
