//! The activation between two int8 products: dequantisation, SwiGLU and dynamic quantisation.

use std::ops::Range;

use crate::cpu::Cpu;
use crate::error::{Result, check_len, invalid};
use crate::quant::{Quantized, finish};
use crate::scratch::{Scratch, try_collect};
use crate::simd::quantize::affine;
use crate::simd::{Level, Stores, gate, rows};
use crate::slices::{Floats, FloatsMut, row};

/// Rows of `2 * H` values.
#[derive(Clone, Copy, Debug)]
pub enum Activations<'a> {
    /// As they are.
    Floats(Floats<'a>),
    /// The sums of an int8 product, and their scales.
    Sums {
        /// `[rows, 2 * H]`.
        sums: &'a [i32],
        /// `[groups, 2 * H]`.
        weight_scale: &'a [f32],
        /// `[rows]`.
        token_scale: Option<&'a [f32]>,
    },
}

/// Quantises each row of `silu(gate) * value * smooth` so that its largest magnitude meets the format's.
#[derive(Clone, Copy, Debug)]
pub struct DequantSwigluQuant<'a> {
    /// The gates and the values.
    pub x: Activations<'a>,
    /// `H`.
    pub half: usize,
    /// Whether the gates are the first half of a row, or the second.
    pub gates_first: bool,
    /// `[groups, H]`.
    pub smooth: Option<&'a [f32]>,
    /// The rows of each group. Without it all are one group. Rows after the last are not written.
    pub counts: Option<&'a [i64]>,
}

impl DequantSwigluQuant<'_> {
    /// Writes `out`, whose scales give the number of rows.
    pub fn run(&self, cpu: Cpu, mut out: Quantized) -> Result {
        let level = cpu.level;
        let half = self.half;
        let ends = self.ends(out.scales.len())?;
        self.check(out.scales.len(), ends.len())?;
        out.check([out.scales.len(), half])?;
        let count = ends.last().copied().unwrap_or(0);
        let stores = out.stores();
        let claim = |range: Range<usize>| out.take(range.len(), half);
        cpu.try_for_rows(count, 2 * half, claim, |range, mut out| {
            let mut wide = Scratch::new(2 * half)?;
            let zeros = Scratch::zeroed(2 * half)?;
            let mut gated = Scratch::new(half)?;
            let mut smoothed = Scratch::new(half)?;
            for index in range {
                let group = ends.partition_point(|&end| end <= index);
                self.widen(level, index, group, &zeros, &mut wide);
                let mut halves = [0, 1].map(|part| Floats::F32(row(&wide, part, half)));
                if !self.gates_first {
                    halves.reverse();
                }
                gate::swiglu(level, Stores::Cached, halves, FloatsMut::F32(&mut gated));
                let smooth = self.smooth.map(|smooth| row(smooth, group, half));
                let peak = affine(level, &gated, 1.0, [None, smooth], &mut smoothed);
                let pending = out.push(level, stores, &smoothed, peak, 1.0)?;
                finish(level, stores, pending, &smoothed);
            }
            Ok(())
        })
    }

    /// Where each group ends, among `count` rows.
    fn ends(&self, count: usize) -> Result<Vec<usize>> {
        let Some(counts) = self.counts else {
            return Ok(vec![count]);
        };
        let mut end = 0_usize;
        let ends = try_collect(counts.iter().map(|&rows| {
            end = end.saturating_add(rows.try_into().unwrap_or(usize::MAX));
            end
        }))?;
        if end > count {
            let problem = format!("must be 0 or more, and add up to at most {count}");
            return invalid("counts", problem);
        }
        Ok(ends)
    }

    fn check(&self, count: usize, groups: usize) -> Result {
        if let Some(smooth) = self.smooth {
            check_len("smooth", smooth.len(), &[groups, self.half])?;
        }
        match self.x {
            Activations::Floats(x) => check_len("x", x.len(), &[count, 2, self.half]),
            Activations::Sums {
                sums,
                weight_scale,
                token_scale,
            } => {
                check_len("sums", sums.len(), &[count, 2, self.half])?;
                check_len("weight_scale", weight_scale.len(), &[groups, 2, self.half])?;
                let tokens = token_scale.map_or(count, <[f32]>::len);
                check_len("token_scale", tokens, &[count])
            }
        }
    }

    /// Row `index` as f32. `zeros` stands for the biases.
    fn widen(&self, level: Level, index: usize, group: usize, zeros: &[f32], out: &mut [f32]) {
        let width = out.len();
        match self.x {
            Activations::Floats(x) => rows::widen(level, x.row(index, width), None, out),
            Activations::Sums {
                sums,
                weight_scale,
                token_scale,
            } => rows::dequantize(
                level,
                [row(sums, index, width), bytemuck::cast_slice(zeros)],
                [row(weight_scale, group, width), zeros],
                token_scale.map_or(1.0, |scales| scales[index]),
                FloatsMut::F32(out),
            ),
        }
    }
}
