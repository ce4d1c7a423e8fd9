//! A product with int8 or int4 weights, whose scales are applied to the sums of each group:
//! `Σ scale * (a @ b + offset * Σ a)`. So the inner loops see whole numbers, which fit bf16.

use std::ops::Range;

use super::DType;
use super::block::{Blocks, Buffer, typed, typed_mut};
use super::copy::{cast, copy};
use super::elements::Source;
use super::fold::SUM;
use super::lanes::{Lane, Lanes};
use super::number::{F32, Wide};
use super::panels::{Method, Multiplier};
use super::view::{View, ViewMut};
use crate::cpu::spans;
use crate::error::{Result, check_len, invalid};
use crate::scratch::try_collect;
use crate::simd::{Panel, nibbles, vectorized};
use crate::slices::take;
use crate::{Cpu, Level};

/// The depth that is unpacked at a time, so that it stays in the second-level cache: for the wide
/// tiles of [`Method::Rows`], and for the others.
const UNPACKED_DEPTH: [usize; 2] = [128, 1024];

/// What makes floats of integer weights, `[K, N]`.
#[derive(Clone, Copy, Debug)]
pub struct Scales<'a> {
    /// How many rows share a scale. The last group may be shorter.
    pub group: usize,
    /// Broadcast to `[groups, N]`.
    pub scale: View<'a>,
    /// Likewise. It is added before the scale.
    pub offset: Option<View<'a>>,
}

/// Checked [`Scales`] of one product.
pub(super) struct Dequantizer<'a> {
    group: usize,
    /// `[groups, N]`.
    shape: [usize; 2],
    scale: View<'a>,
    /// The offsets, and the sums of the left factor over each group, `[M, groups]`.
    offset: Option<(View<'a>, Vec<f32>)>,
}

/// `b` as int8 or int4. What does not lie as whole words of neighbouring values is copied to `buffer`.
pub(super) fn integer_weights<'a>(
    cpu: Cpu,
    a: View,
    b: View<'a>,
    buffer: &'a mut Buffer,
) -> Result<View<'a>> {
    let (&[_, depth], &[rows, _]) = (a.shape(), b.shape()) else {
        return invalid("a", "and `b` must be matrices");
    };
    let axes = match b.dtype {
        DType::I8 => return Ok(b),
        DType::Int4 if has_lines_of_words(b) => return Ok(b),
        DType::Int4 => {
            let widened = buffer.hold(DType::I8, b.numel())?;
            cast(cpu, b, ViewMut::packed(DType::I8, b.shape(), widened)?)?;
            return View::packed(DType::I8, b.shape(), widened);
        }
        DType::I32 if rows == depth => [0, 1],
        DType::I32 => [1, 0],
        other => return invalid("b", format!("must be i8, int4 or i32, got {other}")),
    };
    let words = b.permute(&axes)?;
    let ([lines, len, ..], [stride, step, ..]) = (words.layout.sizes, words.layout.strides);
    let (bytes, stride) = if step == 1 && words.numel() > 0 {
        (&words.bytes[4 * words.layout.offset..], stride)
    } else {
        let packed = buffer.hold(DType::I32, words.numel())?;
        copy(
            cpu,
            words,
            ViewMut::packed(DType::I32, words.shape(), packed)?,
        )?;
        (&*packed, len)
    };
    View::new(DType::Int4, &[lines, 8 * len], &[8 * stride, 1], bytes)?.permute(&axes)
}

/// Whether an int4 matrix lies as one that was packed into i32.
fn has_lines_of_words(b: View) -> bool {
    let ([rows, columns, ..], [row_step, column_step, ..]) = (b.layout.sizes, b.layout.strides);
    let is_words = |len: usize, stride: usize| (len | stride | b.layout.offset).is_multiple_of(8);
    (column_step == 1 && is_words(columns, row_step))
        || (row_step == 1 && is_words(rows, column_step))
}

impl<'a> Dequantizer<'a> {
    /// `b` comes from [`integer_weights`].
    pub(super) fn new(cpu: Cpu, a: View, b: View, scales: Scales<'a>) -> Result<Self> {
        let ([rows, depth, ..], [_, columns, ..]) = (a.layout.sizes, b.layout.sizes);
        if Wide::of(a.dtype)? != Wide::F32 || scales.group == 0 || depth == 0 {
            return invalid(
                "a",
                "must have floats of up to 32 bits, in groups that are not empty",
            );
        }
        let shape = [depth.div_ceil(scales.group), columns];
        let with_sums = |offset: View<'a>| {
            let sums = group_sums(cpu, a, scales.group, [rows, shape[0]])?;
            Ok((offset.broadcast(&shape)?, sums))
        };
        Ok(Self {
            group: scales.group,
            shape,
            scale: scales.scale.broadcast(&shape)?,
            offset: scales.offset.map(with_sums).transpose()?,
        })
    }

    /// As [`Multiplier::sums`], for the tile that starts at `corner`.
    pub(super) fn sums<'b>(
        &self,
        multiplier: &mut Multiplier,
        [a, b]: [View; 2],
        [first_row, first_column]: [usize; 2],
        buffer: &'b mut Buffer,
    ) -> Result<(&'b [u8], usize)> {
        let ([rows, depth, ..], [_, columns, ..]) = (a.layout.sizes, b.layout.sizes);
        let (level, strip) = (multiplier.level, multiplier.strip(columns));
        let totals = buffer.hold(DType::F32, rows * columns.next_multiple_of(strip))?;
        totals.fill(0);
        let scale = Source::new(self.scale);
        let offset = (self.offset.as_ref()).map(|(offset, sums)| (Source::new(*offset), sums));
        let [mut scales, mut offsets] = [(); 2].map(|()| Blocks::new(level, DType::F32));
        let mut unpacked = Buffer::default();
        let step = match b.dtype {
            DType::I8 => depth,
            _ => UNPACKED_DEPTH[usize::from(!matches!(multiplier.method, Method::Rows))],
        };
        for steps in spans(depth, step) {
            let b = as_int8(
                level,
                b.with(b.layout.narrow(0, steps.clone())),
                &mut unpacked,
            )?;
            for group in steps.start / self.group..steps.end.div_ceil(self.group) {
                let start = group * self.group;
                let part = start.max(steps.start)..start.saturating_add(self.group).min(steps.end);
                let (sums, _) = multiplier.sums(
                    a.with(a.layout.narrow(1, part.clone())),
                    b.with(
                        b.layout
                            .narrow(0, part.start - steps.start..part.end - steps.start),
                    ),
                )?;
                let first = group * self.shape[1] + first_column;
                let range = first..first + columns;
                // A group that is unpacked in pieces gets its offset with the first.
                let offset = match &offset {
                    Some((offset, sums)) if part.start == start => Some((
                        typed(offsets.read(offset, range.clone())?),
                        Panel::new(&sums[first_row * self.shape[0] + group..], self.shape[0]),
                    )),
                    _ => None,
                };
                let scale = typed(scales.read(&scale, range)?);
                add_group(
                    level,
                    [rows, strip],
                    typed(sums),
                    scale,
                    offset,
                    typed_mut(totals),
                );
            }
        }
        Ok((totals, strip))
    }
}

fn group_sums(cpu: Cpu, a: View, group: usize, shape: [usize; 2]) -> Result<Vec<f32>> {
    let mut sums = try_collect(std::iter::repeat_n(0.0, shape[0] * shape[1]))?;
    let lanes = Lanes {
        axes: &[1],
        inputs: [a],
        outputs: [ViewMut::packed(
            DType::F32,
            &shape,
            bytemuck::cast_slice_mut(&mut sums),
        )?],
        indices: None,
    };
    lanes.run(cpu, &|lane: Lane<F32, 1, 1>| {
        let ([row], [sums]) = (lane.inputs, lane.outputs);
        for (sum, values) in sums.iter_mut().zip(row.chunks(group)) {
            *sum = SUM.of(cpu.level, values);
        }
        Ok(())
    })?;
    Ok(sums)
}

/// The same matrix, and in the same order in memory.
fn as_int8<'a>(level: Level, matrix: View<'a>, buffer: &'a mut Buffer) -> Result<View<'a>> {
    if matrix.dtype == DType::I8 {
        return Ok(matrix);
    }
    let axes = if matrix.layout.strides[1] == 1 {
        [0, 1]
    } else {
        [1, 0]
    };
    let stored = matrix.permute(&axes)?;
    let rows = Panel::new(
        &stored.bytes[stored.layout.offset / 2..],
        stored.layout.strides[0] / 2,
    );
    let values = buffer.hold(DType::I8, stored.numel())?;
    nibbles::unpack(level, rows, stored.shape()[1] / 2, typed_mut(values));
    View::packed(DType::I8, stored.shape(), &*values)?.permute(&axes)
}

/// `totals += scale * (sums + offset * the row's sum)`. Both are `[strips, rows, strip]`.
fn add_group(
    level: Level,
    [rows, strip]: [usize; 2],
    sums: &[f32],
    scale: &[f32],
    offset: Option<(&[f32], Panel<f32>)>,
    totals: &mut [f32],
) {
    vectorized(
        level,
        #[inline(always)]
        || {
            let mut lines = totals.chunks_mut(strip).zip(sums.chunks(strip));
            for Range { start, end } in spans(scale.len(), strip) {
                for (row, (totals, sums)) in lines.by_ref().take(rows).enumerate() {
                    let terms = totals.iter_mut().zip(sums).zip(&scale[start..end]);
                    if let Some((offset, row_sums)) = offset {
                        let row_sum = row_sums.data[row * row_sums.stride];
                        for (((total, sum), scale), offset) in terms.zip(&offset[start..end]) {
                            *total += scale * (sum + offset * row_sum);
                        }
                    } else {
                        for ((total, sum), scale) in terms {
                            *total += scale * sum;
                        }
                    }
                }
            }
        },
    );
}

/// Packs the low four bits of each eight `values` into a word, the first lowest.
pub fn pack_int4(cpu: Cpu, values: &[i32], mut words: &mut [i32]) -> Result {
    check_len("values", values.len(), &[words.len(), 8])?;
    let eights = values.as_chunks::<8>().0;
    let claim = |range: Range<usize>| take(&mut words, range.len());
    cpu.for_rows(eights.len(), 8, claim, |range, words| {
        for (word, eight) in words.iter_mut().zip(&eights[range]) {
            *word = eight.iter().rfold(0, |word, value| word << 4 | value & 15);
        }
    });
    Ok(())
}
