//! Many rows, transposed into strips that have a row in each lane.

use std::ops::Range;

use super::matrix::Matrix;
use super::part::{Part, Tile, Visibility};
use super::{NO_KEYS, columns};
use crate::Level;
use crate::error::Result;
use crate::loops::DType;
use crate::loops::view::View;
use crate::loops::walk::within;
use crate::scratch::Scratch;
use crate::simd::Panel;
use crate::simd::attention::strip::{self, KeyProducts, WIDEST};
use crate::simd::attention::{KEYS, Row, SQUARE, Scoring, transpose};

/// The number and the rows of each strip of `rows` that has any of those that are `wanted`.
pub(super) fn strips_of(
    rows: &Range<usize>,
    width: usize,
    wanted: &Range<usize>,
) -> impl Iterator<Item = (usize, Range<usize>)> {
    let strips = within(rows.clone(), width).enumerate();
    strips.filter(|(_, rows)| rows.start < wanted.end && wanted.start < rows.end)
}

/// A matrix in strips.
pub(super) struct Strips {
    level: Level,
    words: Scratch<f32>,
    count: usize,
    /// The rows of a strip.
    width: usize,
    columns: usize,
}

impl Strips {
    pub(super) fn zeroed(level: Level, rows: usize, columns: usize) -> Result<Self> {
        let width = strip::width(level);
        let count = rows.div_ceil(width);
        let len = (count * width).saturating_mul(columns.next_multiple_of(SQUARE));
        Ok(Self {
            level,
            words: Scratch::zeroed(len)?,
            count,
            width,
            columns,
        })
    }

    /// `matrix` has room for whole strips.
    fn of(level: Level, matrix: &Matrix, rows: usize) -> Result<Self> {
        let mut strips = Self::zeroed(level, rows, matrix.width)?;
        let width = strips.width;
        for index in 0..strips.count {
            let from = matrix.rows(&(index * width..(index + 1) * width));
            let span = strips.span(index);
            transpose(
                level,
                from,
                [width, matrix.width],
                &mut strips.words[span],
                width,
            );
        }
        Ok(strips)
    }

    pub(super) fn to_matrix(&self) -> Result<Matrix> {
        let width = self.width;
        let mut matrix = Matrix::padded(self.count * width, self.columns)?;
        let stride = matrix.stride;
        for index in 0..self.count {
            let from = Panel::new(&self.words[self.span(index)], width);
            let to = matrix.rows_mut(&(index * width..(index + 1) * width));
            transpose(self.level, from, [self.columns, width], to, stride);
        }
        Ok(matrix)
    }

    fn span(&self, index: usize) -> Range<usize> {
        let len = self.width * self.columns.next_multiple_of(SQUARE);
        index * len..(index + 1) * len
    }

    /// Multiplies each row of one strip by its factor, and adds `values` by its `weights`.
    pub(super) fn add(
        &mut self,
        index: usize,
        factors: &[f32],
        values: Panel<f32>,
        weights: &[f32],
    ) {
        let span = self.span(index);
        strip::add_values(self.level, factors, values, weights, &mut self.words[span]);
    }
}

/// The dot products of some rows with each key of a tile. A row may come from several tensors.
pub(super) struct Dots {
    /// bf16 if the processor multiplies those, which loses nothing, and else f32.
    dtype: DType,
    rows: Strips,
    keys: Matrix,
}

impl Dots {
    pub(super) fn new<'a>(
        level: Level,
        part: Part<'a>,
        views: impl IntoIterator<Item = View<'a>> + Clone,
        queries: &Range<usize>,
    ) -> Result<Self> {
        let dtype = match part.call.query.dtype {
            DType::BF16 if strip::multiplies_pairs(level) => DType::BF16,
            _ => DType::F32,
        };
        let rows = part.rows_of(queries).len();
        let room = rows.next_multiple_of(WIDEST);
        let matrix = Matrix::of_queries(level, dtype, part, views, queries, room)?;
        Ok(Self {
            dtype,
            rows: Strips::of(level, &matrix, rows)?,
            keys: Matrix::padded(KEYS, matrix.width)?,
        })
    }

    pub(super) fn load_keys<'a>(
        &mut self,
        part: Part<'a>,
        views: impl IntoIterator<Item = View<'a>>,
        keys: &Range<usize>,
    ) -> Result {
        (self.keys).load_keys(self.rows.level, self.dtype, part, views, keys)
    }

    /// Those of one strip with the keys at some `places` among the loaded ones.
    pub(super) fn multiply(&self, index: usize, places: &Range<usize>, out: &mut [f32]) {
        let products = KeyProducts {
            keys: self.keys.rows(places),
            count: places.len(),
            depth: self.keys.width,
            queries: &self.rows.words[self.rows.span(index)],
            in_pairs: self.dtype == DType::BF16,
        };
        products.run(self.rows.level, out);
    }
}

/// Room for the bias of one strip.
pub(super) struct StripBias {
    level: Level,
    rows: Scratch<Row>,
    transposed: Scratch<f32>,
}

impl StripBias {
    pub(super) fn new(level: Level) -> Result<Self> {
        let width = strip::width(level);
        Ok(Self {
            level,
            rows: Scratch::zeroed(width)?,
            transposed: Scratch::new(KEYS * width)?,
        })
    }

    /// How a strip's products become scores. `None` if it sees none of the keys.
    pub(super) fn scoring(&mut self, part: Part, strip: &Tile) -> Option<Scoring<'_>> {
        let bias = match part.bias(self.level, strip, &mut self.rows) {
            Visibility::Hidden => return None,
            Visibility::Plain => None,
            Visibility::Biased => {
                let width = self.rows.len();
                let rows = Panel::new(self.rows.as_flattened(), KEYS);
                let sizes = [width, strip.keys.len()];
                transpose(self.level, rows, sizes, &mut self.transposed, width);
                Some(&*self.transposed)
            }
        };
        let scale = part.call.scale as f32;
        Some(Scoring { scale, bias })
    }
}

/// The sums of weighted values for some queries, and their statistics.
pub(super) fn attend(
    level: Level,
    part: Part,
    queries: &Range<usize>,
) -> Result<(Matrix, Scratch<[f32; 2]>)> {
    let call = part.call;
    let rows = part.rows_of(queries);
    let width = strip::width(level);
    let mut dots = Dots::new(level, part, call.query_views(), queries)?;
    let mut values = Matrix::padded(KEYS, columns(call.value))?;
    let mut sums = Strips::zeroed(level, rows.len(), columns(call.value))?;
    let mut bias = StripBias::new(level)?;
    let mut weights = Scratch::new(KEYS * width)?;
    let mut peaks = Scratch::new(sums.count * width)?;
    let mut totals = Scratch::zeroed(peaks.len())?;
    peaks.fill(NO_KEYS[0]);

    for tile in part.key_tiles(rows.clone(), &part.keys()) {
        let mut is_loaded = false;
        for (index, rows) in strips_of(&rows, width, &tile.rows) {
            let keys = part.seen_by(&rows, &tile.keys);
            let places = keys.start - tile.keys.start..keys.end - tile.keys.start;
            let strip = Tile { rows, keys };
            let Some(scoring) = bias.scoring(part, &strip) else {
                continue;
            };
            if !std::mem::replace(&mut is_loaded, true) {
                dots.load_keys(part, call.key_views(), &tile.keys)?;
                values.load_keys(level, DType::F32, part, [call.value], &tile.keys)?;
            }
            dots.multiply(index, &places, &mut weights);
            let weights = &mut weights[..places.len() * width];
            let statistics = [&mut peaks[index * width..], &mut totals[index * width..]];
            let factors = strip::weigh(level, scoring, statistics, weights);
            part.drop_out(&strip, weights, [1, width]);
            sums.add(index, &factors, values.rows(&places), weights);
        }
    }
    drop(dots);
    let mut statistics = Scratch::new(rows.len())?;
    for (row, found) in statistics.iter_mut().enumerate() {
        *found = [peaks[row], totals[row]];
    }
    Ok((sums.to_matrix()?, statistics))
}
