//! Rotary position embedding: which rows of the tables go with which rows of a strided tensor.

use super::DType;
use super::block::{Blocks, floats, floats_mut};
use super::elements::{Grid, Source};
use super::view::{Layout, View, ViewMut};
use super::walk::{STRETCH, Walk, within};
use crate::Cpu;
use crate::error::{Result, invalid};
use crate::scratch::Scratch;
use crate::simd::Stores;
use crate::simd::rotate::{PairLayout, Rotation};

/// Which elements of a row turn together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// The first half with the second.
    Halves,
    /// Each even one with the next.
    Neighbours,
    /// Neighbours, which lie as halves in the result and in the tables.
    NeighboursToHalves,
}

/// The cosines and sines. They have the dtype of the rows, and a last axis with no gaps.
#[derive(Clone, Copy, Debug)]
pub enum Angles<'a> {
    /// One of each for every element that turns. The other axes are broadcast.
    Tables {
        /// `[.., R]`.
        cos: View<'a>,
        /// With the shape and strides of `cos`.
        sin: View<'a>,
    },
    /// One of each for every pair.
    Cache {
        /// `[P, R]`. A row has `R / 2` cosines, then as many sines.
        cache: View<'a>,
        /// The row of `cache` for each index of the first axis.
        positions: &'a [i64],
    },
}

/// Turns each pair `(a, b)` into `(a * cos - b * sin, b * cos + a * sin)`, in f32.
///
/// Only the first `R` elements of the last axis turn. The dtype is f16, bf16 or f32.
#[derive(Clone, Copy, Debug)]
pub struct Rotary<'a> {
    /// The pairs.
    pub pairing: Pairing,
    /// Their angles.
    pub angles: Angles<'a>,
    /// Whether it applies the transpose, which gives the gradient of the input.
    pub transposed: bool,
}

impl<'a> Rotary<'a> {
    /// The forward rotation.
    pub fn new(pairing: Pairing, angles: Angles<'a>) -> Self {
        Self {
            pairing,
            angles,
            transposed: false,
        }
    }

    /// Writes `out`, like `x`.
    pub fn run(&self, cpu: Cpu, x: View, out: ViewMut) -> Result {
        x.expect_shape("x", out.shape())?;
        expect_dtype("x", x, out.dtype)?;
        self.rotate(cpu, Some(Source::new(x)), out)
    }

    /// Changes `x`.
    pub fn run_in_place(&self, cpu: Cpu, x: ViewMut) -> Result {
        self.rotate(cpu, None, x)
    }

    fn rotate(&self, cpu: Cpu, x: Option<Source>, out: ViewMut) -> Result {
        let dtype = out.dtype;
        let numel = out.numel();
        if numel == 0 {
            return Ok(());
        }
        let (mut rotation, offsets) = self.plan(&out.view())?;
        let width = rotation.width;
        // Anything else is read again, from a buffer.
        if x.is_some() && Walk::new(&out.layout).even_stride() == Some(1) {
            rotation.stores = Stores::for_output(dtype.bytes_for(numel));
        }
        let rows_at_once = (STRETCH / width).max(1);
        Grid::of_rows(cpu, numel / width, 2 * width).run(cpu, &mut [out], &|tiles| {
            let tile = &mut tiles[0];
            let [mut reader, mut writer] = [(); 2].map(|()| Blocks::new(cpu.level, dtype));
            let mut starts = Scratch::new(rows_at_once)?;
            for rows in within(tile.rows(), rows_at_once) {
                let range = rows.start * width..rows.end * width;
                let starts = &mut starts[..rows.len()];
                offsets.find(rows.start, starts);
                let values = match &x {
                    Some(x) => reader.read(x, range.clone())?,
                    None => reader.read_copy(tile, range.clone())?,
                };
                let results = floats_mut(dtype, writer.open(tile, &range)?);
                rotation.run(cpu.level, starts, floats(dtype, values), results);
                writer.close(tile, range)?;
            }
            Ok(())
        })
    }

    /// Checks the angles against `x`, which is not empty.
    fn plan(&self, x: &View) -> Result<(Rotation<'a>, AngleOffsets<'a>)> {
        let dtype = x.dtype;
        if !matches!(dtype, DType::F16 | DType::BF16 | DType::F32) {
            return invalid("x", format!("must be f16, bf16 or f32, got {dtype}"));
        }
        let (Angles::Tables { cos: table, .. } | Angles::Cache { cache: table, .. }) = self.angles;
        expect_dtype("angles", table, dtype)?;
        let (&[ref rows @ .., width], &[ref table_rows @ .., turned]) = (x.shape(), table.shape())
        else {
            return invalid("x", "and `angles` must have an axis");
        };
        let has_gaps = table.layout.strides[table_rows.len()] != 1;
        if turned % 2 != 0 || !(2..=width).contains(&turned) || has_gaps {
            let expected = format!("an even number of adjacent values, from 2 to {width}");
            return invalid("angles", format!("must have rows of {expected}"));
        }
        let (in_input, in_output) = match self.pairing {
            Pairing::Halves => (PairLayout::Halves, PairLayout::Halves),
            Pairing::Neighbours => (PairLayout::Neighbours, PairLayout::Neighbours),
            Pairing::NeighboursToHalves => (PairLayout::Neighbours, PairLayout::Halves),
        };
        let cos = floats(dtype, &table.bytes[..dtype.bytes_for(table.layout.end())]);
        let (sin, in_tables, offsets) = match self.angles {
            Angles::Tables { sin, .. } => {
                expect_dtype("sin", sin, dtype)?;
                if sin.layout != table.layout {
                    return invalid("sin", "must have the shape and strides of `cos`");
                }
                let sin = floats(dtype, &sin.bytes[..dtype.bytes_for(sin.layout.end())]);
                (sin, in_output, AngleOffsets::of_table(table.layout, rows)?)
            }
            Angles::Cache { positions, .. } => {
                let offsets = AngleOffsets::of_cache(table.layout, positions, rows)?;
                (
                    cos.slice(turned / 2..cos.len()),
                    PairLayout::Shared,
                    offsets,
                )
            }
        };
        let rotation = Rotation {
            width,
            pairs: turned / 2,
            in_input,
            in_tables,
            in_output,
            cos,
            sin,
            transposed: self.transposed,
            stores: Stores::Cached,
        };
        Ok((rotation, offsets))
    }
}

/// Where each row's angles start.
struct AngleOffsets<'a> {
    /// For each row, that offset or its index among the positions.
    walk: Walk,
    cache: Option<(Layout, &'a [i64])>,
}

impl<'a> AngleOffsets<'a> {
    fn of_table(mut table: Layout, rows: &[usize]) -> Result<Self> {
        table.rank -= 1;
        table.sizes[table.rank] = 1;
        Ok(Self {
            walk: Walk::new(&table.broadcast("angles", rows)?),
            cache: None,
        })
    }

    fn of_cache(cache: Layout, positions: &'a [i64], rows: &[usize]) -> Result<Self> {
        if cache.rank != 2 || rows.first() != Some(&positions.len()) {
            return invalid("cache", "must be a matrix, with a position for each token");
        }
        let known = 0..cache.sizes[0] as i64;
        if let Some(position) = positions.iter().find(|position| !known.contains(position)) {
            return invalid("positions", format!("has {position}, outside {known:?}"));
        }
        let mut tokens = Layout::packed(rows)?;
        tokens.strides.fill(0);
        tokens.strides[0] = 1;
        Ok(Self {
            walk: Walk::new(&tokens),
            cache: Some((cache, positions)),
        })
    }

    /// Fills `starts` for the rows from `first` on.
    fn find(&self, first: usize, starts: &mut [usize]) {
        let planes = self.walk.planes(first..first + starts.len());
        let mut unfilled = starts.iter_mut();
        for plane in planes {
            for row in 0..plane.sizes[0] {
                for (column, start) in (0..plane.sizes[1]).zip(&mut unfilled) {
                    *start = plane.offset + row * plane.strides[0] + column * plane.strides[1];
                }
            }
        }
        if let Some((cache, positions)) = &self.cache {
            for start in starts {
                *start = cache.offset + positions[*start] as usize * cache.strides[0];
            }
        }
    }
}

fn expect_dtype(name: &'static str, view: View, dtype: DType) -> Result {
    if view.dtype == dtype {
        return Ok(());
    }
    invalid(name, format!("must be {dtype}, got {}", view.dtype))
}
