//! Symmetric per-row dynamic quantisation, alone and fused with a residual add and RMSNorm.

use std::ops::Range;

use crate::cpu::Cpu;
use crate::error::{Result, check_len, invalid};
use crate::norm::{inverse_rms, widened};
use crate::scratch::{Scratch, try_collect};
use crate::simd::quantize::{Code, Rounding, Scaling, affine};
use crate::simd::{Level, Stores};
use crate::slices::{Floats, FloatsMut, Indices, take};

/// What a row is quantised to. Values round to nearest, ties to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuantType {
    /// -127 to 127.
    Int8,
    /// -7 to 7, two to a byte, the earlier in the low nibble.
    Int4,
    /// fp8 with three mantissa bits, up to 448.
    E4M3,
    /// fp8 with two mantissa bits, up to 57344.
    E5M2,
}

impl QuantType {
    fn limit_and_code(self) -> (f32, Code) {
        match self {
            Self::Int8 => (127.0, Code::Integer),
            Self::Int4 => (7.0, Code::Integer),
            Self::E4M3 => (
                448.0,
                Code::Float {
                    mantissa_bits: 3,
                    exponent_bias: 7,
                },
            ),
            Self::E5M2 => (
                57344.0,
                Code::Float {
                    mantissa_bits: 2,
                    exponent_bias: 15,
                },
            ),
        }
    }

    fn row_bytes(self, width: usize) -> usize {
        if self == Self::Int4 { width / 2 } else { width }
    }
}

/// Quantised rows: `values * scales` approximates the input.
///
/// A row of zeros gets scale 1. A row with a NaN or an infinity gets scale NaN and zero values.
#[derive(Debug)]
pub struct Quantized<'a> {
    /// The format of `values`.
    pub kind: QuantType,
    /// `[rows, D]` codes.
    pub values: &'a mut [u8],
    /// `[rows]`.
    pub scales: &'a mut [f32],
}

impl<'a> Quantized<'a> {
    pub(crate) fn check(&self, [count, width]: [usize; 2]) -> Result {
        if self.kind == QuantType::Int4 && width % 2 == 1 {
            return invalid(
                "values",
                format!("is int4, which needs rows of even length, not {width}"),
            );
        }
        check_len(
            "values",
            self.values.len(),
            &[count, self.kind.row_bytes(width)],
        )?;
        check_len("scales", self.scales.len(), &[count])
    }

    pub(crate) fn take(&mut self, count: usize, width: usize) -> Self {
        let values = take(&mut self.values, count * self.kind.row_bytes(width));
        Self {
            kind: self.kind,
            values,
            scales: take(&mut self.scales, count),
        }
    }

    pub(crate) fn stores(&self) -> Stores {
        Stores::for_output(self.values.len())
    }

    /// Quantises the next row, which is `row * factor`; `peak` is the largest magnitude in `row`.
    /// The rounding of an ordinary int8 row is left to the caller.
    pub(crate) fn push(
        &mut self,
        level: Level,
        stores: Stores,
        row: &[f32],
        peak: f32,
        factor: f64,
    ) -> Result<Option<Rounding<'a>>> {
        let Self {
            kind,
            values,
            scales,
        } = self.take(1, row.len());
        if peak == 0.0 || !peak.is_finite() {
            values.fill(0);
            scales[0] = if peak == 0.0 { 1.0 } else { f32::NAN };
            return Ok(None);
        }
        let (limit, code) = kind.limit_and_code();
        scales[0] = (f64::from(peak) * factor / f64::from(limit)) as f32;
        let relative: Vec<f32>;
        let (row, factor) = if !(limit / peak).is_finite() {
            relative = try_collect(row.iter().map(|value| value / peak))?;
            (&relative[..], limit)
        } else if kind == QuantType::Int8 {
            return Ok(Some(Rounding {
                factor: limit / peak,
                out: values,
            }));
        } else {
            (row, limit / peak)
        };
        if kind == QuantType::Int4 {
            let mut codes = Scratch::<u8>::new(row.len())?;
            Rounding {
                factor,
                out: &mut codes,
            }
            .run(level, Stores::Cached, code, row);
            for (byte, &pair) in values.iter_mut().zip(codes.as_chunks().0) {
                let pair = u16::from_le_bytes(pair);
                *byte = (pair & 0x0f | pair >> 4 & 0xf0) as u8;
            }
        } else {
            Rounding {
                factor,
                out: values,
            }
            .run(level, stores, code, row);
        }
        Ok(None)
    }
}

/// Does what [`Quantized::push`] left over.
pub(crate) fn finish(level: Level, stores: Stores, pending: Option<Rounding>, row: &[f32]) {
    if let Some(rounding) = pending {
        rounding.run(level, stores, Code::Integer, row);
    }
}

/// Quantises each row of `x * smooth` so that its largest magnitude meets the format's.
#[derive(Clone, Copy, Debug)]
pub struct DynamicQuant<'a> {
    /// `[rows, D]`.
    pub x: Floats<'a>,
    /// `[D]`, or `[groups, D]` with `group_ends`, in the format of `x`.
    pub smooth: Option<Floats<'a>>,
    /// `[groups]`: the row at which each group ends. They never decrease, and the last is `rows`.
    pub group_ends: Option<Indices<'a>>,
}

impl DynamicQuant<'_> {
    /// Writes `out`, whose scales give the number of rows.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, `group_ends` decrease or miss the last row, int4
    /// rows have an odd length, or there is no working memory.
    pub fn run(&self, cpu: Cpu, mut out: Quantized) -> Result {
        let count = out.scales.len();
        if count == 0 {
            return check_len("x", self.x.len(), &[0]);
        }
        let width = self.x.len() / count;
        self.check(count, width)?;
        out.check([count, width])?;
        let level = cpu.level;
        let stores = out.stores();
        let claim = |range: Range<usize>| out.take(range.len(), width);
        cpu.try_for_rows(count, width, claim, |range, mut out| {
            let mut row = Scratch::new(width)?;
            let mut group = 0;
            let mut weight = None;
            let mut pending = None;
            for index in range {
                while self
                    .group_ends
                    .is_some_and(|ends| ends.get(group) <= index as i64)
                {
                    (group, weight) = (group + 1, None);
                }
                let x = self.x.row(index, width);
                let smooth = self.smooth.map(|smooth| smooth.row(group, width));
                if let (None, Some(smooth)) = (&weight, smooth) {
                    weight = Some(widened(level, smooth, None)?);
                }
                let scaling = Scaling {
                    x,
                    residual: None,
                    weight: weight.as_deref(),
                    pending,
                };
                let (mut peak, _) = scaling.run(level, stores, &mut row);
                let mut factor = 1.0;
                if let (Some(smooth), f32::INFINITY) = (smooth, peak) {
                    (peak, factor) = rescaled(&mut row, |i| x.get(i) * smooth.get(i));
                }
                pending = out.push(level, stores, &row, peak, factor)?;
            }
            finish(level, stores, pending, &row);
            Ok(())
        })
    }

    fn check(&self, count: usize, width: usize) -> Result {
        check_len("x", self.x.len(), &[count, width])?;
        if let Some(smooth) = self.smooth {
            smooth.check(
                "smooth",
                self.x,
                &[self.group_ends.map_or(1, Indices::len), width],
            )?;
        }
        let Some(ends) = self.group_ends else {
            return Ok(());
        };
        let mut last = 0;
        for end in (0..ends.len()).map(|group| ends.get(group)) {
            if end < last {
                return invalid(
                    "group_ends",
                    format!("must not decrease, but {end} follows {last}"),
                );
            }
            last = end;
        }
        if last != count as i64 {
            return invalid(
                "group_ends",
                format!("ends at row {last}, but there are {count} rows"),
            );
        }
        Ok(())
    }
}

/// Computes in f64 a row that left the range of f32. Returns its peak and the factor that was left out.
#[cold]
fn rescaled(row: &mut [f32], exact: impl Fn(usize) -> f64) -> (f32, f64) {
    let peak = (0..row.len())
        .map(|i| exact(i).abs())
        .max_by(f64::total_cmp)
        .unwrap_or(0.0);
    if !peak.is_finite() || peak == 0.0 {
        row.fill(peak as f32);
        return (peak as f32, 1.0);
    }
    row.iter_mut()
        .enumerate()
        .for_each(|(i, value)| *value = (exact(i) / peak) as f32);
    (1.0, peak)
}

/// `h = rms_norm(x1 + x2) * gamma + beta`, then up to two [`DynamicQuant`]s of `h`.
///
/// Neither the sum nor `h` is rounded on the way. All inputs have one format.
#[derive(Clone, Copy, Debug)]
pub struct AddRmsNormDynamicQuant<'a> {
    /// `[rows, D]`.
    pub x1: Floats<'a>,
    /// `[rows, D]`.
    pub x2: Floats<'a>,
    /// `[D]`.
    pub gamma: Floats<'a>,
    /// `[D]`.
    pub beta: Option<Floats<'a>>,
    /// `[D]` for each branch.
    pub smooth: [Option<Floats<'a>>; 2],
    /// Added to the mean square.
    pub epsilon: f64,
}

impl AddRmsNormDynamicQuant<'_> {
    /// Writes `sum = x1 + x2` and the branches that are given, of which there must be one.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, no branch is given, int4 rows have an odd length,
    /// or there is no working memory.
    pub fn run(
        &self,
        cpu: Cpu,
        mut sum: FloatsMut,
        mut branches: [Option<Quantized>; 2],
    ) -> Result {
        let shape @ [count, width] = self.check(&branches)?;
        sum.check("sum", self.x1, &shape)?;
        let level = cpu.level;
        let stores = sum.stores();

        // Without beta, a lone branch's smoothing folds into gamma and `rstd` only enters the
        // scale, so the first pass already finds the peak.
        let mut smooth = [0, 1].map(|i| self.smooth[i].filter(|_| branches[i].is_some()));
        let folds = self.beta.is_none() && branches.iter().any(Option::is_none);
        let folded = if folds {
            smooth.iter_mut().find_map(Option::take)
        } else {
            None
        };
        let widen = |vector: Option<Floats>| vector.map(|v| widened(level, v, None)).transpose();
        let beta = widen(self.beta)?;
        let smooth = [widen(smooth[0])?, widen(smooth[1])?];

        let claim = |range: Range<usize>| {
            let branches = branches
                .each_mut()
                .map(|out| out.as_mut().map(|out| out.take(range.len(), width)));
            (sum.take(range.len() * width), branches)
        };
        cpu.try_for_rows(count, 2 * width, claim, |range, (mut sum, mut branches)| {
            // Widening again costs less than fetching another thread's result.
            let weight = &*widened(level, self.gamma, folded)?;
            let mut weighted = Scratch::new(width)?;
            let mut shifted = Scratch::new(if folds { 0 } else { width })?;
            let mut pending = None;
            for index in range {
                let x1 = self.x1.row(index, width);
                let x2 = self.x2.row(index, width);
                let scaling = Scaling {
                    x: x1,
                    residual: Some((x2, sum.take(width))),
                    weight: Some(weight),
                    pending: pending.take(),
                };
                let (mut peak, squares) = scaling.run(level, stores, &mut weighted);
                let mut factor = inverse_rms(squares, x1, Some(x2), self.epsilon);
                // Products that underflowed matter only if the norm scales them up again.
                let underflows = peak < 1e-30 && factor > 1e8;
                if underflows || peak == f32::INFINITY || squares == f64::INFINITY {
                    let exact = |i| (x1.get(i) + x2.get(i)) * factor * f64::from(weight[i]);
                    (peak, factor) = rescaled(&mut weighted, exact);
                }
                for (out, smooth) in branches.iter_mut().zip(&smooth) {
                    let Some(out) = out else { continue };
                    if beta.is_none() && smooth.is_none() {
                        finish(level, stores, pending, &weighted);
                        pending = out.push(level, stores, &weighted, peak, factor)?;
                    } else {
                        let terms = [beta.as_deref(), smooth.as_deref()];
                        let peak = affine(level, &weighted, factor as f32, terms, &mut shifted);
                        finish(
                            level,
                            stores,
                            out.push(level, stores, &shifted, peak, 1.0)?,
                            &shifted,
                        );
                    }
                }
            }
            finish(level, stores, pending, &weighted);
            Ok(())
        })
    }

    fn check(&self, branches: &[Option<Quantized>; 2]) -> Result<[usize; 2]> {
        let Some(first) = branches.iter().flatten().next() else {
            return invalid("branches", "must hold at least one output");
        };
        let shape = [first.scales.len(), self.gamma.len()];
        check_len("x1", self.x1.len(), &shape)?;
        self.x2.check("x2", self.x1, &shape)?;
        let vectors = [
            ("gamma", Some(self.gamma)),
            ("beta", self.beta),
            ("smooth", self.smooth[0]),
            ("smooth", self.smooth[1]),
        ];
        for (name, vector) in vectors {
            vector.map_or(Ok(()), |vector| vector.check(name, self.x1, &shape[1..]))?;
        }
        branches
            .iter()
            .flatten()
            .try_for_each(|out| out.check(shape))?;
        Ok(shape)
    }
}
