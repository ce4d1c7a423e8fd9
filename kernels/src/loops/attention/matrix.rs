//! Rows of heads, packed for the register tiles.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::columns;
use super::part::{Part, narrowed};
use crate::error::Result;
use crate::loops::block::floats;
use crate::loops::view::{View, ViewMut};
use crate::loops::{DType, cast};
use crate::scratch::{Scratch, panel_stride};
use crate::simd::attention::strip;
use crate::simd::rows::widen_rows;
use crate::simd::{Panel, Product, Sums, mix};
use crate::{Cpu, Level, Serial};

fn serial(level: Level) -> Cpu<'static> {
    Cpu {
        parallel: &Serial,
        level,
    }
}

/// Rows of 32-bit words, with zeros after each. A word is an f32, or two bf16 values.
pub(super) struct Matrix {
    pub(super) words: Scratch<f32>,
    pub(super) width: usize,
    pub(super) stride: usize,
}

impl Matrix {
    /// With room for a register tile to reach past the last column.
    pub(super) fn padded(rows: usize, width: usize) -> Result<Self> {
        Self::new(rows, width, panel_stride(width))
    }

    pub(super) fn new(rows: usize, width: usize, stride: usize) -> Result<Self> {
        Ok(Self {
            words: Scratch::zeroed(rows.saturating_mul(stride))?,
            width,
            stride,
        })
    }

    /// The rows of `queries` in each of `views`, side by side and as `dtype`, with `room` for more.
    pub(super) fn of_queries<'a>(
        level: Level,
        dtype: DType,
        part: Part<'a>,
        views: impl IntoIterator<Item = View<'a>> + Clone,
        queries: &Range<usize>,
        room: usize,
    ) -> Result<Self> {
        let bytes = dtype.bytes_for(views.clone().into_iter().map(columns).sum());
        let mut matrix = Self::padded(room, bytes.div_ceil(size_of::<f32>()))?;
        let mut column = 0;
        for view in views {
            matrix.load(level, dtype, part.of_queries(view, queries), [0, column])?;
            column += columns(view);
        }
        Ok(matrix)
    }

    pub(super) fn rows(&self, rows: &Range<usize>) -> Panel<'_, f32> {
        Panel::new(
            &self.words[rows.start * self.stride..rows.end * self.stride],
            self.stride,
        )
    }

    pub(super) fn rows_mut(&mut self, rows: &Range<usize>) -> &mut [f32] {
        &mut self.words[rows.start * self.stride..rows.end * self.stride]
    }

    pub(super) fn columns_from(&self, first: usize) -> Panel<'_, f32> {
        Panel::new(&self.words[first..], self.stride)
    }

    /// Fills the columns from `first` on with a strip's values, a row for each key.
    pub(super) fn set_strip(&mut self, level: Level, first: usize, values: &[f32]) {
        strip::copy_to_rows(level, values, &mut self.words[first..], self.stride);
    }

    /// Loads the rows of `keys` in each of `views`, side by side and as `dtype`.
    pub(super) fn load_keys<'a>(
        &mut self,
        level: Level,
        dtype: DType,
        part: Part<'a>,
        views: impl IntoIterator<Item = View<'a>>,
        keys: &Range<usize>,
    ) -> Result {
        let mut column = 0;
        for view in views {
            for (place, run) in part.of_keys(view, keys) {
                self.load(level, dtype, run, [place.start, column])?;
            }
            column += columns(view);
        }
        Ok(())
    }

    /// Loads the rows of `heads`, `[1, token, head, column]`. The `column` counts elements of `dtype`.
    pub(super) fn load(
        &mut self,
        level: Level,
        dtype: DType,
        heads: View,
        [row, column]: [usize; 2],
    ) -> Result {
        if heads.numel() == 0 {
            return Ok(());
        }
        let [_, tokens, count, width, ..] = heads.layout.sizes;
        let strides = heads.layout.strides;
        let to = &mut self.words[row * self.stride..];
        if strides[3] != 1 || dtype != DType::F32 {
            let stride = dtype.count_in(size_of::<f32>() * self.stride);
            let to = &mut cast_slice_mut(to)[dtype.bytes_for(column)..];
            let to = ViewMut::new(dtype, heads.shape(), &[0, count * stride, stride, 1], to)?;
            return cast(serial(level), heads, to);
        }
        let end = heads.layout.end();
        let values = floats(heads.dtype, &heads.bytes[..heads.dtype.bytes_for(end)]);
        for head in 0..count {
            let values = values.slice(heads.layout.offset + head * strides[2]..end);
            let to = &mut to[head * self.stride + column..];
            widen_rows(
                level,
                values,
                [tokens, width],
                [strides[1], count * self.stride],
                to,
            );
        }
        Ok(())
    }

    /// Rounds the rows into a `place` along the first three axes of `out`.
    pub(super) fn store(&self, level: Level, mut out: ViewMut, place: [Range<usize>; 3]) -> Result {
        out.layout = narrowed(out.layout, place);
        let strides = [0, out.layout.sizes[2] * self.stride, self.stride, 1];
        let from = View::new(DType::F32, out.shape(), &strides, cast_slice(&self.words))?;
        cast(serial(level), from, out)
    }

    /// Adds `left @ right` to some `rows`. `right` has the stride of this matrix.
    pub(super) fn add_product(
        &mut self,
        level: Level,
        rows: &Range<usize>,
        left: Panel<f32>,
        right: Panel<f32>,
    ) {
        let product = Product {
            sizes: [rows.len(), right.data.len() / right.stride, self.width],
            left,
            right,
            ahead: &mut [],
        };
        mix::multiply(level, product, Sums::Increase(self.rows_mut(rows)));
    }
}
