//! Rows of heads packed for the register tiles, and the products of those.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::part::{Part, narrowed};
use crate::error::Result;
use crate::loops::view::{View, ViewMut};
use crate::loops::{DType, cast};
use crate::scratch::{Scratch, panel_stride};
use crate::simd::attention::{KEYS, Row, SQUARE, transpose};
use crate::simd::convert::convert;
use crate::simd::dense::PairProduct;
use crate::simd::{Panel, Product, Sums, mix};
use crate::{Cpu, Level, Serial};

fn serial(level: Level) -> Cpu<'static> {
    Cpu {
        parallel: &Serial,
        level,
    }
}

/// Rows of 32-bit words, with zeros after each.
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

    pub(super) fn rows(&self, rows: &Range<usize>) -> Panel<'_, f32> {
        Panel::new(
            &self.words[rows.start * self.stride..rows.end * self.stride],
            self.stride,
        )
    }

    pub(super) fn rows_mut(&mut self, rows: &Range<usize>) -> &mut [f32] {
        &mut self.words[rows.start * self.stride..rows.end * self.stride]
    }

    /// Widens the rows of `heads`, `[1, token, head, column]`.
    pub(super) fn load(&mut self, level: Level, heads: View) -> Result {
        self.load_at(level, heads, DType::F32, [0, 0])
    }

    pub(super) fn load_keys(
        &mut self,
        level: Level,
        part: Part,
        view: View,
        keys: &Range<usize>,
    ) -> Result {
        let mut runs = part.of_keys(view, keys);
        runs.try_for_each(|(place, run)| self.load_at(level, run, DType::F32, [place.start, 0]))
    }

    /// The `column` counts elements of `dtype`.
    fn load_at(
        &mut self,
        level: Level,
        heads: View,
        dtype: DType,
        [row, column]: [usize; 2],
    ) -> Result {
        if heads.numel() == 0 {
            return Ok(());
        }
        let ([_, tokens, count, width, ..], strides) = (heads.layout.sizes, heads.layout.strides);
        let to =
            &mut cast_slice_mut(&mut self.words[row * self.stride..])[dtype.bytes_for(column)..];
        let pitch = size_of::<f32>() * self.stride;
        if strides[3] != 1 {
            let stride = dtype.count_in(pitch);
            let to = ViewMut::new(dtype, heads.shape(), &[0, count * stride, stride, 1], to)?;
            return cast(serial(level), heads, to);
        }
        let (element, len) = (heads.dtype.bytes_for(1), dtype.bytes_for(width));
        for token in 0..tokens {
            for head in 0..count {
                let start = heads.layout.offset + token * strides[1] + head * strides[2];
                let values = &heads.bytes[start * element..][..width * element];
                let to = &mut to[(token * count + head) * pitch..][..len];
                convert(level, heads.dtype, values, dtype, to);
            }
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

pub(super) fn as_panel(rows: &[Row]) -> Panel<'_, f32> {
    Panel::new(rows.as_flattened(), KEYS)
}

/// The dot products of some rows with each key of a tile. A row may come from several tensors.
pub(super) struct Dots<'a> {
    level: Level,
    /// If there is one, each word holds two bf16 values.
    pairs: Option<&'a PairProduct>,
    rows: Matrix,
    keys: Matrix,
    transposed: Scratch<f32>,
}

impl<'a> Dots<'a> {
    pub(super) fn new(
        level: Level,
        pairs: Option<&'a PairProduct>,
        rows: usize,
        columns: usize,
    ) -> Result<Self> {
        let depth = if pairs.is_some() {
            columns.div_ceil(2)
        } else {
            columns
        };
        Ok(Self {
            level,
            pairs,
            rows: Matrix::padded(rows, depth)?,
            keys: Matrix::padded(KEYS, depth)?,
            transposed: Scratch::new(depth.next_multiple_of(SQUARE).saturating_mul(KEYS))?,
        })
    }

    fn dtype(&self) -> DType {
        if self.pairs.is_some() {
            DType::BF16
        } else {
            DType::F32
        }
    }

    pub(super) fn set_rows<'v>(&mut self, views: impl IntoIterator<Item = View<'v>>) -> Result {
        let (dtype, mut column) = (self.dtype(), 0);
        for view in views {
            self.rows.load_at(self.level, view, dtype, [0, column])?;
            column += view.layout.sizes[3];
        }
        Ok(())
    }

    /// Columns of `out` past the last key get any values.
    pub(super) fn multiply<'v>(
        &mut self,
        part: Part<'v>,
        views: impl IntoIterator<Item = View<'v>>,
        [rows, keys]: [&Range<usize>; 2],
        out: &mut [Row],
    ) -> Result {
        let (level, dtype, depth, mut column) = (self.level, self.dtype(), self.keys.width, 0);
        for view in views {
            for (place, run) in part.of_keys(view, keys) {
                self.keys
                    .load_at(level, run, dtype, [place.start, column])?;
            }
            column += view.layout.sizes[3];
        }
        let packed = self.keys.rows(&(0..KEYS));
        transpose(
            level,
            packed,
            [keys.len(), depth],
            &mut self.transposed,
            KEYS,
        );
        let product = Product {
            sizes: [rows.len(), depth, keys.len()],
            left: self.rows.rows(rows),
            right: Panel::new(&self.transposed, KEYS),
            ahead: &mut [],
        };
        let out = out.as_flattened_mut();
        if let Some(multiply) = self.pairs {
            out.fill(0.0);
            multiply(product, out);
        } else {
            mix::multiply(level, product, Sums::Replace(out));
        }
        Ok(())
    }
}
