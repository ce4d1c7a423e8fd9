//! The forward pass, with an online softmax.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::part::{Part, Visibility};
use super::tiles::{Dots, Matrix, as_panel};
use super::{Attention, NO_KEYS};
use crate::error::Result;
use crate::loops::DType;
use crate::loops::view::{View, ViewMut};
use crate::scratch::Scratch;
use crate::simd::attention::{KEYS, Row, Scores};
use crate::simd::dense::{FewRows, PairProduct, pair_product};
use crate::{Cpu, Level};

/// Up to this many rows, keys and values are not worth packing.
const FEW_ROWS: usize = 8;

impl Attention<'_> {
    /// Writes the rows of each sequence in `out`, which is like `query` with the columns of `value`.
    ///
    /// `statistics` has an entry for each `[batch, token, head]`. Those of the sequences get the
    /// row's greatest score, and the sum of `exp(score - greatest)`. A row that sees no key is 0,
    /// with [`NO_KEYS`].
    pub fn run(&self, cpu: Cpu, out: ViewMut, statistics: &mut [[f32; 2]]) -> Result {
        self.check(statistics.len())?;
        out.expect_shape("out", &self.out_shape())?;
        let pairs = self.pair_product(cpu.level);
        let work = Part::all(self).fold(0, |work, part| part.work().saturating_add(work));
        let jobs = Part::all(self).flat_map(|part| {
            let tiles = part.query_tiles(part.queries());
            tiles.map(move |queries| (part, queries))
        });
        let outputs = Mutex::new((out, statistics));
        cpu.try_for_each(cpu.threads_for(work), jobs, |(part, queries)| {
            let (sums, found) = attend(cpu.level, pairs.as_ref(), part, &queries)?;
            let (out, statistics) = &mut *outputs.lock().unwrap_or_else(PoisonError::into_inner);
            for (row, &found) in part.each_row(queries.clone()).zip(&*found) {
                statistics[part.row_number(row)] = found;
            }
            sums.store(cpu.level, out.reborrow(), part.query_place(&queries))
        })
    }

    /// The products of bf16 values are exact in f32, so the processor's own lose nothing.
    pub(super) fn pair_product(&self, level: Level) -> Option<PairProduct> {
        pair_product(level).filter(|_| self.query.dtype == DType::BF16)
    }
}

/// The results of some queries, and their statistics.
fn attend(
    level: Level,
    pairs: Option<&PairProduct>,
    part: Part,
    queries: &Range<usize>,
) -> Result<(Matrix, Scratch<[f32; 2]>)> {
    let count = queries.len() * part.group;
    let mut products = Products::new(level, pairs, part, queries)?;
    let mut sums = products.sums(count)?;
    let (mut weights, mut bias) = (Scratch::<Row>::new(count)?, Scratch::<Row>::new(count)?);
    let mut statistics = Scratch::new(count)?;
    statistics.fill(NO_KEYS);
    for tile in part.key_tiles(queries.clone(), part.keys()) {
        let (rows, keys) = (part.rows(&tile[0], queries), &tile[1]);
        let bias = match part.bias(level, &tile, &mut bias) {
            Visibility::Hidden => continue,
            Visibility::Plain => None,
            Visibility::Biased => Some(&*bias),
        };
        let weights = &mut weights[..rows.len()];
        products.with_keys([&rows, keys], weights)?;
        let scores = Scores {
            products: weights,
            scale: part.call.scale as f32,
            bias,
        };
        let stride = sums.stride;
        scores.weigh(
            level,
            &mut statistics[rows.clone()],
            sums.rows_mut(&rows),
            stride,
        );
        part.drop_out(&tile, weights);
        products.with_values([&rows, keys], weights, &mut sums)?;
    }
    for (row, [_, head]) in part.each_row(queries.clone()).enumerate() {
        let sink = part.call.sinks.map(|sinks| sinks.at(&[head]) as f32);
        normalize(sums.rows_mut(&(row..row + 1)), &mut statistics[row], sink);
    }
    Ok((sums, statistics))
}

fn normalize(sums: &mut [f32], [peak, total]: &mut [f32; 2], sink: Option<f32>) {
    if *total == 0.0 {
        return sums.fill(0.0);
    }
    let mut factor = 1.0;
    if let Some(sink) = sink {
        let greatest = peak.max(sink);
        factor = libm::expf(*peak - greatest);
        (*peak, *total) = (greatest, *total * factor + libm::expf(sink - greatest));
    }
    factor /= *total;
    sums.iter_mut().for_each(|sum| *sum *= factor);
}

/// The two products of each tile.
struct Products<'a> {
    level: Level,
    part: Part<'a>,
    method: Method<'a>,
}

enum Method<'a> {
    /// For many rows.
    Packed { dots: Dots<'a>, values: Matrix },
    /// For a few, as in decoding, where the time goes into reading the cache.
    InPlace {
        /// The queries, and their rope parts.
        queries: [Option<Matrix>; 2],
        /// The scores or the weights of one block.
        block: Scratch<f32>,
    },
}

/// The views of the queries, and those of the keys.
fn factors<'a>(call: &Attention<'a>) -> [[Option<View<'a>>; 2]; 2] {
    let rope = |side: usize| call.rope.map(|rope| rope[side]);
    [[Some(call.query), rope(0)], [Some(call.key), rope(1)]]
}

impl<'a> Products<'a> {
    fn new(
        level: Level,
        pairs: Option<&'a PairProduct>,
        part: Part<'a>,
        queries: &Range<usize>,
    ) -> Result<Self> {
        let (count, value) = (queries.len() * part.group, part.call.value);
        let [query_views, key_views] = factors(part.call);
        let query_views = query_views.map(|view| Some(part.of_queries(view?, queries)));
        let columns = |view: View| view.layout.sizes[3];
        let has_packed_rows = |view: View| view.layout.strides[3] == 1 && columns(view) > 0;
        let mut cached = key_views.into_iter().flatten().chain([value]);
        let method = if count <= FEW_ROWS && cached.all(has_packed_rows) {
            let widened = |view: View| {
                let mut matrix = Matrix::new(count, columns(view), columns(view))?;
                matrix.load(level, view).map(|()| matrix)
            };
            let [plain, rope] = query_views.map(|view| view.map(widened).transpose());
            Method::InPlace {
                queries: [plain?, rope?],
                block: Scratch::new(count * KEYS)?,
            }
        } else {
            let views = query_views.into_iter().flatten();
            let mut dots = Dots::new(level, pairs, count, views.clone().map(columns).sum())?;
            dots.set_rows(views)?;
            let values = Matrix::padded(KEYS, columns(value))?;
            Method::Packed { dots, values }
        };
        Ok(Self {
            level,
            part,
            method,
        })
    }

    /// Zeros for the sums of weighted values.
    fn sums(&self, rows: usize) -> Result<Matrix> {
        let width = self.part.call.value.layout.sizes[3];
        match self.method {
            Method::Packed { .. } => Matrix::padded(rows, width),
            Method::InPlace { .. } => Matrix::new(rows, width, width),
        }
    }

    fn with_keys(&mut self, [rows, keys]: [&Range<usize>; 2], out: &mut [Row]) -> Result {
        let views = factors(self.part.call)[1].into_iter().flatten();
        let (queries, block) = match &mut self.method {
            Method::Packed { dots, .. } => {
                return dots.multiply(self.part, views, [rows, keys], out);
            }
            Method::InPlace { queries, block } => (queries, block),
        };
        out.fill([0.0; KEYS]);
        for (queries, view) in queries.iter().flatten().zip(views) {
            for (place, run) in self.part.of_keys(view, keys) {
                let block = &mut block[..rows.len() * place.len()];
                block.fill(0.0);
                let sizes = [rows.len(), queries.width, place.len()];
                few_rows(sizes, queries.rows(rows).data, run).add_dots(self.level, block);
                for (row, dots) in out.iter_mut().zip(block.chunks(place.len())) {
                    for (sum, dot) in row[place.clone()].iter_mut().zip(dots) {
                        *sum += dot;
                    }
                }
            }
        }
        Ok(())
    }

    fn with_values(
        &mut self,
        [rows, keys]: [&Range<usize>; 2],
        weights: &[Row],
        sums: &mut Matrix,
    ) -> Result {
        let (level, part) = (self.level, self.part);
        match &mut self.method {
            Method::Packed { values, .. } => {
                values.load_keys(level, part, part.call.value, keys)?;
                sums.add_product(
                    level,
                    rows,
                    as_panel(weights),
                    values.rows(&(0..keys.len())),
                );
            }
            Method::InPlace { block, .. } => {
                for (place, run) in part.of_keys(part.call.value, keys) {
                    for (row, packed) in weights.iter().zip(block.chunks_mut(place.len())) {
                        packed.copy_from_slice(&row[place.clone()]);
                    }
                    let sizes = [rows.len(), place.len(), sums.width];
                    few_rows(sizes, block, run).add_rows(level, sums.rows_mut(rows));
                }
            }
        }
        Ok(())
    }
}

/// `run` is `[1, token, 1, column]`, with packed rows.
fn few_rows<'a>(sizes: [usize; 3], left: &'a [f32], run: View<'a>) -> FewRows<'a> {
    FewRows {
        sizes,
        left,
        weights: run.weights(),
        stride: run.layout.strides[1],
    }
}
