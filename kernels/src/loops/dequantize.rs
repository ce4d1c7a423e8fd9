//! The scales of a product with int8 or int4 weights.
//!
//! Int4 that is packed along its columns has a kernel that applies them. Otherwise they are applied
//! here, to the sums of each group: `Σ scale * (a @ (b + offset))`.
//!
//! An offset is added to the weights, though `offset * Σ a` would be cheaper: that cancels against
//! `a @ b` where a great activation meets a weight at the zero point, and the other terms are lost.

use super::DType;
use super::block::{Buffer, typed, typed_mut};
use super::copy::cast;
use super::integer_weights::as_int8;
use super::number::Wide;
use super::panels::{Multiplier, Reading, sizes};
use super::view::{View, ViewMut};
use crate::cpu::spans;
use crate::error::{Result, invalid};
use crate::scratch::Scratch;
use crate::simd::int4::{Int4Weights, Table};
use crate::simd::rows::widen;
use crate::simd::{Panel, vectorized};
use crate::{Cpu, Level};

/// The depth of int4 that is unpacked at a time, so that it stays in the second-level cache.
const UNPACKED_DEPTH: usize = 1024;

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
    /// `[groups, N]`, as [`float_rows`] gives it.
    scale: View<'a>,
    /// Likewise.
    offset: Option<View<'a>>,
}

impl<'a> Dequantizer<'a> {
    /// `b` comes from [`integer_weights`](super::integer_weights::integer_weights). The scales and
    /// the offsets may be copied to `buffers`.
    pub(super) fn new(
        cpu: Cpu,
        a: View,
        b: View,
        scales: Scales<'a>,
        [for_scale, for_offset]: &'a mut [Buffer; 2],
    ) -> Result<Self> {
        let [_, depth, columns] = sizes(a, b);
        if Wide::of(a.dtype)? != Wide::F32 || scales.group == 0 || depth == 0 {
            return invalid(
                "a",
                "must have floats of up to 32 bits, in groups that are not empty",
            );
        }
        let groups = depth.div_ceil(scales.group);
        let table =
            |view: View<'a>, buffer| float_rows(cpu, view.broadcast(&[groups, columns])?, buffer);
        let scale = table(scales.scale, for_scale)?;
        let offset = scales.offset.map(|offset| table(offset, for_offset));
        Ok(Self {
            group: scales.group,
            scale,
            offset: offset.transpose()?,
        })
    }

    pub(super) fn has_offsets(&self) -> bool {
        self.offset.is_some()
    }

    /// As [`Multiplier::sums`], for the tile that starts at `first_column`.
    pub(super) fn sums<'b>(
        &self,
        multiplier: &'b mut Multiplier,
        [a, b]: [View; 2],
        first_column: usize,
        buffer: &'b mut Buffer,
    ) -> Result<(&'b [u8], usize)> {
        if !multiplier.can_read_int4(b) {
            return self.sums_by_group(multiplier, [a, b], first_column, buffer);
        }
        multiplier.sums(a, b, Reading::Int4(&self.int4_weights(b, first_column)))
    }

    /// `b` has int4 rows, and is the weights from `first_column` on.
    pub(super) fn int4_weights<'b>(&'b self, b: View<'b>, first_column: usize) -> Int4Weights<'b> {
        Int4Weights {
            bytes: Panel::new(&b.bytes[b.layout.offset / 2..], b.layout.strides[0] / 2),
            group: self.group,
            scale: columns_from(self.scale, first_column),
            offset: self.offset.map(|offset| columns_from(offset, first_column)),
        }
    }

    fn sums_by_group<'b>(
        &self,
        multiplier: &mut Multiplier,
        [a, b]: [View; 2],
        first_column: usize,
        buffer: &'b mut Buffer,
    ) -> Result<(&'b [u8], usize)> {
        let [rows, depth, columns] = sizes(a, b);
        let level = multiplier.level;
        let strip = multiplier.strip(columns);
        let totals = buffer.hold(DType::F32, rows * columns.next_multiple_of(strip))?;
        totals.fill(0);
        let row_of = |view: View, group: usize| -> Result<Scratch<f32>> {
            let Table { values, stride } = columns_from(view, first_column);
            let start = group * stride;
            let mut row = Scratch::new(columns)?;
            widen(level, values.slice(start..start + columns), None, &mut row);
            Ok(row)
        };
        let mut unpacked = Buffer::default();
        let step = match b.dtype {
            DType::I8 => depth,
            _ => UNPACKED_DEPTH,
        };
        for steps in spans(depth, step) {
            let b = b.with(b.layout.narrow(0, steps.clone()));
            let b = as_int8(level, b, &mut unpacked)?;
            for group in steps.start / self.group..steps.end.div_ceil(self.group) {
                let start = group * self.group;
                let part = start.max(steps.start)..start.saturating_add(self.group).min(steps.end);
                let left = a.with(a.layout.narrow(1, part.clone()));
                let within = part.start - steps.start..part.end - steps.start;
                let right = b.with(b.layout.narrow(0, within));
                let offsets = self.offset.map(|table| row_of(table, group)).transpose()?;
                let reading = offsets.as_deref().map_or(Reading::Plain, Reading::Offsets);
                let (sums, _) = multiplier.sums(left, right, reading)?;
                let scale = row_of(self.scale, group)?;
                add_group(level, [rows, strip], typed(sums), &scale, typed_mut(totals));
            }
        }
        Ok((totals, strip))
    }
}

/// `table` as f16, bf16 or f32 with contiguous rows. Any other is copied to `buffer`.
fn float_rows<'a>(cpu: Cpu, table: View<'a>, buffer: &'a mut Buffer) -> Result<View<'a>> {
    let is_float = matches!(table.dtype, DType::F16 | DType::BF16 | DType::F32);
    if is_float && table.layout.strides[1] == 1 {
        return Ok(table);
    }
    let values = buffer.hold(DType::F32, table.numel())?;
    cast(
        cpu,
        table,
        ViewMut::packed(DType::F32, table.shape(), values)?,
    )?;
    View::packed(DType::F32, table.shape(), values)
}

/// A result of [`float_rows`], from column `first` on.
fn columns_from(table: View<'_>, first: usize) -> Table<'_> {
    let columns = table.layout.narrow(1, first..table.layout.sizes[1]);
    Table {
        values: table.with(columns).floats(),
        stride: table.layout.strides[0],
    }
}

/// `totals += scale * sums`. Both are `[strips, rows, strip]`.
fn add_group(
    level: Level,
    [rows, strip]: [usize; 2],
    sums: &[f32],
    scale: &[f32],
    totals: &mut [f32],
) {
    vectorized(
        level,
        #[inline(always)]
        || {
            let mut lines = totals.chunks_mut(strip).zip(sums.chunks(strip));
            for scale in scale.chunks(strip) {
                for (totals, sums) in lines.by_ref().take(rows) {
                    for ((total, sum), scale) in totals.iter_mut().zip(sums).zip(scale) {
                        *total += scale * sum;
                    }
                }
            }
        },
    );
}
